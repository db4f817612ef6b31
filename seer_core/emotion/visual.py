"""The Visual Emotion Extractor: semantic, object and low-level branches to ten emotion values."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seer_core.encoders.image import ImageSummary
from seer_core.encoders.low_level import LOW_LEVEL_WIDTH
from seer_core.network.layers import Standardise

MIKELS = ("amusement", "awe", "contentment", "excitement", "anger", "disgust", "fear", "sadness")
VISUAL_EMOTION_WIDTH = 2 + len(MIKELS)
# Each branch's part in the distance between two pictures, chosen by cross-validation.
BRANCH_SHARES = (0.075, 0.89, 0.035)
COMPONENTS, LANDMARKS = 384, 4096


class VisualEmotionExtractor(nn.Module):
    """The hidden layer has radial units: a few thousand ratings are too few to train an MLP."""

    projection: Tensor
    landmarks: Tensor

    def __init__(self, area_width: int, object_width: int, aligned_width: int | None) -> None:
        super().__init__()
        widths = (area_width, object_width, LOW_LEVEL_WIDTH)
        self.standardise = nn.ModuleList(Standardise(width) for width in widths)
        self.register_buffer("projection", torch.zeros(sum(widths), COMPONENTS))
        self.register_buffer("landmarks", torch.zeros(LANDMARKS, COMPONENTS))
        self.affect = nn.Linear(LANDMARKS, 2)
        self.emotions = nn.Linear(LANDMARKS, len(MIKELS))
        # What CLIP itself takes each emotion's name to look like.
        self.named = nn.Linear(aligned_width, len(MIKELS), bias=False) if aligned_width else None

    @staticmethod
    def branches(summary: ImageSummary) -> tuple[Tensor, Tensor, Tensor]:
        """Semantic, object and low-level features."""
        return (summary.areas.float() + 1e-6).sqrt(), summary.objects, summary.low_level.float()

    def joined(self, summary: ImageSummary) -> Tensor:
        parts = zip(self.branches(summary), self.standardise, BRANCH_SHARES, strict=True)
        scaled = [standardise(x) * (share / x.shape[-1]) ** 0.5 for x, standardise, share in parts]
        return torch.cat(scaled, -1)

    def place(self, summary: ImageSummary) -> Tensor:
        return functional.normalize(self.joined(summary), dim=-1) @ self.projection

    def nearness(self, places: Tensor) -> Tensor:
        return (places @ self.landmarks.T - 1).exp()

    def forward(self, summary: ImageSummary, v_c: Tensor) -> Tensor:
        """Valence and arousal from 0 to 1, then the shares of the MIKELS emotions."""
        hidden = self.nearness(self.place(summary))
        scores = self.emotions(hidden) + (self.named(v_c) if self.named else 0)
        return torch.cat([self.affect(hidden).clamp(0, 1), scores.softmax(-1)], -1)
