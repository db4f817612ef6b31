"""The two starting points for a new checkpoint."""

from seer_core.config import EncoderConfig, ModelConfig, NetworkConfig
from seer_core.runtime.catalogue import CAPTIONERS, CLIP

PRESETS = {
    "compact": ModelConfig(
        preset="compact",
        encoders=EncoderConfig(
            text="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            max_tokens=192,
            tuned_layers=4,
            objects="facebook/dinov2-small",
            object_family="dinov2",
            chinese="google-bert/bert-base-chinese",
        ),
    ),
    "paper": ModelConfig(
        preset="paper",
        encoders=EncoderConfig(
            text="google-bert/bert-base-uncased",
            max_tokens=300,
            tuned_layers=0,
            objects="timm/vgg16.tv_in1k",
            object_family="vgg",
            segmenter="openmmlab/upernet-convnext-tiny",
            clip=CLIP,
            captioner=CAPTIONERS["blip2"].model,
        ),
        network=NetworkConfig(width=256, expert_width=32),
    ),
}
