import pytest
from PIL import Image, ImageDraw, ImageFont

from seer_core import InputError, text_in
from seer_core.inputs.screenshot import post_in
from tests.cases.test_cases import screenshot


def test_a_screenshot_is_read_and_a_photo_has_no_text(photo):
    assert (
        text_in(screenshot("The bridge is closed\nuntil Monday"))
        == "The bridge is closed\nuntil Monday"
    )
    assert text_in(photo("chelsea.png")) == text_in(Image.new("RGB", (1, 1))) == ""


@pytest.mark.parametrize(
    ("above", "post", "below"),
    [
        (
            "Town News\n@townnews",
            "The water is poisoned\nShare it",
            "120 Reposts\n45 Quotes 980 Likes",
        ),
        (
            "9:41\nPost\nAnn Lee\nFollow\n@ann",
            "Polls close at\n8:00 PM\nsharp",
            "3:42 PM · Mar 3, 2024 · 1.2M Views",
        ),
        ("Ann Lee @ann · 2h", "Bridge shut", "12\n340\n5.6K"),
        (
            "Ann Lee\nYesterday at 10:15 AM",
            "Free fuel today",
            "23 comments 4 shares\nBob\nNot true",
        ),
        ("城市快讯\n5分钟前 来自 iPhone客户端", "明天全城停水", "转发 120\n评论 45\n赞 980"),
        ("", "SALE\n2024\n10:30\nShare", ""),
        ("", "Banks close on Monday!\nTake your money out", "@memepage"),
        ("", "This got 500 likes in an hour\nask @ann about it", ""),
        ("", "@ann\n12 Likes", ""),
    ],
)
def test_the_frame_of_a_screenshot_is_no_part_of_its_post(above, post, below):
    assert post_in(f"{above}\n{post}\n{below}".strip()) == post


def page(size, lines, font_size, gap):
    image = Image.new("RGB", size, "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(font_size)
    for number, line in enumerate(lines):
        draw.text((40, 20 + number * gap), line, "black", font)
    return image


@pytest.mark.parametrize("size", [(2560, 1440), (3840, 2160)])
def test_small_print_on_a_large_screen(size):
    lines = ["The bridge is closed until Monday", "Share before it is deleted"]
    assert text_in(page(size, lines, 16, 745)).splitlines() == lines


def test_a_long_strip_is_read_to_its_end_with_its_repeats():
    lines = [f"Message number {number}" for number in range(11)] + ["Thank you"] * 2
    assert text_in(page((500, 12_500), lines, 28, 995)).splitlines() == lines
    with pytest.raises(InputError, match="16,384 pixels"):
        text_in(Image.new("L", (300, 20_000)))
