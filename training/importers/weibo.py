"""The Weibo rumour set of Jin et al., 2017."""

import html
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from seer_core.errors import InputError
from training.importers.source import Pictures, SourcePost, lines_of, locate

LABELS = {"rumor": "fake", "nonrumor": "real"}


def read(source: Path) -> list[SourcePost]:
    pictures = Pictures(*(source / f"{kind}_images" for kind in LABELS))
    return [
        SourcePost(
            id=post,
            text=text,
            image=pictures.first(names),
            image_names=names,
            label=label,
            source_label=kind,
            split=split,
        )
        for split in ("train", "test")
        for kind, label in LABELS.items()
        for post, names, text in _records(locate(source, "tweets", f"{split}_{kind}.txt"))
    ]


def _records(file: Path) -> Iterator[tuple[str, list[str], str]]:
    """Each post's id, picture names and text."""
    lines = lines_of(file)
    # The text may be empty, so only the count tells a final line break from a post's last line.
    if len(lines) % 3 == 1 and not lines[-1]:
        lines.pop()
    for start in range(0, len(lines), 3):
        record = [line.strip() for line in lines[start : start + 3]]
        if len(record) < 3 or not record[1].endswith("null"):
            raise InputError(
                f"{file}, line {start + 1} does not start a post of three lines: "
                "details, image links ending in null, and text."
            )
        details, links, text = record
        names = [PurePosixPath(link).stem for link in links.split("|")[:-1] if link]
        yield details.partition("|")[0], names, html.unescape(text)
