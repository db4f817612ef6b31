"""All the pretrained models that one checkpoint was trained with."""

from typing import NamedTuple

import torch
from torch import Tensor

from seer_core.config import EncoderConfig
from seer_core.encoders.chinese import is_chinese
from seer_core.encoders.clip import OpenClip
from seer_core.encoders.clip_image import ClipImage
from seer_core.encoders.clip_text import ClipText
from seer_core.encoders.image import ImageEncoder
from seer_core.encoders.text import TextEncoder
from seer_core.network.batch import Tokens
from seer_core.runtime.device import Precision, best_device


class TextFeatures(NamedTuple):
    tokens: Tokens
    clip: Tensor | None = None  # only for a post with a picture
    legible: float | None = None  # the share of the text that CLIP can read
    chinese: Tokens | None = None


class FrozenEncoders:
    """They run on a GPU if there is one, and return tensors on the CPU."""

    def __init__(self, config: EncoderConfig) -> None:
        self.config = config
        self.device = best_device()
        self.text = TextEncoder(config.text, config.max_tokens, config.tuned_layers).to(self.device)
        self.chinese = None
        if config.chinese:
            self.chinese = TextEncoder(
                config.chinese, config.max_tokens, depth=config.chinese_layers
            ).to(self.device)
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
        for encoder in filter(None, (self.text, self.chinese)):
            encoder.lower.accelerate()
            encoder.upper.accelerate()
        self._accelerate_clip()

    def _accelerate_clip(self) -> None:
        self.clip_image.accelerate(self.threads_each)
        self.clip_text.accelerate()

    def reads_as_chinese(self, text: str) -> bool:
        return self.chinese is not None and is_chinese(text)

    def encode_post(self, text: str, pictured: bool, precision: Precision) -> TextFeatures:
        features = TextFeatures(self.text.encode([text], precision)[0])
        if self.chinese and self.reads_as_chinese(text):
            features = features._replace(chinese=self.chinese.encode([text], precision)[0])
        clip, legible = self._read_with_clip(text, pictured, precision)
        return features._replace(clip=clip, legible=legible)

    def _read_with_clip(
        self, text: str, pictured: bool, precision: Precision
    ) -> tuple[Tensor | None, float | None]:
        return self.clip_text.encode([text], precision)[0] if pictured else (None, None)
