"""The Queue tab: a table of posts, listed by risk, with a decision for each."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gradio as gr
from cachetools import LRUCache
from gradio.data_classes import ListFiles

from seer_core.analyzer import Analyzer
from seer_core.desk.review import FILTERS, Item, Review
from seer_core.errors import SeerError
from seer_core.tables.columns import UnclearColumns
from seer_core.tables.upload import Upload
from seer_core.ui.parts import (
    ANALYSIS,
    QUIET,
    Updates,
    bound,
    clickable,
    on_download,
    shown_as_error,
    uploaded_path,
)
from seer_core.ui.pictures import picture_url
from seer_core.ui.queue import panels as queue_panels
from seer_core.ui.queue.columns import ColumnPicker, Picked, choices_of
from seer_core.ui.queue.learning import add_learning
from seer_core.ui.queue.panels import PAGE
from seer_core.ui.result import panels
from seer_core.ui.result.view import ResultView, Screen
from seer_core.ui.serving.visitors import Visitors

SECONDS_BETWEEN_UPDATES = 1.0
BATCHES_AT_ONCE, MOST_DESKS = 2, 50
KEYS = {
    "real": "Real (R)",
    "fake": "Fake (F)",
    "skip": "Skip (S)",
    "undo": "Undo (U)",
    "previous": "↑ (K)",
    "next": "↓ (J)",
}


@dataclass
class Desk:
    """One visitor's place in their queue."""

    review: Review
    filter: str
    words: str
    blur: bool
    page: int = 0
    current: Item | None = None
    thumbnails: dict[int, str] = field(default_factory=dict)

    def listed(self) -> list[Item]:
        return self.review.listed(self.filter, self.words)

    def neighbour(self, step: int) -> Item | None:
        items = self.listed()
        place = next((n + step for n, item in enumerate(items) if item is self.current), 0)
        return items[place] if 0 <= place < len(items) else None


def named_uploads(files: ListFiles | None) -> list[tuple[str, Path]]:
    paths = [(file, Path(uploaded_path(file) or "")) for file in files or ()]
    return [(file.orig_name or path.name, path) for file, path in paths]


