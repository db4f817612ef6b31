"""A linear opinion on pooled features: too simple to memorise a few thousand posts."""

from torch import Tensor, nn

from seer_core.network.layers import Standardise


class Probe(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.standardise = Standardise(width)
        self.score = nn.Linear(width, 1)
        nn.init.zeros_(self.score.weight)
        nn.init.zeros_(self.score.bias)

    def forward(self, features: Tensor) -> Tensor:
        """Log-odds of fake; 0 until it is trained."""
        return self.score(self.standardise(features.float()))[..., 0]
