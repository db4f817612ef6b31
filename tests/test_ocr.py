from PIL import Image

from seer_core import text_in
from tests.cases.test_cases import screenshot


def test_a_screenshot_is_read_and_a_photo_has_no_text(photo):
    assert (
        text_in(screenshot("The bridge is closed\nuntil Monday"))
        == "The bridge is closed\nuntil Monday"
    )
    assert text_in(photo("chelsea.png")) == text_in(Image.new("RGB", (1, 1))) == ""


def test_a_long_strip_is_read_to_its_end():
    strip = Image.new("RGB", (600, 3000), "white")
    strip.paste(screenshot("First line"), (0, 0))
    strip.paste(screenshot("Last line"), (0, 2700))
    assert text_in(strip) == "First line\nLast line"
