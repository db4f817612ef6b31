import pytest
import torch
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from seer_core import Post
from seer_core.encoders.smolvlm_parts import Sight, Speech
from seer_core.encoders.trimming import DANGLING, MOST_TOKENS, UNSURE, trimmed
from seer_core.runtime.catalogue import SMOLVLM
from seer_core.runtime.hub import load_as_stored
from tests.cases.test_cases import screenshot
from tests.tiny import LAYERS, VISION


def draft(marked):
    """Words are sure unless marked: ? is doubtful, and ! very unlikely. A + joins two tokens."""
    return [
        (gap + piece.rstrip("?!"), {"?": 0.1, "!": 0.01}.get(piece[-1], 0.9))
        for word in marked.split()
        for gap, piece in zip(["" if word[0] in ",." else " ", ""], word.split("+"), strict=False)
    ]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("A car with its lights on .", "A car with its lights on."),
        ("A car with? a? flag , parked .", "A car with a flag, parked."),
        ("A man is standing in front of a desk?", "A man is standing."),
        ("A woman in a black shirt looking?", "A woman in a black shirt."),
        (
            "A screenshot? of a chat? between two users .",
            "A screenshot of a chat between two users.",
        ),
        ("A crowd in a square , with a sign that says", "A crowd in a square, with a sign."),
        ("A man in a suit with car!+sten", "A man in a suit."),
        ("A portrait of president ob!+ama", "A portrait."),
        ("A tr!+ump", UNSURE),
        ("A grey , furry? cat on a sofa?", "A grey, furry cat."),
        ("A blue and white and? green? bus in rain?", "A blue and white and green bus."),
        ("A road across a vast , dry?", "A road."),
        ("A man in black and holding? a pen?", "A man in black."),
        ("A bus and it is? in? town?", "A bus."),
        ("A grey and bo!+eing", UNSURE),
        ("A dog on a beach", None),
    ],
)
def test_a_caption_ends_before_its_first_doubt(marked, expected):
    assert trimmed(draft(marked)) == expected


@given(st.lists(st.sampled_from([*sorted(DANGLING), "dog", "dog?", "name!"]), min_size=MOST_TOKENS))
def test_any_full_draft_gives_a_sentence_without_a_barred_word(words):
    caption = trimmed(draft(" ".join(["A", *words])))
    assert (caption[0], caption[-1], "name" in caption) == ("A", ".", False)


@torch.no_grad()
def test_the_two_halves_compute_what_transformers_does():
    torch.manual_seed(0)
    text = LAYERS | {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.5}
    config = hf.Idefics3Config(
        vision_config=VISION | {"patch_size": 8},
        text_config=text | {"model_type": "llama", "vocab_size": 30, "pad_token_id": 0},
        image_token_id=29,
        pad_token_id=0,
    )
    model = hf.Idefics3ForConditionalGeneration(config).eval()
    ids, pixels = torch.tensor([[1, 29, 29, 29, 29, 5, 6, 7]]), torch.randn(1, 3, 32, 32)
    expected = model(input_ids=ids, pixel_values=pixels[None]).logits.log_softmax(-1)

    states, speech, last = model.get_input_embeddings()(ids), Speech(model), torch.tensor([-1])
    (states[:, 1:5],) = Sight(model)(pixels)
    first, past = speech(states[:, :-1], speech.no_past(1), last)
    second, _ = speech(states[:, -1:], past, last)
    torch.testing.assert_close(torch.cat([first, second], 1), expected[:, -2:], atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("name", "subjects"),
    [
        ("astronaut.png", ("astronaut", "woman")),
        ("rocket.jpg", ("rocket",)),
        ("coffee.png", ("cup", "coffee")),
    ],
)
def test_the_caption_is_one_sentence_about_the_subject(analyzer, photo, name, subjects):
    report = analyzer.analyze(Post(image=photo(name)))
    assert any(subject in report.caption for subject in subjects)
    assert (report.caption.count("."), report.caption_model) == (1, "SmolVLM-500M")


def test_a_name_in_the_picture_stays_out_of_the_caption(analyzer, photo):
    picture = screenshot("Eileen Collins").resize((512, 256))
    picture.paste(Image.open(photo("astronaut.png")).resize((256, 256)), (256, 0))
    caption = analyzer.analyze(Post(image=picture)).caption.lower()
    assert "eileen" not in caption
    assert "collins" not in caption


def test_a_caption_does_not_depend_on_its_batch(analyzer, photo):
    pictures = [analyzer.inspect(Post(image=photo(n))) for n in ("rocket.jpg", "coffee.png")]
    together = analyzer.captioner().describe([each.image.image for each in pictures])
    assert together == [each.caption for each in pictures]


def test_opening_the_captioner_leaves_other_threads_in_fp32(monkeypatch):
    defaults = {torch.float32}
    monkeypatch.setattr(torch, "set_default_dtype", defaults.add)
    model = load_as_stored(hf.Idefics3ForConditionalGeneration, SMOLVLM)
    assert {(p.dtype, p.is_meta) for p in model.parameters()} == {(torch.bfloat16, False)}
    assert defaults == {torch.float32}


def test_without_a_captioner_the_rest_of_the_report_stands(analyzer, photo):
    post = Post("A rocket waits on the launch pad", photo("rocket.jpg"))
    full, quick = analyzer.analyze(post), analyzer.using(captioner="none").analyze(post)
    assert (quick.caption, quick.caption_model, quick.emotion.caption) == (None, None, None)
    assert quick.emotion.image.valence == pytest.approx(full.emotion.image.valence, abs=0.02)
    assert (quick.theta, quick.p_fake) == pytest.approx((full.theta, full.p_fake), abs=0.05)
