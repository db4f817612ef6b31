"""Who is here, and whose cases they may see."""

import hashlib
import ipaddress
import os
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import gradio as gr
from starlette.requests import Request, cookie_parser

from seer_core.desk.workspace import Workspace
from seer_core.errors import InputError, SeerError
from seer_core.ui.serving.hosting import on_spaces
from seer_core.ui.serving.secret import Secret
from seer_core.ui.serving.visit import Visit

MOST_VISITORS, MOST_DESKS = 500, 50
# The page makes up both values: one for each tab, and one that its browser keeps.
VISIT_HEADER, BROWSER_COOKIE = "x-seer-visit", "seer-browser"
# A page that says it is closing may only be reloading. One that falls silent may be offline.
SECONDS_AFTER_CLOSING, SECONDS_AFTER_SILENCE = 60, 3600
TEMPORARY = "This is a temporary desk: decisions last only while the page is open."
TO_THE_WORKSPACE = " For the workspace, open the address that SEER printed when it started."


def login() -> tuple[str, str] | None:
    name, password = (os.environ.get(f"SEER_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if bool(name) != bool(password):
        raise SeerError("A login needs both SEER_USERNAME and SEER_PASSWORD.")
    return (name, password) if name else None


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return False


def browser_of(headers: Mapping[str, str]) -> str:
    return cookie_parser(headers.get("cookie", "")).get(BROWSER_COOKIE, "")


class Visitors:
    """One kept workspace for whoever has its secret or the login; else one in memory each."""

    def __init__(self, folder: Path) -> None:
        self.has_login = login() is not None
        local = is_loopback(os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"))
        self.kept = Workspace(folder) if (local or self.has_login) and not on_spaces() else None
        self.secret = Secret(folder) if self.kept and not self.has_login else None
        self._visits: dict[tuple[str, bool], Visit] = {}
        self._lock = threading.Lock()
        self._announced: object = None

    def visit(self, request: gr.Request | Request) -> Visit:
        headers = dict(request.headers)
        key = token, trusted = self._key(headers)
        if not token:
            raise InputError("Reload the page to go on.")
        with self._lock:
            if key not in self._visits:
                workspace = self.kept if self.kept and trusted else Workspace(None)
                # The cookie opens its browser's uploads, so the history holds only its hash.
                moderator = hashlib.sha256((browser_of(headers) or token).encode()).hexdigest()[:16]
                self._visits[key] = Visit(workspace, f"browser {moderator}", trusted)
                self._visits[key].keep_for(SECONDS_AFTER_SILENCE)
            return self._visits[key]

    def stay(self, request: Request, loading: str) -> Visit:
        """A request that the page's farewell overtook on the way does not prolong its visit."""
        visit = self.visit(request)
        if loading != visit.closed_loading:
            visit.keep_for(SECONDS_AFTER_SILENCE)
        return visit

    def leave(self, request: Request, loading: str) -> None:
        if visit := self._visits.get(self._key(request.headers)):
            visit.closed_loading = loading
            visit.keep_for(SECONDS_AFTER_CLOSING)

    def greeting(self, request: gr.Request) -> str:
        if self.visit(request).workspace is self.kept:
            return ""
        return TEMPORARY + TO_THE_WORKSPACE * bool(self.secret)

    def announce_decisions(self) -> None:
        """Has every page on the kept workspace drawn again, if anyone has changed that."""
        if self.kept and (revision := self.kept.revision()) != self._announced:
            self._announced = revision
            with self._lock:
                visits = list(self._visits.values())
            for visit in visits:
                if visit.workspace is self.kept:
                    visit.changed()

    def end_visits(self, everyone: bool = False) -> None:
        """Those that are over, and any beyond the limits: strangers' first, then the quietest."""
        with self._lock:
            ranked = sorted(self._visits.items(), key=lambda v: (v[1].trusted, v[1].ends_at))[::-1]
            now, room, desks = time.monotonic(), 0 if everyone else MOST_VISITORS, MOST_DESKS
            ended = []
            for key, visit in ranked:
                if visit.ends_at <= now or not room or (visit.desk and not desks):
                    ended.append(self._visits.pop(key))
                else:
                    room, desks = room - 1, desks - bool(visit.desk)
        for visit in ended:
            visit.close()

    def _key(self, headers: Mapping[str, str]) -> tuple[str, bool]:
        trusted = self.has_login or bool(self.secret and self.secret.is_held_by(headers))
        return headers.get(VISIT_HEADER, ""), trusted
