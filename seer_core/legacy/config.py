"""The settings of format 2, and format 1's as format 2."""

from typing import Any, Literal

from pydantic import Field

from seer_core.config import EncoderConfig, Fitted, ModelConfig


class LegacyEncoderConfig(EncoderConfig):
    """Without a CLIP or a captioner, a small part that was trained with the checkpoint serves."""

    clip: str | None = None  # type: ignore[assignment]
    objects: str
    object_family: Literal["dinov2", "vgg"]


class LegacyFitted(Fitted):
    caption_threshold: float = Field(ge=0, le=1)


class LegacyConfig(ModelConfig):
    encoders: LegacyEncoderConfig
    fitted: LegacyFitted


def read_config(stored: dict[str, Any], version: int) -> LegacyConfig:
    return LegacyConfig.model_validate(_from_format_1(stored) if version == 1 else stored)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had one blend for all sources and no probes, and read identity words as written."""
    with_text, without_text, wording, comments = stored["fitted"]["blend"]
    blend = [(with_text, wording, comments, 0, 0, 0)] * len(stored["trained_on"])
    blend.append((without_text, 0, comments, 0, 0, 0))
    fitted = stored["fitted"] | {"blend": blend}
    return stored | {"fitted": fitted, "neutral_identity": False, "picture_probe": False}
