"""Linear opinions on the Chinese encoder's summary of a text, and on a picture's features."""

from collections.abc import Sequence

from torch import Tensor

from seer_core.pipeline.probe import chinese_summary
from training.linear import fit_opinion
from training.run import Run
from training.tables import PostRow, by_table, in_split

STRENGTHS = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2)
# Of each label. From fewer, a probe learns which events were faked, not how fakes look.
LEAST_PICTURES = 250


def train_probes(run: Run) -> None:
    model, features = run.model, run.features
    posts = [row for row in run.data.posts if row.split != "test"]

    def summaries(rows: Sequence[PostRow]) -> list[Tensor]:
        texts = [model.readable(row.text) for row in rows]
        return [chinese_summary(tokens) for tokens in features.chinese(texts)]

    def pooled(rows: Sequence[PostRow]) -> list[Tensor]:
        return list(features.summaries([row.image for row in rows if row.image]).pooled)

    if model.chinese_probe:
        chinese = [row for row in posts if model.encoders.reads_as_chinese(row.text)]
        fit_opinion("Chinese probe", model.chinese_probe, chinese, summaries, STRENGTHS)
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
        fit_opinion("picture probe", model.picture_probe, pictured, pooled, STRENGTHS)
