"""SEER as published, and the variants of its tables II-IV, each made by replacing one part."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from seer_core.config import NetworkConfig
from seer_core.network.batch import Batch, Widths, hide
from seer_core.network.experts import Experts
from seer_core.network.layers import Stream
from seer_core.network.seer import Output, Seer, seer_loss


class Standin(nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Any) -> Any:
        return self.function(*inputs)


class Variant(Seer):
    """`name` is one of ABLATIONS. Unlike the shipped network, the experts start untrained."""

    def __init__(
        self,
        config: NetworkConfig,
        widths: Widths,
        name: str = "SEER",
        prior: tuple[float, float] = (0.45, 0.3),
        dual_emotion: bool = False,
    ) -> None:
        super().__init__(config, widths)
        self.name, self.prior = name, prior
        nothing = Standin(lambda *inputs: inputs[-1].new_zeros(len(inputs[-1]), config.width))
        replacements: dict[str, nn.Module] = {} if dual_emotion else {"merge_dual_emotion": nothing}
        if name == "w/o MSEM":
            replacements["fusion"] = nothing
        elif name == "w/o CA":
            for block in ("text_image", "text_caption", "image_caption"):
                replacements[f"fusion.{block}"] = Standin(lambda a, b: (a.mean(), b.mean()))
        elif name == "w/o SA":
            for block in ("enhance_text", "enhance_image"):
                replacements[f"{block}.self_attention"] = Standin(lambda stream, _: stream.mean())
        elif name == "SEER_I":
            replacements["caption_experts"] = Experts(config, widths.regions)
        for part, module in replacements.items():
            self.set_submodule(part, module)

    def picture_tone_input(self, batch: Batch) -> Stream:
        if self.name != "SEER_I":
            return super().picture_tone_input(batch)
        # A batch without pictures has no regions at all, and an LSTM needs a step.
        regions = nn.functional.pad(batch.regions, (0, 0, 0, int(not batch.regions.shape[1])))
        return Stream(regions, regions.new_ones(regions.shape[:2]))

    def forward(self, batch: Batch) -> Output:
        if self.name == "w/o CLIP":
            # One constant for both tells the network nothing and holds the θ gate open.
            same = torch.full_like(batch.text_aligned, batch.text_aligned.shape[1] ** -0.5)
            batch = batch._replace(text_aligned=same, image_aligned=same)
        return super().forward(hide(batch, *HIDDEN.get(self.name, ())))

    def logits(self, batch: Batch) -> Tensor:
        return self(batch).logit

    def loss(self, batch: Batch, fake: Tensor) -> Tensor:
        # With α = β, eq. 9 is a constant.
        prior = (0.5, 0.5) if self.name == "w/o EERM" else self.prior
        return seer_loss(self(batch), fake, *prior)


HIDDEN = {
    "w/o Text": ("text",),
    "w/o Images": ("image", "caption"),
    "w/o Captions": ("caption",),
    "w/o EERM": ("emotion",),
}
ABLATIONS = (
    *("SEER", "w/o Text", "w/o Images", "w/o MSEM"),  # table II
    *("w/o CLIP", "w/o Captions", "w/o CA", "w/o SA"),  # table III
    *("w/o EERM", "SEER_I"),  # table IV
)
