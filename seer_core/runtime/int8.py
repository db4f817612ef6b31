"""Whole-row int8 products for large transformers, which run twice as fast as fp32 on any CPU.

A few channels of a transformer's activations dwarf the rest. So each channel is first centred,
and part of its size is moved into the weights (SmoothQuant, Xiao et al., 2023), as measured on an
example. Each token then gets a scale of its own, so no result depends on its batch.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

# Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights would overflow.
WEIGHT_STEPS, INPUT_STEPS = 63, 255


class Quantised(NamedTuple):
    centre: Tensor
    shrink: Tensor
    weight: Tensor  # int8, (inputs, outputs)
    scale: Tensor
    totals: Tensor
    bias: Tensor

    @staticmethod
    def of(seen: Tensor, weight: Tensor, bias: Tensor | None = None) -> "Quantised":
        seen = seen.flatten(0, -2)
        centre = seen.median(0).values
        # As shares of each token's size, so that one huge token does not set every channel.
        size = functional.normalize(seen - centre, dim=-1).pow(4).mean(0).pow(0.25)
        size = size.clamp(min=float(size.median()) / 2 + 1e-6)
        reach = weight.square().mean(0).sqrt()
        shrink = (reach.clamp(min=float(reach.median()) / 10 + 1e-6) / size).sqrt()
        moved = weight / shrink
        scale = moved.abs().amax(1).clamp(min=1e-9) / WEIGHT_STEPS
        steps = (moved / scale[:, None]).round().to(torch.int8).T.contiguous()
        offset = functional.linear(centre, weight, bias)
        return Quantised(centre, shrink, steps, scale, steps.sum(0) * scale, offset)

    def __call__(self, inputs: Tensor) -> Tensor:
        even = (inputs - self.centre) * self.shrink
        low = even.amin(-1, keepdim=True)
        span = even.amax(-1, keepdim=True) - low + 1e-12
        product = _Product.apply((even - low) / span, self.weight, self.scale)
        return product * span + low * self.totals + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, unit: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        """Tracing needs only the shape."""
        return unit.new_zeros(*unit.shape[:-1], len(scale))

    @staticmethod
    def symbolic(graph: Any, unit: Any, weight: Any, scale: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / INPUT_STEPS))
        zero = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", unit, step, zero)
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", rounded, weight, step, scale, zero
        )
        return product.setType(unit.type().with_sizes([None] * unit.type().dim()))


class _EachLinear(TorchFunctionMode):
    def __init__(self, replacement: Callable[..., Tensor]) -> None:
        self.replacement = replacement

    def __torch_function__(
        self, function: Any, _: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        return (self.replacement if function is functional.linear else function)(
            *args, **kwargs or {}
        )


def quantising(module: nn.Module, typical: Sequence[Tensor]) -> TorchFunctionMode:
    """Within the result, tracing `module` gives an int8 graph."""
    layers: list[Quantised] = []

    def measure(seen: Tensor, *stored: Tensor | None) -> Tensor:
        # One layer at a time, so that a bfloat16 model is never whole in fp32.
        weights = [each.float() for each in stored if each is not None]
        layers.append(Quantised.of(seen, *weights))
        return functional.linear(seen, *weights)

    with _EachLinear(measure):
        module(*typical)
    remaining: Iterator[Quantised] = iter(layers)
    return _EachLinear(lambda inputs, *_: next(remaining)(inputs))
