"""All the pretrained models that one checkpoint was trained with."""

from typing import NamedTuple

import torch
from torch import Tensor

from seer_core.config import EncoderConfig
from seer_core.encoders.clip import OpenClip
from seer_core.encoders.clip_image import ClipImage
from seer_core.encoders.clip_text import ClipText
from seer_core.encoders.image import ImageEncoder
from seer_core.encoders.text import TextEncoder
from seer_core.network.batch import Tokens
from seer_core.runtime.device import Precision, best_device


class TextFeatures(NamedTuple):
    tokens: Tokens
    tuned: Tensor  # the states from the tuned layers
    clip: Tensor | None = None  # only for a post with a picture
    legible: float | None = None  # the share of the text that CLIP can read
    second: Tokens | None = None  # format 2 read Chinese with another encoder too


class FrozenEncoders:
    """They run on a GPU if there is one, and return tensors on the CPU."""

    def __init__(self, config: EncoderConfig) -> None:
        self.config = config
        self.device = best_device()
        self.text = TextEncoder(config.text, config.max_tokens, config.tuned_layers).to(self.device)
        self.image = self._open_image_models()

    def _open_image_models(self) -> ImageEncoder:
        image, clip = (
            ImageEncoder(self.config, self.device),
            OpenClip(self.config.clip, self.device),
        )
        self.clip_text, self.clip_image = ClipText(clip), ClipImage(clip)
        image.add_clip(self.clip_image, self.clip_image.width)
        return image

    @property
    def threads_each(self) -> int:
        """For graphs that run side by side."""
        return max(1, torch.get_num_threads() // 2)

    def accelerate(self) -> None:
        for backbone in self.image.backbones:
            backbone.accelerate(self.threads_each)
        self.text.accelerate()
        self._accelerate_clip()

    def _accelerate_clip(self) -> None:
        self.clip_image.accelerate(self.threads_each)
        self.clip_text.accelerate()

    def second_reader(self, text: str) -> TextEncoder | None:
        return None

    def read_with_clip(
        self, text: str, pictured: bool, precision: Precision
    ) -> tuple[Tensor | None, float | None]:
        return self.clip_text.encode([text], precision)[0] if pictured else (None, None)
