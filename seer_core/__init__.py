"""SEER: an explained real or fake verdict for a post and its image."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from seer_core.errors import CheckpointError, DownloadError, InputError, SeerError, WorkspaceError
from seer_core.report import Explanation, Report

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer
    from seer_core.evidence.findings import findings_on
    from seer_core.evidence.provenance import provenance_of
    from seer_core.inputs.ocr import text_in
    from seer_core.inputs.post import Post

__all__ = [
    "Analyzer",
    "CheckpointError",
    "DownloadError",
    "Explanation",
    "InputError",
    "Post",
    "Report",
    "SeerError",
    "WorkspaceError",
    "findings_on",
    "provenance_of",
    "text_in",
]

# torch's idle threads spin by default, and take the cores from ONNX Runtime and the browser.
# The setting is read when torch is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# Otherwise the hub client calls home even to open a model that is on disk.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `seer --help` does not wait for torch.
_LAZY = {
    "Analyzer": "seer_core.analyzer",
    "Post": "seer_core.inputs.post",
    "findings_on": "seer_core.evidence.findings",
    "provenance_of": "seer_core.evidence.provenance",
    "text_in": "seer_core.inputs.ocr",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
