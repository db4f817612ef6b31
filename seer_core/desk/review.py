"""A queue of posts under review: their order, the decisions on them, and undo."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from seer_core.analyzer import Analyzer
from seer_core.desk.scoring import ADDED, Scorer, job_of, with_seen_before
from seer_core.desk.workspace import Entry, Workspace, entry_for
from seer_core.errors import InputError
from seer_core.inputs.post import Post
from seer_core.tables.csv_output import header_line, row_line
from seer_core.tables.table import Table
from seer_core.tables.upload import Upload

MAX_POSTS = 5000


@dataclass
class Item:
    number: int
    row: list[str]
    id: str
    text: str
    post: Post | None
    cells: dict[str, str]  # what `seer score` adds
    decision: str = ""  # real, fake, skip or none yet

    @property
    def risk(self) -> float:
        return float(self.cells.get("p_fake", -1))


class Step(NamedTuple):
    """What undo needs."""

    item: Item
    decision: str
    key: str
    earlier: Entry | None


FILTERS: dict[str, Callable[[Item], bool]] = {
    "To review": lambda item: not item.decision,
    "All": lambda item: True,
    "Likely fake": lambda item: item.cells.get("verdict") == "likely_fake",
    "Unclear": lambda item: item.cells.get("verdict") == "unclear",
    "Likely real": lambda item: item.cells.get("verdict") == "likely_real",
    "Seen before": lambda item: bool(item.cells.get("seen_before")),
    "Decided": lambda item: item.decision in ("real", "fake"),
    "Skipped": lambda item: item.decision == "skip",
    "Errors": lambda item: "error" in item.cells,
}


def _rows_within_limit(table: Table) -> list[list[str]]:
    rows = list(islice(table.rows(), MAX_POSTS + 1))
    if not rows:
        raise InputError(f"{table.name} has no posts.")
    if len(rows) > MAX_POSTS:
        raise InputError(f"The queue takes {MAX_POSTS:,} posts. Use `seer score` for more.")
    return rows


class Review:
    def __init__(self, upload: Upload, analyzer: Analyzer, workspace: Workspace) -> None:
        self.upload, self.analyzer, self.workspace = upload, analyzer, workspace
        try:
            self.rows = _rows_within_limit(upload.table)
        except InputError:
            upload.close()
            raise
        self.items: list[Item] = []
        self.cancelled = threading.Event()
        self._steps: list[Step] = []

    def score(self, base_rate: float) -> Iterator[Item]:
        """One post at a time, which leaves room for other visitors' checks."""
        table, scorer = self.upload.table, Scorer(self.analyzer, base_rate, signs=True)
        for number, row in enumerate(self.rows):
            if self.cancelled.is_set():
                return
            job = job_of(table, row)
            results = with_seen_before(scorer(job), self.workspace)
            post = job if isinstance(job, Post) and "error" not in results else None
            item = Item(
                number, row, table.cell(row, "id").strip(), table.cell(row, "text"), post, results
            )
            # A table that is uploaded again comes back with its decisions.
            if post and (earlier := self.workspace.find(self._entry(item, "").case.key)):
                item.decision = earlier.case.decision
            self.items.append(item)
            yield item

    def listed(self, name: str, words: str = "") -> list[Item]:
        """Riskiest first."""
        wanted = words.strip().casefold()
        found = (
            i for i in self.items if FILTERS[name](i) and wanted in f"{i.id} {i.text}".casefold()
        )
        return sorted(found, key=lambda item: -item.risk)

    def decide(self, item: Item, decision: str) -> None:
        """Real and fake are in the workspace when this returns. Skip takes an earlier one back."""
        key, earlier = "", None
        if item.post:
            entry = self._entry(item, decision)
            key, earlier = entry.case.key, self.workspace.find(entry.case.key)
            self._store(key, None if decision == "skip" else entry)
        self._steps.append(Step(item, item.decision, key, earlier))
        item.decision = decision

    def undo(self) -> Item | None:
        if not self._steps:
            return None
        item, decision, key, earlier = self._steps[-1]
        self._store(key, earlier)
        self._steps.pop()
        item.decision = decision
        return item

    def export(self) -> str:
        """Every row in its own order, as CSV that Excel reads as UTF-8."""
        header, added = self.upload.table.header, (*ADDED, "seen_before", "decision")
        results = [item.cells | {"decision": item.decision} for item in self.items]
        results += [{"error": "Not scored."}] * (len(self.rows) - len(results))
        lines = (
            row_line(row, len(header), (cells.get(name, "") for name in added))
            for row, cells in zip(self.rows, results, strict=True)
        )
        return header_line(header, added) + "".join(lines)

    def close(self) -> None:
        self.cancelled.set()
        self.upload.close()

    def _entry(self, item: Item, decision: str) -> Entry:
        assert item.post is not None
        return entry_for(
            item.post, self.analyzer.without_caption().inspect(item.post), decision, item.id
        )

    def _store(self, key: str, entry: Entry | None) -> None:
        if entry:
            self.workspace.save([entry])
        else:
            self.workspace.forget(key)
