"""The compact stand-in for CLIP: a contrastive aligner over the frozen text and image towers."""

import torch
from torch import Tensor, nn

from seer_core.network.layers import Standardise, unit

CLASS_SHARE, REFINEMENT_SHARE = 0.2, 0.2
# Below 1, so that the classifier's second guesses count too.
CLASS_SOFTENING = 0.7


class Aligner(nn.Module):
    """An image lands among sentences in three ways, which are summed.

    They are a ridge map, the names of its ImageNet classes (which know things that no training
    caption mentions), and a contrastively trained correction.
    """

    centre: Tensor
    whitening: Tensor
    ridge: Tensor
    class_names: Tensor

    def __init__(self, text_width: int, pooled_width: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(text_width))
        self.register_buffer("whitening", torch.eye(text_width))
        self.register_buffer("ridge", torch.zeros(pooled_width, text_width))
        self.register_buffer("class_names", torch.zeros(classes, text_width))
        self.standardise = Standardise(pooled_width)
        self.refine_text = nn.Sequential(nn.Dropout(0.1), nn.Linear(text_width, text_width))
        self.refine_image = nn.Sequential(
            nn.Dropout(0.3),
            nn.Linear(pooled_width, 512),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(512, text_width),
        )

    def whiten(self, sentence: Tensor) -> Tensor:
        return unit((unit(sentence) - self.centre) @ self.whitening)

    def embed_text(self, sentence: Tensor) -> Tensor:
        """w^c, from a text's mean token state."""
        whitened = self.whiten(sentence)
        return unit(whitened + self.refine_text(whitened))

    def embed_image(self, pooled: Tensor, classes: Tensor) -> Tensor:
        """v^c"""
        pooled = self.standardise(pooled)
        named = (classes + 1e-9) ** CLASS_SOFTENING @ self.class_names
        return unit(
            unit(pooled @ self.ridge)
            + CLASS_SHARE * unit(named)
            + REFINEMENT_SHARE * self.refine_image(pooled)
        )
