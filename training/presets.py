"""The two starting points for a new checkpoint."""

from collections.abc import Sequence

from pydantic import ValidationError

from seer_core.config import EncoderConfig, ModelConfig, NetworkConfig, first_problem
from seer_core.errors import InputError
from seer_core.runtime.catalogue import CAPTIONERS, CLIP, MPNET, SMOLVLM, SWIN

PRESETS = {
    "compact": ModelConfig(
        preset="compact",
        encoders=EncoderConfig(
            text=MPNET, max_tokens=192, tuned_layers=4, regions=SWIN, clip=CLIP, captioner=SMOLVLM
        ),
    ),
    "paper": ModelConfig(
        preset="paper",
        encoders=EncoderConfig(
            text="google-bert/bert-base-uncased",
            max_tokens=300,
            tuned_layers=0,
            regions=SWIN,
            clip=CLIP,
            captioner=CAPTIONERS["blip2"].model,
            objects="timm/vgg16.tv_in1k",
            segmenter="openmmlab/upernet-convnext-tiny",
        ),
        network=NetworkConfig(width=256, expert_width=32),
    ),
}


def configure(preset: str, changes: Sequence[str]) -> ModelConfig:
    """A preset with changes such as `network.experts=5`."""
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose {' or '.join(PRESETS)}.")
    settings = PRESETS[preset].model_dump()
    for change in changes:
        name, _, value = change.partition("=")
        section, _, key = name.partition(".")
        if section not in ("encoders", "network"):
            raise InputError(f"--set {change}: a name starts with encoders. or network.")
        settings[section][key] = value or None
    try:
        return ModelConfig.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"--set {first_problem(error)}.") from error
