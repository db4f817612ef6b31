"""A result in plain words, for the page and the terminal."""

from collections.abc import Sequence

from seer_core.report import SIGNAL_WORDS, Explanation, Report

LIMIT = "SEER weighs style, emotion and whether text and image share a topic. It checks no facts."
SOURCE_NAMES = {
    "text": "the wording",
    "image": "the image",
    "caption": "what the image shows",
    "emotion": "the emotion",
    "comments": "the comments",
    "mismatch": "a picture that may not belong to the text",
    "match": "a picture on the text's topic",
}
# In log-odds; less than this moves a probability by under two points.
NOTICEABLE = 0.08
NAMED_PUSH = 0.6
# The signals that can explain a lean toward fake, and toward real.
TELLING = {1: ("pressure", "cure", "cover_up", "asks"), -1: ("refutes",)}


def percent(probability: float) -> str:
    """Never 0% or 100%: no verdict here is certain."""
    return f"{min(max(probability, 0.01), 0.99):.0%}"


def signed(score: float) -> str:
    # Adding 0 turns -0.0 into 0.0.
    return f"{round(score, 2) + 0:+.2f}"


def tone(positivity: float) -> str:
    return "positive" if positivity >= 0.62 else "negative" if positivity <= 0.38 else "neutral"


def fit_words(report: Report) -> str:
    fit = report.fit
    if fit is None:
        return "No reference pairs were measured for this model"
    if fit.close:
        return "Text and image are on the same topic"
    if not fit.comparable:
        return "Mostly text, a logo or a blank: no topic to compare"
    return (
        "Text and image look unrelated" if fit.unrelated else "Text and image are loosely related"
    )


def reason(explanation: Explanation, signals: Sequence[str] = ()) -> str:
    """The sources and signals that pull hardest toward the lean, and any strong mismatch."""
    sign, push = 1 if explanation.logit >= 0 else -1, explanation.mismatch
    scores = explanation.sources | {"mismatch" if push > 0 else "match": push}
    for name in ("text", "image"):
        scores[name] -= push / 2
    pulls = {name: sign * score for name, score in scores.items()}
    strongest, named = max(pulls.values()), []
    if abs(explanation.logit) < NOTICEABLE or strongest < NOTICEABLE:
        sentence = "Nothing here pulls clearly either way."
    else:
        leading = sorted(pulls, key=pulls.__getitem__, reverse=True)[:2]
        named = [name for name in leading if pulls[name] >= strongest / 3]
        causes = [
            SOURCE_NAMES[name] + (_telling(signals, sign) if name == "text" else "")
            for name in named
        ]
        sentence = (
            f"Leans {'fake' if sign > 0 else 'real'} mostly because of {' and '.join(causes)}."
        )
    if push >= NAMED_PUSH and "mismatch" not in named:
        return f"{sentence} The picture may not belong to the text, which pushes toward fake."
    return sentence


def _telling(signals: Sequence[str], sign: int) -> str:
    found = [SIGNAL_WORDS[name].lower() for name in signals if name in TELLING[sign]]
    return f" (it {' and '.join(found)})" if found else ""
