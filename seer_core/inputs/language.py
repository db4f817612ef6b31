"""Which language a text is in."""

from collections.abc import Collection
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

NAMES = {"en": "English", "zh": "Chinese", "es": "Spanish"}
# A short post is often taken for a neighbouring language, so a near second counts.
NEAR_SECOND = 0.3
# The identifier tells these apart, and a post in one reads as the other.
SAME_AS = {"wuu": "zh", "yue": "zh", "pcm": "en"}


def language_of(text: str, likely: Collection[str] = ()) -> str:
    """An ISO 639 code. One of `likely` wins unless another is far likelier."""
    ranked = _ranked(text)
    return next((code for code in ranked if code in likely), ranked[0])


def _ranked(text: str) -> list[str]:
    ranked = _identifier().rank(text.lower())
    least = NEAR_SECOND * ranked[0][1]
    return [SAME_AS.get(code, code) for code, chance in ranked if chance >= least]


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
