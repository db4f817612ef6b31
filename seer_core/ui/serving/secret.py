"""Without a login, a secret opens the workspace: no header tells a proxy's visitor apart."""

import hashlib
import secrets
from collections.abc import Mapping
from pathlib import Path

from starlette.requests import Request, cookie_parser
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from seer_core.errors import WorkspaceError
from seer_core.runtime.files import replacing

FILE_NAME, PARAMETER = "secret", "token"
# The longest that browsers allow.
COOKIE_SECONDS = 400 * 24 * 3600


class Secret:
    """It is kept in the workspace, so a browser's cookie outlives restarts."""

    def __init__(self, folder: Path) -> None:
        file = folder / FILE_NAME
        try:
            if not file.is_file() or not file.read_text().strip():
                with replacing(file) as unfinished:
                    unfinished.touch(0o600)
                    unfinished.write_text(secrets.token_urlsafe(32))
            self.value = file.read_text().strip()
        except OSError as error:
            raise WorkspaceError(f"Cannot use the workspace {folder}: {error.strerror}.") from error
        # Cookies ignore the port, so each workspace needs a name of its own.
        self.cookie = f"seer-{hashlib.sha256(self.value.encode()).hexdigest()[:8]}"

    def matches(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self.value.encode())

    def is_held_by(self, headers: Mapping[str, str]) -> bool:
        return self.matches(cookie_parser(headers.get("cookie", "")).get(self.cookie, ""))


class Admission:
    """Trades the secret in an address for a cookie, and takes it out of the address bar."""

    def __init__(self, app: ASGIApp, secret: Secret | None) -> None:
        self.app, self.secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, secret = self.app, self.secret
        given = Request(scope).query_params.get(PARAMETER, "") if scope["type"] == "http" else ""
        if secret and secret.matches(given):
            app = response = RedirectResponse("./", 303)
            response.set_cookie(secret.cookie, secret.value, COOKIE_SECONDS, httponly=True)
        await app(scope, receive, send)
