"""Write a table of posts, whole or not at all."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path

from seer_core.errors import InputError
from seer_core.runtime.files import replacing
from training.importers.source import SourcePost

COLUMNS = ("id", "text", "image", "comments", "label", "source_label", "group", "split")


def write_table(
    output: Path, posts: Sequence[SourcePost], groups: Sequence[str], splits: Sequence[str]
) -> None:
    # `..` leads out of the real folder, not out of a link to it.
    folder = output.parent.resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(output) as file, file.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(COLUMNS)
            for post, group, split in zip(posts, groups, splits, strict=True):
                text, image = _one_line(post.text), _relative(post.image, folder)
                comments = "\n".join(map(_one_line, post.comments))
                writer.writerow(
                    [post.id, text, image, comments, post.label, post.source_label, group, split]
                )
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _relative(image: Path | None, folder: Path) -> str:
    try:
        return Path(os.path.relpath(image, folder)).as_posix() if image else ""
    except ValueError:
        raise InputError(f"The table must be on the same drive as {image}.") from None
