"""Frozen image backbones. Each maps the whole picture to a 7x7 grid, read row by row."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
import transformers
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from seer_core.runtime.hub import fetching, hub_locator, load_frozen

SIDE = 224
GRID = 7
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def square(image: Image.Image) -> Image.Image:
    """Squashed rather than cropped, so that no part of the picture goes unseen."""
    return image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, reducing_gap=3)


def to_pixels(squares: Sequence[Image.Image]) -> Tensor:
    """(batch, 3, 224, 224), normalised as every backbone here expects."""
    rgb = torch.from_numpy(np.stack([np.asarray(image) for image in squares])) / 255
    return ((rgb - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_STD)).permute(0, 3, 1, 2)


def _to_grid(feature_map: Tensor) -> Tensor:
    """Adaptive average pooling as a product, which ONNX can hold for any size of map."""
    pooling = _pooling(int(feature_map.shape[-1])).to(feature_map.device)
    with torch.autocast(feature_map.device.type, enabled=False):
        return pooling @ feature_map.float().flatten(2).transpose(1, 2)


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

    def class_probabilities(self, regions: Tensor) -> Tensor:
        return self.classifier(regions.mean(-2)).softmax(-1)

    def class_areas(self, regions: Tensor) -> Tensor:
        """The share of the picture that each class covers."""
        return self.classifier(regions).softmax(-1).mean(-2)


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
        cells = _to_grid(patches.transpose(1, 2).reshape(len(pixels), -1, side, side))
        # The class token has no place, so the cells that resemble it carry it in the heat map.
        share = (5 * functional.cosine_similarity(cells, summary, dim=-1)).softmax(-1)
        return torch.cat([cells, GRID**2 * share[..., None] * summary], -1)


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
        return _to_grid(self.backbone(pixels))


class SegmenterAreas(nn.Module):
    """The semantic branch as published: the share of pixels in each ADE20K class."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.segmenter = load_frozen(transformers.UperNetForSemanticSegmentation, name)
        self.width: int = self.segmenter.config.num_labels

    def forward(self, pixels: Tensor) -> Tensor:
        return self.segmenter(pixel_values=pixels).logits.float().softmax(1).mean((2, 3))
