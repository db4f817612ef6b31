"""MediaEval 2015, Verifying Multimedia Use."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from seer_core.errors import InputError
from training.importers.source import (
    Pictures,
    SourcePost,
    lines_of,
    locate,
    meaning,
    require_columns,
)

FOLDERS = {"train": "devset", "test": "testset"}
COLUMNS = ("tweetId", "tweetText", "imageId(s)", "label")
LABELS = {"real": "real", "fake": "fake", "humor": ""}
# Some links read `http: \/\/`. Left so, the model would take them for words.
ESCAPES = {r"\n": "\n", r"\r": "\r", r"\"": '"', r": \/\/": "://", r"\/": "/"}
ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)))


def read(source: Path) -> list[SourcePost]:
    return [
        post
        for split, folder in FOLDERS.items()
        for post in _posts(locate(source, "mediaeval2015", f"{folder}/tweets.txt"), split)
    ]


def _posts(file: Path, split: str) -> Iterator[SourcePost]:
    pictures = Pictures(file.parent)
    # Nothing is quoted: a CSV reader would merge rows at a tweet that opens with a quotation mark.
    header, *rows = (line.split("\t") for line in lines_of(file))
    require_columns(file, header, COLUMNS)
    for number, row in enumerate(rows, 2):
        if not any(row):
            continue
        if len(row) != len(header):
            raise InputError(f"{file}, line {number} has {len(row)} cells, not {len(header)}.")
        tweet, text, shown, label = (row[header.index(column)] for column in COLUMNS)
        names = shown.replace(",", " ").split()
        yield SourcePost(
            id=tweet,
            text=html.unescape(ESCAPE.sub(lambda match: ESCAPES[match[0]], text)),
            image=pictures.first(names),
            image_names=names,
            label=meaning(file, tweet, label, LABELS),
            source_label=label,
            split=split,
        )
