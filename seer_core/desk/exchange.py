"""Cases from a table, and back to one."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm.auto import tqdm

from seer_core.desk.workspace import Entry, Workspace, entry_for, refuse_database
from seer_core.errors import InputError
from seer_core.runtime.files import replacing
from seer_core.runtime.threads import in_order
from seer_core.tables.csv_output import csv_line
from seer_core.tables.table import Table, is_fake

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer

SAVED_AT_ONCE = 50
COLUMNS = ("id", "text", "image", "comments", "label", "date")


class Imported(NamedTuple):
    cases: int
    undecided: int
    problems: list[str]


def import_cases(analyzer: "Analyzer", table: Table, workspace: Workspace) -> Imported:
    """Importing a table again adds nothing twice."""

    def read(numbered: tuple[int, list[str]]) -> Entry | str | None:
        number, row = numbered
        try:
            table.check(row)
            if (fake := is_fake(table.cell(row, "label"))) is None:
                return None
            post, name, date = table.post(row), table.cell(row, "id"), table.cell(row, "date")
            decision = "fake" if fake else "real"
            return entry_for(post, analyzer.inspect(post), decision, name.strip(), date.strip())
        except InputError as error:
            return f"Row {number}: {error}"

    table.require("label")
    analyzer = analyzer.without_caption()
    total, saved, problems = sum(1 for _ in table.rows()), 0, []
    results = iter(tqdm(in_order(read, enumerate(table.rows(), 1)), total=total, disable=None))
    while batch := list(islice(results, SAVED_AT_ONCE)):
        entries = [each for each in batch if isinstance(each, Entry)]
        workspace.save(entries)
        saved += len(entries)
        problems += [each for each in batch if isinstance(each, str)]
    return Imported(saved, total - saved - len(problems), problems)


def export_cases(workspace: Workspace, output: Path) -> int:
    """A table that `import_cases` and `seer adapt` read, with a folder of its pictures."""
    refuse_database(output)
    pictures, count = output.with_name(f"{output.stem}-images"), 0
    try:
        with replacing(output) as file, file.open("w", encoding="utf-8-sig", newline="") as stream:
            stream.write(csv_line(COLUMNS))
            for case in workspace.cases():
                name = f"{pictures.name}/{case.key[:16]}.jpg" if case.image else ""
                if case.image:
                    pictures.mkdir(exist_ok=True)
                    (output.parent / name).write_bytes(case.image)
                stream.write(
                    csv_line([case.id, case.text, name, case.comments, case.decision, case.date])
                )
                count += 1
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
    return count
