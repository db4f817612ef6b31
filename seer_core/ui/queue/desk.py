"""One visitor's place in their queue."""

import threading
import time

from seer_core.desk.deciding import Decider
from seer_core.desk.history import DECISIONS, Conflict, Event
from seer_core.desk.review import FILTERS, SKIP, Item, Review, Standing
from seer_core.errors import SeerError
from seer_core.inputs.picture import load_picture
from seer_core.ui.live import Action, attempt
from seer_core.ui.pictures import picture_url
from seer_core.ui.result.checking import Checking, at_hand
from seer_core.ui.serving.visit import Visit

PAGE = 40
SECONDS_BETWEEN_UPDATES = 1.0
BATCHES_AT_ONCE = 2
SCORING = threading.Semaphore(BATCHES_AT_ONCE)
AT_THE_END = "That was the last post in this list. Press J for any that are left, or U to undo."
Files = list[tuple[str, str]]  # each upload's own name, and its path


class Desk:
    def __init__(self, visit: Visit, review: Review, files: Files) -> None:
        """Scoring starts now, and goes on whether or not the page is connected."""
        self.visit, self.review, self.files, self.decider = visit, review, files, Decider(review)
        self.filter, self.words, self.page = next(iter(FILTERS)), "", 0
        self.thumbnails: dict[int, str] = {}
        self.current: Item | None = None
        self.checking: Checking | None = None
        self.conflict: tuple[Event, str] | None = None  # what stands, and what was asked for
        self.picture = self.message = self.scoring_problem = ""
        arguments = visit, self._score_in_turn, self._stop_scoring
        threading.Thread(target=attempt, args=arguments, daemon=True).start()

    @property
    def is_scoring(self) -> bool:
        review = self.review
        return len(review.items) < len(review.rows) and not review.cancelled.is_set()

    def show_only(self, name: str, words: str) -> None:
        if (name, words) != (self.filter, self.words):
            self.filter, self.words, self.page = name, words, 0

    def listed(self, standing: Standing) -> list[Item]:
        items = self.review.listed(self.filter, self.words, standing)
        self.page = max(0, min(self.page, (len(items) - 1) // PAGE))
        return items

    def act(self, action: Action) -> None:
        name = action["action"]
        try:
            if name == "cancel":
                self.review.cancelled.set()
            elif name == "page":
                self.page = int(action["page"])
            elif name == "open":
                # The click may have been on the list of the previous table.
                for item in self.review.items[int(action["number"]) :][:1]:
                    self._select(item)
            elif self.conflict:
                self._settle(name, *self.conflict)
            else:
                self._press(name)
        except SeerError as error:
            self.message = str(error)

    def close(self) -> None:
        if self.checking:
            self.checking.drop()
        self.review.close()

    def _press(self, key: str) -> None:
        if key == "undo":
            self._select(self.decider.undo() or self.current)
        elif key in ("next", "previous"):
            self._select(self._neighbour(backward=key == "previous") or self.current)
        elif self.current and key == SKIP:
            self.decider.skip(self.current)
            self._move_on()
        elif key in DECISIONS:
            self._decide(key)

    def _settle(self, answer: str, standing: Event, wanted: str) -> None:
        """Other keys were typed ahead, for later posts, and so are dropped."""
        if answer == "overrule":
            self._decide(wanted, standing.number)
        elif answer == "yield":
            self._move_on()

    def _decide(self, decision: str, overruling: int = 0) -> None:
        if self.current is None:
            return
        try:
            self.decider.decide(self.current, decision, overruling)
        except Conflict as conflict:
            self.conflict = conflict.standing, decision
        else:
            self._move_on()

    def _move_on(self) -> None:
        """After the last row nothing is selected, so that one key too many decides nothing."""
        self._select(self._neighbour(backward=False))
        self.message = "" if self.current else AT_THE_END

    def _neighbour(self, backward: bool) -> Item | None:
        """By rank, since a decision may have taken the current post off the list."""
        items, current = self.listed(self.review.standing()), self.current
        if backward:
            return next((i for i in items[::-1] if not current or i.rank < current.rank), None)
        return next((i for i in items if not current or i.rank > current.rank), None)

    def _select(self, item: Item | None) -> None:
        self.conflict, self.message = None, ""
        items = self.listed(self.review.standing())
        self.page = items.index(item) // PAGE if item in items else self.page
        if item is self.current:
            return
        if self.checking:
            self.checking.drop()
        self.current, self.checking, self.picture = item, None, ""
        if item and item.post:
            self.checking = Checking(self.visit, at_hand(self.review.analyzer), item.post)
            if item.post.image:
                self.picture = picture_url(load_picture(item.post.image).image, 480)

    def _score_in_turn(self) -> None:
        try:
            with SCORING:
                self._score()
        except Exception:
            # The last post may lose its files, or its threads, when a queue or the server closes.
            if not self.review.cancelled.is_set():
                raise

    def _score(self) -> None:
        updated = time.monotonic()
        for item in self.review.score():
            if item.post and (image := self.review.analyzer.inspect(item.post).image):
                self.thumbnails[item.number] = picture_url(image.image, 88)
            if time.monotonic() - updated >= SECONDS_BETWEEN_UPDATES:
                self.visit.changed()
                updated = time.monotonic()

    def _stop_scoring(self, problem: str) -> None:
        self.scoring_problem = problem
        self.review.cancelled.set()
