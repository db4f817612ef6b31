"""What was done to each case. Rows are only added; the latest decision not withdrawn stands."""

from datetime import datetime, timezone
from itertools import takewhile
from sqlite3 import Connection
from typing import NamedTuple

from seer_core.errors import SeerError

DECISIONS = ("real", "fake")
WITHDRAW, RESTORE = "withdraw", "restore"
IMPORTER = "import"


class Event(NamedTuple):
    number: int
    action: str  # a decision, or WITHDRAW or RESTORE
    target: int | None  # the decision that is withdrawn or restored
    author: str  # empty if it was made before authors were recorded
    date: str


class Conflict(SeerError):
    """The opposite decision stands, and the caller has not chosen to overrule it."""

    def __init__(self, standing: Event) -> None:
        super().__init__(f"This post is already saved as {standing.action}.")
        self.standing = standing


def events_of(database: Connection, case: int) -> list[Event]:
    query = f"SELECT {', '.join(Event._fields)} FROM history WHERE case_number = ? ORDER BY 1"
    return [Event(*row) for row in database.execute(query, [case])]


def in_force(events: list[Event]) -> list[Event]:
    """The decisions that are not withdrawn, oldest first."""
    fates = {event.target: event.action for event in events}
    return [e for e in events if e.action in DECISIONS and fates.get(e.number) != WITHDRAW]


def reversed_by(decision: str, events: list[Event]) -> list[Event]:
    """The standing decision if it is the opposite, and those that it agrees with. Newest first."""
    return list(takewhile(lambda event: event.action != decision, in_force(events)[::-1]))


def record(
    database: Connection,
    case: int,
    action: str,
    author: str,
    target: int | None = None,
    date: str = "",
) -> int:
    """Returns the new row's number."""
    date = date or datetime.now(timezone.utc).isoformat(timespec="seconds")
    number = database.execute(
        "INSERT INTO history (case_number, action, target, author, date) VALUES (?,?,?,?,?)",
        [case, action, target, author, date],
    ).lastrowid
    standing = max((event.number for event in in_force(events_of(database, case))), default=None)
    database.execute("UPDATE cases SET standing = ? WHERE number = ?", [standing, case])
    assert number is not None
    return number
