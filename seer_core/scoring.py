"""Score a table of posts."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from tqdm.auto import tqdm

from seer_core.analyzer import Analyzer
from seer_core.errors import InputError
from seer_core.post import Post, comment_lines
from seer_core.table import Table, image_path

ADDED = ("verdict", "p_fake", "caption", "theta", "notices", "error")
FORMULA = re.compile(r"\s*[=+\-@]")
SIGNED_NUMBER = re.compile(r"[+-]\d[\d.,]*")


class Tally(NamedTuple):
    rows: int
    errors: int


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not SIGNED_NUMBER.fullmatch(cell) else cell


def score_table(analyzer: Analyzer, table: Table, output: Path, base_rate: float = 0.5) -> Tally:
    """Write every row of `table` with its results. A bad row gets an error and the rest go on."""
    # Reading once before any work finds a broken file at once, and sizes the progress bar.
    rows, errors = sum(1 for _ in table.rows()), 0
    width = len(table.header)
    partial = output.with_name(f"{output.name}.part")
    try:
        with partial.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(map(as_text, [*_kept_names(table.header), *ADDED]))
            for row in tqdm(table.rows(), total=rows, unit="post", disable=None):
                results = _score_row(analyzer, table, row, base_rate)
                errors += "error" in results
                added = [results.get(name, "") for name in ADDED]
                writer.writerow(map(as_text, [*row[:width], *added, *row[width:]]))
        partial.replace(output)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
    return Tally(rows, errors)


def _kept_names(header: list[str]) -> list[str]:
    """The table's own columns, renamed only where a result takes the name."""
    taken = {*header, *ADDED}
    names = []
    for name in header:
        if name in ADDED:
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
        names.append(name)
    return names


def _score_row(
    analyzer: Analyzer, table: Table, row: list[str], base_rate: float
) -> dict[str, str]:
    try:
        cells = table.cells(row)
        image = image_path(table.path, cells.get("image", ""))
        report = analyzer.analyze(
            Post(cells.get("text"), image, comment_lines(cells.get("comments")))
        ).expecting(base_rate)
    except InputError as error:
        return {"error": str(error)}
    return {
        "verdict": report.verdict,
        "p_fake": f"{report.p_fake:.6f}",
        "caption": report.caption or "",
        "theta": "" if report.theta is None else f"{report.theta:.6f}",
        "notices": " ".join(report.notices),
    }
