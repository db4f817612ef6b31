"""A table of posts under review: their scores, their order and their export."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from seer_core.analyzer import Analyzer
from seer_core.desk.exchange import COLUMNS
from seer_core.desk.history import DECISIONS, Conflict, Event
from seer_core.desk.scoring import ADDED, Scorer, cells_of, with_seen_before
from seer_core.desk.workspace import Entry, Workspace, entry_for, key_of
from seer_core.errors import InputError
from seer_core.inputs.picture import UnchangingFile
from seer_core.inputs.post import Post
from seer_core.report import Report
from seer_core.tables.csv_output import header_line, row_line
from seer_core.tables.table import Table
from seer_core.tables.upload import Upload

MAX_POSTS = 5000
SKIP = "skip"
EXPORTED = (*ADDED, "seen_before", "decision")


@dataclass(eq=False)
class Item:
    number: int
    row: list[str]
    id: str
    text: str
    post: Post | None = None  # None if the row cannot be scored
    key: str = ""  # of its case; duplicate rows share one
    cells: dict[str, str] = field(default_factory=dict)  # what `seer score` adds
    report: Report | None = None  # at even odds
    base_rate: float = 0.5  # of the cells
    skipped: bool = False

    def expect(self, base_rate: float) -> None:
        if self.report and base_rate != self.base_rate:
            self.cells |= cells_of(self.report.expecting(base_rate))
            self.base_rate = base_rate

    @property
    def risk(self) -> float:
        return float(self.cells.get("p_fake", -1))

    @property
    def rank(self) -> tuple[float, int]:
        """The same at every base rate."""
        return -self.report.p_fake if self.report else 1, self.number


# Each takes an item, and real, fake, skip or nothing.
FILTERS: dict[str, Callable[[Item, str], bool]] = {
    "To review": lambda item, decision: not decision,
    "All": lambda item, decision: True,
    "Likely fake": lambda item, decision: item.cells.get("verdict") == "likely_fake",
    "Unclear": lambda item, decision: item.cells.get("verdict") == "unclear",
    "Likely real": lambda item, decision: item.cells.get("verdict") == "likely_real",
    "Seen before": lambda item, decision: bool(item.cells.get("seen_before")),
    "Decided": lambda item, decision: decision in DECISIONS,
    "Skipped": lambda item, decision: decision == SKIP,
    "Errors": lambda item, decision: "error" in item.cells,
}
Standing = dict[str, Event]


def decision_on(item: Item, standing: Standing) -> str:
    return standing[item.key].action if item.key in standing else SKIP * item.skipped


def _rows_within_limit(table: Table) -> list[list[str]]:
    rows = list(islice(table.rows(), MAX_POSTS + 1))
    if not rows:
        raise InputError(f"{table.name} has no posts.")
    if len(rows) > MAX_POSTS:
        raise InputError(f"The queue takes {MAX_POSTS:,} posts. Use `seer score` for more.")
    return rows


def _decision_column(header: list[str]) -> int | None:
    """Only in SEER's own exports. Another table's labels are no decisions of this team."""
    if {"p_fake", "seen_before", "decision"} <= set(header):
        return header.index("decision")
    return header.index("label") if tuple(header) == COLUMNS else None


class Review:
    """It holds no decision: those are read from the workspace, where others may change them."""

    def __init__(
        self, upload: Upload, analyzer: Analyzer, workspace: Workspace, moderator: str
    ) -> None:
        self.upload, self.analyzer = upload, analyzer
        self.workspace, self.moderator = workspace, moderator
        try:
            rows = _rows_within_limit(upload.table)
        except InputError:
            upload.close()
            raise
        # Every picture is copied now, since scoring can outlast the uploads.
        self.rows = [self._item(number, row) for number, row in enumerate(rows)]
        self.items: list[Item] = []  # the rows that are scored
        self.base_rate = 0.5
        self.cancelled = threading.Event()
        self._decision_column = _decision_column(upload.table.header)
        self._adopted = self._outdated = 0

    def _item(self, number: int, row: list[str]) -> Item:
        table = self.upload.table
        item = Item(number, row, table.cell(row, "id").strip(), table.cell(row, "text"))
        try:
            post = table.post(row)
            if isinstance(post.image, os.PathLike):
                post = replace(post, image=UnchangingFile(os.fspath(post.image)))
            item.key, item.post = key_of(post, item.id), post
        except InputError as error:
            item.cells = {"error": str(error)}
        return item

    def score(self) -> Iterator[Item]:
        """One post at a time, which leaves room for other visitors' checks."""
        scorer = Scorer(self.analyzer, signs=True)
        for item in self.rows:
            if self.cancelled.is_set():
                return
            if item.post:
                scored = scorer(item.post)
                item.cells, item.report = with_seen_before(scored, self.workspace), scored.report
                item.expect(self.base_rate)
            if "error" in item.cells:
                item.post, item.key = None, ""
            else:
                item.key = self.workspace.key_for(self.entry(item, ""))
            self._adopt(item, self._exported_decision(item))
            self.items.append(item)
            yield item

    def expect(self, base_rate: float) -> None:
        """The list and the export follow the share of fakes, as each post's report does."""
        self.base_rate = base_rate
        for item in self.items:
            item.expect(base_rate)

    def entry(self, item: Item, decision: str) -> Entry:
        assert item.post is not None
        seen = self.analyzer.without_caption().inspect(item.post)
        return entry_for(item.post, seen, decision, item.id)

    def standing(self) -> Standing:
        return self.workspace.standing(item.key for item in self.rows)

    def listed(self, name: str, words: str, standing: Standing) -> list[Item]:
        """Riskiest first."""
        wanted = words.strip().casefold()
        found = (
            item
            for item in self.items
            if FILTERS[name](item, decision_on(item, standing))
            and wanted in f"{item.id} {item.text}".casefold()
        )
        return sorted(found, key=lambda item: item.rank)

    def notices(self) -> list[str]:
        counted = {
            "Decisions saved from the table": self._adopted,
            "Decisions in the table that the workspace has since changed": self._outdated,
        }
        return self.upload.table.notices() + [f"{k}: {n:,}." for k, n in counted.items() if n]

    def export(self) -> str:
        """Every row in its own order, as CSV that Excel reads as UTF-8."""
        header, standing, scored = self.upload.table.header, self.standing(), len(self.items)
        # An export that came back gets its columns anew, not a second set.
        renewed = EXPORTED if self._decision_column is not None else ()
        dropped = {place for place, name in enumerate(header) if name in renewed}

        def kept(row: list[str]) -> list[str]:
            return [cell for place, cell in enumerate(row) if place not in dropped]

        lines = [header_line(kept(header), EXPORTED)]
        for item in self.rows:
            cells, decision = item.cells, decision_on(item, standing)
            if item.number >= scored:
                cells = {"error": "Not scored."}
            if "error" in cells:
                # It could not be saved, so the table has the only copy.
                decision = decision or self._exported_decision(item)
            results = ((cells | {"decision": decision}).get(name, "") for name in EXPORTED)
            lines.append(row_line(kept(item.row), len(header) - len(dropped), results))
        return "".join(lines)

    def close(self) -> None:
        self.cancelled.set()
        self.upload.close()

    def _exported_decision(self, item: Item) -> str:
        place = self._decision_column
        return "" if place is None else item.row[place].strip().lower()

    def _adopt(self, item: Item, decision: str) -> None:
        """An export's decision is saved only for a post that the workspace knows nothing of."""
        item.skipped = decision == SKIP
        if decision not in DECISIONS or item.post is None:
            return
        if not self.workspace.history(item.key):
            with suppress(Conflict):
                self.workspace.decide(self.entry(item, decision), self.moderator)
                self._adopted += 1
        elif decision_on(item, self.workspace.standing([item.key])) != decision:
            self._outdated += 1
