"""CLIP's image tower, on the whole picture."""

from collections.abc import Sequence

import torch
from PIL import Image
from torch import Tensor, nn

from seer_core.encoders.clip import OpenClip
from seer_core.encoders.pixels import square, to_pixels, typical_pictures
from seer_core.runtime.device import Precision
from seer_core.runtime.graphs import Graph, graph_of

# For the heat map. Earlier layers mostly mix texture, and would wash it out.
KEPT_LAYERS = 3


class _Tower(nn.Module):
    def __init__(self, clip: OpenClip) -> None:
        super().__init__()
        self.visual = clip.model.visual

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The final class token, and the (layers, tokens, width) that enter each layer."""
        states, entering = self.visual._embeds(pixels), []
        for block in self.visual.transformer.resblocks:
            entering.append(states)
            states = block(states)
        return self.visual.ln_post(states)[:, 0], torch.stack(entering, 1)


class ClipImage:
    def __init__(self, clip: OpenClip) -> None:
        self.device, self.tower = clip.device, _Tower(clip)
        self.visual = clip.model.visual
        self.width: int = self.visual.proj.shape[0]
        self._fast: Graph | None = None

    def accelerate(self, threads: int) -> None:
        blank = torch.zeros(1, 3, *self.visual.image_size)
        self._fast = graph_of(
            self.tower, (blank,), threads, typical=lambda: (self._pixels(typical_pictures()),)
        )

    def __call__(self, picture: Image.Image, precision: Precision) -> dict[str, Tensor]:
        tower = self._fast if self._fast and precision == "fast" else self.tower
        token, entering = tower(self._pixels([picture]))
        return {
            "clip": token[0].float().cpu(),
            "clip_states": entering[0, -KEPT_LAYERS:].half().cpu(),
        }

    def project(self, token: Tensor) -> Tensor:
        """A class token as a unit vector in the space that it shares with texts."""
        return nn.functional.normalize(token.float() @ self.visual.proj.cpu(), dim=-1)

    def _pixels(self, pictures: Sequence[Image.Image]) -> Tensor:
        settings = self.visual.preprocess_cfg
        squares = [square(picture, self.visual.image_size[0]) for picture in pictures]
        return to_pixels(squares, settings["mean"], settings["std"]).contiguous().to(self.device)
