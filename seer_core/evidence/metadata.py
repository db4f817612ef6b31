"""What an image file says of itself in EXIF, XMP and text chunks. A broken part reads as empty."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree

from PIL import ExifTags, Image, PngImagePlugin

from seer_core.inputs.picture import DECODING_ERRORS


class Metadata(NamedTuple):
    exif: dict[int, str]
    xmp: dict[str, list[str]]  # by {namespace}name, since writers choose their own prefixes
    texts: dict[str, str]
    has_gps: bool

    def xmp_value(self, name: str) -> str:
        return next(iter(self.xmp.get(name, ())), "")


def metadata_of(image: Image.Image) -> Metadata:
    texts = {"comment": _text(image.info.get("comment", ""))}
    if isinstance(image, PngImagePlugin.PngImageFile):
        texts |= image.text
        for kind, data, *_ in image.private_chunks:
            if kind == b"comf":
                key, _, value = data.partition(b"\0")
                texts[_text(key)] = _text(value)
    tags, has_gps = dict[int, object](), False
    with suppress(*DECODING_ERRORS):
        exif = image.getexif()
        tags.update(exif)
        tags.update(exif.get_ifd(ExifTags.IFD.Exif))
        has_gps = ExifTags.GPS.GPSLatitude in exif.get_ifd(ExifTags.IFD.GPSInfo)
    if isinstance(comment := tags.get(ExifTags.Base.UserComment), bytes):
        # The labels that matter are ASCII, which UTF-16 of either order only pads with zeros.
        tags[ExifTags.Base.UserComment] = comment.replace(b"\0", b"")
    written = {tag: _text(value) for tag, value in tags.items() if isinstance(value, str | bytes)}
    return Metadata(written, _properties(_text(image.info.get("xmp") or "")), texts, has_gps)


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
