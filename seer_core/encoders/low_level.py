"""The low-level branch of the Visual Emotion Extractor: colour, GIST and LBP."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft
from skimage.feature import local_binary_pattern

# Small enough that a codec's artefacts are averaged away.
SIDE = 112
SCALES, ORIENTATIONS, BLOCKS = 4, 8, 4
LBP_PATTERNS = 59
LOW_LEVEL_WIDTH = 5 + SCALES * ORIENTATIONS * BLOCKS**2 + LBP_PATTERNS

Floats = NDArray[np.float32]


def low_level_features(image: Image.Image) -> Floats:
    """Mean red, green, blue, saturation and brightness, then 512 GIST and 59 LBP values."""
    small = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    grey = np.asarray(small.convert("L"))
    return np.concatenate([colour(small), gist(grey), lbp_histogram(grey)])


def colour(image: Image.Image) -> Floats:
    rgb = np.asarray(image).mean((0, 1))
    hsv = np.asarray(image.convert("HSV")).mean((0, 1))
    return (np.concatenate([rgb, hsv[1:]]) / 255).astype(np.float32)


def gist(grey: NDArray[np.uint8]) -> Floats:
    """Oliva and Torralba (2001): energy of 32 Gabor filters, averaged on a 4x4 grid."""
    spectrum = fft.fft2((grey - grey.mean()).astype(np.float32) / 255)
    energy = np.abs(fft.ifft2(spectrum * _gabor_bank()))
    block = SIDE // BLOCKS
    return energy.reshape(-1, BLOCKS, block, BLOCKS, block).mean((2, 4)).ravel()


def lbp_histogram(grey: NDArray[np.uint8]) -> Floats:
    """Shares of the 58 uniform 8-neighbour patterns, and of all the others."""
    patterns = local_binary_pattern(grey, 8, 1, "nri_uniform").astype(int)
    return (np.bincount(patterns.ravel(), minlength=LBP_PATTERNS) / grey.size).astype(np.float32)


@cache
def _gabor_bank() -> Floats:
    """(32, side, side) transfer functions, finest scale first."""
    vertical, horizontal = np.meshgrid(fft.fftfreq(SIDE), fft.fftfreq(SIDE), indexing="ij")
    radius, angle = np.hypot(horizontal, vertical), np.arctan2(vertical, horizontal)
    filters = []
    for scale in range(SCALES):
        radial = np.exp(-3.5 * (radius / (0.3 / 1.85**scale) - 1) ** 2)
        for orientation in range(ORIENTATIONS):
            turn = np.angle(np.exp(1j * (angle - np.pi * orientation / ORIENTATIONS)))
            filters.append(radial * np.exp(-2 * np.pi * turn**2))
    return np.stack(filters).astype(np.float32)
