"""Building blocks that respect padding.

A mask is a weight in [0, 1] for each token. Padding is 0, and explanations fade words with the
values between.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Stream(NamedTuple):
    states: Tensor  # (batch, length, width)
    mask: Tensor  # (batch, length)

    def mean(self) -> Tensor:
        total = (self.states * self.mask[..., None]).sum(-2)
        return total / self.mask.sum(-1, keepdim=True).clamp(min=1e-6)


def attention_bias(mask: Tensor) -> Tensor:
    """(batch, 1, 1, length), added to attention scores: scales each key's weight by its mask."""
    return torch.where(mask > 0, mask.clamp(min=1e-9).log(), -1e4)[:, None, None, :]


def unit(vectors: Tensor) -> Tensor:
    return nn.functional.normalize(vectors.float(), dim=-1)


def mlp(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, outputs), nn.GELU(), nn.Dropout(dropout), nn.Linear(outputs, outputs)
    )


class Embed(nn.Module):
    """Projects a modality, behind one learned token that remains when the modality is absent."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.LayerNorm(inputs), nn.Dropout(dropout), nn.Linear(inputs, width)
        )
        self.anchor = nn.Parameter(torch.randn(1, 1, width) * 0.02)

    def forward(self, states: Tensor, mask: Tensor) -> Stream:
        anchor = self.anchor.expand(len(states), -1, -1)
        return Stream(
            torch.cat([anchor, self.project(states)], 1), nn.functional.pad(mask, (1, 0), value=1)
        )


class Standardise(nn.Module):
    """Centres each feature and scales it by a spread measured on training data."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def fit(self, samples: Tensor) -> None:
        self.mean.copy_(samples.mean(0))
        spread = samples.std(0, correction=0)
        # The floor keeps a feature that never varied in training from exploding later.
        self.spread.copy_(spread.clamp(min=0.1 * float(spread.median()) + 1e-3))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread
