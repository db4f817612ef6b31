"""A file's header and the rows below it, wherever its title and its sheets have put them."""

from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from seer_core.errors import InputError
from seer_core.tables.columns import ROLE_OF, UnclearColumns, plain
from seer_core.tables.formats import Rows, RowSource, Unreadable, readings

# A title and blank lines may stand above the header.
HEADER_WITHIN = 20
# It ends a table that was copied from a chat.
FENCE = "```"


class Header(NamedTuple):
    source: RowSource
    place: int
    names: list[str]
    known: int  # how many of the names SEER looks for

    def strength(self) -> tuple[int, int, int]:
        """A title row may hold a usual name too, so the row with the most of them wins."""
        return self.known, _filled(self.names), -self.place


class Grid:
    def __init__(self, path: Path, name: str, wanted: Collection[str], absent: str) -> None:
        """The header has one of the `wanted` names; `absent` is what to say if no row does.

        `name` is what messages call the file, and its ending gives the format.
        """
        self.path, self.name = path, name
        self._header = self._find_header(wanted, absent)
        self.header = self._header.names

    def rows(self) -> Rows:
        """Rows below the header, padded to its length. Blank rows are skipped."""
        with closing(self._header.source.read(True)) as rows:
            for row in islice(rows, self._header.place + 1, None):
                if "".join(row).strip() not in ("", FENCE):
                    row += [""] * (len(self.header) - len(row))
                    yield row

    def check(self, row: list[str]) -> None:
        if isinstance(row, Unreadable):
            raise InputError(row.problem)
        if any(row[len(self.header) :]):
            raise InputError(
                f"A row has {len(row)} cells and the header has {len(self.header)}. "
                "Put text that contains the separator in quotes."
            )

    def _find_header(self, wanted: Collection[str], absent: str) -> Header:
        candidates: list[Header] = []
        by_sheet: dict[str, list[Header]] = {}
        for source in readings(self.path, self.name):
            for place, row in _possible_headers(source):
                names = {*map(plain, row)}
                candidates.append(Header(source, place, row, len(names & {*ROLE_OF, *wanted})))
                if not names.isdisjoint(wanted):
                    by_sheet.setdefault(source.sheet, []).append(candidates[-1])
        if not by_sheet:
            likeliest = max(candidates, key=Header.strength).names if candidates else []
            raise UnclearColumns(absent, likeliest)
        if len(by_sheet) > 1:
            raise InputError(f"{self.name} has posts on sheets {' and '.join(by_sheet)}. Keep one.")
        return max(*by_sheet.values(), key=Header.strength)


def _possible_headers(source: RowSource) -> Iterator[tuple[int, list[str]]]:
    """A row is data if it follows one as full as itself, unless it is nothing but usual names."""
    fullest = 0
    with closing(source.read(False)) as rows:
        for place, row in enumerate(islice(rows, HEADER_WITHIN)):
            filled = _filled(row)
            if filled > fullest or (filled > 1 and filled == sum(plain(n) in ROLE_OF for n in row)):
                yield place, row
            fullest = max(fullest, filled) if filled else 0


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
