"""Model-written posts, and the words that are swapped in them. README.md gives the formats."""

import csv
import json
from pathlib import Path
from typing import Any

from seer_core.inputs.text import read
from training.rows import PostRow

FOLDER = Path(__file__).parent
WRITTEN, FRESH = "(model-written)", "(fresh, model-written)"
FAKE_KINDS = ("hoax", "scam")
# In the order of SIGNAL_WORDS.
SIGNAL_LETTERS = "CRPMUA"


def training_posts() -> list[PostRow]:
    files = sorted(FOLDER.glob("posts/*.psv"))
    return [post for file in files for post in _posts(file, WRITTEN, "train")]


def fresh_posts(split: str) -> list[PostRow]:
    """Written apart from the training posts, and never trained on."""
    return _posts(FOLDER / "fresh" / f"{split}.psv", FRESH, split)


def swapped_words() -> list[list[str]]:
    """Lists of words, any of which may take the place of another of its list."""
    languages = json.loads((FOLDER / "swaps.json").read_bytes())
    return [words for kinds in languages.values() for words in kinds.values()]


def fresh_swaps(split: str) -> list[dict[str, Any]]:
    """Frames, and fillers for them that training never swaps."""
    swaps = json.loads((FOLDER / "fresh" / "swaps.json").read_bytes())
    return [each for number, each in enumerate(swaps) if (number % 3 == 0) == (split == "val")]


def _posts(file: Path, source: str, split: str) -> list[PostRow]:
    with file.open(encoding="utf-8", newline="") as lines:
        return [
            PostRow(
                source,
                split,
                read(row["text"]).text,
                image=None,
                comments=(),
                fake=row["kind"] in FAKE_KINDS,
                group=f"{file.stem} {number}",
                source_label=row["kind"],
                signals=tuple(letter in row["signals"] for letter in SIGNAL_LETTERS),
            )
            for number, row in enumerate(
                csv.DictReader(lines, delimiter="|", quoting=csv.QUOTE_NONE)
            )
        ]
