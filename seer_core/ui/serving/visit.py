"""What the server holds for one browser tab. It outlives a reload and a dropped connection."""

import asyncio
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from seer_core.desk.workspace import Workspace

if TYPE_CHECKING:
    from seer_core.ui.check.state import CheckState
    from seer_core.ui.queue.desk import Desk

# A duplicated tab can share its visit with the original.
PAGES_PER_VISIT = 2


@dataclass(eq=False)
class Page:
    """One loading of the page."""

    drawn: dict[Any, Any] = field(default_factory=dict)  # what each component was last sent
    check: "CheckState | None" = None


class Visit:
    def __init__(self, workspace: Workspace, moderator: str, trusted: bool) -> None:
        self.workspace, self.moderator, self.trusted = workspace, moderator, trusted
        self.name = secrets.token_hex(8)  # by which a page learns that its visit was lost
        self.lock = threading.RLock()
        self.pages: LRUCache[str | None, Page] = LRUCache(PAGES_PER_VISIT)
        self.desk: Desk | None = None
        self.table_problem = ""
        self.ends_at = time.monotonic()
        self.closed_loading: str | None = None  # the last loading of the page to say that it closed
        self.version = 0
        self._waiting: set[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = set()

    def keep_for(self, seconds: float) -> None:
        self.ends_at = time.monotonic() + seconds

    def changed(self) -> None:
        """Has the page ask to be drawn again. Any thread may call it."""
        self.version += 1
        for loop, event in list(self._waiting):
            loop.call_soon_threadsafe(event.set)

    async def wait_for_change(self, seen: str, seconds: float) -> None:
        waiter = asyncio.get_running_loop(), asyncio.Event()
        self._waiting.add(waiter)
        try:
            if str(self.version) == seen:
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(waiter[1].wait(), seconds)
        finally:
            self._waiting.discard(waiter)

    def close_desk(self) -> None:
        desk, self.desk = self.desk, None
        if desk:
            desk.close()

    def close(self) -> None:
        with self.lock:
            self.close_desk()
            self.pages.clear()
