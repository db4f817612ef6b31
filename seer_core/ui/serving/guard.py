"""Refuses, before Gradio sees them, oversized requests, other sites' and those that fetch a URL.

Gradio downloads any file input whose path is a URL, and relays `/file=URL`; it has no switch.
"""

import json
import re
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seer_core.ui.serving.hosting import on_spaces
from seer_core.ui.serving.visitors import is_loopback

MAX_UPLOAD_MEGABYTES = 500
MAX_REQUEST_MEGABYTES = 16
RELAY = re.compile(r"/(?:file[=/]\W*https?:|proxy=)", re.IGNORECASE)
URL = re.compile(r"\W*https?:", re.IGNORECASE)
# Gradio has more routes, for recordings and for editing code, that SEER has no use for.
POSTED_TO = re.compile(
    r"/(?:login|seer/leave|gradio_api/(?:upload|queue/join|cancel|reset|(?:call|run|api)/.+))/?$"
)
# It would write a session's post to disk, at an address that anyone can open.
DEEP_LINK = re.compile(r"/gradio_api/deep_link/?$")
PUBLISHED = re.compile(r"/gradio_api/(?:call|run|api)/(?:v2/)?analyze/?$")
NO_FETCHING = "SEER fetches no links. Upload the file itself."


class Refusal(Exception):
    pass


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                receive = await _admit(scope, receive)
        except Refusal as refusal:
            status, message = refusal.args
            await JSONResponse({"detail": message, "error": message}, status)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


async def _admit(scope: Scope, receive: Receive) -> Receive:
    if RELAY.search(scope["path"]):
        raise Refusal(403, NO_FETCHING)
    posted = scope["method"] == "POST"
    if DEEP_LINK.search(scope["path"]) or (posted and not POSTED_TO.search(scope["path"])):
        raise Refusal(404, "SEER has no such route.")
    if not posted:
        return receive
    if _from_another_site(Headers(scope=scope)) and not PUBLISHED.search(scope["path"]):
        raise Refusal(403, "Another site's page cannot act here.")
    upload = scope["path"] in ("/gradio_api/upload", f"{scope.get('root_path')}/gradio_api/upload")
    megabytes = MAX_UPLOAD_MEGABYTES if upload else MAX_REQUEST_MEGABYTES
    too_large = Refusal(413, f"The request is over {megabytes} MB.")
    if int(Headers(scope=scope).get("content-length", 0)) > megabytes * 2**20:
        raise too_large
    if upload:
        return receive

    body, more = bytearray(), True
    while more:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > megabytes * 2**20:
            raise too_large
    try:
        json.loads(body, object_hook=_no_url)
    except RecursionError:
        raise Refusal(400, "The request is nested too deeply.") from None
    except ValueError:
        pass  # A login form, or something that Gradio will refuse itself.
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _from_another_site(headers: Headers) -> bool:
    """Programs send neither header. A Space keeps nothing, and may be embedded anywhere."""
    if on_spaces() or "origin" not in headers:
        return False
    if site := headers.get("sec-fetch-site"):
        return site != "same-origin"
    # Browsers send that only to HTTPS and to loopback. A bare proxy hides the host that they named.
    host = urlsplit(f"//{headers.get('x-forwarded-host', headers.get('host', ''))}").hostname
    return not is_loopback(host) and urlsplit(headers["origin"]).hostname != host


def _no_url(value: dict[str, Any]) -> None:
    if isinstance(path := value.get("path"), str) and URL.match(path):
        raise Refusal(400, NO_FETCHING)
