"""Opens a checkpoint for a command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer


def load_analyzer(checkpoint: str | None, exact: bool = False) -> "Analyzer":
    with starting():
        from seer_core.analyzer import Analyzer

        return Analyzer.load(checkpoint, exact)


@contextmanager
def starting() -> Iterator[None]:
    """Imports make a million objects that never die. Searching them for garbage takes seconds."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
