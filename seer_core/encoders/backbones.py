"""Frozen image backbones. Each maps the whole picture to a 7x7 grid, read row by row."""

import math
from functools import cache

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from seer_core.encoders.pixels import GRID
from seer_core.runtime.hub import fetching, hub_locator, load_frozen


def to_grid(feature_map: Tensor) -> Tensor:
    """Adaptive average pooling as a product, which ONNX can hold for any size of map."""
    pooling = _pooling(int(feature_map.shape[-1])).to(feature_map.device)
    with torch.autocast(feature_map.device.type, enabled=False):
        return pooling @ feature_map.float().flatten(2).transpose(1, 2)


def cells_of_patches(side: int) -> Tensor:
    """(49, patches): the share of each patch that belongs to each cell."""
    return functional.normalize(_pooling(side), p=1, dim=0)


@cache
def _pooling(side: int) -> Tensor:
    shares = np.zeros((GRID, side), np.float32)
    for cell in range(GRID):
        start, end = cell * side // GRID, math.ceil((cell + 1) * side / GRID)
        shares[cell, start:end] = 1 / (end - start)
    return torch.from_numpy(np.kron(shares, shares))


class SwinRegions(nn.Module):
    """V of SEER section III-A, and the ImageNet classifier that reads it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        model = load_frozen(transformers.SwinForImageClassification, name)
        self.backbone: nn.Module = model.swin
        self.classifier: nn.Linear = model.classifier
        self.width: int = model.classifier.in_features
        labels = model.config.id2label
        # A label lists synonyms; the first is the usual name.
        self.class_names: list[str] = [labels[i].partition(",")[0] for i in range(len(labels))]

    def forward(self, pixels: Tensor) -> Tensor:
        return self.backbone(pixel_values=pixels).last_hidden_state.float()

    def class_areas(self, regions: Tensor) -> Tensor:
        """The share of the picture that each class covers."""
        return self.classifier(regions).softmax(-1).mean(-2)


class VggObjects(nn.Module):
    """The object branch of the Visual Emotion Extractor as published: VGG16's last feature map."""

    def __init__(self, name: str) -> None:
        import timm

        super().__init__()
        with fetching(name):
            model = timm.create_model(hub_locator(name), pretrained=True)
        self.backbone: nn.Module = model.get_submodule("features").eval().requires_grad_(False)
        self.width: int = model.num_features  # type: ignore[assignment]

    def forward(self, pixels: Tensor) -> Tensor:
        return to_grid(self.backbone(pixels))


class SegmenterAreas(nn.Module):
    """The semantic branch as published: the share of pixels in each ADE20K class."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.segmenter = load_frozen(transformers.UperNetForSemanticSegmentation, name)
        self.width: int = self.segmenter.config.num_labels

    def forward(self, pixels: Tensor) -> Tensor:
        return self.segmenter(pixel_values=pixels).logits.float().softmax(1).mean((2, 3))
