"""Pictures as the image models take them."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from seer_core.inputs.picture import load_picture

SIDE = 224
GRID = 7
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def square(image: Image.Image, side: int = SIDE) -> Image.Image:
    """Squashed rather than cropped, so that no part of the picture goes unseen."""
    return image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3)


def to_pixels(
    squares: Sequence[Image.Image],
    mean: Sequence[float] = IMAGENET_MEAN,
    std: Sequence[float] = IMAGENET_STD,
) -> Tensor:
    """(batch, 3, side, side)"""
    rgb = torch.from_numpy(np.stack([np.asarray(image) for image in squares])) / 255
    return ((rgb - torch.tensor(mean)) / torch.tensor(std)).permute(0, 3, 1, 2)


def sample_path(name: str) -> Path:
    """One of the freely licensed pictures that scikit-image installs."""
    return Path(str(files("skimage.data") / name))


def typical_pictures() -> list[Image.Image]:
    """A person, an object, a scene and some print: what an int8 graph is measured on."""
    names = ("astronaut.png", "coffee.png", "rocket.jpg", "page.png")
    return [load_picture(sample_path(name)).image for name in names]
