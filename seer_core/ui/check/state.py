"""What one page's Check tab shows."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from seer_core.analyzer import Analyzer
from seer_core.desk.history import Conflict
from seer_core.desk.workspace import Entry, entry_for
from seer_core.errors import InputError, WorkspaceError
from seer_core.inputs.picture import UnchangingFile
from seer_core.inputs.post import Post
from seer_core.ui.check.switches import Models
from seer_core.ui.live import attempt
from seer_core.ui.parts import Updates
from seer_core.ui.result import history, panels
from seer_core.ui.result.checking import Checking, require_image
from seer_core.ui.serving.visit import Visit

LOOKING = ThreadPoolExecutor(1, "seer-look")
FROM_THE_IMAGE = "This result is for the text in the image. Press Check for your own text."


class Typed(NamedTuple):
    text: str
    image: str  # the upload's path, or empty
    comments: str


class Looking:
    """Work on an image as soon as it is there, so that Check finds the slow part done."""

    def __init__(self, path: str = "") -> None:
        self.path, self.html, self.dropped = path, "", False

    def start(self, visit: Visit, analyzer: Future[Analyzer], image: UnchangingFile) -> None:
        def look() -> None:
            caption = None if self.dropped else analyzer.result().prepare(image)
            self.html = panels.note(caption) if caption else ""

        self.html = panels.working("Looking at the image…")
        analyzer.add_done_callback(lambda _: LOOKING.submit(attempt, visit, look, self.fail))

    def fail(self, problem: str) -> None:
        self.html = panels.problem(problem)


class CheckState:
    def __init__(self, visit: Visit, models: Models) -> None:
        self.visit, self.models = visit, models
        self.image: UnchangingFile | None = None
        self.looking = Looking()
        self.fill: Updates = {}  # for the boxes, at the next drawing
        self.checking: Checking | None = None
        self.checked: Typed | None = None
        self.from_image = False  # whether the post checked is the text in the image
        self.problem = self._remark = self._saved_key = ""
        self._unsettled: tuple[Entry, int] | None = None

    def use(self, models: Models) -> None:
        """Work that waits for a model that is no longer wanted starts again with the new one."""
        earlier, self.models = self.models.analyzer, models
        if earlier is models.analyzer or (earlier.done() and not earlier.exception()):
            return
        self.looking.dropped, self.looking = True, Looking()
        if self.checking and self.checking.analyzer is earlier:
            self.checking.drop()
            self.checking = Checking(self.visit, models.analyzer, self.checking.post)

    def clear(self, problem: str = "") -> None:
        if self.checking:
            self.checking.drop()
        self.checking = self.checked = self._unsettled = None
        self.problem, self._remark, self._saved_key, self.from_image = problem, "", "", False

    def check(self, post: Post, typed: Typed) -> None:
        self.clear()
        self.checking, self.checked = Checking(self.visit, self.models.analyzer, post), typed

    def look_at(self, path: str, claim: Callable[[str], UnchangingFile]) -> None:
        if path == self.looking.path:
            return
        self.looking.dropped = True
        self.looking = Looking(path)
        try:
            if path:
                self.looking.start(self.visit, self.models.analyzer, claim(path))
        except InputError as error:
            self.looking.fail(str(error))

    def status(self) -> str:
        return panels.note(FROM_THE_IMAGE) * self.from_image + self._saving()

    def _saving(self) -> str:
        """Whether the post is saved is read from the workspace, where others may change it."""
        workspace = self.visit.workspace
        if self._remark or not self._saved_key:
            return self._remark
        if (standing := workspace.standing([self._saved_key]).get(self._saved_key)) is None:
            return panels.note("The saved case has been deleted.")
        kept = "." if workspace.folder else ", until you leave this page."
        saved = f"Saved as {standing.action}{history.whose(standing, self.visit.moderator)}{kept}"
        return f'<p class="finding" role="status">{saved}</p>'

    def save(self, decision: str, analyzer: Analyzer) -> None:
        if self.checking is None:
            return
        require_image(post := self.checking.post)
        entry = entry_for(post, analyzer.without_caption().inspect(post), decision)
        self._decide(entry)

    def settle(self, overrule: bool) -> None:
        unsettled, self._unsettled, self._remark = self._unsettled, None, ""
        if unsettled and overrule:
            self._decide(*unsettled)

    def _decide(self, entry: Entry, overruling: int = 0) -> None:
        workspace, moderator = self.visit.workspace, self.visit.moderator
        self._unsettled = None
        try:
            workspace.decide(entry, moderator, overruling)
        except Conflict as conflict:
            self._unsettled = entry, conflict.standing.number
            self._remark = history.conflict(conflict.standing, entry.case.decision, moderator)
        except WorkspaceError as error:
            self._remark = panels.problem(f"Not saved. {error}")
        else:
            self._remark, self._saved_key = "", workspace.key_for(entry)
