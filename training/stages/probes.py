"""Linear opinions on the encoders' summaries of a text, on a picture, and on the two together."""

from collections.abc import Sequence

from torch import Tensor

from seer_core.pipeline.probe import chinese_summary, pair_summary, text_summary
from training.linear import fit_opinion
from training.run import Run
from training.tables import PostRow, by_source, in_split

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

    def texts(rows: Sequence[PostRow]) -> list[Tensor]:
        return [text_summary(tokens) for tokens in run.tokens([row.text for row in rows])]

    if model.text_probe:
        written = [row for row in posts if row.text]
        fit_opinion("text probe", model.text_probe, written, texts, STRENGTHS)
    if model.chinese_probe:
        chinese = [row for row in posts if model.encoders.reads_as_chinese(row.text)]
        fit_opinion("Chinese probe", model.chinese_probe, chinese, summaries, STRENGTHS)
    pictured = [
        row
        for rows in by_source(row for row in posts if row.image).values()
        if all(
            len({r.image for r in in_split(rows, "train") if r.fake == fake}) >= LEAST_PICTURES
            for fake in (False, True)
        )
        for row in rows
    ]

    def pairs(rows: Sequence[PostRow]) -> list[Tensor]:
        w_c = run.text_embeddings([row.text for row in rows])
        return list(pair_summary(w_c, run.image_embeddings([r.image for r in rows if r.image])))

    if model.picture_probe:
        fit_opinion("picture probe", model.picture_probe, pictured, pooled, STRENGTHS)
    if model.pair_probe:
        both = [row for row in pictured if row.text]
        fit_opinion("pair probe", model.pair_probe, both, pairs, STRENGTHS)
