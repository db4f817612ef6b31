"""The layer that reads the named signals from a text's mean tuned state."""

from torch import Tensor, nn
from torch.nn import functional

from seer_core.report import SIGNAL_WORDS

USUAL_LOG_ODDS = -2.5


class Signals(nn.Linear):
    """It starts from "rare", and reads normalised states, so tuning need not bend them to fit."""

    def __init__(self, width: int) -> None:
        super().__init__(width, len(SIGNAL_WORDS))
        nn.init.zeros_(self.weight)
        # Most posts make a claim, which is the first signal.
        nn.init.constant_(self.bias, USUAL_LOG_ODDS).data[0] = 1

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(functional.layer_norm(states, states.shape[-1:]))
