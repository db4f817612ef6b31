"""The same post about other people and places, or in another form. Its verdict should not move."""

import random
from collections.abc import Sequence

import regex

# Chinese has no spaces, so only a Latin word needs its edges checked.
EDGED = (
    r"(?<![\p{Latin}\d])(?:\L<latin>)(?![\p{Latin}\d])|\L<other>|(?P<number>(?<![-\p{Latin}\d])\d+)"
)
ENDING = regex.compile(r"[!\s\p{Extended_Pictographic}]+$")
ENDINGS = ("", "", "", "!", "!!!", " 🙏", " 😱", " 👇", " ❤", " ⚠")
SWAPPED, NO_HASH_MARKS, NEW_ENDING, ADDED_SENTENCE = 0.85, 0.5, 0.4, 0.25


class Variation:
    def __init__(self, swaps: Sequence[Sequence[str]], harmless: Sequence[str]) -> None:
        """`harmless` are sentences that claim nothing."""
        self.harmless = {
            chinese: [text for text in harmless if is_chinese(text) == chinese]
            for chinese in (False, True)
        }
        # A word in two lists keeps the first.
        self.alike = {word.lower(): words for words in reversed(swaps) for word in words}
        self.pattern = regex.compile(
            EDGED,
            latin=[word for word in self.alike if not is_chinese(word)],
            other=[word for word in self.alike if is_chinese(word)],
        )

    def __call__(self, text: str) -> str:
        """In lower case, as the encoder reads every text."""
        chosen: dict[str, str] = {}
        text = self.pattern.sub(
            lambda match: chosen.setdefault(match[0], self._another(match)), text.lower()
        )
        if random.random() < NO_HASH_MARKS:
            text = text.replace("#", "")
        if random.random() < NEW_ENDING:
            text = ENDING.sub("", text) + random.choice(ENDINGS)
        chinese = is_chinese(text)
        if random.random() < ADDED_SENTENCE and self.harmless[chinese]:
            parts = [text, random.choice(self.harmless[chinese])]
            text = ("。" if chinese else ". ").join(parts[:: random.choice((1, 1, -1))])
        return text.lower()

    def _another(self, match: regex.Match[str]) -> str:
        if random.random() > SWAPPED:
            return match[0]
        if number := match["number"]:
            # Its size, and a year's decade, may bear on a claim.
            kept = number[:3] if len(number) == 4 else str(random.randint(1, 9))
            return kept + "".join(random.choices("0123456789", k=len(number) - len(kept)))
        return random.choice(self.alike.get(match[0], [match[0]]))


def is_chinese(text: str) -> bool:
    return regex.search(r"\p{Han}", text) is not None
