import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import spearmanr

from seer_core import Post
from seer_core.explain.explainer import Explainer
from seer_core.inputs.text import read
from seer_core.pipeline.inspection import Inspector
from seer_core.pipeline.model import Model
from seer_core.ui.check.examples import EXAMPLES

RUMOUR = "紧急通知：吃西瓜会感染病毒，已有多人死亡，请马上转发给家人"


def log_odds(report):
    return math.log(report.p_fake / (1 - report.p_fake))


def test_sources_add_up_from_even_odds_to_the_reported_verdict(analyzer, photo):
    post = Post(RUMOUR, photo("coffee.png"), ["假的", "谣言"])
    explanation = analyzer.explain(post)
    assert list(explanation.sources) == ["text", "image", "caption", "emotion", "comments"]
    assert all(explanation.sources.values())
    assert explanation.logit == pytest.approx(log_odds(analyzer.analyze(post)), abs=1e-3)
    assert explanation.baseline_logit == pytest.approx(0, abs=0.15)
    assert sum(explanation.sources.values()) == pytest.approx(
        explanation.logit - explanation.baseline_logit, abs=1e-4
    )


def test_absent_parts_get_no_credit(analyzer, photo):
    text, image = analyzer.explain(Post(RUMOUR)), analyzer.explain(Post(image=photo("coffee.png")))
    assert (text.image, text.sources["image"], text.sources["caption"]) == (None, 0, 0)
    assert (image.words, image.sources["text"], np.shape(image.image)) == ([], 0, (7, 7))


def test_word_scores_follow_what_deleting_each_word_does(analyzer):
    agreements = []
    for text in (RUMOUR, *(example.text for example in EXAMPLES if example.text)):
        words = analyzer.explain(Post(text)).words
        without = [
            log_odds(analyzer.analyze(Post(text[: word.start] + text[word.end :])))
            for word in words
        ]
        agreements.append(-spearmanr([word.score for word in words], without).statistic)
    assert np.mean(agreements) > 0.6


def test_words_are_whole_and_at_the_users_offsets(analyzer):
    text = "  @me Unbelievable ｎｅｗｓ 👍🏽 https://t.co/x 紧急通知"
    words = [text[word.start : word.end] for word in analyzer.explain(Post(text)).words]
    assert words == ["Unbelievable", "ｎｅｗｓ", "👍🏽", "紧急通知"]


@settings(max_examples=15)
@given(st.text(max_size=30).filter(lambda text: read(text).text))
def test_any_text_gets_ordered_finite_scores(analyzer, text):
    words = analyzer.explain(Post(text)).words
    edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(text)]
    assert words
    assert edges == sorted(edges)
    assert all(math.isfinite(word.score) for word in words)


@pytest.mark.parametrize(("left", "top"), [(0.6, 0), (0, 0.6)])
def test_the_heat_map_falls_where_the_content_is(analyzer, photo, left, top):
    canvas = Image.new("RGB", (1000, 600), "grey")
    canvas.paste(
        Image.open(photo("chelsea.png")).resize((400, 240)), (int(left * 1000), int(top * 600))
    )
    heat = np.abs(analyzer.without_caption().explain(Post("My cat this morning", canvas)).image)
    top_right, bottom_left = heat[:3, 4:].sum(), heat[4:, :3].sum()
    assert top_right > 2 * bottom_left if left else bottom_left > 2 * top_right


def test_the_heat_map_follows_a_rotated_tall_picture(analyzer, photo, tmp_path):
    upright, exif = Image.new("RGB", (400, 1200), "grey"), Image.Exif()
    upright.paste(Image.open(photo("chelsea.png")).resize((400, 340)))
    exif[274] = 6
    upright.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    heat = np.abs(
        analyzer.without_caption()
        .explain(Post("My cat this morning", tmp_path / "phone.jpg"))
        .image
    )
    assert heat[:2].sum() > 2 * heat[-2:].sum()


def test_attributions_change_when_the_head_is_randomised(analyzer, photo):
    model, post = analyzer.model, Post(EXAMPLES[1].text, photo("coffee.png"))
    scrambled = Model(model.config, model.encoders).requires_grad_(False)
    scrambled.load_state_dict(model.state_dict())
    torch.manual_seed(0)
    for layer in (
        scrambled.network.classify[-1],
        scrambled.network.enhance_text.merge[-1],
        scrambled.mismatch.swapped.score,
    ):
        layer.weight.normal_(0, float(layer.weight.std()))
    before = analyzer.without_caption().explain(post)
    after = Explainer(scrambled, "fast").explain(Inspector(scrambled, "fast").inspect(post, None))
    words = ([word.score for word in each.words] for each in (before, after))
    assert spearmanr(*words).statistic < 0.6
    assert spearmanr(np.ravel(before.image), np.ravel(after.image)).statistic < 0.6
