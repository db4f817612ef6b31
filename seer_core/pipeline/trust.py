"""Whether a text is one on which SEER has earned a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from seer_core.inputs.language import NAMES, language_of
from seer_core.inputs.text import word_spans

DOUBTED = 0.5
LEAST_WORDS = 3


@dataclass(frozen=True)
class Trust:
    share: float = 1.0  # how much of the evidence is believed
    notice: str | None = None


def long_enough(text: str) -> bool:
    return sum(text[start].isalnum() for start, _ in word_spans(text)) >= LEAST_WORDS


def trust_in(text: str, languages: Sequence[str]) -> Trust:
    if not long_enough(text):
        return Trust(DOUBTED, "This text is too short to judge, so it stays unclear.")
    if language_of(text, languages) in languages:
        return Trust()
    proven = ", ".join(NAMES.get(code, code) for code in languages) or "none"
    return Trust(
        DOUBTED,
        f"This text stays unclear, because it is not in a language in which SEER has proved "
        f"reliable ({proven}).",
    )
