"""Decode an image into what a person sees in it, within the limits."""

import hashlib
import io
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from pillow_heif import register_heif_opener

from seer_core.errors import InputError

MAX_IMAGE_MEGABYTES = 30
MAX_MEGAPIXELS = 100
# Larger than any model or panel needs.
WORKING_SIDE = 1024
# A JPEG is decoded at the smallest scale that leaves both sides this share of the wanted one.
DRAFT_SHARE = 0.5
# A longer strip is squashed, as the model squashes every picture anyway.
LONGEST_STRIP = 16_384
# Pillow also opens EPS and others by starting outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF")
DECODING_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    struct.error,
)
JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"
SRGB = ImageCms.createProfile("sRGB")
# By EXIF orientation. Pillow's own helper also rewrites the EXIF, and fails on odd values in it.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()
# Photo editors leave megabytes of XMP in a PNG. Pillow still limits all of its text to 64 MB.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY

ImageSource = str | os.PathLike[str] | Image.Image


class Picture(NamedTuple):
    image: Image.Image  # upright, sRGB, about WORKING_SIDE pixels a side
    animated: bool


@dataclass(frozen=True)
class UnchangingFile(os.PathLike[str]):
    """A file that nobody writes to, such as an upload, and that is therefore hashed only once."""

    path: str

    def __fspath__(self) -> str:
        return self.path

    @cached_property
    def key(self) -> bytes:
        return content_key(self.path)


def content_key(source: ImageSource) -> bytes:
    """The same for the same content, and found without decoding a file."""
    if isinstance(source, UnchangingFile):
        return source.key
    with _plain_errors(source):
        if isinstance(source, Image.Image):
            _checked(source).load()
            header = source.mode, source.size, source.getpalette(), source.info, source.format
            return hashlib.sha256(f"{header}{_turn(source)}".encode() + source.tobytes()).digest()
        return hashlib.sha256(_within_size(source).read_bytes()).digest()


def load_picture(source: ImageSource, side: int = WORKING_SIDE) -> Picture:
    """What a person sees in the image. A PIL image that is passed in is left as it was."""
    with _plain_errors(source):
        if isinstance(source, Image.Image):
            return _as_seen(_checked(source), side)
        content = _within_size(source).read_bytes()
        try:
            return _decoded(content, side)
        except OSError:
            if not content.startswith(JPEG_START):
                raise
            # Viewers show a JPEG that lacks only its end marker. If it lacks more, what is put in
            # the gap is read as part of the picture.
            first, second = (_decoded(content + 64 * gap + JPEG_END, side) for gap in (b"\0", b"U"))
            if first.image.tobytes() != second.image.tobytes():
                raise
            return first


@contextmanager
def original(path: str | os.PathLike[str]) -> Iterator[tuple[bytes, Image.Image]]:
    """The file's bytes, and the image with all of its metadata."""
    with _plain_errors(path):
        content = _within_size(path).read_bytes()
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            yield content, _checked(image)


def _decoded(content: bytes, side: int) -> Picture:
    with Image.open(io.BytesIO(content), formats=FORMATS) as image:
        # For a HEIC, a draft would be the thumbnail inside it, which may show anything.
        if _checked(image).format in ("JPEG", "MPO"):
            image.draft(None, (round(DRAFT_SHARE * side),) * 2)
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
    except DECODING_ERRORS as error:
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
    source.load()
    image = source
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image)
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    # Shrunk before the rest, so that a large picture is held only once. A strip keeps its width.
    scale = min(1, max(side / max(image.size), side / 4 / min(image.size)))
    width, height = (min(round(length * scale), LONGEST_STRIP) for length in image.size)
    image = image.resize((width, height), reducing_gap=2)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if profile := source.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), SRGB, outputMode="RGB")
                or image
            )
    image = image.convert("RGB")
    image.info.clear()
    turn = _turn(source)
    return Picture(image if turn is None else image.transpose(turn), animated)


def _eight_bit(grey: Image.Image) -> Image.Image:
    """Pillow clips deep grey to white instead of scaling it."""
    values = np.asarray(grey)
    white = (
        65535
        if grey.mode.startswith("I;16")
        else next((top for top in (1, 255, 65535) if values.max() <= top), values.max())
    )
    return Image.fromarray((values * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8))


def _turn(source: Image.Image) -> Image.Transpose | None:
    """Viewers show a picture whose EXIF is broken as it is stored."""
    try:
        return TURNS.get(source.getexif().get(ExifTags.Base.Orientation, 1))
    except DECODING_ERRORS:
        return None
