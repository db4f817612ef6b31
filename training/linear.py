"""Fit a linear opinion on labelled posts, with its penalty chosen on validation posts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from torch import nn
from tqdm.auto import tqdm

from seer_core.pipeline.regression import Regression
from training.sampling import expected_draws, group_weights, story_weights
from training.tables import PostRow, in_split


def fit_opinion(
    name: str,
    part: nn.Module,
    rows: Sequence[PostRow],
    inputs_of: Callable[[Sequence[PostRow]], Sequence[Any]],
    strengths: Sequence[float],
) -> None:
    """With nothing to learn from, the weights stay 0 and the part has no say."""
    train, val = in_split(rows, "train"), in_split(rows, "val")
    if len({row.fake for row in train}) < 2 or not val:
        return
    inputs = inputs_of(train)
    regression = Regression(part, inputs)
    known, held_out = regression.design(inputs), regression.design(inputs_of(val))
    fake = np.array([row.fake for row in train])
    weights = expected_draws(train, story_weights(train)).double().numpy()

    def loss(candidate: LogisticRegression) -> float:
        return log_loss(
            [row.fake for row in val],
            candidate.predict_proba(held_out),
            sample_weight=group_weights(val).numpy(),
            labels=[False, True],
        )

    candidates = (regression.fit(known, fake, weights, each) for each in tqdm(strengths, desc=name))
    regression.apply(min(candidates, key=loss))
