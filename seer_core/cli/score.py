"""`seer score`"""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seer_core.cli import loading
from seer_core.cli.options import (
    BaseRate,
    Captioner,
    Checkpoint,
    ColumnChoices,
    CsvFile,
    Exact,
    Theta,
    open_table,
)
from seer_core.errors import InputError
from seer_core.report import check_base_rate
from seer_core.runtime.catalogue import BUILT_IN

if TYPE_CHECKING:
    from seer_core.desk.scoring import Scorer


def score(
    posts: Annotated[Path, typer.Argument(help="A table with a text or image column.")],
    output: CsvFile,
    workspace: Annotated[Path | None, typer.Option(help="Add seen_before from its cases.")] = None,
    ray: Annotated[
        str | None, typer.Option(help="Score on the Ray cluster at this address.")
    ] = None,
    column: ColumnChoices = None,
    base_rate: BaseRate = 0.5,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
    exact: Exact = False,
) -> None:
    """Score every post in a CSV, TSV, JSON or xlsx table. A stopped run goes on where it was."""

    check_base_rate(base_rate)
    table = open_table(posts, column)
    if output.exists() and output.samefile(posts):
        raise InputError("The output would replace the table it is made from. Choose another name.")
    from seer_core.desk.cluster import on_ray
    from seer_core.desk.recoding import recode
    from seer_core.desk.scoring import score_table
    from seer_core.desk.workspace import Workspace
    from seer_core.evidence.signature import encoder_of
    from seer_core.pipeline.checkpoint import fingerprint, load, locate

    cases = Workspace(workspace, create=False) if workspace else None
    source = checkpoint and Path(checkpoint).exists() and str(Path(checkpoint).absolute())

    scorer = partial(_scorer, source or checkpoint, exact, captioner, theta, base_rate, bool(cases))
    here = cache(scorer)
    # With Ray, this machine loads the model only if some case needs new codes.
    if cases and cases.keys_not_coded_by(encoder_of(load(locate(checkpoint))[0].encoders)):
        recode(cases, here().analyzer)
    each = partial(on_ray, ray, scorer) if ray else here().each
    settings = (
        fingerprint(locate(checkpoint)),
        table.path,
        table.columns,
        workspace,
        base_rate,
        captioner,
        theta,
        exact,
    )
    tally = score_table(table, output, each, repr(settings), cases)
    print(f"Wrote {tally.rows:,} rows to {output}; {tally.errors:,} could not be scored.")


def _scorer(
    checkpoint: str | None, exact: bool, captioner: str, theta: str, base_rate: float, signs: bool
) -> "Scorer":
    from seer_core.desk.scoring import Scorer

    return Scorer(
        loading.load_analyzer(checkpoint, exact).using(captioner, theta), base_rate, signs
    )
