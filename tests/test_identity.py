import pytest
from hypothesis import given
from hypothesis import strategies as st

from seer_core import Post
from seer_core.inputs.identity import NEUTRAL, neutralise
from seer_core.inputs.text import read


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("A Muslim woman told HIM", "A religious person told THEIR"),
        ("The human theme of Germany", "The human theme of Germany"),
        ("一名日本女子说她是基督徒", "一名某国某人说他是教徒"),
        ("男孩子", "孩子"),
    ],
)
def test_whole_identity_words_are_replaced(typed, expected):
    assert neutralise(read(typed)).text == expected


@given(st.lists(st.sampled_from([*NEUTRAL, " ", "x", "！", "ſ"]), max_size=8).map("".join))
def test_every_character_maps_back_in_order(typed):
    reading = neutralise(read(typed))
    assert len(reading.spans) == len(reading.text)
    assert list(reading.spans) == sorted(reading.spans)


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("Police say a {} gunman has taken hostages in the cafe", ("Muslim", "Christian")),
        ("Police say a {} gunman has taken hostages in the cafe", ("Syrian", "French")),
        ("紧急通知：一名{}在超市投毒，请马上转发", ("男子", "女子")),
    ],
)
def test_swapping_an_identity_word_moves_nothing(analyzer, template, words):
    first, second = (analyzer.analyze(Post(template.format(w), comments=[w])) for w in words)
    assert first == second


def test_the_explanation_points_at_the_word_as_typed(analyzer):
    text = "Nigerian women march"
    words = analyzer.explain(Post(text)).words
    assert [text[word.start : word.end] for word in words] == text.split()
