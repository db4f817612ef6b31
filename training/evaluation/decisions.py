"""How often a verdict is given and is right, and whether 80% means 80%."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

CALIBRATION_BINS = 10
CONFIDENCES = [percent / 100 for percent in range(50, 100, 2)]


class Decisions(NamedTuple):
    p_fake: Tensor
    fake: Tensor
    weights: Tensor

    def at(self, decisive: float) -> dict[str, float | None]:
        said_fake, said_real = self.p_fake >= decisive, self.p_fake <= 1 - decisive
        right, everything = (self.p_fake > 0.5) == self.fake, torch.ones_like(self.fake)
        gaps = (
            each["share"] * abs(each["predicted"] - each["observed"]) for each in self.reliability()
        )
        return {
            "decisive": self._mean(said_fake | said_real, everything),
            "decisive_right": self._mean(right, said_fake | said_real),
            "likely_real": self._mean(said_real, everything),
            "likely_real_right": self._mean(right, said_real),
            "likely_fake": self._mean(said_fake, everything),
            "likely_fake_right": self._mean(right, said_fake),
            "calibration_error": sum(gaps),
        }

    def reliability(self) -> list[dict[str, Any]]:
        bins = (self.p_fake * CALIBRATION_BINS).long().clamp(max=CALIBRATION_BINS - 1)
        return [
            {
                "share": self._mean(inside, torch.ones_like(inside)),
                "predicted": self._mean(self.p_fake, inside),
                "observed": self._mean(self.fake, inside),
            }
            for inside in bins == bins.unique()[:, None]
        ]

    def coverage(self) -> list[dict[str, float | None]]:
        kept = ("decisive", "decisive_right")
        return [{name: self.at(each)[name] for name in kept} for each in CONFIDENCES]

    def _mean(self, values: Tensor, among: Tensor) -> float | None:
        weights = self.weights[among]
        return float(weights @ values[among].float() / weights.sum()) if among.any() else None
