"""The one door for text and images: limits and decoding."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from seer_core.errors import InputError

MAX_CHARACTERS = 50_000
MAX_COMMENTS = 2_000
MAX_IMAGE_MEGABYTES = 30
MAX_MEGAPIXELS = 100
# Larger than any model or panel needs.
WORKING_SIDE = 1024
# A JPEG is decoded at the smallest scale that leaves both sides this share of the wanted one.
DRAFT_SHARE = 0.35
# Pillow also opens EPS and others by starting outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF")

register_heif_opener()

ImageSource = str | os.PathLike[str] | Image.Image


@dataclass(frozen=True)
class Post:
    """Text, an image (a path or a PIL image) or both, with readers' comments if there are any."""

    text: str | None = None
    image: ImageSource | None = None
    comments: Sequence[str] | None = ()

    def __post_init__(self) -> None:
        if not isinstance(self.text, str | None):
            raise InputError("The post's text must be a string.")
        if not isinstance(self.image, str | os.PathLike | Image.Image | None):
            raise InputError("The image must be a path or a PIL image.")
        comments = () if self.comments is None else self.comments
        listed = isinstance(comments, Sequence) and not isinstance(comments, str)
        if not listed or not all(isinstance(comment, str) for comment in comments):
            raise InputError("Comments must be a list of strings.")
        if len(comments) > MAX_COMMENTS:
            raise InputError(f"There are more than {MAX_COMMENTS:,} comments.")
        if any(len(text) > MAX_CHARACTERS for text in (self.text or "", *comments)):
            raise InputError(f"The text or a comment is over {MAX_CHARACTERS:,} characters long.")
        object.__setattr__(self, "comments", tuple(comments))
        # A table's empty cell means no image.
        object.__setattr__(self, "image", self.image or None)


def without_words(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def comment_lines(block: str | None) -> list[str]:
    """Comments as tables and the page hold them: one a line."""
    return [line for line in (block or "").splitlines() if line.strip()]


class Picture(NamedTuple):
    image: Image.Image  # upright, RGB, at most WORKING_SIDE pixels a side
    animated: bool


def content_key(source: ImageSource) -> bytes:
    """The same for the same content, and found without decoding a file."""
    with _plain_errors(source):
        if isinstance(source, Image.Image):
            source = _checked(source)
            header = source.mode, source.size, source.getpalette(), source.info, source.format
            return hashlib.sha256(
                f"{header}{dict(source.getexif())}".encode() + source.tobytes()
            ).digest()
        return hashlib.sha256(_within_size(source).read_bytes()).digest()


def load_picture(source: ImageSource, side: int = WORKING_SIDE) -> Picture:
    """What a person sees in the image. A PIL image that is passed in is left as it was."""
    with _plain_errors(source):
        if isinstance(source, Image.Image):
            return _as_seen(_checked(source), side)
        with Image.open(_within_size(source), formats=FORMATS) as image:
            _checked(image).draft(None, (round(DRAFT_SHARE * side),) * 2)
            return _as_seen(image, side)


def check_image_size(size: int) -> None:
    if size > MAX_IMAGE_MEGABYTES * 2**20:
        raise InputError(f"The image file is over {MAX_IMAGE_MEGABYTES} MB.")


def _within_size(source: str | os.PathLike[str]) -> Path:
    path = Path(source)
    check_image_size(path.stat().st_size)
    if not path.is_file():
        raise FileNotFoundError
    return path


@contextmanager
def _plain_errors(source: ImageSource) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no image at {source}.") from None
    except Image.DecompressionBombError:
        raise InputError(f"The image is over {MAX_MEGAPIXELS} megapixels.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(
            "The image could not be read. It is damaged, or it is not a JPEG, PNG, WebP, AVIF, "
            "HEIC, BMP, TIFF or GIF file."
        ) from error


def _checked(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_MEGAPIXELS * 10**6:
        raise InputError(f"The image is over {MAX_MEGAPIXELS} megapixels.")
    if 0 in image.size:
        raise InputError("The image is empty.")
    return image


def _as_seen(source: Image.Image, side: int) -> Picture:
    # A phone's JPEG (MPO) holds extra frames, such as depth, that nobody sees.
    animated = source.format != "MPO" and getattr(source, "is_animated", False)
    image = ImageOps.exif_transpose(source)
    if image.mode.startswith("I"):
        # Pillow clips 16-bit grey to white instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    image.thumbnail((side, side))
    return Picture(image, animated)
