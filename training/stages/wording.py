"""TF-IDF and logistic regression on character n-grams, for text and for comments."""

from collections.abc import Sequence

import torch

from seer_core.pipeline.ngrams import Wording
from training.linear import best_logistic
from training.run import Run
from training.tables import PostRow, in_split

STRENGTHS = (5, 15, 45)

Examples = Sequence[tuple[str, PostRow]]


def train_wording(run: Run) -> None:
    model = run.model
    splits = [in_split(run.data.posts, split) for split in ("train", "val")]
    texts = [[(model.readable(row.text), row) for row in rows if row.text] for rows in splits]
    threads = [
        [(" ".join(model.readable_comments(row.comments)), row) for row in rows if row.comments]
        for rows in splits
    ]
    _fit("text wording", model.text_wording, *texts)
    _fit("comment wording", model.comment_wording, *threads)


def _fit(name: str, wording: Wording, train: Examples, val: Examples) -> None:
    """With nothing to learn from, the weights stay 0 and the model has no say."""
    if len({row.fake for _, row in train}) < 2 or not val:
        return
    texts, val_texts = [text for text, _ in train], [text for text, _ in val]
    wording.learn_ngrams(texts)
    matrix, held_out = wording.matrix(texts), wording.matrix(val_texts)
    rows, val_rows = [row for _, row in train], [row for _, row in val]
    best = best_logistic(name, matrix, rows, held_out, val_rows, STRENGTHS, intercept=False)
    wording.weight.copy_(torch.from_numpy(best.coef_[0]))
