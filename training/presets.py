"""The two starting points for a new checkpoint."""

from seer_core.config import EncoderConfig, ModelConfig, NetworkConfig
from seer_core.runtime.catalogue import CAPTIONERS, CLIP, MINILM, SMOLVLM, SWIN

PRESETS = {
    "compact": ModelConfig(
        preset="compact",
        encoders=EncoderConfig(
            text=MINILM, max_tokens=192, tuned_layers=2, regions=SWIN, clip=CLIP, captioner=SMOLVLM
        ),
        text_probe=True,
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
