"""Content Credentials (C2PA), read with every use of the network switched off."""

import io
import json
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

import c2pa

from seer_core.errors import SeerError
from seer_core.evidence.labels import is_generative

State = Literal["none", "valid", "trusted", "invalid", "remote"]
STATES: dict[str, State] = {"Valid": "valid", "Trusted": "trusted"}
# By default the library fetches whatever address an image names. It ignores a misspelt key.
OFFLINE: dict[str, Any] = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "core": {"allowed_network_hosts": []},
}
ANCHORS = "SEER_TRUST_ANCHORS"


class Credentials(NamedTuple):
    state: State = "none"
    signer: str | None = None
    generated: bool = False
    invalid_part: bool = False


def credentials_in(content: bytes) -> Credentials:
    with _context() as context:
        try:
            reader = c2pa.Reader.try_create(None, io.BytesIO(content), None, context)
        except c2pa.C2paError as error:
            if str(error).startswith("Remote"):
                return Credentials("remote")
            # It also fails on formats that it lacks, and on flaws that viewers overlook.
            return Credentials("invalid" if b"jumdc2pa" in content else "none")
        if reader is None:
            return Credentials()
        with reader:
            store = json.loads(reader.json())
    manifests = store.get("manifests", {})
    signature = manifests.get(store.get("active_manifest"), {}).get("signature_info", {})
    return Credentials(
        STATES.get(store.get("validation_state"), "invalid"),
        signature.get("issuer") or signature.get("common_name"),
        # The pictures that it was made from have manifests of their own.
        any(map(_declares_generation, manifests.values())),
        any(map(_has_invalid_part, manifests.values())),
    )


def _context() -> c2pa.Context:
    if not (file := os.environ.get(ANCHORS)):
        return c2pa.Context.from_dict(OFFLINE)
    try:
        anchors = Path(file).read_text(encoding="utf-8-sig")
        return c2pa.Context.from_dict(OFFLINE | {"trust": {"trust_anchors": anchors}})
    except (OSError, UnicodeError, c2pa.C2paError) as error:
        raise SeerError(f"{ANCHORS} does not name a file of PEM certificates.") from error


def _has_invalid_part(manifest: dict[str, Any]) -> bool:
    """A fault that the signer knew of leaves the whole valid."""
    failures = []
    for part in manifest.get("ingredients", ()):
        # Where versions 1 and 2 of the standard keep them.
        failures += part.get("validation_status", ())
        failures += part.get("validation_results", {}).get("activeManifest", {}).get("failure", ())
    return any(each["code"] != "signingCredential.untrusted" for each in failures)


def _declares_generation(manifest: dict[str, Any]) -> bool:
    return any(
        is_generative(action.get("digitalSourceType") or "")
        for assertion in manifest.get("assertions", ())
        if assertion["label"].partition("__")[0] in ("c2pa.actions", "c2pa.actions.v2")
        for action in assertion["data"].get("actions", ())
    )
