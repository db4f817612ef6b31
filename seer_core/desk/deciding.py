"""One moderator's decisions on a review. Skip and undo reach nobody else's."""

from typing import NamedTuple

from seer_core.desk.history import in_force
from seer_core.desk.review import Item, Review
from seer_core.errors import InputError

UNREADABLE = "This row could not be read, so no decision on it can be saved. Skip it, or mend it."


class Step(NamedTuple):
    """What undo needs. Decisions are given by their numbers in the history."""

    item: Item
    was_skipped: bool
    made: set[int]
    withdrawn: set[int]


class Decider:
    def __init__(self, review: Review) -> None:
        self.review, self.workspace, self.moderator = review, review.workspace, review.moderator
        self._steps: list[Step] = []

    def decide(self, item: Item, decision: str, overruling: int = 0) -> None:
        """Raises `Conflict` where it would reverse any decision but one's own on this row."""
        if item.post is None:
            raise InputError(UNREADABLE)
        entry, (_, on_duplicates) = self.review.entry(item, decision), self._own(item)
        made = self.workspace.decide(entry, self.moderator, overruling, on_duplicates)
        self._steps.append(Step(item, item.skipped, {made}, set()))
        item.key, item.skipped = self.workspace.key_for(entry), False

    def skip(self, item: Item) -> None:
        own, _ = self._own(item)
        for number in own:
            self.workspace.withdraw(number, self.moderator)
        self._steps.append(Step(item, item.skipped, set(), own))
        item.skipped = True

    def undo(self) -> Item | None:
        """The row that it was about. A case that was deleted meanwhile stays deleted."""
        if not self._steps:
            return None
        item, was_skipped, made, withdrawn = self._steps[-1]
        for number in made:
            self.workspace.withdraw(number, self.moderator)
        for number in withdrawn:
            self.workspace.restore(number, self.moderator)
        self._steps.pop()
        item.skipped = was_skipped
        return item

    def _own(self, item: Item) -> tuple[set[int], set[int]]:
        """This moderator's decisions on this very row, and those on its duplicates."""
        events = in_force(self.workspace.history(item.key))
        own = {event.number for event in events if event.author == self.moderator}
        if sum(other.key == item.key for other in self.review.rows) == 1:
            return own, set()
        made_here = {number for step in self._steps if step.item is item for number in step.made}
        return own & made_here, own - made_here
