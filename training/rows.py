"""The rows that training reads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Row:
    source: str
    split: str


@dataclass(frozen=True)
class PostRow(Row):
    text: str
    image: Path | None
    comments: tuple[str, ...]
    fake: bool
    group: str
    source_label: str = ""
    signals: tuple[bool, ...] = ()  # in the order of SIGNAL_WORDS; only written posts have them


@dataclass(frozen=True)
class ClaimRow(Row):
    text: str
    checkable: bool


@dataclass(frozen=True)
class SentimentRow(Row):
    text: str
    positivity: float  # 1, 0, or 0.5 for neutral and mixed
    categories: tuple[float, ...]  # NaN where the source has no such label


@dataclass(frozen=True)
class AffectRow(Row):
    image: Path
    valence: float  # 0 to 1
    arousal: float


@dataclass(frozen=True)
class ImageEmotionRow(Row):
    image: Path
    shares: tuple[float, ...]
    collection: str


@dataclass(frozen=True)
class CaptionRow(Row):
    image: Path
    text: str


AnyRow = TypeVar("AnyRow", bound=Row)
Item = TypeVar("Item")
Key = TypeVar("Key")


def in_split(rows: Iterable[AnyRow], split: str) -> list[AnyRow]:
    return [row for row in rows if row.split == split]


def grouped(rows: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def by_source(rows: Iterable[AnyRow]) -> dict[str, list[AnyRow]]:
    return grouped(rows, lambda row: row.source)
