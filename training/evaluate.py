"""`python -m training.evaluate`"""

from functools import lru_cache
from typing import Annotated, Any, Literal

import typer

from seer_core.cli import command_line, run
from seer_core.cli.options import Checkpoint
from seer_core.errors import InputError
from training.options import DEFAULT_CACHE, Cache, DataFolder, MetricsFile, chosen

app = command_line()
SECTIONS = (
    *("left_out", "verdict", "fresh", "pairs", "panels"),
    *("stability", "faithfulness", "agreement", "copies"),
)
FAITHFULNESS_POSTS, AGREEMENT_POSTS = 60, 100


@app.command()
def evaluate(
    data: DataFolder,
    checkpoint: Checkpoint = None,
    split: Literal["val", "test"] = "test",
    source: Annotated[
        list[str] | None,
        typer.Option("--source", "--table", help="For the section `verdict`. [default: all]"),
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help=", ".join(SECTIONS))] = None,
    output: MetricsFile = None,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Measure every panel of a checkpoint, beside simple baselines."""
    import torch

    from seer_core.analyzer import Analyzer
    from training.evaluation import captions, faithfulness, fresh, pairs, panels, verdicts
    from training.evaluation.copies import copies
    from training.evaluation.stability import image_stability, text_stability
    from training.results import publish
    from training.rows import in_split
    from training.run import Run

    sections = chosen(only, SECTIONS)
    measured = Run.open(checkpoint, data, [], cache)
    rows = in_split(measured.data.posts, split)
    if unknown := set(source or ()) - {row.source for row in rows}:
        raise InputError(f"There are no {split} posts of {unknown.pop()}.")
    results: dict[str, Any] = {"split": split}
    with torch.no_grad():
        if "panels" in sections:
            for panel in (
                panels.text_positivity,
                panels.image_emotion,
                pairs.theta,
                captions.caption,
                captions.captions_to_read,
            ):
                results[panel.__name__] = panel(measured, split)
        if "pairs" in sections:
            for test in (pairs.kinds_of_misuse, pairs.swapped_pictures, pairs.plain_pictures):
                results[test.__name__] = test(measured, split)
        if "left_out" in sections:
            results["left_out"] = verdicts.left_out(measured, split)
        if "verdict" in sections:
            results["verdict"] = verdicts.other_sources(measured, split, source or [])
            results["harmless"] = verdicts.on_captions(measured, split)
        if "fresh" in sections:
            results["fresh"] = fresh.fresh_verdicts(measured, split)
            results["signals"] = fresh.signals(measured, split)
        if "stability" in sections:
            results["stability"] = text_stability(measured, split)

    @lru_cache
    def analyzer(exact: bool = False) -> Analyzer:
        """The sections below change each picture many times, and a caption takes seconds."""
        return Analyzer.load(checkpoint, exact).without_caption()

    if "stability" in sections:
        results["stability"] |= image_stability(analyzer(), rows)
    if "faithfulness" in sections:
        results["faithfulness"] = faithfulness.faithfulness(analyzer(), rows, FAITHFULNESS_POSTS)
    if "agreement" in sections:
        exact = analyzer(exact=True)
        results["agreement"] = faithfulness.agreement(analyzer(), exact, rows, AGREEMENT_POSTS)
    if "copies" in sections:
        photos = {row.image for row in in_split(measured.data.captions, split)}
        results["copies"] = copies(analyzer(), sorted(photos))
    publish(results, checkpoint, output)


if __name__ == "__main__":
    run(app)
