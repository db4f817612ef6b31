"""What the readers share: a published post, and finding files in a download."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seer_core.errors import InputError

# MediaEval keeps text files, which stand for videos, among its pictures.
PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp"}


@dataclass(slots=True)
class SourcePost:
    id: str
    text: str
    image: Path | None
    # Everything the post shows, on disk or not, so that groups do not hang on the download.
    image_names: list[str]
    label: str
    source_label: str
    split: str
    comments: list[str] = field(default_factory=list)


class Pictures:
    """The pictures under some folders, by name without case or extension."""

    def __init__(self, *folders: Path) -> None:
        self._files = {
            file.stem.lower(): file
            for folder in folders
            for file in sorted(folder.rglob("*"))
            if file.suffix.lower() in PICTURE_SUFFIXES and file.is_file()
        }

    def first(self, names: Iterable[str]) -> Path | None:
        return next(filter(None, (self._files.get(name.lower()) for name in names)), None)


def locate(source: Path, folder: str, name: str) -> Path:
    """Copies of a set differ in whether they keep the folder around its files."""
    for file in (source / folder / name, source / name):
        if file.is_file():
            return file
    raise InputError(f"{source} has neither {folder}/{name} nor {name}.")


def lines_of(file: Path) -> list[str]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text.") from error
    # Not `splitlines`, which also breaks at separators that a post may contain.
    return text.split("\n")


def require_columns(file: Path, header: Sequence[str], required: Iterable[str]) -> None:
    if missing := [column for column in required if column not in header]:
        raise InputError(f"{file} has no column named {', '.join(missing)}.")


def meaning(file: Path, post: str, label: str, meanings: Mapping[str, str]) -> str:
    if label not in meanings:
        raise InputError(f"{file}, post {post}: the label {label!r} is not one of {[*meanings]}.")
    return meanings[label]
