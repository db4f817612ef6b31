"""All the pretrained models that one checkpoint was trained with."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from seer_core.config import EncoderConfig
from seer_core.encoders.blip import Blip
from seer_core.encoders.chinese import is_chinese
from seer_core.encoders.clip import Clip
from seer_core.encoders.image import ImageEncoder
from seer_core.encoders.text import TextEncoder
from seer_core.network.batch import Tokens
from seer_core.runtime.device import Precision, best_device


class TextFeatures(NamedTuple):
    tokens: Tokens
    clip: Tensor | None = None
    chinese: Tokens | None = None


class FrozenEncoders:
    """They run on a GPU if there is one, and return tensors on the CPU."""

    def __init__(self, config: EncoderConfig) -> None:
        self.config = config
        self.device = best_device()
        self.clip = Clip(config.clip, self.device) if config.clip else None
        self.blip = Blip(config.captioner, self.device) if config.captioner else None
        self.text = TextEncoder(config.text, config.max_tokens, config.tuned_layers).to(self.device)
        self.chinese = None
        if config.chinese:
            self.chinese = TextEncoder(
                config.chinese, config.max_tokens, depth=config.chinese_layers
            ).to(self.device)
        self.image = ImageEncoder(config, self.clip, self.device)

    def reads_as_chinese(self, text: str) -> bool:
        return self.chinese is not None and is_chinese(text)

    def encode_post(self, text: str, precision: Precision) -> TextFeatures:
        (features,) = self.encode_texts([text], precision)
        if self.chinese and self.reads_as_chinese(text):
            return features._replace(chinese=self.chinese.encode([text], precision)[0])
        return features

    def encode_texts(self, texts: Sequence[str], precision: Precision) -> list[TextFeatures]:
        aligned = self.clip.embed_texts(texts) if self.clip else [None] * len(texts)
        return [
            TextFeatures(*pair)
            for pair in zip(self.text.encode(texts, precision), aligned, strict=True)
        ]
