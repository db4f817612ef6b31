from dataclasses import replace

import pytest

from seer_core import InputError, Post
from seer_core.ui.result.prior import with_prior


@pytest.fixture(scope="module")
def report(analyzer, photo):
    return replace(
        analyzer.analyze(Post("So happy", photo("coffee.png"))), decisive=0.8, notices=[]
    )


@pytest.mark.parametrize(
    ("even", "rate", "p_fake", "verdict"),
    [
        (0.9, 0.1, 0.5, "unclear"),
        (0.9, 0.9, 81 / 82, "likely_fake"),
        (0.1, 0.1, 1 / 82, "likely_real"),
        (0.5, 0.95, 0.95, "unclear"),
        (0.85, 0.01, 0.85 / 15.7, "unclear"),
    ],
)
def test_bayes_rule_applies_and_the_rate_alone_makes_no_verdict(
    report, even, rate, p_fake, verdict
):
    changed = replace(report, p_fake=even).expecting(rate)
    assert (changed.p_fake, changed.verdict) == (pytest.approx(p_fake), verdict)
    back = changed.expecting(0.5)
    assert (back.p_fake, back.notices) == (pytest.approx(even), [])


@pytest.mark.parametrize("rate", [0, 1, 50, float("nan"), "0.5"])
def test_an_impossible_rate_is_refused(report, rate):
    with pytest.raises(InputError, match="above 0 and below 1"):
        report.expecting(rate)


def test_other_settings_move_the_prior_and_not_the_verdict(report):
    changed, tone = with_prior(report, 1, 0.65, 0.3), report.emotion.text.positivity
    assert changed.prior.p_real == pytest.approx(tone * 0.65 / 0.95 + (1 - tone) * 0.35 / 1.05)
    assert changed.p_fake == report.p_fake
