from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, PngImagePlugin

from seer_core import InputError, Post
from seer_core.inputs.picture import FORMATS, load_picture


@pytest.fixture
def cat(photo):
    return Image.open(photo("chelsea.png"))


def difference(path, expected):
    return np.abs(
        np.asarray(load_picture(path).image, float) - np.asarray(expected.convert("RGB"))
    ).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF"])
def test_every_format_opens_whatever_its_extension(cat, tmp_path, kind):
    cat.save(tmp_path / "picture.dat", kind)
    assert difference(tmp_path / "picture.dat", cat) < 5


def test_a_phone_photo_is_turned_upright(cat, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    cat.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    assert difference(tmp_path / "phone.jpg", cat) < 5


def test_sixteen_bit_grey_keeps_its_shades(cat, tmp_path):
    grey = cat.convert("L")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert difference(tmp_path / "deep.png", grey) == 0


def test_transparency_is_white_and_the_callers_image_is_untouched():
    clear = Image.new("RGBA", (3000, 30))
    assert load_picture(clear).image.getextrema() == ((255, 255),) * 3
    assert (clear.size, clear.mode) == ((3000, 30), "RGBA")


@pytest.mark.parametrize("kept", [0, 20, 2000])
def test_a_truncated_file_gets_a_plain_message(photo, tmp_path, kept):
    (tmp_path / "cut.jpg").write_bytes(Path(photo("rocket.jpg")).read_bytes()[:kept])
    with pytest.raises(InputError, match="could not be read"):
        load_picture(tmp_path / "cut.jpg")


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_only_its_end_marker_opens(cat, tmp_path, progressive):
    cat.save(tmp_path / "whole.jpg", progressive=progressive)
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:-2])
    assert difference(tmp_path / "cut.jpg", load_picture(tmp_path / "whole.jpg").image) == 0


def test_a_png_with_megabytes_of_xmp_opens(cat, tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "<li/>" * 2**20, zip=True)
    cat.convert("RGB").save(tmp_path / "edited.png", pnginfo=notes, icc_profile=None)
    assert difference(tmp_path / "edited.png", cat) == 0


def test_a_heic_is_read_whole_and_not_by_its_thumbnail(cat, tmp_path):
    cat.resize((640, 428)).save(tmp_path / "phone.heic", thumbnails=[320])
    assert load_picture(tmp_path / "phone.heic", side=400).image.width == 400


def test_a_missing_or_enormous_image_is_refused(tmp_path):
    with pytest.raises(InputError, match="no image at"):
        load_picture(tmp_path / "absent.png")
    with pytest.raises(InputError, match="100 megapixels"):
        load_picture(Image.new("1", (10_001, 10_000)))


@pytest.mark.parametrize(
    "fields",
    [
        {"text": 5},
        {"image": b"bytes"},
        {"comments": "one"},
        {"text": "x" * 50_001},
        {"comments": ["x"] * 2001},
    ],
)
def test_a_malformed_post_is_refused(fields):
    with pytest.raises(InputError):
        Post(**fields)


@pytest.mark.parametrize(
    ("mode", "kind"), [("L", "PNG"), ("P", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF")]
)
def test_other_colour_modes_look_as_they_should(cat, tmp_path, mode, kind):
    cat.convert(mode).save(tmp_path / "picture", kind)
    assert difference(tmp_path / "picture", cat.convert(mode)) < 4


@pytest.mark.parametrize("scale", [1 / 255, 1])
def test_floating_point_grey_keeps_its_shades(cat, tmp_path, scale):
    grey = cat.convert("L")
    Image.fromarray(np.asarray(grey, np.float32) * scale).save(tmp_path / "deep.tiff")
    assert difference(tmp_path / "deep.tiff", grey) < 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_broken_exif_is_ignored(cat, tmp_path, kind):
    cat.save(tmp_path / "picture", kind, exif=b"Exif\0\0not a TIFF header at all")
    assert difference(tmp_path / "picture", cat) < 5


def test_a_colour_profile_is_applied(cat, tmp_path):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = b"br"
    swapped = Image.merge("RGB", cat.split()[::-1])
    swapped.save(tmp_path / "picture.png", icc_profile=bytes(profile))
    assert difference(tmp_path / "picture.png", cat) < 1


@pytest.mark.parametrize("size", [(1, 1), (400, 20_000), (20_000, 3)])
def test_extreme_shapes_get_a_report(analyzer, size):
    picture = Image.linear_gradient("L").resize(size)
    assert min(load_picture(picture).image.size) >= min(*size, 224)
    assert 0 < analyzer.analyze(Post(image=picture)).p_fake < 1


@pytest.mark.parametrize("content", [b"<svg xmlns='http://www.w3.org/2000/svg'/>", b"%PDF-1.7\n"])
def test_svg_and_pdf_get_a_plain_message(analyzer, tmp_path, content):
    (tmp_path / "file.png").write_bytes(content)
    with pytest.raises(InputError, match="not a JPEG"):
        analyzer.analyze(Post(image=tmp_path / "file.png"))


@pytest.mark.filterwarnings("ignore")
@given(
    st.sampled_from(FORMATS), st.dictionaries(st.integers(0, 400), st.integers(0, 255), max_size=4)
)
def test_a_damaged_file_opens_or_is_refused_plainly(tmp_path_factory, kind, damage):
    path = tmp_path_factory.getbasetemp() / "damaged"
    Image.radial_gradient("L").resize((16, 16)).convert("RGB").save(path, kind)
    content = bytearray(path.read_bytes())
    for place, value in damage.items():
        content[place % len(content)] = value
    path.write_bytes(content)
    try:
        assert load_picture(path).image.mode == "RGB"
    except InputError as error:
        assert str(error).startswith("The image")


@pytest.mark.parametrize(
    "text", ["😀😀", "שלום עולם", "a\u200b震 ｂ مرحبا", "{{7*7}} <b>", "\ud83d x"]
)
def test_unusual_text_gets_a_report(analyzer, text):
    assert 0 < analyzer.analyze(Post(text, comments=[text])).p_fake < 1
