"""A result in plain words, for the page and the terminal."""

from seer_core.report import Explanation, Report

LIMIT = "SEER weighs style, emotion and text-image fit. It checks no facts."
SOURCE_NAMES = {
    "text": "the wording",
    "image": "the image",
    "caption": "what the image shows",
    "emotion": "the emotion",
    "comments": "the comments",
}
# In log-odds; less than this moves a probability by under two points.
NOTICEABLE = 0.08
MARKS = set(".,:;-'\"()，。、：；“”")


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
        return "Text and image fit each other"
    return "Text and image look unrelated" if fit.unrelated else "The fit is weak"


def reason(text: str, explanation: Explanation) -> str:
    """One sentence on the sources and words that pull hardest toward the lean."""
    sign = 1 if explanation.logit >= 0 else -1
    pulls = {name: sign * score for name, score in explanation.sources.items()}
    strongest = max(pulls.values())
    if abs(explanation.logit) < NOTICEABLE or strongest < NOTICEABLE:
        return "Nothing here pulls clearly either way."
    leading = sorted(pulls, key=pulls.__getitem__, reverse=True)[:2]
    causes = [
        SOURCE_NAMES[name] + (_quoted(text, explanation, sign) if name == "text" else "")
        for name in leading
        if pulls[name] >= strongest / 3
    ]
    return f"Leans {'fake' if sign > 0 else 'real'} mostly because of {' and '.join(causes)}."


def _quoted(text: str, explanation: Explanation, sign: int) -> str:
    # A lone comma can score, but quoting it explains nothing.
    quotable = (word for word in explanation.words if text[word.start : word.end] not in MARKS)
    ranked = sorted(quotable, key=lambda word: -sign * word.score)
    words = dict.fromkeys(text[w.start : w.end][:30] for w in ranked[:3] if sign * w.score > 0)
    return f" ({', '.join(f'“{word}”' for word in words)})" if words else ""
