"""Fit the blend of opinions, and the edge of "unclear", to held-out posts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn import functional

from seer_core.pipeline.blend import blended_logit
from seer_core.pipeline.familiarity import Resemblance

# Held-out posts share events with the rest, so this stands above what is wanted in use.
POOLED_PRECISION = 0.95
LEAST_DECISIVE = 0.8
# Keeps the weights finite when posts are few, and each source's near those that all share.
PENALTY = 2.0


class Cases(NamedTuple):
    opinions: Tensor
    resemblance: Resemblance
    fake: Tensor  # 0.5 where a post is neither
    weights: Tensor
    pushes: Tensor  # from mismatched pictures; the blend is fitted around them

    def logits(self, blend: Tensor, reliability: Tensor) -> Tensor:
        return blended_logit(self.opinions, self.resemblance, blend, reliability) + self.pushes


def fit_blend(cases: Cases, validated: Sequence[bool]) -> tuple[Tensor, Tensor]:
    """Each source's weights for the opinions, and its reliability, by logistic regression.

    No weight is negative, so resembling a source where most posts are real earns nothing. A source
    that was never validated gets no reliability.
    """
    sources, count = len(validated), cases.opinions.shape[1]

    def unpack(values: Tensor) -> tuple[Tensor, Tensor]:
        return values[sources:].view(sources + 1, count), values[:sources]

    @torch.enable_grad()
    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        values = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        blend, reliability = unpack(values)
        logits = cases.logits(blend, reliability)
        losses = functional.binary_cross_entropy_with_logits(logits, cases.fake, reduction="none")
        shared = blend[:-1].mean(0)
        size = sum(part.square().sum() for part in (shared, blend[:-1] - shared, blend[-1]))
        total = cases.weights @ losses + PENALTY * size
        return total.item(), torch.autograd.grad(total, values)[0].double().numpy()

    bounds = [(0.0, float(known)) for known in validated] + [(0, np.inf)] * (sources + 1) * count
    start = np.array([*validated] + [0.5] * (sources + 1) * count)
    return unpack(torch.tensor(minimize(loss, start, jac=True, bounds=bounds).x).float())


def lowest_decisive(p_fake: Tensor, fake: Tensor, demands: Sequence[tuple[Tensor, float]]) -> float:
    """The lowest confidence at which, under each set of weights, enough verdicts are right."""
    right = ((p_fake > 0.5) == fake).float()
    for percent in range(round(LEAST_DECISIVE * 100), 100):
        decided = (torch.maximum(p_fake, 1 - p_fake) >= percent / 100).float()
        if all(
            weights @ (decided * right) >= least * weights @ decided for weights, least in demands
        ):
            return percent / 100
    return 1.0
