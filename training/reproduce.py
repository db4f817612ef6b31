"""`python -m training.reproduce`"""

from typing import Annotated

import typer

from seer_core.cli import command_line, run
from seer_core.cli.options import Checkpoint
from training.options import DEFAULT_CACHE, Cache, DataFolder, MetricsFile, Sources, chosen

app = command_line()
STUDIES = ("table_one", "ablations", "dual_emotion", "transfer", "left_out")


@app.command()
def reproduce(
    data: DataFolder,
    checkpoint: Checkpoint = None,
    source: Sources = None,
    only: Annotated[list[str] | None, typer.Option(help=", ".join(STUDIES))] = None,
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    output: MetricsFile = None,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Rerun the two papers' experiments on a checkpoint's frozen features."""
    import torch

    from seer_core.pipeline.checkpoint import locate
    from training.results import publish
    from training.run import Run
    from training.studies import dual_emotion_paper, seer_paper, transfer
    from training.studies.memory import Memory
    from training.studies.published import PUBLISHED
    from training.tables import Data

    names = chosen(only, STUDIES)
    measured = Run.open(checkpoint, Data(data, source or []), cache)
    memory = Memory(measured, locate(checkpoint), seeds)
    studies = {
        "table_one": lambda: seer_paper.table_one(measured, memory),
        "ablations": lambda: seer_paper.ablations(measured, memory),
        "dual_emotion": lambda: dual_emotion_paper.comparison(measured, memory, data),
        "transfer": lambda: transfer.matrix(measured, memory),
        "left_out": lambda: transfer.leave_one_out(measured, memory),
    }
    with torch.no_grad():
        results = {name: studies[name]() for name in names}
    publish({"published": PUBLISHED, "seeds": seeds, **results}, checkpoint, output)


if __name__ == "__main__":
    run(app)
