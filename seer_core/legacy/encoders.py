"""The encoders of formats 1 and 2: an object backbone, a second BERT, and CLIP only whole."""

from typing import Any

import regex
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from seer_core.encoders.backbones import to_grid
from seer_core.encoders.clip import OpenClip
from seer_core.encoders.frozen import FrozenEncoders
from seer_core.encoders.image import ImageEncoder, ImageFeatures
from seer_core.encoders.pixels import GRID, SIDE
from seer_core.encoders.text import TextEncoder
from seer_core.legacy.config import LegacyEncoderConfig
from seer_core.runtime.device import Precision
from seer_core.runtime.hub import load_frozen

HAN, OTHER_WORD = regex.compile(r"\p{Han}"), regex.compile(r"[\p{L}--\p{Han}]+", regex.V1)


class DinoObjects(nn.Module):
    """Object features whose mean over the grid is [mean patch token; class token]."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.backbone = load_frozen(transformers.Dinov2Model, name)
        self.width: int = 2 * self.backbone.config.hidden_size

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self.backbone(pixel_values=pixels).last_hidden_state.float()
        summary, patches = tokens[:, :1], tokens[:, 1:]
        side = SIDE // self.backbone.config.patch_size
        cells = to_grid(patches.transpose(1, 2).reshape(len(pixels), -1, side, side))
        # The class token has no place, so the cells that resemble it carry it in the heat map.
        share = (5 * functional.cosine_similarity(cells, summary, dim=-1)).softmax(-1)
        return torch.cat([cells, GRID**2 * share[..., None] * summary], -1)


class LegacyImageEncoder(ImageEncoder):
    def __init__(self, config: LegacyEncoderConfig, device: torch.device) -> None:
        self.family = config.object_family
        super().__init__(config, device)

    def _open_objects(self, name: str) -> Any:
        return DinoObjects(name) if self.family == "dinov2" else super()._open_objects(name)

    def _pool(self, features: ImageFeatures) -> tuple[Tensor, Tensor]:
        assert features.objects is not None
        pooled = torch.cat([features.regions.float(), features.objects.float()], -1).mean(-2)
        return pooled, pooled


class LegacyEncoders(FrozenEncoders):
    config: LegacyEncoderConfig

    def __init__(self, config: LegacyEncoderConfig) -> None:
        super().__init__(config)
        self.chinese = None
        if config.chinese:
            self.chinese = TextEncoder(
                config.chinese, config.max_tokens, depth=config.chinese_layers
            ).to(self.device)

    def accelerate(self) -> None:
        super().accelerate()
        if self.chinese:
            self.chinese.accelerate()

    def second_reader(self, text: str) -> TextEncoder | None:
        return self.chinese if len(HAN.findall(text)) > len(OTHER_WORD.findall(text)) else None

    def _open_image_models(self) -> ImageEncoder:
        image = LegacyImageEncoder(self.config, self.device)
        self.clip = clip = OpenClip(self.config.clip, self.device) if self.config.clip else None
        if clip:
            image.add_clip(lambda picture, precision: {"clip": clip.embed_images([picture])[0]}, 0)
        return image

    def _accelerate_clip(self) -> None:
        """It stays in fp32."""

    def read_with_clip(
        self, text: str, pictured: bool, precision: Precision
    ) -> tuple[Tensor | None, None]:
        return self.clip.embed_texts([text])[0] if self.clip else None, None
