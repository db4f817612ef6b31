"""The page's standing question, "has anything changed?", which also tells that it is still open.

Gradio's own heartbeat cannot tell a closed page from a dropped connection, and never resumes.
"""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from seer_core.ui.serving.visitors import VISIT_HEADER, Visitors

PULSE, LEAVE = "/seer/pulse", "/seer/leave"
# Short, since a server that is stopping waits for every open request.
WAIT_SECONDS = 3


class Pulse:
    def __init__(self, app: ASGIApp, visitors: Visitors) -> None:
        self.app, self.visitors = app, visitors

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ours = scope["type"] == "http" and scope["path"].endswith((PULSE, LEAVE))
        app = await self._answer(Request(scope)) if ours else self.app
        await app(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if self.visitors.has_login and await request.app.get_current_user(request) is None:
            return Response(status_code=401)
        if VISIT_HEADER not in request.headers:
            return Response(status_code=400)
        loading = request.query_params.get("loading", "")
        if request.url.path.endswith(LEAVE):
            self.visitors.leave(request, loading)
            return Response(status_code=204)
        visit = self.visitors.stay(request, loading)
        await visit.wait_for_change(request.query_params.get("seen", ""), WAIT_SECONDS)
        answer = {"visit": visit.name, "version": visit.version}
        return JSONResponse(answer, headers={"cache-control": "no-store"})
