"""A long output that survives being killed, and takes its name only when it is whole."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from seer_core.errors import InputError
from seer_core.runtime.files import replacing

SECONDS_BETWEEN_MARKS = 1.0


class Written:
    """Beside the lines stands a mark: how many of them are safely on disk, and for which job."""

    def __init__(self, stream: IO[bytes], mark: Path, job: str, first_line: str) -> None:
        self._stream, self._mark, self._job = stream, mark, job
        self._marked_at = time.monotonic()
        try:
            earlier, self.rows, self.errors, size = json.loads(mark.read_bytes())
        except (OSError, ValueError):
            earlier = None
        if earlier != job or size > stream.tell():
            mark.unlink(missing_ok=True)
            self.rows = self.errors = size = 0
        stream.truncate(size)
        stream.seek(size)
        if not size:
            stream.write(first_line.encode())

    def add(self, line: str, failed: bool) -> None:
        self._stream.write(line.encode(errors="replace"))
        self.rows, self.errors = self.rows + 1, self.errors + failed
        if time.monotonic() - self._marked_at >= SECONDS_BETWEEN_MARKS:
            self.flush()
            state = [self._job, self.rows, self.errors, self._stream.tell()]
            with replacing(self._mark) as file:
                file.write_text(json.dumps(state), encoding="utf-8")
            self._marked_at = time.monotonic()

    def flush(self) -> None:
        self._stream.flush()
        os.fsync(self._stream.fileno())


@contextmanager
def resumable(output: Path, source: Path, settings: str, first_line: str) -> Iterator[Written]:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Name the file to write.")
    lines, mark, lock = (Path(f"{output}.{ending}") for ending in ("part", "mark", "lock"))
    job = hashlib.sha256((settings + first_line).encode(errors="replace"))
    with source.open("rb") as stream:
        while block := stream.read(2**20):
            job.update(block)
    try:
        with FileLock(lock, timeout=0):
            with lines.open("ab") as unfinished:
                written = Written(unfinished, mark, job.hexdigest(), first_line)
                yield written
                written.flush()
            lines.replace(output)
            mark.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)
    except Timeout:
        raise InputError(f"Another run is writing {output}.") from None
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
