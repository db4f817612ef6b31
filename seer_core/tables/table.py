"""Read a table of posts as people save it, one row at a time."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath

from seer_core.errors import InputError
from seer_core.inputs.post import Post
from seer_core.tables.cells import comments_in
from seer_core.tables.columns import (
    ATTACHED,
    ROLE_OF,
    Choices,
    UnclearColumns,
    advice,
    find_columns,
    plain,
)
from seer_core.tables.csv_output import as_typed
from seer_core.tables.formats import PICTURES_INSIDE
from seer_core.tables.grid import Grid

SAMPLE_ROWS, DOWNLOAD_DEPTH = 200, 5
POST_ROLES = ("text", "image")
# WPS's formula for a picture in a cell, and Telegram's words for one that was not exported.
PICTURE_IN_CELL, NOT_EXPORTED = re.compile(r"=(_xlfn\.)?(DISPIMG|IMAGE)\("), "(File not included"
ONLY_IF_THERE = "A post whose picture did not come with the export is read without it."
ImageFinder = Callable[[str], Path]


class MissingImage(InputError):
    pass


class Table(Grid):
    def __init__(
        self,
        path: Path,
        find_image: ImageFinder | None = None,
        name: str = "",
        chosen: Choices | None = None,
    ) -> None:
        name, chosen = name or str(path), chosen or {}
        wanted = [each for each, role in ROLE_OF.items() if role in POST_ROLES]
        wanted += [plain(each) for role in POST_ROLES for each in chosen.get(role, ())]
        absent = f"{name} has no column named text or image. {advice('text')}"
        super().__init__(path, name, wanted, absent)
        with closing(self.rows()) as rows:
            self.columns = find_columns(
                self.name, self.header, [*islice(rows, SAMPLE_ROWS)], chosen
            )
        if self.columns.keys().isdisjoint(POST_ROLES):
            raise UnclearColumns(absent, self.header)
        self._attached = self.chosen().get("image") == [ATTACHED]
        self.find_image = find_image or partial(
            _in_download if self._attached else image_path, path
        )

    def chosen(self) -> dict[str, list[str]]:
        return {role: [self.header[n] for n in places] for role, places in self.columns.items()}

    def notices(self) -> list[str]:
        """Which columns were read, and what in the file could not be."""
        read = (
            f"{role} from {' and '.join(map(repr, names))}" for role, names in self.chosen().items()
        )
        limits = [*sorted(self._header.source.notices), *[ONLY_IF_THERE] * self._attached]
        return [f"Reading {', '.join(read)}.", *limits]

    def require(self, role: str) -> None:
        if role not in self.columns:
            raise InputError(f"{self.name} has no column named {role}. {advice(role)}")

    def cell(self, row: list[str], role: str) -> str:
        """As it was typed, if SEER exported it. Several columns of one role are joined."""
        places = self.columns.get(role, [])
        cells = [cell for place in places if (cell := as_typed(row[place]))]
        if places and plain(self.header[places[0]]) == "full_text":
            return max(cells, key=len, default="")
        return "\n\n".join(cells)

    def post(self, row: list[str]) -> Post:
        self.check(row)
        image = self.cell(row, "image").strip()
        if image.lower().startswith(("http://", "https://")):
            raise InputError("The image is a link, and SEER fetches none. Give it as a file.")
        if PICTURE_IN_CELL.match(image):
            raise InputError(PICTURES_INSIDE)
        found = self._image(image) if image and not image.startswith(NOT_EXPORTED) else None
        text = self.cell(row, "text") if "text" in self.columns else None
        return Post(text, found, comments_in(self.cell(row, "comments")))

    def _image(self, cell: str) -> Path | None:
        try:
            return self.find_image(cell)
        except MissingImage:
            if self._attached:
                return None
            raise


def _in_download(table: Path, cell: str) -> Path:
    """Meta's paths start at the download's top folder, a few above the table."""
    with suppress(OSError, ValueError):
        for folder in table.parents[:DOWNLOAD_DEPTH]:
            if (folder / cell).is_file():
                return folder / cell
    raise MissingImage(cell)


def image_path(table: Path, cell: str) -> Path:
    """Images are relative to their table. A full Windows path is looked for there by its end."""
    written = cell.strip().strip('"')
    direct, windows = table.parent / written.replace("\\", "/"), PureWindowsPath(written)
    ends = (table.parent.joinpath(*windows.parts[n:]) for n in range(1, len(windows.parts)))
    with suppress(OSError):
        if windows.drive and not direct.exists():
            return next((path for path in ends if path.is_file()), direct)
    return direct


def is_fake(label: str) -> bool | None:
    """None for a post that has no decision."""
    meanings = {"fake": True, "real": False, "skip": None, "": None}
    if label.strip().lower() not in meanings:
        raise InputError(f"The label {label[:30]!r} is neither real nor fake. Use those words.")
    return meanings[label.strip().lower()]
