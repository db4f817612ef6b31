"""Read a table of posts as people save it, one row at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from seer_core.errors import InputError
from seer_core.inputs.post import Post, comment_lines
from seer_core.tables.formats import RowSource, Unreadable, readings

# A title and blank lines may stand above the header.
HEADER_WITHIN = 20
USUAL_NAMES = {
    "text": "tweet tweet_text tweettext full_text content title clean_title headline post "
    "post_text body message",
    "image": "image_path imagepath image_file image_name img img_path picture photo filename",
    "comments": "comment replies",
    "label": "decision",
    "id": "post_id tweet_id tweetid",
}
COLUMN_FOR = {name: column for column, names in USUAL_NAMES.items() for name in names.split()}
ImageFinder = Callable[[str], Path]


class Header(NamedTuple):
    records: RowSource
    place: int
    names: list[str]

    def strength(self) -> tuple[int, int, int]:
        """A title row may hold a usual name too, so the row with the most of them wins."""
        names = {_plain(name) for name in self.names}
        exact = len(names & USUAL_NAMES.keys())
        return exact + len(names & COLUMN_FOR.keys()), exact, -self.place


class Table:
    def __init__(
        self,
        path: Path,
        find_image: ImageFinder | None = None,
        name: str = "",
        exactly: Collection[str] = (),
    ) -> None:
        """`name` is what messages call the file, and its ending gives the format.

        With `exactly`, the header has one of those names, and no column stands in for another.
        """
        self._wanted, self._usual = exactly or ("text", "image"), {} if exactly else COLUMN_FOR
        self.path, self.name = path, name or str(path)
        self.find_image = find_image or partial(image_path, path)
        self._header = self._find_header()
        self.header = self._header.names
        self.columns = self._name_columns()

    def rows(self) -> Iterator[list[str]]:
        """Rows below the header, padded to its length. Blank rows are skipped."""
        for row in islice(self._header.records.read(True), self._header.place + 1, None):
            if any(cell.strip() for cell in row):
                row += [""] * (len(self.header) - len(row))
                yield row

    def require(self, column: str) -> None:
        if column not in self.columns:
            raise InputError(f"{self.name} has no column named {column}.")

    def cells(self, row: list[str]) -> dict[str, str]:
        if isinstance(row, Unreadable):
            raise InputError(row.problem)
        if any(row[len(self.header) :]):
            raise InputError(
                f"A row has {len(row)} cells and the header has {len(self.header)}. "
                "Put text that contains the separator in quotes."
            )
        return dict(zip(self.columns, row, strict=False))

    def post(self, row: list[str]) -> Post:
        cells = self.cells(row)
        image = cells.get("image", "").strip()
        if image.lower().startswith(("http://", "https://")):
            raise InputError("The image is a link, and SEER fetches none. Give it as a file.")
        found = self.find_image(image) if image else None
        return Post(cells.get("text"), found, comment_lines(cells.get("comments")))

    def _find_header(self) -> Header:
        by_sheet: dict[str, list[Header]] = {}
        for records in readings(self.path, self.name):
            with closing(records.read(False)) as rows:
                for place, row in enumerate(islice(rows, HEADER_WITHIN)):
                    if any(self._usual.get(n, n) in self._wanted for n in map(_plain, row)):
                        by_sheet.setdefault(records.sheet, []).append(Header(records, place, row))
        if not by_sheet:
            raise InputError(f"{self.name} has no column named {' or '.join(self._wanted)}.")
        if len(by_sheet) > 1:
            raise InputError(f"{self.name} has posts on sheets {' and '.join(by_sheet)}. Keep one.")
        return max(*by_sheet.values(), key=Header.strength)

    def _name_columns(self) -> list[str]:
        columns = [_plain(name) for name in self.header]
        for column in USUAL_NAMES:
            if columns.count(column) > 1 and column != "id":
                raise InputError(f"{self.name} has two columns named {column}. Rename one.")
            usual = [i for i, name in enumerate(columns) if self._usual.get(name) == column]
            if column in columns or not usual:
                continue
            if len(usual) > 1 and column != "id":
                rivals = " and ".join(self.header[index].strip() for index in usual)
                raise InputError(
                    f"{self.name} has columns {rivals}. Rename the one to be read to {column}."
                )
            columns[usual[0]] = column
        return columns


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


def _plain(name: str) -> str:
    return "_".join(name[:100].lower().replace("-", " ").split())