class QueuePage:
    def __init__(self, analyzer: Analyzer, visitors: Visitors, base_rate: gr.Slider) -> None:
        self.analyzer, self.visitors, self.base_rate = analyzer, visitors, base_rate
        # Bounded, since a client that is no browser never says that it has left.
        self.desks: LRUCache[str | None, Desk] = LRUCache(MOST_DESKS)
        with gr.Row(elem_id="queue-row"):
            with gr.Column(scale=4, min_width=320, elem_id="queue-side"):
                self._add_list()
                add_learning(analyzer, visitors)
            with gr.Column(scale=8, min_width=320, elem_id="queue-main"):
                with gr.Row(visible=False, elem_id="queue-keys") as self.keys:
                    self.buttons = {
                        name: gr.Button(label, size="md", min_width=80, elem_id=f"queue-{name}")
                        for name, label in KEYS.items()
                    }
                self.current = clickable(queue_panels.WELCOME, elem_id="queue-current")
                self.result = ResultView("queue-", analyzer, visitors, base_rate)
        self._connect()

    def _add_list(self) -> None:
        with gr.Accordion("Table and images", open=True) as self.source:
            self.files = gr.File(
                file_count="multiple", show_label=False, height=130, elem_id="queue-files"
            )
            # Gradio would copy the files, and trust paths that it did not make.
            self.files.preprocess = named_uploads  # type: ignore[assignment, method-assign]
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
        view: list[Any] = [self.filter, self.words, self.blur]
        screen = self.result.screen
        outputs = [self.progress, self.list, self.current, self.result.verdict, self.result.details]
        for button, picked in ((self.start, []), (self.columns.again, self.columns.pickers)):
            button.click(
                self.score,
                [self.files, self.base_rate, screen, *view, *picked],
                [*outputs, self.cancel, self.listing, self.keys, self.source, *self.columns.parts],
                concurrency_id="scoring",
                concurrency_limit=BATCHES_AT_ONCE,
                **QUIET,
            )
        self.cancel.click(self.stop, **QUIET)
        gr.on(
            [part.change for part in view],
            self.look,
            view,
            outputs,
            trigger_mode="always_last",
            **QUIET,
        )
        in_turn: dict[str, Any] = {"concurrency_id": "decisions", **QUIET}
        events = [self.list.click(self.choose, screen, outputs, **in_turn)]
        events += [
            button.click(bound(self.press, name), screen, outputs, **in_turn)
            for name, button in self.buttons.items()
        ]
        for event in events:
            self.result.follow(
                event.success(
                    self.open,
                    self.result.inputs,
                    self.result.outputs,
                    trigger_mode="multiple",
                    **QUIET,
                    **ANALYSIS,
                )
            )
        on_download(self.export, self.table, [])

    def score(
        self,
        uploads: list[tuple[str, Path]],
        percent: float,
        screen: Screen,
        request: gr.Request,
        name: str,
        words: str,
        blur: bool,
        *picked: Picked,
    ) -> Iterator[Updates]:
        chosen = choices_of(picked)
        try:
            review = Review(
                Upload(uploads, chosen), self.analyzer, self.visitors.workspace(request)
            )
        except SeerError as error:
            header = error.header if isinstance(error, UnclearColumns) else ()
            yield {self.progress: panels.problem(str(error))} | self.columns.show(
                header, chosen, True
            )
            return
        self.leave(request)
        desk = self.desks[request.session_hash] = Desk(review, name, words, blur)
        shown: Updates = {
            part: gr.update(visible=True) for part in (self.cancel, self.listing, self.keys)
        }
        shown |= self.columns.show(review.upload.table.header, review.upload.table.chosen(), False)
        yield self._select(desk, None, screen) | shown | {self.source: gr.update(open=False)}
        updated = time.monotonic()
        with shown_as_error():
            for item in review.score(percent / 100):
                if item.post and (image := self.analyzer.inspect(item.post).image):
                    desk.thumbnails[item.number] = picture_url(image.image, 88)
                if time.monotonic() - updated >= SECONDS_BETWEEN_UPDATES:
                    yield self._list(desk)
                    updated = time.monotonic()
        yield self._list(desk) | {self.cancel: gr.update(visible=False)}

    def stop(self, request: gr.Request) -> None:
        self._desk(request).review.cancelled.set()

    def leave(self, request: gr.Request) -> None:
        if desk := self.desks.pop(request.session_hash, None):
            desk.review.close()

    def look(self, name: str, words: str, blur: bool, request: gr.Request) -> Updates:
        desk = self._desk(request)
        desk.filter, desk.words, desk.blur, desk.page = name, words or "", blur, 0
        return self._list(desk) | {self.current: queue_panels.current_post(desk.current, blur)}

    def choose(self, screen: Screen, event: gr.EventData, request: gr.Request) -> Updates:
        desk = self._desk(request)
        if event.action == "page":
            desk.page = int(event.page)
            return self._list(desk)
        return self._select(desk, desk.review.items[int(event.number)], screen)

    def press(self, key: str, screen: Screen, request: gr.Request) -> Updates:
        desk = self._desk(request)
        following = desk.neighbour(-1 if key == "previous" else 1)
        with shown_as_error():
            if key == "undo":
                following = desk.review.undo()
            elif key in queue_panels.DECISIONS and desk.current:
                desk.review.decide(desk.current, key)
        return self._select(desk, following or desk.current, screen)

    def open(self, request: gr.Request, screen: Screen, *beliefs: float) -> Iterator[Updates]:
        item = self._desk(request).current
        if item and item.post and screen.shown is None:
            yield from self.result.present(self.analyzer, item.post, request, screen, *beliefs)
        else:
            yield gr.skip()

    def table(self, request: gr.Request) -> dict[str, str]:
        return {"reviewed.csv": self._desk(request).review.export()}

    def _desk(self, request: gr.Request) -> Desk:
        if request.session_hash not in self.desks:
            raise gr.Error("Upload a table first. Saved decisions are kept.", print_exception=False)
        return self.desks[request.session_hash]

    def _select(self, desk: Desk, item: Item | None, screen: Screen) -> Updates:
        desk.current = item
        desk.page = next(
            (n // PAGE for n, each in enumerate(desk.listed()) if each is item), desk.page
        )
        current = queue_panels.current_post(item, desk.blur)
        return self._list(desk) | self.result.clear(screen) | {self.current: current}

    def _list(self, desk: Desk) -> Updates:
        items = desk.listed()
        desk.page = max(0, min(desk.page, (len(items) - 1) // PAGE))
        listing = queue_panels.post_list(items, desk.page, desk.current, desk.thumbnails, desk.blur)
        return {self.progress: queue_panels.progress(desk.review), self.list: listing}
