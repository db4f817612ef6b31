"""The options and messages that commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_data_path

from seer_core.errors import InputError

if TYPE_CHECKING:
    from seer_core.tables.table import Table

Checkpoint = Annotated[
    str | None,
    typer.Option(envvar="SEER_CHECKPOINT", help="A folder or hub id, instead of the shipped one."),
]
Captioner = Annotated[
    str,
    typer.Option(
        envvar="SEER_CAPTIONER",
        help="Who writes the caption: built-in, none (much faster on large tables), "
        "blip (1 GB download), blip2 (15 GB), or a hub id or folder.",
    ),
]
Theta = Annotated[
    str,
    typer.Option(
        envvar="SEER_THETA",
        help="Whose θ is shown: built-in, clip, or an open_clip id or folder.",
    ),
]
Exact = Annotated[
    bool, typer.Option("--exact", envvar="SEER_EXACT", help="Plain fp32, instead of faster int8.")
]
CsvFile = Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")]
WorkspaceFolder = Annotated[
    Path, typer.Option(envvar="SEER_WORKSPACE", help="Where decisions are kept.")
]
DEFAULT_WORKSPACE = user_data_path("seer", appauthor=False)
BaseRate = Annotated[float, typer.Option(help="The share of posts that you expect to be fake.")]


ColumnChoices = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        help="As in text=Message or comments= for none; also image, label, id, group and date. "
        "Repeat text= to join columns.",
    ),
]


def open_table(path: Path, columns: list[str] | None) -> "Table":
    """Says which columns it will read."""
    from seer_core.tables.columns import USUAL_NAMES
    from seer_core.tables.table import Table

    chosen: dict[str, list[str]] = {}
    for role, equals, name in (each.partition("=") for each in columns or ()):
        if not equals or role not in USUAL_NAMES:
            raise InputError(f"--column takes ROLE=NAME, with one of {', '.join(USUAL_NAMES)}.")
        chosen.setdefault(role, []).extend(filter(None, [name]))
    table = Table(path.absolute(), name=str(path), chosen=chosen)
    print(*table.notices(), sep="\n", file=sys.stderr)
    return table


def report_left_out(problems: list[str]) -> None:
    for problem in problems:
        print(f"Left out. {problem}", file=sys.stderr)
