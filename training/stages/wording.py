"""TF-IDF and logistic regression on character n-grams, for text and for comments."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse

from seer_core.wording import Wording, ngram_buckets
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
    seen_in = np.zeros(len(wording.idf))
    for text, _ in train:
        seen_in[np.unique(np.concatenate(ngram_buckets(text)))] += 1
    idf = np.log((1 + len(train)) / (1 + seen_in)) + 1
    wording.idf.copy_(torch.from_numpy(idf * (seen_in >= 2)))

    matrix, held_out = _matrix(wording, train), _matrix(wording, val)
    rows, val_rows = [row for _, row in train], [row for _, row in val]
    best = best_logistic(name, matrix, rows, held_out, val_rows, STRENGTHS, intercept=False)
    wording.weight.copy_(torch.from_numpy(best.coef_[0]))


def _matrix(wording: Wording, examples: Examples) -> sparse.csr_matrix:
    buckets, values = zip(*(wording.tf_idf(text) for text, _ in examples), strict=True)
    rows = np.repeat(np.arange(len(examples)), [len(each) for each in buckets])
    entries = np.concatenate(values), (rows, np.concatenate(buckets))
    return sparse.csr_matrix(entries, shape=(len(examples), len(wording.idf)))
