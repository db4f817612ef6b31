"""The Queue tab: a table of posts, listed by risk, with a decision for each."""

from pathlib import Path
from typing import Any

import gradio as gr

from seer_core.analyzer import Analyzer
from seer_core.desk.review import FILTERS, Review
from seer_core.errors import SeerError
from seer_core.tables.columns import UnclearColumns
from seer_core.tables.upload import Upload
from seer_core.ui.live import Action, Turn, redraws, sends
from seer_core.ui.parts import QUIET, Updates, clickable, on_download, shown_as_error
from seer_core.ui.queue import panels as queue_panels
from seer_core.ui.queue.columns import ColumnPicker, Picked, choices_of
from seer_core.ui.queue.desk import BATCHES_AT_ONCE, Desk
from seer_core.ui.queue.learning import add_learning
from seer_core.ui.result import panels
from seer_core.ui.result.checking import Checking
from seer_core.ui.result.view import ResultView
from seer_core.ui.serving.uploads import Uploads
from seer_core.ui.serving.visit import Page, Visit
from seer_core.ui.serving.visitors import Visitors

NO_QUEUE = "No queue is open. Upload the table again: its saved decisions return."
KEYS = {
    "real": "Real (R)",
    "fake": "Fake (F)",
    "skip": "Skip (S)",
    "undo": "Undo (U)",
    "previous": "↑ (K)",
    "next": "↓ (J)",
}


def _checking(visit: Visit, page: Page) -> Checking | None:
    return visit.desk.checking if visit.desk else None


class QueuePage:
    def __init__(
        self, analyzer: Analyzer, visitors: Visitors, uploads: Uploads, base_rate: gr.Slider
    ) -> None:
        self.analyzer, self.visitors, self.uploads = analyzer, visitors, uploads
        self.base_rate = base_rate
        with gr.Row(elem_id="queue-row"):
            with gr.Column(scale=4, min_width=320, elem_id="queue-side"):
                self._add_list()
                add_learning(analyzer, visitors)
            with gr.Column(scale=8, min_width=320, elem_id="queue-main"):
                with gr.Row(visible=False, elem_id="queue-keys") as self.keys:
                    # keys.js sends their clicks.
                    for name, label in KEYS.items():
                        gr.Button(label, size="md", min_width=80, elem_id=f"queue-{name}")
                self.current = clickable(queue_panels.WELCOME, elem_id="queue-current")
                self.result = ResultView("queue-", analyzer, visitors, base_rate, _checking)
        self.controls: list[Any] = [self.filter, self.words, self.blur, *self.result.controls]
        self.outputs: list[Any] = [self.progress, self.list, self.current, *self.result.outputs]
        self.outputs += [self.cancel, self.listing, self.keys]
        self._connect()

    def _add_list(self) -> None:
        with gr.Accordion("Table and images", open=True) as self.source:
            self.files = gr.File(
                file_count="multiple", show_label=False, height=130, elem_id="queue-files"
            )
            self.start = gr.Button("Score the table", variant="primary", elem_id="queue-start")
        self.progress = gr.HTML(elem_id="queue-progress")
        self.columns = ColumnPicker()
        self.cancel = gr.Button("Cancel", size="sm", visible=False, elem_id="queue-cancel")
        with gr.Column(visible=False, elem_classes="panels") as self.listing:
            with gr.Row(elem_id="queue-filters"):
                plain: dict[str, Any] = {"show_label": False, "container": False, "min_width": 120}
                self.filter = gr.Dropdown(
                    list(FILTERS), label="Show", filterable=False, elem_id="queue-filter", **plain
                )
                self.words = gr.Textbox(
                    "", label="Search", placeholder="Search", elem_id="queue-search", **plain
                )
            self.list = clickable(elem_id="queue-list")
            with gr.Row(elem_classes="tools"):
                self.blur = gr.Checkbox(
                    True, label="Blur images until clicked", container=False, elem_id="queue-blur"
                )
                self.export = gr.Button("Export CSV", size="sm", scale=0, elem_id="queue-export")

    def _connect(self) -> None:
        for button, picked in ((self.start, []), (self.columns.again, self.columns.pickers)):
            button.click(
                self.score,
                [self.files, *picked],
                [self.source, *self.columns.parts],
                # Gradio would copy the files.
                preprocess=False,
                concurrency_id="opening tables",
                concurrency_limit=BATCHES_AT_ONCE,
                **QUIET,
            )
        sends(self.cancel.click, "queue", "cancel")
        redraws(self.filter.change, self.words.change, self.blur.change)
        on_download(self.export, self.table, [])

    def score(
        self, sent: list[dict[str, str]] | None, request: gr.Request, *picked: Picked
    ) -> Updates:
        visit, chosen = self.visitors.visit(request), choices_of(picked)
        files = [
            (file["orig_name"] or Path(file["path"]).name, file["path"]) for file in sent or ()
        ]
        # A reload empties the upload box, and leaves the queue.
        files = files or (visit.desk.files if visit.desk and picked else [])
        try:
            paths = [(name, self.uploads.claim(path, request)) for name, path in files]
            upload = Upload(paths, chosen, self.uploads.copies)
            review = Review(upload, self.analyzer, visit.workspace, visit.moderator)
        except SeerError as error:
            visit.table_problem = str(error)
            visit.changed()
            header = error.header if isinstance(error, UnclearColumns) else ()
            return self.columns.show(header, chosen, True) | {self.source: gr.update(open=True)}
        with visit.lock:
            visit.close_desk()
            visit.table_problem = ""
            visit.desk = Desk(visit, review, files)
        visit.changed()
        return self.restore(request) | {self.source: gr.update(open=False)}

    def restore(self, request: gr.Request) -> Updates:
        """The columns of the queue that is open, if one is."""
        if (desk := self.visitors.visit(request).desk) is None:
            return gr.skip()
        table = desk.review.upload.table
        return self.columns.show(table.header, table.chosen(), False)

    def table(self, request: gr.Request) -> dict[str, str]:
        if (desk := self.visitors.visit(request).desk) is None:
            raise gr.Error(NO_QUEUE, print_exception=False)
        with shown_as_error():
            return {"reviewed.csv": desk.review.export()}

    def act(self, turn: Turn, action: Action) -> None:
        if (desk := self._desk(turn)) and not self.result.act(turn, action):
            desk.act(action)

    def draw(self, turn: Turn) -> Updates:
        desk, problem = self._desk(turn), panels.problem(turn.visit.table_problem)
        drawn = self.result.draw(turn) | {
            self.cancel: gr.update(visible=bool(desk and desk.is_scoring)),
            self.listing: gr.update(visible=bool(desk)),
            self.keys: gr.update(visible=bool(desk)),
        }
        if desk is None:
            return drawn | {self.progress: problem, self.current: queue_panels.WELCOME}
        standing, blur = desk.review.standing(), bool(turn.values[self.blur])
        return drawn | {
            self.progress: problem + queue_panels.progress(desk, standing),
            self.list: queue_panels.post_list(desk, desk.listed(standing), standing, blur),
            self.current: queue_panels.current_post(desk, standing, blur),
        }

    def _desk(self, turn: Turn) -> Desk | None:
        if desk := turn.visit.desk:
            desk.review.expect(turn.number(self.base_rate) / 100)
        if desk and turn.values[self.filter] in FILTERS:
            desk.show_only(turn.values[self.filter], str(turn.values[self.words] or ""))
        return desk
