"""Decisions in one SQLite file. docs/cases.md gives the format."""

import hashlib
import io
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from seer_core.errors import InputError, WorkspaceError
from seer_core.evidence import likeness
from seer_core.evidence.index import CodeIndex
from seer_core.evidence.signature import Signature, signature_of
from seer_core.inputs.post import Post, comment_lines

if TYPE_CHECKING:
    from seer_core.pipeline.inspection import Inspection

SCHEMA_VERSION = 1
FILE_NAME = "cases.sqlite"
SQLITE_HEADER = b"SQLite format 3\0"
SCHEMA = (
    # Codes stand apart, so that reading them all does not page through the pictures.
    "CREATE TABLE codes (number INTEGER PRIMARY KEY AUTOINCREMENT, code BLOB NOT NULL)",
    """CREATE TABLE cases (
        number INTEGER PRIMARY KEY REFERENCES codes ON DELETE CASCADE,
        key TEXT UNIQUE NOT NULL, id TEXT NOT NULL,
        decision TEXT NOT NULL CHECK (decision IN ('real', 'fake')), date TEXT NOT NULL,
        text TEXT NOT NULL, comments TEXT NOT NULL, image BLOB)""",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)
# Added on the first write. A case that is not in it was coded by an encoder that nobody recorded.
ENCODERS = """CREATE TABLE IF NOT EXISTS encoders (
    number INTEGER PRIMARY KEY REFERENCES codes ON DELETE CASCADE, encoder TEXT NOT NULL)"""
FIELDS = "key, id, decision, date, text, comments, image"
# Enough for the model, which sees 224 px a side, and for a person to know the picture.
KEPT_PIXELS = 360 * 270
MOST_MATCHES = 3


class Case(NamedTuple):
    key: str  # the same for the same id, text and picture
    id: str
    decision: str
    date: str
    text: str
    comments: str
    image: bytes | None  # a small JPEG

    def post(self) -> Post:
        image = Image.open(io.BytesIO(self.image)) if self.image else None
        return Post(self.text, image, comment_lines(self.comments))


class Entry(NamedTuple):
    case: Case
    code: bytes
    encoder: str


class Match(NamedTuple):
    case: Case
    same_image: bool
    same_text: bool


def entry_for(
    post: Post, seen: "Inspection", decision: str, name: str = "", date: str = ""
) -> Entry:
    """Without a `name`, the case gets one from its content."""
    text, comments = (
        part.encode(errors="replace").decode()
        for part in (post.text or "", "\n".join(post.comments or ()))
    )
    picture = _small_jpeg(seen.image.image) if seen.image else None
    key = hashlib.sha256(json.dumps([name, text]).encode() + (picture or b"")).hexdigest()
    date = date or datetime.now(timezone.utc).isoformat(timespec="seconds")
    case = Case(key, name or key[:10], decision, date, text, comments, picture)
    return coded(case, seen)


def coded(case: Case, seen: "Inspection") -> Entry:
    signature = signature_of(seen)
    return Entry(case, signature.code.astype("<u8").tobytes(), signature.encoder)


def _small_jpeg(image: Image.Image) -> bytes:
    scale = min(1, (KEPT_PIXELS / (image.width * image.height)) ** 0.5)
    file = io.BytesIO()
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    image.resize(size).save(file, "JPEG", quality=88)
    return file.getvalue()


def refuse_database(output: Path) -> None:
    """No table may be written over a workspace's database, whichever workspace that is."""
    with suppress(OSError), output.open("rb") as stream:
        if stream.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
            raise InputError(f"{output} is a database, and would be lost. Choose another name.")


