"""Pictures as data URLs, so that a page or a shared report needs no file for them."""

import base64
import io

from PIL import Image


def jpeg_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def small_jpeg(image: Image.Image, side: int) -> bytes:
    small = image.copy()
    small.thumbnail((side, side))
    file = io.BytesIO()
    small.save(file, "JPEG", quality=85)
    return file.getvalue()


def picture_url(image: Image.Image, side: int) -> str:
    return jpeg_url(small_jpeg(image, side))
