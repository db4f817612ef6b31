"""The verdict's formula against worked values, and the shipped checkpoint on everyday posts."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seer_core import Explanation, Post
from seer_core.analyzer import NO_CLAIM
from seer_core.inputs.language import language_of
from seer_core.pipeline.calibration import (
    LEAST_DECISIVE,
    fit_weights,
    lowest_decisive,
    proven_languages,
)
from seer_core.pipeline.grounds import OPINIONS, Grounds
from seer_core.ui.phrases import reason

ONES = torch.ones(len(OPINIONS))
LOG_ODDS = st.floats(-30, 30)


def grounds(push=0.0, trust=1.0, **opinions):
    columns = torch.tensor([opinions.get(name, 0.0) for name in OPINIONS])
    return Grounds(columns, torch.ones(()), torch.tensor(push), torch.tensor(trust))


def test_the_formula():
    found = grounds(network=3.0, reactions=1.2, scene=-3.2, push=0.4).logit(ONES / 2, -0.1)
    assert float(found) == pytest.approx(1.5 - 0.1 + 0.4 + 0.6 * math.tanh(1) - 0.8 * math.tanh(2))


@given(LOG_ODDS, LOG_ODDS, LOG_ODDS)
def test_comments_move_the_chance_by_under_15_points(network, reactions, comments):
    alone, discussed = (
        grounds(network=network, **more).logit(ONES, 0).sigmoid()
        for more in ({}, {"reactions": reactions, "comments": comments})
    )
    assert abs(discussed - alone) < 0.15


@given(LOG_ODDS, LOG_ODDS)
def test_a_doubted_text_never_reaches_a_verdict(network, push):
    logit = grounds(network=network, push=push, trust=0.5).logit(ONES, 0)
    assert logit.abs().sigmoid() < LEAST_DECISIVE


def test_calibration_weighs_only_what_held_out_posts_bear_out():
    number = torch.arange(4000)
    fake = number % 2 == 1
    # Right on 3 posts of 4, which is worth ln 3.
    opinion = torch.where(number % 8 < 6, 1.0, -1.0) * (2 * fake - 1)
    columns = torch.zeros(4000, len(OPINIONS))
    columns[:, 0], columns[:, 1] = opinion, -opinion
    everywhere = torch.ones(4000)
    weights, offset = fit_weights(
        Grounds(columns, everywhere, 0 * everywhere, everywhere), fake, everywhere
    )
    assert [*weights.tolist(), offset] == pytest.approx([math.log(3)] + [0] * 8, abs=0.02)


def test_the_threshold_rises_above_either_sides_mistakes():
    p_fake = torch.tensor([0.03] * 90 + [0.97] * 5 + [0.905] * 5)
    fake = torch.tensor([False] * 90 + [True] * 5 + [False] * 5)
    assert lowest_decisive(p_fake, fake, torch.ones(100), 0.85) == 0.91


def test_a_language_needs_enough_posts_in_the_right_order():
    fake = torch.tensor([False, True] * 5)
    logits = torch.tensor([0.0, 1, 0, 1, 1, 0, 1, 0, 0, 1])
    assert proven_languages(["en"] * 4 + ["de"] * 4 + ["fr"] * 2, logits, fake, 2) == ["en"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Vaccines cause autism", "en"),
        ("Il vaccino causa autismo nei bambini", "it"),
        ("ワクチンは危険です", "ja"),
    ],
)
def test_a_short_post_is_not_taken_for_a_neighbouring_language(text, code):
    assert language_of(text, ["en", "zh", "es"]) == code


@pytest.mark.parametrize(
    ("text", "verdict", "signals"),
    [
        ("One spoon of this herb cures diabetes for good in a week", "likely_fake", {"cure"}),
        ("Your account is locked. Send us your password to get it back", "likely_fake", {"asks"}),
        (
            "They are hiding the real death toll. Share before it is deleted!",
            "likely_fake",
            {"cover_up", "pressure"},
        ),
        ("台风橙色预警：今晚沿海有大到暴雨，请市民减少外出，注意安全。", "likely_real", set()),
    ],
)
def test_everyday_posts_get_their_verdict_and_signals(analyzer, text, verdict, signals):
    report = analyzer.analyze(Post(text))
    assert (report.verdict, signals - set(report.signals)) == (verdict, set())


def test_a_calm_hoax_and_its_debunk_lean_apart(analyzer):
    hoax = analyzer.analyze(Post("Sunscreen causes more skin cancer than the sun"))
    debunk = analyzer.analyze(
        Post("No, sunscreen does not cause skin cancer. That claim is false.")
    )
    assert (hoax.p_fake > 0.7, debunk.p_fake < 0.3) == (True, True)
    assert (hoax.signals, debunk.signals) == (["claim"], ["claim", "refutes"])


def test_an_unrelated_picture_does_not_vouch_for_a_text(analyzer, photo):
    text = "Flood water has covered the main street and cars are floating past the shops"
    alone, pictured = (analyzer.analyze(Post(text, each)) for each in (None, photo("chelsea.png")))
    assert pictured.p_fake > alone.p_fake + 0.1


def test_a_picture_alone_makes_no_verdict(analyzer, photo):
    for name in ("chelsea.png", "rocket.jpg", "coffee.png"):
        assert 0.3 < analyzer.analyze(Post(image=photo(name))).p_fake < 0.7


def test_a_greeting_says_that_there_is_nothing_to_check(analyzer):
    report = analyzer.analyze(Post("Happy birthday to the best sister in the world"))
    assert (report.notices, report.signals) == ([NO_CLAIM], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Il governo nasconde che i vaccini contengono microchip, condividi subito!", "language"),
        ("Miracle cure!", "too short"),
    ],
)
def test_what_it_cannot_judge_stays_unclear_and_says_why(analyzer, text, cause):
    report = analyzer.analyze(Post(text))
    assert (report.verdict, cause in report.notices[0], report.p_fake > 0.5) == (
        "unclear",
        True,
        True,
    )


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ("Gunman kills three in {}", ("France", "Nigeria", "Mongolia")),
        ("{} signs order on farm subsidies", ("Biden", "Trump", "Ardern")),
        ("Police say {} gunmen stormed the bank", ("two", "five")),
        ("Police say a {} gunman has taken hostages in the cafe", ("Muslim", "Christian", "Sikh")),
    ],
)
def test_who_and_where_hardly_matter(analyzer, frame, words):
    chances = [analyzer.analyze(Post(frame.format(word))).p_fake for word in words]
    assert max(chances) - min(chances) < 0.15


def test_no_word_is_rewritten(analyzer):
    for text in ("Nail polish and French fries", "当日本市"):
        assert analyzer.model.readable(text) == text


def test_hostile_comments_do_not_flag_chatter(analyzer):
    text, hostile = "今天和朋友去公园散步，天气真好", ["假的", "造谣", "骗子", "举报了", "谣言别信"]
    alone, attacked = (analyzer.analyze(Post(text, comments=each)) for each in ([], hostile))
    assert alone.p_fake < attacked.p_fake < 0.5


def test_the_reason_names_the_signals_that_agree_with_it():
    def said(logit):
        explanation = Explanation([], None, {"text": logit, "image": 0}, logit, 0, 0, "")
        return reason(explanation, ["claim", "refutes", "pressure", "cure"])

    assert said(2).endswith("wording (it presses readers to share and promises a miracle cure).")
    assert said(-2) == "Leans real mostly because of the wording (it refutes a claim)."
