"""`python -m training.learning_curve`"""

import random
from collections.abc import Sequence
from statistics import mean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seer_core.cli import command_line, run
from seer_core.cli.options import Checkpoint
from seer_core.errors import InputError
from training.options import DataFolder, MetricsFile

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer
    from training.rows import PostRow

app = command_line()
LABELS, DRAWS = (50, 200, 1000), 3
MOST_TESTS = 400


@app.command()
def learning_curve(
    data: DataFolder,
    source: Annotated[
        list[str],
        typer.Option("--source", "--table", help="A source that the checkpoint never saw."),
    ],
    checkpoint: Checkpoint = None,
    output: MetricsFile = None,
) -> None:
    """Test figures after `seer adapt` on 50, 200 and 1,000 of a source's train posts."""
    from seer_core.analyzer import Analyzer
    from training.results import publish
    from training.tables import read_posts

    analyzer = Analyzer.load(checkpoint)
    if seen := set(source) & set(analyzer.model.config.trained_on):
        raise InputError(f"This checkpoint was trained on {seen.pop()}.")
    curves = {name: _curve(analyzer, read_posts(data / f"posts/{name}.csv")) for name in source}
    publish({"learning_curve": curves}, checkpoint, output)


def _curve(analyzer: "Analyzer", rows: Sequence["PostRow"]) -> dict[str, Any]:
    import torch
    from sklearn.metrics import balanced_accuracy_score, roc_auc_score
    from tqdm.auto import tqdm

    from seer_core.desk.adapting.adapt import fit_team
    from seer_core.desk.adapting.examples import Labelled, example_of
    from seer_core.pipeline.assembly import assemble
    from seer_core.pipeline.inspection import Inspection
    from seer_core.pipeline.model import Model
    from seer_core.runtime.threads import in_order
    from training.evaluation.faithfulness import as_post
    from training.rows import in_split

    chance = random.Random(0)
    train, test = (
        chance.sample(pool, min(most, len(pool)))
        for pool, most in (
            (in_split(rows, "train"), LABELS[-1]),
            (in_split(rows, "test"), MOST_TESTS),
        )
    )
    labelled = [Labelled(as_post(row), row.fake, row.group) for row in train]
    examples = list(
        tqdm(in_order(lambda each: example_of(analyzer, each), labelled), total=len(train))
    )
    seen = list(tqdm(in_order(analyzer.inspect, map(as_post, test)), total=len(test)))

    @torch.no_grad()
    def logit(model: Model, post: Inspection) -> float:
        """Adapting adds only linear parts, so the encoders need not run again."""
        batch = model.collate([assemble(model, post.parts)])
        return float(model.calibrated_logit(batch, model.network(batch), post.trust))

    def figures(model: Model) -> dict[str, float]:
        logits, fake = [logit(model, post) for post in seen], [row.fake for row in test]
        return {
            "accuracy": balanced_accuracy_score(fake, [each > 0 for each in logits]),
            "auroc": roc_auc_score(fake, logits),
        }

    before = figures(analyzer.model)
    curve: dict[str, Any] = {"posts": len(test), "0": before}
    for count in (count for count in LABELS if count <= len(examples)):
        draws = range(1 if count == len(examples) else DRAWS)
        models = [fit_team(analyzer.model, chance.sample(examples, count)).model for _ in draws]
        found = [figures(model) if model else before for model in models]
        curve[str(count)] = {name: mean(each[name] for each in found) for name in before} | {
            "written": mean(model is not None for model in models)
        }
    return curve


if __name__ == "__main__":
    run(app)
