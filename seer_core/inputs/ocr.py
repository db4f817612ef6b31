"""The text in an image, by RapidOCR, whose English and Chinese models come with its package."""

import threading
from functools import cache
from typing import Any

from PIL import Image

from seer_core.inputs.picture import ImageSource, load_picture

# Small print needs more pixels than the model does.
SIDE = 4000
# A long screenshot is read in pieces this many times as tall as they are wide.
PIECE_SHAPE, MOST_PIECES = 2.5, 6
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
            "Global.max_side_len": 1280,
            "Det.limit_side_len": 64,
            # One thread leaves the other cores to the next verdict.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def text_in(source: ImageSource) -> str:
    """The lines of text, top to bottom; empty if there is none."""
    image = load_picture(source, SIDE).image
    if min(image.size) < 16:
        return ""
    with _LOCK:
        lines = [line.strip() for piece in _pieces(image) for line in _engine()(piece).txts or ()]
    # Pieces overlap, so a line can be read twice.
    return "\n".join(dict.fromkeys(line for line in lines if len(line) >= LEAST_CHARACTERS))


def _pieces(image: Image.Image) -> list[Image.Image]:
    height, overlap = round(PIECE_SHAPE * image.width), image.width // 8
    tops = range(0, max(1, image.height - overlap), height - overlap)[:MOST_PIECES]
    return [image.crop((0, top, image.width, min(top + height, image.height))) for top in tops]
