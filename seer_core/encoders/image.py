"""Runs every frozen image model once, for all the parts that need its output."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from seer_core.config import EncoderConfig
from seer_core.encoders.backbones import (
    SIDE,
    DinoObjects,
    SegmenterAreas,
    SwinRegions,
    VggObjects,
    square,
    to_pixels,
)
from seer_core.encoders.clip import Clip
from seer_core.encoders.low_level import low_level_features
from seer_core.runtime.device import Precision
from seer_core.runtime.graphs import Graph
from seer_core.runtime.threads import BESIDE


class ImageFeatures(NamedTuple):
    regions: Tensor  # (49, Swin's width)
    objects: Tensor  # (49, the object backbone's width)
    low_level: Tensor
    segments: Tensor | None = None
    clip: Tensor | None = None


class ImageSummary(NamedTuple):
    """The picture as a whole. Any leading dimensions are a batch."""

    pooled: Tensor  # both backbones, averaged over the grid
    classes: Tensor  # ImageNet probabilities
    areas: Tensor  # the share of the picture in each class
    low_level: Tensor

    @staticmethod
    def stack(summaries: Sequence["ImageSummary"]) -> "ImageSummary":
        return ImageSummary(*(torch.stack(field) for field in zip(*summaries, strict=True)))


class ImageEncoder:
    def __init__(self, config: EncoderConfig, clip: Clip | None, device: torch.device) -> None:
        self.device, self.clip = device, clip
        self.swin = SwinRegions(config.regions)
        self.swin.backbone.to(device)
        family = DinoObjects if config.object_family == "dinov2" else VggObjects
        self.objects = family(config.objects).to(device)
        self.segmenter = SegmenterAreas(config.segmenter).to(device) if config.segmenter else None
        self.graphs: list[Graph] = []
        self.pooled_width = self.swin.width + self.objects.width
        self.area_width = self.segmenter.width if self.segmenter else len(self.swin.class_names)

    def accelerate(self) -> None:
        """The two backbones run side by side, each on half of the cores."""
        example, threads = (torch.zeros(1, 3, SIDE, SIDE),), max(1, torch.get_num_threads() // 2)
        self.graphs = [Graph(module, example, threads) for module in (self.swin, self.objects)]

    def encode(self, images: Sequence[Image.Image], precision: Precision) -> list[ImageFeatures]:
        squares = [square(image) for image in images]
        pixels = to_pixels(squares).to(self.device)
        absent = [None] * len(images)
        grids: Iterable[Iterable[Tensor]]
        if self.graphs and precision == "fast":
            running = [BESIDE.map(graph, pixels.split(1)) for graph in self.graphs]
            grids = (chain.from_iterable(each) for each in running)
        else:
            grids = (module(pixels).cpu() for module in (self.swin, self.objects))
        low_level = torch.from_numpy(np.stack([low_level_features(image) for image in squares]))
        columns = (
            *grids,
            low_level,
            self.segmenter(pixels).cpu() if self.segmenter else absent,
            self.clip.embed_images(images) if self.clip else absent,
        )
        return [ImageFeatures(*row) for row in zip(*columns, strict=True)]

    def summarise(self, features: ImageFeatures) -> ImageSummary:
        regions = features.regions.float()
        return ImageSummary(
            pooled=torch.cat([regions.mean(-2), features.objects.float().mean(-2)], -1),
            classes=self.swin.class_probabilities(regions),
            areas=self.swin.class_areas(regions)
            if features.segments is None
            else features.segments,
            low_level=features.low_level,
        )
