"""The small JPEG that a case keeps of its picture."""

import io

import numpy as np
from PIL import Image

# Enough for the model, which sees 224 px a side, and for a person to know the picture.
KEPT_PIXELS = 360 * 270
# In grey levels. Another encoder moves no pixel this far; another word in a screenshot does.
ENCODING_NOISE = 32


def kept_picture(image: Image.Image) -> bytes:
    scale = min(1, (KEPT_PIXELS / (image.width * image.height)) ** 0.5)
    file = io.BytesIO()
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    image.resize(size).save(file, "JPEG", quality=88)
    return file.getvalue()


def same_but_for_encoding(first: bytes | None, second: bytes | None) -> bool:
    if first is None or second is None:
        return first is second
    ours, theirs = (Image.open(io.BytesIO(jpeg)).convert("L") for jpeg in (first, second))
    difference = np.asarray(ours, np.int16) - np.asarray(theirs.resize(ours.size), np.int16)
    return bool(np.abs(difference).max() <= ENCODING_NOISE)
