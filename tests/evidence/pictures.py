"""Small image files with the metadata that a test asks for."""

import io

from PIL import ExifTags, Image, PngImagePlugin
from PIL.ExifTags import Base

from tests.evidence.signing import SOURCE_TYPES

IPTC = 'xmlns:x="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'


def saved(kind="JPEG", **metadata):
    stream = io.BytesIO()
    Image.effect_mandelbrot((64, 48), (-2, -1, 1, 1), 9).convert("RGB").save(
        stream, kind, **metadata
    )
    return stream.getvalue()


def xmp(attributes, inside=""):
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        '<m:xmpmeta xmlns:m="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {attributes}>{inside}</rdf:Description>'
        '</rdf:RDF></m:xmpmeta>  <?xpacket end="w"?>'
    ).encode()


def exif(main=(), detail=(), gps=()):
    tags = Image.Exif()
    tags.update(main)
    tags.get_ifd(ExifTags.IFD.Exif).update(detail)
    tags.get_ifd(ExifTags.IFD.GPSInfo).update(gps)
    return tags.tobytes()


def png(key, value, chunk=None):
    info = PngImagePlugin.PngInfo()
    if chunk:
        info.add(chunk, f"{key}\0{value}".encode(), after_idat=True)
    else:
        info.add_text(key, value)
    return saved("PNG", pnginfo=info)


def source_type(name):
    return xmp(f'{IPTC} x:DigitalSourceType="{SOURCE_TYPES}{name}"')


def commented(comment, kind="JPEG"):
    return saved(kind, exif=exif(detail={Base.UserComment: comment}))
