"""This process's folder for uploads and their copies. What a killed process left is deleted."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

PREFIX, LOCK = "seer-uploads-", "lock"


@cache
def scratch_folder() -> Path:
    """Gradio reads its setting as each component is made, so this is called before the first."""
    parent = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir()).resolve()
    parent.mkdir(parents=True, exist_ok=True)
    delete_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    lock = FileLock(folder / LOCK, thread_local=False)
    lock.acquire()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(lock.release)
    os.environ["GRADIO_TEMP_DIR"] = str(folder / "received")
    return folder


def delete_abandoned(parent: Path) -> None:
    """A folder whose lock is free has no process. Another user's cannot be opened, and stays."""
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(Timeout, OSError):
            if not folder.is_symlink() and (folder / LOCK).is_file():
                FileLock(folder / LOCK, timeout=0).acquire().lock.release()
                shutil.rmtree(folder)
