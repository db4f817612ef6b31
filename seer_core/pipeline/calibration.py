"""How the verdict's few numbers are fitted to held-out posts."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from seer_core.pipeline.grounds import Grounds

LEAST_DECISIVE = 0.8
PROVEN_AUROC = 0.65
# Keeps the weights finite when posts are few.
PENALTY = 2.0


def fit_weights(grounds: Grounds, fake: Tensor, counts: Tensor) -> tuple[Tensor, float]:
    """Logistic regression, with no weight below 0. An opinion that is always 0 gets none."""

    @torch.enable_grad()
    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        values = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        logits = grounds.logit(values[:-1], values[-1])
        losses = functional.binary_cross_entropy_with_logits(logits, fake.float(), reduction="none")
        total = counts @ losses + PENALTY * values.square().sum()
        return total.item(), torch.autograd.grad(total, values)[0].double().numpy()

    heard = grounds.opinions.any(0).tolist()
    bounds = [*((0, np.inf if each else 0) for each in heard), (-np.inf, np.inf)]
    *weights, offset = minimize(loss, np.array([*heard, 0]) / 2, jac=True, bounds=bounds).x
    return torch.tensor(weights).float(), float(offset)


def lowest_decisive(p_fake: Tensor, fake: Tensor, counts: Tensor, precision: float) -> float:
    """The lowest confidence at which "likely real" and "likely fake" are each right that often."""
    for percent in range(round(LEAST_DECISIVE * 100), 100):
        sides = ((p_fake >= percent / 100, fake), (1 - p_fake >= percent / 100, ~fake))
        if all(counts[said & true].sum() >= precision * counts[said].sum() for said, true in sides):
            return percent / 100
    return 1.0


def proven_languages(
    languages: Sequence[str | None], logits: Tensor, fake: Tensor, least_of_each: int
) -> list[str]:
    """Those in which enough held-out posts were put in a good enough order."""

    def proven(inside: Tensor) -> bool:
        enough = fake[inside].long().bincount(minlength=2).min() >= least_of_each
        return bool(enough) and roc_auc_score(fake[inside], logits[inside]) >= PROVEN_AUROC

    codes = sorted({code for code in languages if code})
    return [code for code in codes if proven(torch.tensor([each == code for each in languages]))]
