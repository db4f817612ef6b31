"""A resumable store of frozen-encoder outputs, keyed by their input and by what the code does.

A name or a version number can be forgotten when the code changes. So each store keeps what the
code gave for a few fixed inputs, and serves only code that still gives that.
"""

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from safetensors.torch import load, save
from torch import Tensor
from tqdm.auto import tqdm

Item = TypeVar("Item")
Record = dict[str, Tensor]
# Relative. Above the noise of fp16 and of another thread count, below that of any real change.
TOLERANCE = 2e-3


class FeatureStore(Generic[Item]):
    def __init__(
        self,
        folder: Path,
        name: str,
        digest: Callable[[Item], bytes],
        compute: Callable[[list[Item]], list[Record]],
        probes: list[Item],
        batch_size: int,
    ) -> None:
        """`digest` covers all that `compute` sees of an item, after preprocessing."""
        self.folder, self.name, self.batch_size = folder, name, batch_size
        self.digest, self.compute, self.probes = digest, compute, probes
        self._file: Path | None = None

    def fetch(self, items: Sequence[Item]) -> list[Record]:
        """One record per item. Missing ones are computed in the order given, and kept at once."""
        if not items:
            return []
        keys = [self.digest(item) for item in items]
        self._file = self._file or self._matching_file()
        with closing(_connect(self._file)) as database:
            stored = {key for (key,) in database.execute("SELECT key FROM records")}
            by_key = dict(zip(keys, items, strict=True))
            missing = [key for key in by_key if key not in stored]
            starts = range(0, len(missing), self.batch_size)
            for start in tqdm(starts, desc=self.name, disable=not missing, mininterval=5):
                batch = missing[start : start + self.batch_size]
                records = self.compute([by_key[key] for key in batch])
                with database:
                    database.executemany(
                        "INSERT OR IGNORE INTO records VALUES (?, ?)",
                        zip(batch, map(save, records), strict=True),
                    )
            query = "SELECT value FROM records WHERE key = ?"
            found = {key: load(database.execute(query, (key,)).fetchone()[0]) for key in by_key}
        return [found[key] for key in keys]

    def _matching_file(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        answers = {
            f"{number} {name}": value
            for number, record in enumerate(self.compute(self.probes))
            for name, value in record.items()
        }
        stem = re.sub(r"\W+", "-", self.name)
        files = (self.folder / f"{stem}-{number}.sqlite" for number in count())
        return next(file for file in files if _agree(answers, _first_answers(file, answers)))


def _connect(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=60)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("CREATE TABLE IF NOT EXISTS records (key BLOB UNIQUE, value BLOB)")
    return database


def _first_answers(file: Path, answers: Record) -> Record:
    """What the probes gave when `file` was made. A new file takes `answers`."""
    with closing(_connect(file)) as database, database:
        database.execute("INSERT OR IGNORE INTO records VALUES ('probes', ?)", [save(answers)])
        return load(
            database.execute("SELECT value FROM records WHERE key = 'probes'").fetchone()[0]
        )


def _agree(ours: Record, theirs: Record) -> bool:
    def near(first: Tensor, second: Tensor) -> bool:
        if first.shape != second.shape or not first.is_floating_point():
            return first.equal(second)
        return bool((first.float() - second).norm() <= TOLERANCE * first.float().norm())

    return ours.keys() == theirs.keys() and all(near(ours[name], theirs[name]) for name in ours)
