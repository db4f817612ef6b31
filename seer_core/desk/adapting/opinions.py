"""The linear opinions that a team's posts add to the network's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from torch import nn

from seer_core.pipeline.model import Model
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.regression import Flags, Floats, Regression

WORDING_STRENGTH, DENSE_STRENGTH = 15.0, 0.003
LEAST_OF_EACH = 5


def linear_parts(model: Model) -> dict[str, nn.Module | None]:
    return {
        "wording": model.text_wording,
        "comments": model.comment_wording,
        "style": model.text_probe,
        "picture": model.picture_probe,
        "pair": model.pair_probe,
    }


def refit(
    part: nn.Module, inputs: Sequence[Any], fake: Flags, weights: Floats, folds: NDArray[np.int64]
) -> Floats:
    """Change `part` in place. Returns each post's log-odds from a fit without its fold."""
    if any(
        np.bincount(fake[folds != fold], minlength=2).min() < LEAST_OF_EACH for fold in {*folds}
    ):
        return np.zeros(len(fake))
    regression = Regression(part, inputs)
    design = regression.design(inputs)
    strength = WORDING_STRENGTH if isinstance(part, Wording) else DENSE_STRENGTH

    def fit(rows: Flags) -> LogisticRegression:
        # Balanced again, since the posts that have this part may be mostly of one label.
        shares = np.bincount(fake[rows], weights[rows])
        balanced = weights[rows] * shares.mean() / shares[fake[rows].astype(int)]
        return regression.fit(design[rows], fake[rows], balanced, strength)

    held_out = np.zeros(len(fake))
    for fold in {*folds}:
        held_out[folds == fold] = fit(folds != fold).decision_function(design[folds == fold])
    regression.apply(fit(np.ones(len(fake), bool)))
    return held_out