class Workspace:
    """Threads and processes can share one. Without a folder, nothing is written to disk."""

    def __init__(self, folder: Path | None, create: bool = True) -> None:
        self.folder = folder
        self._lock, self._index = threading.RLock(), CodeIndex()
        if folder and not create and not (folder / FILE_NAME).is_file():
            raise WorkspaceError(f"There is no workspace at {folder}.")
        with self._using():
            if folder:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                folder / FILE_NAME if folder else ":memory:",
                timeout=60,
                isolation_level=None,
                check_same_thread=False,
            )
            for setting in ("synchronous = EXTRA", "foreign_keys = ON", "secure_delete = ON"):
                self._database.execute(f"PRAGMA {setting}")
            if self._version() == 0:
                with self._writing():
                    for statement in SCHEMA if self._version() == 0 else ():
                        self._database.execute(statement)
            if (version := self._version()) != SCHEMA_VERSION:
                raise WorkspaceError(f"{folder} has workspace format {version}. Upgrade SEER.")
            self._read_new_codes()

    def count(self) -> int:
        with self._using():
            return int(self._database.execute("SELECT count(*) FROM codes").fetchone()[0])

    def save(self, entries: Iterable[Entry]) -> None:
        """On disk when this returns. A post that was decided before takes the new decision."""
        with self._writing():
            for case, code, encoder in entries:
                self._delete("key = ?", case.key)
                number = self._database.execute(
                    "INSERT INTO codes VALUES (NULL, ?)", [code]
                ).lastrowid
                self._database.execute(
                    "INSERT INTO cases VALUES (?,?,?,?,?,?,?,?)", [number, *case]
                )
                self._database.execute("INSERT INTO encoders VALUES (?, ?)", [number, encoder])

    def keys_not_coded_by(self, encoder: str) -> list[str]:
        """Newest first."""
        with self._using():
            query = f"SELECT key FROM cases WHERE {self._encoder()} IS NOT ? ORDER BY number DESC"
            return [key for (key,) in self._database.execute(query, [encoder])]

    def replace_codes(self, entries: Iterable[Entry]) -> None:
        """The cases stay as they are, and one that was deleted meanwhile stays deleted."""
        number = "SELECT number FROM cases WHERE key = :key"
        with self._writing():
            for case, code, encoder in entries:
                values = {"key": case.key, "code": code, "encoder": encoder}
                for statement in (
                    f"UPDATE codes SET code = :code WHERE number = ({number})",
                    f"REPLACE INTO encoders SELECT number, :encoder FROM ({number})",
                ):
                    self._database.execute(statement, values)
            self._index = CodeIndex()

    def find(self, key: str) -> Entry | None:
        with self._using():
            query = (
                f"SELECT {FIELDS}, code, {self._encoder()} "
                "FROM cases JOIN codes USING (number) WHERE key = ?"
            )
            row = self._database.execute(query, [key]).fetchone()
        return Entry(Case(*row[:-2]), row[-2], row[-1] or "") if row else None

    def forget(self, key: str) -> None:
        with self._writing():
            self._delete("key = ?", key)

    def delete(self, ids: Iterable[str] | None) -> int:
        """Cases by id, or with None all of them. Returns how many there were."""
        with self._writing():
            return (
                self._delete("?", True)
                if ids is None
                else sum(self._delete("id = ?", i) for i in ids)
            )

    def cases(self) -> Iterator[Case]:
        """Oldest first. Others can write while they are read."""
        query, last = f"SELECT number, {FIELDS} FROM cases WHERE number > ? ORDER BY 1 LIMIT 100", 0
        while True:
            with self._using():
                rows = self._database.execute(query, [last]).fetchall()
            if not rows:
                return
            yield from (Case(*row[1:]) for row in rows)
            last = rows[-1][0]

    def look_up(self, signature: Signature) -> list[Match]:
        """Earlier cases with the same image or nearly the same text; those with both come first."""
        with self._using():
            cases = self._candidates(signature)
        matches = [match for each in cases if any((match := _compare(signature, *each))[1:])]
        return sorted(matches, key=lambda match: match[1:], reverse=True)[:MOST_MATCHES]

    def _candidates(self, signature: Signature) -> list[tuple[Case, bool]]:
        self._read_new_codes()
        query = f"SELECT {FIELDS} FROM cases WHERE number = ?"
        while True:
            numbers = self._index.nearest(signature)
            rows = [self._database.execute(query, [number]).fetchone() for number in numbers]
            if all(rows):
                return [
                    (Case(*row), near) for row, near in zip(rows, numbers.values(), strict=True)
                ]
            self._index.drop([number for number, row in zip(numbers, rows, strict=True) if not row])

    def _read_new_codes(self) -> None:
        query = "SELECT number, code FROM codes WHERE number > ? ORDER BY 1"
        if rows := self._database.execute(query, [self._index.last]).fetchall():
            numbers, codes = zip(*rows, strict=True)
            self._index.extend(
                numbers, np.frombuffer(b"".join(codes), "<u8").reshape(len(rows), -1)
            )

    def _encoder(self) -> str:
        """SQL for the encoder of a row of `cases`."""
        query = "SELECT 1 FROM sqlite_master WHERE name = 'encoders'"
        recorded = self._database.execute(query).fetchone()
        return "(SELECT encoder FROM encoders WHERE number = cases.number)" if recorded else "NULL"

    def _version(self) -> int:
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    def _delete(self, condition: str, value: object) -> int:
        query = f"DELETE FROM codes WHERE number IN (SELECT number FROM cases WHERE {condition})"
        return self._database.execute(query, [value]).rowcount

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise WorkspaceError(f"Cannot use the workspace {self.folder}: {error}.") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._using(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.execute(ENCODERS)
            yield


def _compare(signature: Signature, case: Case, near_image: bool) -> Match:
    same_image = False
    if near_image and signature.square and case.image:
        square = likeness.grey_square(Image.open(io.BytesIO(case.image)))
        same_image = likeness.image_likeness(signature.square, square) >= likeness.SAME_IMAGE
    texts = signature.text, likeness.comparable(case.text) if signature.text else ""
    return Match(case, same_image, likeness.text_likeness(*texts) >= likeness.SAME_TEXT)
