"""Score a table of posts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm.auto import tqdm

from seer_core.desk.workspace import Workspace, refuse_database
from seer_core.errors import InputError
from seer_core.evidence.findings import findings_on
from seer_core.evidence.signature import Signature, signature_of
from seer_core.inputs.post import Post
from seer_core.report import Report
from seer_core.runtime.resumable import resumable
from seer_core.runtime.threads import in_order
from seer_core.tables.csv_output import header_line, row_line
from seer_core.tables.table import Table

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer

ADDED = (
    "verdict",
    "p_fake",
    "caption",
    "theta",
    "notices",
    "error",
    "picture_origin",
    "link_warnings",
)
Job = Post | InputError


class Scored(NamedTuple):
    cells: dict[str, str]
    signature: Signature | None = None
    report: Report | None = None


class Tally(NamedTuple):
    rows: int
    errors: int


@dataclass(frozen=True)
class Scorer:
    analyzer: "Analyzer"
    base_rate: float = 0.5
    signs: bool = False  # also give what "seen before" needs

    def __call__(self, job: Job) -> Scored:
        try:
            if isinstance(job, InputError):
                raise job
            report = self.analyzer.analyze(job).expecting(self.base_rate)
            signature = signature_of(self.analyzer.inspect(job)) if self.signs else None
            found = findings_on(job)
        except InputError as error:
            return Scored({"error": str(error)})
        said = {
            "picture_origin": " ".join(found.of_picture()),
            "link_warnings": " ".join(found.of_links()),
        }
        return Scored(cells_of(report) | said, signature, report)

    def each(self, jobs: Iterable[Job]) -> Iterator[Scored]:
        return in_order(self, jobs)


def cells_of(report: Report) -> dict[str, str]:
    return {
        "verdict": report.verdict,
        "p_fake": f"{report.p_fake:.6f}",
        "caption": report.caption or "",
        "theta": "" if report.theta is None else f"{report.theta:.6f}",
        "notices": " ".join(report.notices),
    }


def job_of(table: Table, row: list[str]) -> Job:
    try:
        return table.post(row)
    except InputError as error:
        return error


def with_seen_before(scored: Scored, workspace: Workspace | None) -> dict[str, str]:
    matches = workspace.look_up(scored.signature) if workspace and scored.signature else []
    return scored.cells | {"seen_before": matches[0].case.id if matches else ""}


def score_table(
    table: Table,
    output: Path,
    score: Callable[[Iterable[Job]], Iterator[Scored]],
    settings: str = "",
    workspace: Workspace | None = None,
) -> Tally:
    """Write every row of `table` with its results. A bad row gets an error and the rest go on.

    A run that was stopped goes on where it was, if the table and `settings` are the same.
    """
    refuse_database(output)
    if output.suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"The output is CSV, which Excel opens. Name it {output.stem}.csv.")
    # Reading once before any work finds a broken file at once, and sizes the progress bar.
    total = sum(1 for _ in table.rows())
    added = (*ADDED, "seen_before") if workspace else ADDED
    with resumable(output, table.path, settings, header_line(table.header, added)) as written:
        # Read twice, since a cluster takes every job before it gives the first result.
        rows, ahead = (islice(table.rows(), written.rows, None) for _ in range(2))
        results = zip(rows, score(job_of(table, row) for row in ahead), strict=True)
        for row, scored in tqdm(
            results, total=total, initial=written.rows, unit="post", disable=None
        ):
            cells = with_seen_before(scored, workspace)
            line = row_line(row, len(table.header), (cells.get(name, "") for name in added))
            written.add(line, failed="error" in cells)
    return Tally(total, written.errors)
