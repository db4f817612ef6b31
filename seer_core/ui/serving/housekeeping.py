"""What the server does by itself: tell pages of others' decisions, and forget what is over."""

import asyncio
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime

from gradio.routes import App
from gradio.state_holder import StateHolder

from seer_core.analyzer import Analyzer
from seer_core.errors import WorkspaceError
from seer_core.ui.serving.uploads import Uploads
from seer_core.ui.serving.visitors import Visitors

ROUND_SECONDS, ROUNDS_PER_SWEEP = 1, 30
IDLE_SESSION_SECONDS = 60


class Housekeeping:
    def __init__(self, visitors: Visitors, uploads: Uploads, analyzer: Analyzer) -> None:
        self.visitors, self.uploads, self.analyzer = visitors, uploads, analyzer
        self._rounds = 0

    @asynccontextmanager
    async def lifespan(self, app: App) -> AsyncIterator[None]:
        task = asyncio.create_task(self._run(app))
        try:
            yield
        finally:
            task.cancel()
            self.visitors.end_visits(everyone=True)

    async def _run(self, app: App) -> None:
        while True:
            await asyncio.sleep(ROUND_SECONDS)
            try:
                await asyncio.to_thread(self._round)
                _forget_sessions(app.state_holder)
            # The promises of privacy rest on the next round, whatever stopped this one.
            except Exception:
                traceback.print_exc()

    def _round(self) -> None:
        self._rounds += 1
        self.visitors.end_visits()
        self.analyzer.forget_old_posts()
        if self._rounds % ROUNDS_PER_SWEEP == 0:
            self.uploads.delete_expired()
        # A workspace that cannot be read is reported to whoever next uses it.
        with suppress(WorkspaceError):
            self.visitors.announce_decisions()


def _forget_sessions(holder: StateHolder) -> None:
    """Gradio keeps each session's last inputs and outputs, which SEER never reads."""
    now = datetime.now()
    with holder.lock:
        for session, used in list(holder.time_last_used.items()):
            if (now - used).total_seconds() > IDLE_SESSION_SECONDS:
                holder.session_data.pop(session, None)
                del holder.time_last_used[session]
