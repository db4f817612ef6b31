"""What an image file says of itself in EXIF, XMP and text chunks. A broken part reads as empty."""

import io
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image, PngImagePlugin

from seer_core.inputs.picture import DECODING_ERRORS

PNG_SIGNATURE, PNG_CHECKSUM = 8, 4  # bytes
# How each is read. ComfyUI's own chunk is laid out as plain text is.
TEXT_CHUNKS = {b"tEXt": b"tEXt", b"zTXt": b"zTXt", b"iTXt": b"iTXt", b"comf": b"tEXt"}


class Metadata(NamedTuple):
    exif: dict[int, str]
    xmp: dict[str, list[str]]  # by {namespace}name, since writers choose their own prefixes
    texts: dict[str, str]
    has_gps: bool

    def xmp_value(self, name: str) -> str:
        return next(iter(self.xmp.get(name, ())), "")


def metadata_of(content: bytes, image: Image.Image) -> Metadata:
    comment = {"comment": _text(image.info.get("comment", ""))}
    texts = _png_texts(content) if image.format == "PNG" else comment
    tags, has_gps = dict[int, object](), False
    with suppress(*DECODING_ERRORS):
        exif = image.getexif()
        tags.update(exif)
        tags.update(exif.get_ifd(ExifTags.IFD.Exif))
        has_gps = ExifTags.GPS.GPSLatitude in exif.get_ifd(ExifTags.IFD.GPSInfo)
    if isinstance(remark := tags.get(ExifTags.Base.UserComment), bytes):
        # The labels that matter are ASCII, which UTF-16 of either order only pads with zeros.
        tags[ExifTags.Base.UserComment] = remark.replace(b"\0", b"")
    written = {tag: _text(value) for tag, value in tags.items() if isinstance(value, str | bytes)}
    xmp = _text(texts.get("XML:com.adobe.xmp") or image.info.get("xmp") or "")
    return Metadata(written, _properties(xmp), texts, has_gps)


def _png_texts(content: bytes) -> dict[str, str]:
    """Pillow's own `text` decodes every frame to reach the chunks that follow them."""
    file = io.BytesIO(content)
    file.seek(PNG_SIGNATURE)
    chunks = PngImagePlugin.PngStream(file)
    with suppress(*DECODING_ERRORS):
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in TEXT_CHUNKS:
                chunks.call(TEXT_CHUNKS[kind], start, length)
            file.seek(start + length + PNG_CHECKSUM)
    return dict(chunks.im_text)


def _text(value: str | bytes) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    return text.strip("\0 \r\n")


def _properties(xmp: str) -> dict[str, list[str]]:
    """A property may be an attribute or an element, and an element may hold it as an attribute."""
    found = defaultdict[str, list[str]](list)
    with suppress(ElementTree.ParseError):
        for element in ElementTree.fromstring(xmp).iter():
            for name, value in element.attrib.items():
                found[name].append(value)
            own = (element.text or "").strip()
            found[element.tag] += [own] if own else element.attrib.values()
    return found
