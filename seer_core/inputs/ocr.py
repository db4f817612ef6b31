"""The text in an image, by RapidOCR, whose English and Chinese models come with its package."""

import threading
from functools import cache
from typing import Any

from PIL import Image, ImageChops

from seer_core.errors import InputError
from seer_core.inputs.picture import LONGEST_STRIP, ImageSource, load_picture

# Small print needs more pixels than the model does. A picture larger than a 4K screen is a photo.
SIDE, PHOTO_SIDE, SCREEN_PIXELS = 4000, 2000, 3840 * 2160
# It is read at full size, in bands of this many pixels. A line up to OVERLAP tall is never cut.
BAND_PIXELS, OVERLAP = 1_500_000, 160
MARGIN = 24
LEAST_CONFIDENCE, LEAST_CHARACTERS = 0.8, 2
_LOCK = threading.Lock()


@cache
def _engine() -> Any:
    import seer_core.runtime.onnx_sessions  # noqa: F401, I001 - switches telemetry off before RapidOCR loads it
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": LEAST_CONFIDENCE,
            "Global.use_cls": False,
            "Global.max_side_len": LONGEST_STRIP,
            "Det.limit_side_len": 64,
            # One thread leaves the other cores to the next verdict.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def text_in(source: ImageSource) -> str:
    """The lines of text, top to bottom; empty if there is none."""
    image = load_picture(source, SIDE).image
    if max(image.size) >= LONGEST_STRIP:
        raise InputError(
            f"Text is read only from images under {LONGEST_STRIP:,} pixels long. Cut this one up."
        )
    if image.width * image.height > SCREEN_PIXELS and max(image.size) <= SIDE:
        image.thumbnail((PHOTO_SIDE, PHOTO_SIDE))
    if min(image.size) < 16:
        return ""
    height = max(BAND_PIXELS // image.width, OVERLAP)
    with _LOCK:
        lines = [
            line
            for top in range(0, image.height, height)
            for line in _band(image, top, top + height)
        ]
    return "\n".join(line for line in lines if len(line) >= LEAST_CHARACTERS)


def _band(image: Image.Image, top: int, bottom: int) -> list[str]:
    """The lines whose middle is in the band. By place, not by text, so a repeated line stays."""
    start, end = max(0, top - OVERLAP // 2), min(image.height, bottom + OVERLAP // 2)
    band = image.crop((0, start, image.width, end))
    # The detector overlooks a line that is lost in blank space, and blank space costs time.
    inked = ImageChops.difference(
        band, Image.new("RGB", band.size, band.getpixel((0, 0)))
    ).getbbox()
    if inked is None:
        return []
    left, upper = (max(0, edge - MARGIN) for edge in inked[:2])
    right, lower = (
        min(side, edge + MARGIN) for side, edge in zip(band.size, inked[2:], strict=True)
    )
    found = _engine()(band.crop((left, upper, right, lower)))
    lines = zip(found.txts, found.boxes, strict=True) if found.txts else ()
    return [text.strip() for text, box in lines if top <= start + upper + box[:, 1].mean() < bottom]
