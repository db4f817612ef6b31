"""Whether two pictures, or two texts, are copies of each other.

Embeddings alone would also match two dogs, or two posts on one topic.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from seer_core.inputs.text import lower_case, read

SIDE, MARGIN = 64, 13
# How much larger a shared part may be in one picture than in the other: crops and caption bars.
SCALES = [1.04**step for step in sorted(range(-6, 7), key=abs)]
STRETCHES = list(dict.fromkeys(pair for s in SCALES for pair in ((s, s), (1, s), (s, 1))))
SAME_IMAGE, SAME_TEXT = 0.55, 0.7
# Correlation with a perfectly flat patch is undefined, so no patch is left perfectly flat.
GRAIN = np.random.default_rng(0).normal(0, 0.02, (SIDE, SIDE)).astype(np.float32)
# In grey levels. Below this there is no detail to tell two pictures apart by.
LEAST_DETAIL = 0.3
# In UTF-8 bytes: "Wow!" under two posts is no repost.
LEAST_TEXT, MOST_CHARACTERS = 15, 1000


def grey_square(image: Image.Image) -> Image.Image:
    return image.convert("L").resize((SIDE, SIDE), Image.Resampling.BICUBIC, reducing_gap=3)


def _detail(square: Image.Image) -> NDArray[np.float32]:
    """Edges, without the broad shading or the lines of print that many pictures share."""
    pixels = np.asarray(square, np.float32)
    fine, broad = (cv2.GaussianBlur(pixels, (0, 0), sigma) for sigma in (0.8, 2.0))
    edges = np.asarray(fine - broad, np.float32)
    return np.asarray(edges - cv2.blur(edges, (13, 1)), np.float32)


def is_blank(square: Image.Image) -> bool:
    return float(_detail(square).std()) < LEAST_DETAIL


def image_likeness(first: Image.Image, second: Image.Image) -> float:
    """The correlation of one's middle with the other, at the first alignment that convinces."""
    best = 0.0
    for best_here in _alignments(_detail(first), _detail(second)):
        if (best := max(best, best_here)) >= SAME_IMAGE:
            break
    return best


def _alignments(first: NDArray[np.float32], second: NDArray[np.float32]) -> Iterator[float]:
    # A strong edge, such as a frame's or a bar's, must not outweigh the rest of the picture.
    first, second = (np.tanh(x / (np.abs(x).mean() * 2 + 1e-3)) for x in (first, second))
    middle, whole = first[MARGIN:-MARGIN, MARGIN:-MARGIN], second + GRAIN
    if middle.std() < 0.1:
        # With an empty middle only an uncropped copy can be told.
        yield from (
            float(np.corrcoef(x.ravel(), second.ravel())[0, 1]) for x in (first, first[:, ::-1])
        )
        return
    for wide, tall in STRETCHES:
        part = cv2.resize(middle, None, fx=wide, fy=tall)
        for template in (part, part[:, ::-1]):
            yield float(cv2.matchTemplate(whole, template, cv2.TM_CCOEFF_NORMED).max())


def comparable(original: str) -> str:
    """The letters and digits of a text's start; empty if they are too few to compare."""
    text = "".join(filter(str.isalnum, lower_case(read(original[:MOST_CHARACTERS]).text)))
    return text if len(text.encode()) >= LEAST_TEXT else ""


def text_likeness(first: str, second: str) -> float:
    """Dice's coefficient of the texts' runs of four characters."""
    ours, theirs = ({text[i : i + 4] for i in range(len(text) - 3)} for text in (first, second))
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)
