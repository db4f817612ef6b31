"""Runs every frozen image model once, for all the parts that need its output."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn

from seer_core.config import EncoderConfig
from seer_core.encoders.backbones import SegmenterAreas, SwinRegions, VggObjects
from seer_core.encoders.low_level import low_level_features
from seer_core.encoders.pixels import SIDE, square, to_pixels
from seer_core.encoders.protocols import Viewer
from seer_core.runtime.device import Precision
from seer_core.runtime.graphs import Graph, graph_of
from seer_core.runtime.threads import BESIDE


class ImageFeatures(NamedTuple):
    regions: Tensor  # (49, Swin's width)
    low_level: Tensor
    clip: Tensor | None = None  # the class token
    clip_states: Tensor | None = None  # (layers, tokens, width); only explanations read them
    objects: Tensor | None = None  # (49, the object backbone's width)
    segments: Tensor | None = None


class ImageSummary(NamedTuple):
    """The picture as a whole. Any leading dimensions are a batch."""

    pooled: Tensor  # every backbone's features
    objects: Tensor  # those that the object branch of image emotion reads
    areas: Tensor  # the share of the picture in each class
    low_level: Tensor

    @staticmethod
    def stack(summaries: Sequence["ImageSummary"]) -> "ImageSummary":
        return ImageSummary(*(torch.stack(field) for field in zip(*summaries, strict=True)))


class Backbone:
    """A module that takes ImageNet's pixels, as the `Viewer` of one field."""

    def __init__(self, field: str, module: nn.Module, device: torch.device) -> None:
        self.field, self.module, self.device = field, module, device
        self._fast: Graph | None = None

    def accelerate(self, threads: int) -> None:
        self._fast = graph_of(self.module, (torch.zeros(1, 3, SIDE, SIDE),), threads)

    def __call__(self, picture: Image.Image, precision: Precision) -> dict[str, Tensor]:
        pixels = to_pixels([square(picture)]).to(self.device)
        found = self._fast(pixels)[0] if self._fast and precision == "fast" else self.module(pixels)
        return {self.field: found[0].cpu()}


def view_low_level(picture: Image.Image, precision: Precision) -> dict[str, Tensor]:
    return {"low_level": torch.from_numpy(low_level_features(square(picture)))}


class ImageEncoder:
    def __init__(self, config: EncoderConfig, device: torch.device) -> None:
        self.device = device
        self.swin = SwinRegions(config.regions)
        self.swin.backbone.to(device)
        self.backbones = [Backbone("regions", self.swin, device)]
        self.viewers: dict[str, Viewer] = {"regions": self.backbones[0]}
        self.object_width, self.area_width = 0, len(self.swin.class_names)
        if config.objects:
            objects = self._open_objects(config.objects).to(device)
            self.backbones.append(Backbone("objects", objects, device))
            self.viewers["objects"], self.object_width = self.backbones[-1], objects.width
        if config.segmenter:
            segmenter = SegmenterAreas(config.segmenter).to(device)
            self.viewers["segments"] = Backbone("segments", segmenter, device)
            self.area_width = segmenter.width
        self.viewers["low_level"] = view_low_level

    def _open_objects(self, name: str) -> Any:
        return VggObjects(name)

    def add_clip(self, viewer: Viewer, width: int) -> None:
        self.viewers = {"clip": viewer, **self.viewers}
        self.object_width += width

    @property
    def pooled_width(self) -> int:
        return self.object_width + self.swin.width

    def encode(self, picture: Image.Image, precision: Precision) -> ImageFeatures:
        """Graphs run side by side, each on half of the cores. Torch takes them all by itself."""
        each = BESIDE.map if precision == "fast" else map
        seen = each(lambda viewer: viewer(picture, precision), self.viewers.values())
        return ImageFeatures(**{name: value for fields in seen for name, value in fields.items()})

    def summarise(self, features: ImageFeatures) -> ImageSummary:
        regions, segments = features.regions.float(), features.segments
        areas = self.swin.class_areas(regions) if segments is None else segments.float()
        return ImageSummary(*self._pool(features), areas, features.low_level.float())

    def _pool(self, features: ImageFeatures) -> tuple[Tensor, Tensor]:
        assert features.clip is not None
        objects = features.clip.float()
        if features.objects is not None:
            objects = torch.cat([objects, features.objects.float().mean(-2)], -1)
        return torch.cat([objects, features.regions.float().mean(-2)], -1), objects
