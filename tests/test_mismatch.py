"""A picture that does not belong to its text, with the shipped checkpoint."""

import numpy as np
import pytest
from PIL import Image

from seer_core import Explanation, Post
from seer_core.ui.phrases import fit_words, reason
from tests.cases.test_cases import screenshot

NOTICE = "The image looks unrelated to the text."
LAUNCHES = [
    "A rocket waits on the launch pad at dusk, hours before lift-off",
    "运载火箭已经在发射台上准备就绪，今晚发射",
]


@pytest.mark.parametrize("text", LAUNCHES)
def test_a_wrong_picture_pushes_toward_fake_and_the_reason_says_so(analyzer, photo, text):
    right, wrong = (Post(text, photo(name)) for name in ("rocket.jpg", "chelsea.png"))
    own, other = analyzer.analyze(right), analyzer.analyze(wrong)
    assert other.p_fake > own.p_fake + 0.05
    assert (NOTICE in own.notices, NOTICE in other.notices) == (False, True)
    assert "same topic" in fit_words(own)
    said = ["not belong" in reason(analyzer.explain(post)) for post in (right, wrong)]
    assert said == [False, True]


def test_spanish_is_read_by_the_tower_and_the_bridge_together(analyzer, photo):
    text = "El cohete espera en la plataforma de lanzamiento antes del despegue"
    own, other = (analyzer.analyze(Post(text, photo(n))) for n in ("rocket.jpg", "chelsea.png"))
    assert (own.fit.close, other.fit.close) == (True, False)
    assert other.p_fake > own.p_fake + 0.05


def test_a_screenshot_a_logo_and_a_blank_are_no_mismatch(analyzer, photo):
    text, quick = "The bridge is closed until Monday, says the council", analyzer.without_caption()
    blanks = [Image.new("RGB", (300, 200), colour) for colour in ("white", "black", "teal")]
    for picture in (screenshot(text.replace(", ", "\n")), photo("logo.png"), *blanks):
        assert NOTICE not in quick.analyze(Post(text, picture)).notices
        assert quick.explain(Post(text, picture)).mismatch < 0.1


def test_attributions_flow_through_theta(analyzer, photo):
    """The word and the cells that make the two agree pull toward real."""
    text = "Somebody left this cat here again on Monday"
    canvas = Image.open(photo("coffee.png")).resize((2800, 2100))
    canvas.paste(Image.open(photo("chelsea.png")).resize((1200, 900)), (1600, 0))
    explanation = analyzer.without_caption().explain(Post(text, canvas))
    alone = {word.start: word.score for word in analyzer.explain(Post(text)).words}
    word = min(explanation.words, key=lambda each: each.score - alone[each.start])
    row, column = divmod(np.argmin(explanation.image), 7)
    assert (text[word.start : word.end], row < 3, column >= 4) == ("cat", True, True)


@pytest.mark.parametrize(
    ("text_pull", "expected"),
    [
        (0.6, "Leans fake mostly because of a picture that may not belong to the text."),
        (
            -2.4,
            "Leans real mostly because of the wording. The picture may not belong to the text, "
            "which pushes toward fake.",
        ),
    ],
)
def test_the_push_is_not_blamed_on_the_wording(text_pull, expected):
    sources = {"text": text_pull, "image": 0.6}
    explanation = Explanation([], None, sources, text_pull + 0.6, 0, 0, "", mismatch=1.2)
    assert reason(explanation) == expected
