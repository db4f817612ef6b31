"""Refit each linear opinion as a share of what it was, plus what the team's posts add."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import nn

from seer_core.network.layers import Standardise
from seer_core.pipeline.model import Model
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.probe import Probe

WORDING_STRENGTH, DENSE_STRENGTH = 15.0, 0.003
LEAST_OF_EACH = 5
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def linear_parts(model: Model) -> list[tuple[str, str, nn.Module | None]]:
    """The name of each one's input, the opinion that it adds to, and the part."""
    return [
        ("network", "network", model.network.classify[-1]),
        ("wording", "wording", model.text_wording),
        ("comments", "comments", model.comment_wording),
        ("text", "style", model.text_probe),
        ("chinese", "style", model.chinese_probe),
        ("picture", "picture", model.picture_probe),
    ]


def refit(
    part: nn.Module, inputs: Sequence[Any], fake: Flags, weights: Floats, folds: NDArray[np.int64]
) -> Floats:
    """Change `part` in place. Returns each post's log-odds from a fit without its fold."""
    if any(
        np.bincount(fake[folds != fold], minlength=2).min() < LEAST_OF_EACH for fold in {*folds}
    ):
        return np.zeros(len(fake))
    if isinstance(part, Wording):
        part.learn_ngrams(inputs)
        own = part.matrix(inputs)
        used = np.unique(own.indices)
        before, strength = own @ part.weight.numpy(), WORDING_STRENGTH
        features = sparse.hstack([own[:, used], before[:, None] / strength**0.5], "csr")
    else:
        raw, standardise = torch.stack(list(inputs)), Standardise(len(inputs[0]))
        standardise.fit(raw)
        strength = DENSE_STRENGTH
        features = torch.cat([standardise(raw), part(raw).view(-1, 1) / strength**0.5], 1).numpy()

    def fit(rows: Flags) -> LogisticRegression:
        # Balanced again, since the posts that have this part may be mostly of one label.
        shares = np.bincount(fake[rows], weights[rows])
        balanced = weights[rows] * shares.mean() / shares[fake[rows].astype(int)]
        regression = LogisticRegression(
            C=strength, fit_intercept=not isinstance(part, Wording), max_iter=500
        )
        return regression.fit(features[rows], fake[rows], balanced)

    held_out = np.zeros(len(fake))
    for fold in {*folds}:
        held_out[folds == fold] = fit(folds != fold).decision_function(features[folds == fold])

    whole = fit(np.ones(len(fake), bool))
    added, kept = torch.from_numpy(whole.coef_[0, :-1]).float(), whole.coef_[0, -1] / strength**0.5
    if isinstance(part, Wording):
        part.weight.mul_(kept)[used] += added
    else:
        slope = added / standardise.spread
        _add(part, kept, slope, whole.intercept_[0] - slope @ standardise.mean)
    return held_out


def _add(part: nn.Module, kept: float, slope: torch.Tensor, intercept: torch.Tensor) -> None:
    """`part(x)` becomes `kept * part(x) + slope @ x + intercept`."""
    if isinstance(part, Probe):
        intercept = intercept + slope @ part.standardise.mean
        slope = slope * part.standardise.spread
        part = part.score
    assert isinstance(part, nn.Linear)
    part.weight.mul_(kept).add_(slope)
    part.bias.mul_(kept).add_(intercept)
