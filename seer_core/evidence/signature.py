"""Short codes that find likely copies of a post. `likeness.py` then checks them."""

import hashlib
import json
from typing import TYPE_CHECKING, NamedTuple

import imagehash
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from seer_core.config import EncoderConfig
from seer_core.evidence.likeness import comparable, grey_square, is_blank

if TYPE_CHECKING:
    from torch import Tensor

    from seer_core.pipeline.inspection import Inspection

EMBEDDING_BITS = 384
# In 64-bit words. The two hashes still find plain copies under another checkpoint's encoders.
IMAGE_BITS, IMAGE_HASH, TEXT_BITS, TEXT_HASH = slice(0, 6), slice(6, 7), slice(7, 13), slice(13, 14)
CODE_WORDS = 14
Code = NDArray[np.uint64]


class Signature(NamedTuple):
    code: Code  # 0 in the parts that the post lacks
    mirrored_hash: int
    text: str  # as `comparable` gives it
    square: Image.Image | None  # None without an image, and for a blank one
    encoder: str  # as `encoder_of` names it


def encoder_of(config: EncoderConfig) -> str:
    """Codes compare only if this is the same. The number goes up when their making changes."""
    return json.dumps([1, config.text, config.max_tokens, config.regions, config.objects])


def signature_of(inspection: "Inspection") -> Signature:
    code, mirrored, text, square = np.zeros(CODE_WORDS, np.uint64), 0, "", None
    if inspection.image and not is_blank(grey := grey_square(inspection.image.image)):
        square, mirrored = grey, _perceptual_hash(ImageOps.mirror(grey))
        # The pooled features end with Swin's, or under formats 1 and 2 with the object backbone's.
        code[IMAGE_BITS] = _signs(inspection.image.part.summary.pooled)
        code[IMAGE_HASH] = _perceptual_hash(grey)
    if inspection.text and (text := comparable(inspection.text.original)):
        code[TEXT_BITS] = _signs(inspection.text.part.features.tokens.mean())
        code[TEXT_HASH] = np.frombuffer(hashlib.sha256(text.encode()).digest()[:8], "<u8")
    return Signature(code, mirrored, text, square, encoder_of(inspection.encoders))


def _signs(embedding: "Tensor") -> Code:
    bits = np.resize(embedding.numpy()[-EMBEDDING_BITS:] > 0, EMBEDDING_BITS)
    return np.packbits(bits).view("<u8")


def _perceptual_hash(square: Image.Image) -> int:
    return int(str(imagehash.phash(square)), 16)
