"""`python -m training.reproduce`"""

from typing import Annotated

import typer

from seer_core.cli import command_line, run
from seer_core.cli.options import Checkpoint
from training.options import DEFAULT_CACHE, Cache, DataFolder, MetricsFile, Sources, chosen

app = command_line()
STUDIES = ("table_one", "weibo_text", "ablations", "dual_emotion")


@app.command()
def reproduce(
    data: DataFolder,
    checkpoint: Checkpoint = None,
    source: Sources = None,
    only: Annotated[list[str] | None, typer.Option(help=", ".join(STUDIES))] = None,
    captions: Annotated[
        int | None,
        typer.Option(min=0, help="As in training. Twitter's and Weibo's are always generated."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    output: MetricsFile = None,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Rerun the two papers' experiments on a checkpoint's frozen features."""
    import torch

    from seer_core.pipeline.checkpoint import locate
    from training.results import publish
    from training.rows import by_source
    from training.run import Run
    from training.stand_ins import stand_ins
    from training.studies import dual_emotion_paper, seer_paper
    from training.studies.memory import Memory
    from training.studies.published import PUBLISHED, SETTINGS
    from training.text.weibo import weibo_alone

    names = chosen(only, STUDIES)
    measured = Run.open(checkpoint, data, source or [], cache)
    sources = by_source(measured.data.posts)
    generated = {row.image for name in SETTINGS for row in sources.get(name, [])}
    written = stand_ins(measured.data, captions)
    measured.stand_ins = {path: text for path, text in written.items() if path not in generated}
    memory = Memory(measured, locate(checkpoint), seeds)
    studies = {
        "table_one": lambda: seer_paper.table_one(measured, memory),
        "ablations": lambda: seer_paper.ablations(measured, memory),
        "dual_emotion": lambda: dual_emotion_paper.comparison(measured, memory, data),
        "weibo_text": lambda: (
            weibo_alone(measured.model.config, sources["weibo"]) if "weibo" in sources else {}
        ),
    }
    with torch.no_grad():
        results = {name: studies[name]() for name in names}
    publish({"published": PUBLISHED, "seeds": seeds, **results}, checkpoint, output)


if __name__ == "__main__":
    run(app)
