"""The work on one post, in the background. It writes to nothing but itself, so an answer that
comes after another post was opened is seen by nobody."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from seer_core.analyzer import Analyzer
from seer_core.errors import InputError
from seer_core.evidence.findings import Findings, findings_on
from seer_core.evidence.signature import signature_of
from seer_core.inputs.post import Post
from seer_core.ui.live import attempt
from seer_core.ui.pictures import small_jpeg
from seer_core.ui.result import panels
from seer_core.ui.result.shown import Shown
from seer_core.ui.serving.uploads import EXPIRED
from seer_core.ui.serving.visit import Visit

# Two, so that a verdict need not wait for an explanation. More would only share the cores.
CHECKS_AT_ONCE = 2
CHECKING = ThreadPoolExecutor(CHECKS_AT_ONCE, "seer-check")
# Apart, so that no verdict waits for the text in an image.
READING = ThreadPoolExecutor(1, "seer-ocr")


def at_hand(analyzer: Analyzer) -> Future[Analyzer]:
    future = Future[Analyzer]()
    future.set_result(analyzer)
    return future


def require_image(post: Post) -> None:
    if isinstance(post.image, os.PathLike) and not Path(post.image).exists():
        raise InputError(EXPIRED)


class Checking:
    def __init__(self, visit: Visit, analyzer: Future[Analyzer], post: Post) -> None:
        """It waits for its `analyzer`, which may be downloading, without holding a thread."""
        self.post, self._visit, self.analyzer = post, visit, analyzer
        self.shown: Shown | None = None
        self.problem = ""
        self.is_new = True  # to the page
        self.is_open = False  # whether the page has its panels
        self._dropped = False
        analyzer.add_done_callback(lambda _: self._submit(CHECKING, self._check, self._fail))

    def drop(self) -> None:
        """Spares the work that is still to do."""
        self._dropped = True

    def waiting(self) -> str:
        if self.problem:
            return panels.problem(self.problem)
        doing = "Checking…" if self.analyzer.done() else "Waiting for the model to load…"
        return f'<section class="card awaiting" role="status">{panels.working(doing)}</section>'

    def _submit(
        self, pool: ThreadPoolExecutor, work: Callable[[], None], failed: Callable[[str], None]
    ) -> None:
        def unless_dropped() -> None:
            if not self._dropped:
                work()

        pool.submit(attempt, self._visit, unless_dropped, failed)

    def _fail(self, problem: str) -> None:
        self.shown, self.problem = None, problem

    def _check(self) -> None:
        """Each panel as soon as it is final. The verdict reads the caption, and so waits for it."""
        analyzer, found = self.analyzer.result(), findings_on(self.post)
        if analyzer.awaits_caption(self.post):
            self._show(analyzer.without_caption(), found, captioning=True)
        if self._dropped:
            return
        shown = self._show(analyzer, found, captioning=False)
        if self._dropped:
            return
        shown.explanation = analyzer.explain(self.post)
        if self.post.image is not None:
            self._submit(READING, shown.read_image, shown.fail_to_read)

    def _show(self, analyzer: Analyzer, found: Findings, captioning: bool) -> Shown:
        report, seen = analyzer.analyze(self.post), analyzer.inspect(self.post)
        picture = small_jpeg(seen.image.image, 800) if seen.image else None
        matches = self._visit.workspace.look_up(signature_of(seen))
        self.shown = Shown(analyzer, self.post, report, picture, matches, found, captioning)
        self._visit.changed()
        return self.shown
