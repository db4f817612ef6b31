"""The training tables in a data folder, checked and read into plain rows."""

import random
from collections.abc import Callable, Sequence
from itertools import chain
from math import nan
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from seer_core.emotion.cues import PLUTCHIK
from seer_core.emotion.visual import MIKELS
from seer_core.errors import InputError
from seer_core.inputs.post import comment_lines
from seer_core.inputs.text import read
from seer_core.tables.columns import plain
from seer_core.tables.grid import Grid
from seer_core.tables.table import image_path
from training.rows import (
    SPLITS,
    AffectRow,
    AnyRow,
    CaptionRow,
    ClaimRow,
    ImageEmotionRow,
    Key,
    PostRow,
    SentimentRow,
    grouped,
)

SCENES = Path(__file__).parent / "labels" / "scenes.csv"
# Beyond these, more rows cost time and teach little. Test rows are never dropped.
MOST_POSTS_PER_GROUP = {"train": 8, "val": 8}
MOST_SENTIMENT_ROWS = {"train": 5_000, "val": 500}
MOST_PHOTOS = {"train": 300, "val": 60}

# GoEmotions' own grouping by sentiment, with SMP2020's labels added.
POSITIVE = set(
    "admiration amusement approval caring desire excitement gratitude joy love optimism pride "
    "relief happy".split()
)
NEGATIVE = set(
    "anger annoyance disappointment disapproval disgust embarrassment fear grief nervousness "
    "remorse sadness angry sad".split()
)
CATEGORY_LABELS = {
    "anger": {"anger", "annoyance", "angry"},
    "anticipation": {"anticipation", "optimism", "desire", "curiosity", "excitement"},
    "disgust": {"disgust"},
    "fear": {"fear", "nervousness"},
    "joy": {"joy", "amusement", "excitement", "love", "pride", "relief", "happy"},
    "sadness": {"sadness", "grief", "disappointment", "remorse", "sad"},
    "surprise": {"surprise", "realization"},
    "trust": {"trust", "admiration", "approval", "gratitude", "caring"},
}


Cells = dict[str, str]


class Mix(NamedTuple):
    """Which posts a run learns from."""

    sources: Sequence[str] = ()  # all, if none is named
    left_out: Sequence[str] = ()  # never trained on: val rows calibrate, and the others report
    favoured: Sequence[str] = ()  # the text stage reads them twice as often
    written: bool = True

    def posts(self, folder: Path) -> list[PostRow]:
        names = self.sources or [file.stem for file in _tables(folder / "posts")]
        return [
            row
            for name in dict.fromkeys([*names, *self.left_out, *self.favoured])
            for row in read_posts(folder / "posts" / f"{name}.csv", left_out=name in self.left_out)
        ]

    def claims(self, folder: Path) -> list[ClaimRow]:
        file = folder / "facts" / "checkworthy.csv"
        return read_claims(file) if self.written and file.exists() else []


class Data:
    """`posts/`, `emotion/` and `captions/`, as docs/training.md describes them."""

    def __init__(self, folder: Path, mix: Mix) -> None:
        self.mix, self.posts = mix, mix.posts(folder)
        self.claims = mix.claims(folder)
        self.sentiment: list[SentimentRow] = []
        self.affect: list[AffectRow] = []
        self.image_emotion: list[ImageEmotionRow] = []
        for file in _tables(folder / "emotion"):
            columns = [*map(plain, _open(file).header)]
            if "emotions" in columns:
                self.sentiment += _sentiment(file)
            elif "valence" in columns:
                self.affect += _affect(file, file.parent)
            else:
                self.image_emotion += _image_emotion(file)
        self.captions = [
            row
            for file in _tables(folder / "captions")
            for row in _few_photos(_captions(file, file.parent))
        ]
        rows = chain(self.posts, self.affect, self.image_emotion, self.captions)
        images = (getattr(row, "image", None) for row in rows)
        if absent := next((image for image in images if image and not image.is_file()), None):
            raise InputError(f"There is no image at {absent}.")
        # Our own labels are of pictures in the public sets, which this folder may not have.
        self.captions += [row for row in _captions(SCENES, folder) if row.image.exists()]
        rated = {row.image for row in self.affect}
        self.affect += [
            row for row in _affect(SCENES, folder) if row.image.exists() and row.image not in rated
        ]


