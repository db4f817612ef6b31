"""`seer cases`"""

from pathlib import Path
from typing import Annotated

import typer

from seer_core.cli import loading
from seer_core.cli.options import (
    DEFAULT_WORKSPACE,
    Checkpoint,
    ColumnChoices,
    CsvFile,
    WorkspaceFolder,
    open_table,
    report_left_out,
)
from seer_core.errors import InputError


def import_cases(
    posts: Annotated[Path, typer.Argument(help="A table with a label column: real or fake.")],
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    column: ColumnChoices = None,
    checkpoint: Checkpoint = None,
) -> None:
    """Load earlier decisions."""
    from seer_core.desk import exchange
    from seer_core.desk.workspace import Workspace

    table = open_table(posts, column)
    table.require("label")
    found = exchange.import_cases(loading.load_analyzer(checkpoint), table, Workspace(workspace))
    report_left_out(found.problems)
    print(
        f"Imported {found.cases:,} cases into {workspace}; {found.undecided:,} rows had no "
        f"decision and {len(found.problems):,} could not be read."
    )
    if found.problems and not found.cases:
        raise typer.Exit(2)


def export_cases(output: CsvFile, workspace: WorkspaceFolder = DEFAULT_WORKSPACE) -> None:
    """Write every case to a table, with the pictures in a folder beside it."""
    from seer_core.desk import exchange
    from seer_core.desk.workspace import Workspace

    count = exchange.export_cases(Workspace(workspace, create=False), output)
    print(f"Wrote {count:,} cases to {output}.")


def delete_cases(
    ids: Annotated[list[str] | None, typer.Argument(help="The cases' ids.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every case.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """Delete cases for good."""
    from seer_core.desk.workspace import Workspace

    if bool(ids) == everything:
        raise InputError("Name the cases to delete, or give --all.")
    print(f"Deleted {Workspace(workspace, create=False).delete(ids or None):,} cases.")
