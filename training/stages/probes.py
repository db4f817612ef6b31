"""Linear opinions on the Chinese encoder's summary of a text, and on a picture's features."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from seer_core.pipeline.probe import Probe, chinese_summary
from training.linear import best_logistic
from training.run import Run
from training.tables import PostRow, by_table, in_split

STRENGTHS = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2)
# Of each label. From fewer, a probe learns which events were faked, not how fakes look.
LEAST_PICTURES = 250


def train_probes(run: Run) -> None:
    model, features = run.model, run.features
    posts = [row for row in run.data.posts if row.split != "test"]

    def summaries(rows: Sequence[PostRow]) -> Tensor:
        texts = [model.readable(row.text) for row in rows]
        return torch.stack([chinese_summary(tokens) for tokens in features.chinese(texts)])

    def pooled(rows: Sequence[PostRow]) -> Tensor:
        return features.summaries([row.image for row in rows if row.image]).pooled

    if model.chinese_probe:
        chinese = [row for row in posts if model.encoders.reads_as_chinese(row.text)]
        fit_probe("Chinese probe", model.chinese_probe, chinese, summaries)
    if model.picture_probe:
        pictured = [
            row
            for rows in by_table(row for row in posts if row.image).values()
            if all(
                len({r.image for r in in_split(rows, "train") if r.fake == fake}) >= LEAST_PICTURES
                for fake in (False, True)
            )
            for row in rows
        ]
        fit_probe("picture probe", model.picture_probe, pictured, pooled)


def fit_probe(
    name: str,
    probe: Probe,
    rows: Sequence[PostRow],
    features_of: Callable[[Sequence[PostRow]], Tensor],
) -> None:
    """With nothing to learn from, the probe keeps its weights."""
    train, val = in_split(rows, "train"), in_split(rows, "val")
    if len({row.fake for row in train}) < 2 or not val:
        return
    features = features_of(train)
    probe.standardise.fit(features)
    known, held_out = (probe.standardise(x).numpy() for x in (features, features_of(val)))
    best = best_logistic(name, known, train, held_out, val, STRENGTHS)
    probe.score.weight.copy_(torch.from_numpy(best.coef_))
    probe.score.bias.copy_(torch.from_numpy(best.intercept_))
