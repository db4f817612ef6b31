"""Cut a generated caption back to the part that its model was sure of.

A small captioner gets the subject right and then rambles. Its inventions, and the names that it
reads or guesses, begin at a word that it gave a low chance.
"""

from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

# Chosen on validation photos. A linking word may be doubtful, since many others would do as well.
DOUBTFUL, FORCED = 0.2, 0.04
MOST_TOKENS = 24
UNSURE = "A picture that is hard to describe."
LINKS = set(
    """, . about above across against along and are around as at atop behind below beneath beside
    between but by during for from has have in including inside into is near next on onto or
    outside over some that through to toward towards under which while who whose with""".split()
)
# A sentence cannot end on these.
DANGLING = LINKS | set(
    """of whom a an the his her its their one two three both all each be being been appears seems
    front top middle center side end edge back lot number variety couple pair group shows showing
    depicts features featuring displays wearing holding made filled covered surrounded
    dressed""".split()
)
# After an article, a noun must follow these: "a grey and white cat" has no edge at "and".
ADJECTIVES = set(
    """black white grey gray brown red orange yellow green blue purple pink gold golden silver tan
    beige dark light bright colorful large small big little tall long short young old vast wide
    narrow round rectangular wooden ornate textured translucent shiny fluffy furry bald shirtless
    smiling damaged dead wild religious""".split()
)
ARTICLES, JOINTS = {"a", "an", "the"}, {"and", "or", ","}
# What follows these is writing or a name. SEER reads writing with OCR, and names nobody.
QUOTING = set(
    "says say saying reads read reading named name called titled labeled word words".split()
)
Draft = Sequence[tuple[str, float]]  # each token, and the chance that the model gave it


class Word(NamedTuple):
    text: str
    chance: float

    @property
    def barred(self) -> bool:
        """Very unlikely words are what is left when a capital letter is refused."""
        return self.chance < FORCED or self.text in QUOTING or self.text.startswith("'")

    @property
    def doubtful(self) -> bool:
        return self.barred or (self.chance < DOUBTFUL and self.text not in DANGLING)

    @property
    def begins_phrase(self) -> bool:
        return self.text in LINKS or (self.text.endswith("ing") and self.doubtful)


def trimmed(draft: Draft) -> str | None:
    """The caption, or None while more tokens could change it."""
    words = _words(draft)
    edges = [
        place
        for place in range(2, len(words))
        if words[place].begins_phrase and not _awaits_noun(words[:place])
    ]
    for place, word in enumerate(words):
        if word.text == "." and not word.barred:
            return _sentence(words[:place])
        # The first phrase names the subject, and stands unless a word in it is barred.
        before = [edge for edge in edges if edge <= place]
        if word.barred or (word.doubtful and before):
            return _cut(words[: max(before, default=_last_of(words[:place]))])
    return _cut(words[: max(edges, default=-1)]) if len(draft) >= MOST_TOKENS else None


def _words(draft: Draft) -> list[Word]:
    words: list[Word] = []
    for piece, chance in draft:
        if piece[0] in " ,.":
            words.append(Word(piece.strip(), chance))
        else:
            last = words.pop()
            words.append(Word(last.text + piece, min(last.chance, chance)))
    return words


def _last_of(words: Sequence[Word]) -> int:
    """Where "of" leads to the words that were cut; without one, the end."""
    return max((n for n, word in enumerate(words) if word.text == "of"), default=len(words))


def _awaits_noun(words: Sequence[Word]) -> bool:
    earlier = (word.text.lower() for word in reversed(words))
    before = next(dropwhile(lambda text: text in ADJECTIVES | JOINTS, earlier), "")
    return words[-1].text in ADJECTIVES and before in ARTICLES


def _cut(words: list[Word]) -> str:
    def unfinished() -> bool:
        lone_subject = words[-1].text in ("it", "they") and words[-2].text in JOINTS
        return words[-1].text in DANGLING or lone_subject or _awaits_noun(words)

    while len(words) > 1 and unfinished():
        words.pop()
    return _sentence(words)


def _sentence(words: Sequence[Word]) -> str:
    text = " ".join(word.text for word in words).replace(" ,", ",")
    return f"{text}." if len(words) > 1 else UNSURE
