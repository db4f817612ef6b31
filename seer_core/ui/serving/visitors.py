"""Whose cases a request may see."""

import ipaddress
import os
from pathlib import Path

import gradio as gr

from seer_core.desk.workspace import Workspace
from seer_core.errors import SeerError
from seer_core.runtime.lru import LruCache
from seer_core.ui.serving.hosting import on_spaces
from seer_core.ui.serving.secret import Secret

MOST_VISITORS = 500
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


class Visitors:
    """One kept workspace for whoever has its secret or the login; else one in memory each."""

    def __init__(self, folder: Path) -> None:
        self._login = login() is not None
        local = is_loopback(os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"))
        self.kept = Workspace(folder) if (local or self._login) and not on_spaces() else None
        self.secret = Secret(folder) if self.kept and not self._login else None
        self._own = LruCache[Workspace](MOST_VISITORS)

    def is_trusted(self, request: gr.Request) -> bool:
        return self._login or bool(self.secret and self.secret.is_held_by(dict(request.headers)))

    def workspace(self, request: gr.Request) -> Workspace:
        if self.kept and self.is_trusted(request):
            return self.kept
        return self._own.get(request.session_hash, lambda: Workspace(None))

    def greeting(self, request: gr.Request) -> str:
        if self.kept and self.is_trusted(request):
            return ""
        return TEMPORARY + TO_THE_WORKSPACE * bool(self.secret)

    def leave(self, request: gr.Request) -> None:
        self._own.forget(request.session_hash)
