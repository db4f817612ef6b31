"""w^c for text in any language. CLIP reads only English."""

import torch
from torch import Tensor, nn

from seer_core.network.layers import unit

# The shares of a text in CLIP's vocabulary at which its tower starts to count, and counts alone.
ILLEGIBLE, LEGIBLE = 0.2, 0.6


class Bridge(nn.Module):
    """A linear map from the multilingual sentence embedding into CLIP's space."""

    centres: Tensor  # of illegible sentences and of legible ones, since a language has an offset
    topic: Tensor
    anchor: Tensor  # equally near to every picture; it lifts θ to the level of the tower's

    def __init__(self, sentence_width: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(2, sentence_width))
        self.register_buffer("topic", torch.zeros(sentence_width, width))
        self.register_buffer("anchor", torch.zeros(width))

    def forward(self, tower: Tensor, legible: float, sentence: Tensor) -> Tensor:
        share = min(max((legible - ILLEGIBLE) / (LEGIBLE - ILLEGIBLE), 0), 1)
        centred = unit(sentence) - torch.lerp(self.centres[0], self.centres[1], share)
        bridged = unit(self.anchor + unit(centred @ self.topic))
        return unit(bridged.lerp(tower, share))
