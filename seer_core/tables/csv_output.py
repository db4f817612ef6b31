"""Write CSV that a spreadsheet shows as it is."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Without it, Excel reads UTF-8 as the local code page.
BYTE_ORDER_MARK = "\ufeff"
FORMULA = re.compile(r"\s*[=+\-@]")
SIGNED_NUMBER = re.compile(r"[+-]\d[\d.,]*")


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not SIGNED_NUMBER.fullmatch(cell) else cell


def as_typed(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if as_text(cell[1:]) == cell != "" else cell


def csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(as_text, cells))
    return line.getvalue()


def header_line(header: Sequence[str], added: Sequence[str]) -> str:
    """A table's own columns are renamed only where an added one takes the name."""
    taken, names = {*header, *added}, []
    for name in header:
        if name in added:
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
        names.append(name)
    return BYTE_ORDER_MARK + csv_line([*names, *added])


def row_line(row: Sequence[str], width: int, added: Iterable[str]) -> str:
    """Cells beyond the header's `width` come last, so that nothing is lost."""
    return csv_line([*row[:width], *added, *row[width:]])
