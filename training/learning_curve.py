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
    from training.tables import PostRow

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
    """Test accuracy after `seer adapt` on 50, 200 and 1,000 of a source's training posts."""
    from seer_core.analyzer import Analyzer
    from training.results import publish
    from training.tables import Data, by_source

    analyzer = Analyzer.load(checkpoint)
    if seen := set(source) & set(analyzer.model.config.trained_on):
        raise InputError(f"This checkpoint was trained on {seen.pop()}.")
    curves = {
        name: _curve(analyzer, rows) for name, rows in by_source(Data(data, source).posts).items()
    }
    publish({"learning_curve": curves}, checkpoint, output)


def _curve(analyzer: "Analyzer", rows: Sequence["PostRow"]) -> dict[str, Any]:
    import torch
    from tqdm.auto import tqdm

    from seer_core.desk.adapting.adapt import fit_team
    from seer_core.desk.adapting.examples import Labelled, example_of
    from seer_core.pipeline.assembly import assemble
    from seer_core.pipeline.inspection import Inspection
    from seer_core.pipeline.model import Model
    from seer_core.runtime.threads import in_order
    from training.evaluation.faithfulness import as_post
    from training.tables import in_split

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
    def leans_fake(model: Model, post: Inspection) -> bool:
        """Adapting changes only linear parts, so the encoders need not run again."""
        changed = assemble(model, post.parts)
        batch = model.collate([changed])._replace(text=post.batch.text)
        return bool(
            model.calibrated_logit(batch, model.network(batch), model.resemblance(changed)) > 0
        )

    def accuracy(model: Model) -> float:
        return mean(
            leans_fake(model, post) == row.fake for row, post in zip(test, seen, strict=True)
        )

    curve: dict[str, Any] = {"posts": len(test), "0": {"accuracy": accuracy(analyzer.model)}}
    for count in (count for count in LABELS if count <= len(examples)):
        draws = range(1 if count == len(examples) else DRAWS)
        models = [fit_team(analyzer.model, chance.sample(examples, count)).model for _ in draws]
        curve[str(count)] = {
            "accuracy": mean(
                accuracy(model) if model else curve["0"]["accuracy"] for model in models
            ),
            "written": mean(model is not None for model in models),
        }
    return curve


if __name__ == "__main__":
    run(app)
