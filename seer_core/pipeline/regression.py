"""Logistic regression for any linear part of a model, in training and in adapting alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from seer_core.network.layers import Standardise
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.probe import Probe

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Regression:
    """Refits `part` as a share of what it was, plus what `inputs` add. A new part was 0."""

    def __init__(self, part: nn.Module, inputs: Sequence[Any]) -> None:
        """`inputs` are texts for a `Wording`, and vectors for a `Probe`."""
        self.part = part
        if isinstance(part, Wording):
            part.learn_ngrams(inputs)
            self._ngrams = np.unique(part.matrix(inputs).indices)
        else:
            self._standardise = Standardise(len(inputs[0]))
            self._standardise.fit(torch.stack(list(inputs)).float())

    def design(self, inputs: Sequence[Any]) -> Any:
        """A row for each input. The last column is the part's present answer."""
        if isinstance(self.part, Wording):
            own = self.part.matrix(inputs)
            before = own @ self.part.weight.numpy()
            return sparse.hstack([own[:, self._ngrams], before[:, None]], "csr")
        raw = torch.stack(list(inputs)).float()
        return torch.cat([self._standardise(raw), self.part(raw).view(-1, 1)], 1).numpy()

    def fit(self, design: Any, fake: Flags, weights: Floats, strength: float) -> LogisticRegression:
        # The share that is kept has the same penalty, whatever `strength` is.
        scales = np.append(np.ones(design.shape[1] - 1), strength**-0.5)
        ngrams = isinstance(self.part, Wording)
        fitted = LogisticRegression(
            C=strength,
            fit_intercept=not ngrams,
            solver="liblinear" if ngrams else "lbfgs",
            max_iter=500,
            random_state=0,
        ).fit(design @ sparse.diags(scales), fake, weights)
        fitted.coef_ *= scales
        return fitted

    def apply(self, fitted: LogisticRegression) -> None:
        """The part then answers as `fitted` does."""
        part, added = self.part, torch.from_numpy(fitted.coef_[0, :-1]).float()
        kept = float(fitted.coef_[0, -1])
        if isinstance(part, Wording):
            part.weight.mul_(kept)[self._ngrams] += added
            return
        assert isinstance(part, Probe)
        old = _raw(part.score.weight[0], part.score.bias[0], part.standardise)
        new = _raw(added, torch.tensor(fitted.intercept_[0]), self._standardise)
        slope, intercept = (kept * before + now for before, now in zip(old, new, strict=True))
        part.standardise.load_state_dict(self._standardise.state_dict())
        part.score.weight.copy_(slope * part.standardise.spread)
        part.score.bias.copy_(intercept + slope @ part.standardise.mean)


def _raw(slope: Tensor, bias: Tensor, standardise: Standardise) -> tuple[Tensor, Tensor]:
    """The same line, over features that are not standardised."""
    slope = slope / standardise.spread
    return slope, bias - slope @ standardise.mean
