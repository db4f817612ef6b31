"""What training changes in the text encoder's top layers: LoRA (Hu et al., 2022)."""

from contextlib import ExitStack
from functools import partial

import torch
from torch import Tensor, nn

from seer_core.encoders.text import Layers


class LowRankChange(nn.Module):
    """Adds `up @ down` to the weight of every linear layer. It starts as no change."""

    def __init__(self, layers: Layers, rank: int) -> None:
        super().__init__()
        shapes = [linear.weight.shape for linear in _linears(layers)]
        self.down = nn.ParameterList(
            torch.randn(rank, inputs) / inputs**0.5 for _, inputs in shapes
        )
        self.up = nn.ParameterList(torch.zeros(outputs, rank) for outputs, _ in shapes)

    def forward(self, layers: Layers, states: Tensor, mask: Tensor) -> Tensor:
        """For training. `applied` gives the same states faster."""
        with ExitStack() as hooks:
            for linear, up, down in zip(_linears(layers), self.up, self.down, strict=True):
                hooks.enter_context(linear.register_forward_hook(partial(_changed, up, down)))
            return layers(states, mask)

    @torch.no_grad()
    def applied(self, layers: Layers) -> Layers:
        changed = layers.copy()
        for linear, up, down in zip(_linears(changed), self.up, self.down, strict=True):
            linear.weight += (up @ down).to(linear.weight)
        return changed


def _linears(layers: Layers) -> list[nn.Linear]:
    return [each for each in layers.modules() if isinstance(each, nn.Linear)]


def _changed(
    up: Tensor, down: Tensor, _: nn.Module, inputs: tuple[Tensor], output: Tensor
) -> Tensor:
    return output + inputs[0] @ down.T @ up.T
