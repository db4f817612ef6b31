import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seer_core.inputs.text import read, word_spans
from seer_core.pipeline.ngrams import Wording

texts = st.text() | st.text("ab @.!:)'\n\u200b\u0301ﬁ½震惊转发[]😀")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("  two \n\t words ", "two words"),
        ("see https://t.co/x?a=1 and WWW.site.org now", "see and now"),
        ("RT @some_one: hello", "RT : hello"),
        ("转发@user求证 @人民日报 消息", "转发 求证 消息"),
        ("write to a@b.org", "write to a@b.org"),
        ("ｆａ\u200bｋｅ", "fake"),
        ("https://example.com/x", ""),
        ("fish &amp; chips &amp;gt; it&#39;s&nbsp;R&D; ok", "fish & chips > it's R&D; ok"),
        ("🇫🇷🇩🇪 e\u0301", "🇫🇷🇩🇪 é"),
        pytest.param("x" + "\u0316" * 40_000, "x" + "\u0316" * 31, id="a heap of marks"),
    ],
)
def test_only_the_message_is_read(typed, expected):
    assert read(typed).text == expected


def test_words_in_mixed_text():
    text = "震惊转发[泪] Don't share!!! 👍🏽 :)"
    words = [text[start:end] for start, end in word_spans(text)]
    assert words == ["震惊", "转发", "[泪]", "Don't", "share", "!!!", "👍🏽", ":)"]


@given(texts)
def test_words_cover_the_reading_and_map_back_in_order(typed):
    reading = read(typed)
    spans = word_spans(reading.text)
    assert "".join(reading.text[start:end] for start, end in spans) == reading.text.replace(" ", "")
    original = [reading.original_span(*span) for span in spans]
    assert original == sorted(original)
    assert all(0 <= start < end <= len(typed) for start, end in original)


@given(texts)
def test_one_text_scores_as_its_row_of_the_training_matrix(text):
    wording = Wording()
    wording.idf.fill_(2)
    wording.weight.copy_(torch.arange(len(wording.weight)) % 7 - 3)
    (expected,) = wording.matrix([text]) @ wording.weight.numpy()
    assert float(wording(text)) == pytest.approx(expected, abs=1e-3)