def _tables(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.csv"))


def _open(file: Path) -> Grid:
    return Grid(file, str(file), ("text", "image"), f"{file} has no column named text or image.")


def _cells(file: Path, *required: str) -> list[Cells]:
    grid, rows = _open(file), []
    names = [*map(plain, grid.header)]
    for row in grid.rows():
        grid.check(row)
        rows.append(dict(zip(names, row, strict=False)))
    if not rows:
        raise InputError(f"{file} has no rows.")
    if missing := [column for column in (*required, "split") if column not in rows[0]]:
        raise InputError(f"{file} has no column named {', '.join(missing)}.")
    _check_values(file, rows, "split", SPLITS)
    return rows


def _check_values(file: Path, rows: list[Cells], column: str, allowed: Sequence[str]) -> None:
    for number, row in enumerate(rows, 1):
        if row[column] not in allowed:
            raise InputError(
                f"{file}, row {number}: {column} is {row[column]!r}, not one of {list(allowed)}."
            )


def _number(file: Path, row: Cells, column: str) -> float:
    try:
        return float(row[column])
    except ValueError:
        raise InputError(f"{file}: {column} is {row[column]!r}, not a number.") from None


def _thinned(
    rows: list[AnyRow], key: Callable[[AnyRow], Key], most: dict[str, int]
) -> list[AnyRow]:
    """`most` is by split."""
    chance = random.Random(0)
    return [
        row
        for alike in grouped(rows, key).values()
        for limit in [most.get(alike[0].split)]
        for row in (chance.sample(alike, min(limit, len(alike))) if limit else alike)
    ]


def _few_photos(rows: list[CaptionRow]) -> list[CaptionRow]:
    one_each = list({row.image: row for row in rows}.values())
    kept = {row.image for row in _thinned(one_each, lambda row: row.split, MOST_PHOTOS)}
    return [row for row in rows if row.image in kept]


def read_posts(
    file: Path, label: Callable[[Cells], str] = itemgetter("label"), left_out: bool = False
) -> list[PostRow]:
    rows = [row | {"label": label(row)} for row in _cells(file, "label")]
    _check_values(file, rows, "label", ("real", "fake", ""))
    posts = [
        PostRow(
            source=file.stem,
            split="test" if left_out and row["split"] == "train" else row["split"],
            text=read(row.get("text", "")).text,
            image=image_path(file, row["image"]) if row.get("image", "").strip() else None,
            comments=tuple(comment_lines(row.get("comments"))),
            fake=row["label"] == "fake",
            group=row.get("group") or f"row {number}",
            source_label=row.get("source_label", ""),
        )
        for number, row in enumerate(rows)
        if row["label"]
    ]
    readable = [post for post in posts if post.text or post.image]
    return _thinned(readable, lambda post: (post.split, post.group), MOST_POSTS_PER_GROUP)


def read_claims(file: Path) -> list[ClaimRow]:
    """A tweet that is not worth a check may still make a claim, so it teaches nothing."""
    return [
        ClaimRow(file.stem, row["split"], read(row["text"]).text, row["worth"] == "1")
        for row in _cells(file, "text", "worth")
        if row["worth"] == "1" or row.get("source") != "tweet"
    ]


def _sentiment(file: Path) -> list[SentimentRow]:
    rows = _cells(file, "text", "emotions")
    labelled = [set(row["emotions"].split()) for row in rows]
    used = set().union(*labelled)
    sentiment = [
        SentimentRow(
            source=file.stem,
            split=row["split"],
            text=read(row["text"]).text,
            positivity=(1 + bool(labels & POSITIVE) - bool(labels & NEGATIVE)) / 2,
            categories=tuple(
                float(bool(labels & CATEGORY_LABELS[name])) if used & CATEGORY_LABELS[name] else nan
                for name in PLUTCHIK
            ),
        )
        for row, labels in zip(rows, labelled, strict=True)
    ]
    return _thinned(sentiment, lambda row: row.split, MOST_SENTIMENT_ROWS)


def _affect(file: Path, images: Path) -> list[AffectRow]:
    return [
        AffectRow(
            file.stem,
            row["split"],
            images / row["image"],
            valence=(_number(file, row, "valence") - 1) / 6,
            arousal=(_number(file, row, "arousal") - 1) / 6,
        )
        for row in _cells(file, "image", "valence", "arousal")
    ]


def _image_emotion(file: Path) -> list[ImageEmotionRow]:
    return [
        ImageEmotionRow(
            file.stem,
            row["split"],
            file.parent / row["image"],
            shares=tuple(_number(file, row, name) for name in MIKELS),
            collection=row.get("source", file.stem),
        )
        for row in _cells(file, "image", *MIKELS)
    ]


def _captions(file: Path, images: Path) -> list[CaptionRow]:
    return [
        CaptionRow(file.stem, row["split"], images / row["image"], read(row["caption"]).text)
        for row in _cells(file, "image", "caption")
    ]
