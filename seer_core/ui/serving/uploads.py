"""Whose each uploaded file is, and its deletion after an hour."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import gradio as gr
from gradio.processing_utils import save_file_to_cache
from gradio.utils import get_upload_folder
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seer_core.errors import InputError
from seer_core.ui.serving.scratch import scratch_folder
from seer_core.ui.serving.visitors import VISIT_HEADER, browser_of

LIFETIME_SECONDS = 3600
EXPIRED = "That upload is no longer here: uploads last an hour, or until a restart. Add it again."
FILE_ROUTE = re.compile(r"/gradio_api/file[=/](.*)", re.DOTALL)
# `gradio_client` sends nothing that tells one program from another.
ANY_PROGRAM = "program"


def _marks(headers: Mapping[str, str]) -> set[str]:
    """What tells a browser apart. An <img> sends only the cookie, which a frame may refuse."""
    marks = {"tab": headers.get(VISIT_HEADER), "browser": browser_of(headers)}
    return {f"{kind} {value}" for kind, value in marks.items() if value}


def _senders(headers: Mapping[str, str]) -> set[str]:
    return _marks(headers) if VISIT_HEADER in headers else {ANY_PROGRAM, *_marks(headers)}


class Uploads:
    def __init__(self, examples: Iterable[str]) -> None:
        self.copies = scratch_folder()
        self.folder = Path(get_upload_folder())
        self._public = {Path(save_file_to_cache(each, str(self.folder))) for each in examples}
        self._owners: dict[Path, set[str]] = {}

    def record(self, paths: Iterable[str], headers: Mapping[str, str]) -> None:
        for path in paths:
            self._owners.setdefault(Path(path), set()).update(_senders(headers))

    def may_read(self, path: str, headers: Mapping[str, str]) -> bool:
        return self._is_open_to(Path(path), _marks(headers))

    def claim(self, given: str, request: gr.Request) -> Path:
        """Another's upload, or any other file on the server, is answered as one that has gone."""
        path = Path(given)
        if not self._is_open_to(path, _senders(dict(request.headers))) or not path.is_file():
            raise InputError(EXPIRED)
        return path

    def delete_expired(self) -> None:
        oldest = time.time() - LIFETIME_SECONDS
        # Last first, so that files go before their folder.
        for path in sorted({*self.folder.rglob("*")} - self._public, reverse=True):
            with suppress(OSError):
                if path.stat().st_mtime >= oldest:
                    continue
                if path.is_dir():
                    path.rmdir()
                else:
                    path.unlink()
                    self._owners.pop(path, None)

    def _is_open_to(self, path: Path, marks: set[str]) -> bool:
        return path in self._public or not marks.isdisjoint(self._owners.get(path, ()))


class PrivateUploads:
    """Notes who sent each file, and serves a file to nobody else."""

    def __init__(self, app: ASGIApp, uploads: Uploads) -> None:
        self.app, self.uploads = app, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, route = self.app, scope.get("path", "")
        if file := FILE_ROUTE.search(route):
            if not self.uploads.may_read(file[1], Headers(scope=scope)):
                app = JSONResponse({"detail": EXPIRED}, 403)
        elif route.endswith("/gradio_api/upload"):
            send = self._recording(send, Headers(scope=scope))
        await app(scope, receive, send)

    def _recording(self, send: Send, headers: Headers) -> Send:
        start: Message = {}

        async def record(message: Message) -> None:
            if message["type"] == "http.response.start":
                start.update(message)
            elif start["status"] == 200:
                self.uploads.record(json.loads(message["body"]), headers)
            await send(message)

        return record
