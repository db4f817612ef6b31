"""Reduce text to what the model should read, keeping a map back to the user's characters."""

import html
import unicodedata
from dataclasses import dataclass

import regex
import rjieba

LINK = r"(?i:https?://|\bwww\.|\bpic\.twitter\.com/)[!-~]+"
# Chinese runs on after a Latin handle without a space; an e-mail address is no handle.
HANDLE = r"(?<![A-Za-z0-9])@(?:[A-Za-z0-9_]+|[\w-]{1,30})"
LINK_OR_HANDLE = regex.compile(f"{LINK}|{HANDLE}")
# One character as a person sees it. Exports often leave HTML entities in, some escaped twice.
# Flags come before \X, which would look back over every earlier flag to pair them.
CHARACTER = regex.compile(r"&(?:amp;){0,3}(?P<entity>#?[0-9A-Za-z]{1,10});|\p{RI}{1,2}|\X")
# Normalising takes time in the square of a run of combining marks. No script needs more.
MOST_MARKS = 32
INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}]")
WORD = regex.compile(
    r"""
      \[\p{Han}{1,4}\]                                  # Weibo's emoticons
    | (?<!\w)[:;]-?[()DP](?!\w)                         # Western emoticons
    | (?P<chinese>\p{Han}+)
    | [\w--\p{Han}]+(?:['\u2019][\w--\p{Han}]+)*
    | (?P<mark>\p{P})(?P=mark)*
    | (?!\s)\X
    """,
    regex.VERBOSE | regex.V1,
)


@dataclass(frozen=True)
class CleanText:
    """`text[i]` came from the characters `spans[i]` of the original."""

    text: str
    spans: tuple[tuple[int, int], ...]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self.spans[start][0], self.spans[end - 1][1]


def read(original: str) -> CleanText:
    """Fold width and entities, drop invisible characters, links and handles, and collapse spaces.

    None of them says anything about a claim, so none of them may move a result.
    """
    characters: list[str] = []
    spans: list[tuple[int, int]] = []
    for cluster in CHARACTER.finditer(original):
        seen = html.unescape(f"&{cluster['entity']};") if cluster["entity"] else cluster[0]
        visible = " " if seen.isspace() else INVISIBLE.sub("", seen)
        folded = unicodedata.normalize("NFKC", visible[:MOST_MARKS])
        characters += folded
        spans += [cluster.span()] * len(folded)
    blanked = LINK_OR_HANDLE.sub(lambda match: " " * len(match[0]), "".join(characters))
    runs = [match.span() for match in regex.finditer(r"\S+", blanked)]
    # Each run takes the character after it along, to stand for the joining space.
    kept = [index for start, end in runs for index in range(start, end + 1)][:-1]
    return CleanText(
        " ".join(blanked[start:end] for start, end in runs), tuple(spans[index] for index in kept)
    )


def without_full_stop(text: str) -> str:
    """Whether a post ends in one tells which site it came from, and nothing else."""
    return text.rstrip(". 。") or text


def lower_case(text: str) -> str:
    """Unlike `str.lower`, never changes the length, so offsets hold."""
    return "".join(character.lower()[0] for character in text)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Words, emoji and runs of punctuation. Every character but white space is in exactly one."""
    spans: list[tuple[int, int]] = []
    for match in WORD.finditer(text):
        if match["chinese"]:
            origin = match.start()
            spans += [(origin + start, origin + end) for _, start, end in rjieba.tokenize(match[0])]
        else:
            spans.append(match.span())
    return spans
