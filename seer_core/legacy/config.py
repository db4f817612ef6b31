"""The settings of format 2, and format 1's as format 2."""

from typing import Any, Literal

from pydantic import Field, model_validator

from seer_core.config import EncoderConfig, Fitted, ModelConfig

OPINIONS = ("network", "wording", "comments", "style", "picture", "new story")


class LegacyEncoderConfig(EncoderConfig):
    """Without a CLIP or a captioner, a small part that was trained with the checkpoint serves."""

    clip: str | None = None  # type: ignore[assignment]
    objects: str
    object_family: Literal["dinov2", "vgg"]
    chinese: str | None = None  # a second BERT, for Chinese text
    chinese_layers: int = Field(default=8, gt=0)


class LegacyFitted(Fitted):
    caption_threshold: float = Field(ge=0, le=1)
    blend: list[list[float]]  # weights of the opinions for each source, then for posts without text


class LegacyConfig(ModelConfig):
    encoders: LegacyEncoderConfig
    fitted: LegacyFitted
    neutral_identity: bool = True
    picture_probe: bool = True
    text_probe: bool = False

    @model_validator(mode="after")
    def _blend_has_every_weight(self) -> "LegacyConfig":
        if [*map(len, self.fitted.blend)] != [len(OPINIONS)] * (len(self.trained_on) + 1):
            raise ValueError("fitted.blend lacks weights")
        return self


def read_config(stored: dict[str, Any], version: int) -> LegacyConfig:
    return LegacyConfig.model_validate(_from_format_1(stored) if version == 1 else stored)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had one blend for all sources and no probes, and read identity words as written."""
    with_text, without_text, wording, comments = stored["fitted"]["blend"]
    blend = [(with_text, wording, comments, 0, 0, 0)] * len(stored["trained_on"])
    blend.append((without_text, 0, comments, 0, 0, 0))
    fitted = stored["fitted"] | {"blend": blend}
    return stored | {"fitted": fitted, "neutral_identity": False, "picture_probe": False}
