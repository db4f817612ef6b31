"""Whose cases a request may see."""

import ipaddress
import os
from pathlib import Path
from urllib.parse import urlsplit

import gradio as gr

from seer_core.desk.workspace import Workspace
from seer_core.errors import SeerError
from seer_core.runtime.lru import LruCache
from seer_core.ui.serving.hosting import on_spaces

MOST_VISITORS = 500
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host")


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
    """One kept workspace on the user's own machine or behind a login; else one in memory each."""

    def __init__(self, folder: Path) -> None:
        self._login = login() is not None
        local = is_loopback(os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"))
        self.kept = Workspace(folder) if (local or self._login) and not on_spaces() else None
        self._own = LruCache[Workspace](MOST_VISITORS)

    def workspace(self, request: gr.Request) -> Workspace:
        headers = dict(request.headers)
        # A proxy or a tunnel can bring strangers to a loopback address.
        direct = is_loopback(urlsplit(f"//{headers.get('host', '')}").hostname) and not any(
            name in headers for name in PROXY_HEADERS
        )
        return (
            self.kept
            if self.kept and (direct or self._login)
            else self._own.get(request.session_hash, lambda: Workspace(None))
        )

    def leave(self, request: gr.Request) -> None:
        self._own.forget(request.session_hash)
