"""Decisions in one SQLite file. docs/cases.md gives the format."""

import hashlib
import io
import json
import sqlite3
import threading
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from seer_core.desk import history, schema
from seer_core.desk.history import IMPORTER, RESTORE, WITHDRAW, Conflict, Event
from seer_core.desk.kept_picture import kept_picture, same_but_for_encoding
from seer_core.errors import InputError, WorkspaceError
from seer_core.evidence import likeness
from seer_core.evidence.index import CodeIndex, has_near_image_hash
from seer_core.evidence.signature import Signature, signature_of
from seer_core.inputs.picture import content_key
from seer_core.inputs.post import Post, comment_lines

if TYPE_CHECKING:
    from seer_core.pipeline.inspection import Inspection

FILE_NAME = "cases.sqlite"
SQLITE_HEADER = b"SQLite format 3\0"
FIELDS = "key, id, decision, date, text, comments, image"
NAME_FROM_KEY = 10
MOST_MATCHES = 3


class Case(NamedTuple):
    key: str  # the same for the same id, text and picture file
    id: str
    decision: str
    date: str  # empty for now, until it is saved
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


def key_of(post: Post, name: str = "") -> str:
    picture = b"" if post.image is None else content_key(post.image)
    return hashlib.sha256(json.dumps([name, _storable(post.text)]).encode() + picture).hexdigest()


def entry_for(
    post: Post, seen: "Inspection", decision: str, name: str = "", date: str = ""
) -> Entry:
    """Without a `name`, the case gets one from its content."""
    text, comments = _storable(post.text), _storable("\n".join(post.comments or ()))
    key, picture = key_of(post, name), kept_picture(seen.image.image) if seen.image else None
    case = Case(key, name or key[:NAME_FROM_KEY], decision, date, text, comments, picture)
    return coded(case, seen)


def coded(case: Case, seen: "Inspection") -> Entry:
    signature = signature_of(seen)
    return Entry(case, signature.code.astype("<u8").tobytes(), signature.encoder)


def _storable(text: str | None) -> str:
    return (text or "").encode(errors="replace").decode()


def refuse_database(output: Path) -> None:
    """No table may be written over a workspace's database, whichever workspace that is."""
    with suppress(OSError), output.open("rb") as stream:
        if stream.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
            raise InputError(f"{output} is a database, and would be lost. Choose another name.")


class Workspace:
    """Threads and processes can share one. Without a folder, nothing is written to disk."""

    def __init__(self, folder: Path | None, create: bool = True) -> None:
        self.folder = folder
        self._lock, self._index, self._indexed_until = threading.RLock(), CodeIndex(), 0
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
            if schema.format_of(self._database) in schema.FROM_FORMAT:
                with self._writing():
                    schema.upgrade(self._database)
            if (version := schema.format_of(self._database)) != schema.FORMAT:
                raise WorkspaceError(f"{folder} has workspace format {version}. Upgrade SEER.")
            self._read_new_codes()

    def count(self) -> int:
        return int(self._rows("SELECT count(standing) FROM cases")[0][0])

    def revision(self) -> tuple[int, int]:
        """Differs after any change, by this process or by another."""
        return self._rows("PRAGMA data_version")[0][0], self._database.total_changes

    def save(self, entries: Iterable[Entry]) -> None:
        """Decisions made elsewhere. Each comes to stand, and what it replaces stays in history."""
        with self._writing():
            for entry in entries:
                number, case = self._filed(entry), entry.case
                last = history.in_force(history.events_of(self._database, number))[-1:]
                if not any(e.action == case.decision and case.date in ("", e.date) for e in last):
                    history.record(self._database, number, case.decision, IMPORTER, date=case.date)

    def decide(
        self, entry: Entry, author: str, overruling: int = 0, guarded: Container[int] = ()
    ) -> int:
        """On disk when this returns its number in the history.

        Raises `Conflict` where it would reverse another's decision, or a `guarded` one of the
        author's own. Decisions up to the number `overruling` have been asked about.
        """
        with self._writing():
            number, case = self._filed(entry), entry.case
            events = history.events_of(self._database, number)
            for old in history.reversed_by(case.decision, events):
                if old.number > overruling and (old.author != author or old.number in guarded):
                    raise Conflict(old)
            return history.record(self._database, number, case.decision, author, date=case.date)

    def withdraw(self, decision: int, author: str) -> bool:
        """False if that decision is another's, or its case was deleted."""
        return self._amend(WITHDRAW, decision, author)

    def restore(self, decision: int, author: str) -> bool:
        """Undoes `withdraw`. A decision made since then still stands."""
        return self._amend(RESTORE, decision, author)

    def history(self, key: str) -> list[Event]:
        with self._using():
            found = self._rows("SELECT number FROM cases WHERE key = ?", key)
            return history.events_of(self._database, found[0][0]) if found else []

    def standing(self, keys: Iterable[str]) -> dict[str, Event]:
        """By key, for those that have a decision."""
        query = """SELECT key, standing, decision, NULL, author, date FROM decided
            WHERE key IN (SELECT value FROM json_each(?))"""
        return {key: Event(*event) for key, *event in self._rows(query, json.dumps(list(keys)))}

    def key_for(self, entry: Entry) -> str:
        """The key under which this post is kept, or would be.

        An exported case comes back with a smaller picture, and format 1 made keys from that
        picture's JPEG. Such a case is known by its id, its text and its pixels.
        """
        case = entry.case
        if self._rows("SELECT 1 FROM cases WHERE key = ?", case.key):
            return case.key
        named = self._rows("SELECT key FROM cases WHERE id = ? AND text = ?", case.id, case.text)
        keys = [key for (key,) in named]
        if case.image and case.id == case.key[:NAME_FROM_KEY]:
            query = f"""SELECT key, code FROM cases JOIN codes USING (number)
                WHERE inherited AND substr(text, 1, 40) = substr(?, 1, 40) AND text = ?
                AND id = substr(key, 1, {NAME_FROM_KEY})"""
            unnamed = self._rows(query, case.text, case.text)
            keys += [key for key, code in unnamed if has_near_image_hash(code, entry.code)]
        for key in keys:
            for (image,) in self._rows("SELECT image FROM cases WHERE key = ?", key):
                if same_but_for_encoding(image, case.image):
                    return str(key)
        return case.key

    def keys_not_coded_by(self, encoder: str) -> list[str]:
        """Newest first."""
        query = """SELECT key FROM decided LEFT JOIN encoders USING (number)
            WHERE encoder IS NOT ? ORDER BY number DESC"""
        return [key for (key,) in self._rows(query, encoder)]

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
            self._index, self._indexed_until = CodeIndex(), 0

    def find(self, key: str) -> Entry | None:
        query = f"""SELECT {FIELDS}, code, encoder FROM decided
            JOIN codes USING (number) LEFT JOIN encoders USING (number) WHERE key = ?"""
        found = (Entry(Case(*row[:-2]), row[-2], row[-1] or "") for row in self._rows(query, key))
        return next(found, None)

    def forget(self, key: str) -> None:
        """For good, with its history."""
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
        query = f"SELECT number, {FIELDS} FROM decided WHERE number > ? ORDER BY 1 LIMIT 100"
        last = 0
        while rows := self._rows(query, last):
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
        query = f"SELECT {FIELDS} FROM decided WHERE number = ?"
        while True:
            numbers = self._index.nearest(signature)
            rows = [self._database.execute(query, [number]).fetchone() for number in numbers]
            if all(rows):
                return [
                    (Case(*row), near) for row, near in zip(rows, numbers.values(), strict=True)
                ]
            self._index.drop([number for number, row in zip(numbers, rows, strict=True) if not row])

    def _read_new_codes(self) -> None:
        """Of the cases with new history, since one that is decided again may have been dropped."""
        query = """SELECT history.number, case_number, code
            FROM history JOIN codes ON codes.number = case_number
            WHERE history.number > ? ORDER BY 1"""
        if rows := self._rows(query, self._indexed_until):
            codes = {number: code for _, number, code in rows}
            words = np.frombuffer(b"".join(codes.values()), "<u8").reshape(len(codes), -1)
            self._index.drop(list(codes))
            self._index.extend(list(codes), words)
            self._indexed_until = rows[-1][0]

    def _filed(self, entry: Entry) -> int:
        """The number of the post's case, which is added if there is none."""
        case, execute = entry.case, self._database.execute
        if found := self._rows("SELECT number FROM cases WHERE key = ?", self.key_for(entry)):
            number = found[0][0]
            if case.comments:
                execute("UPDATE cases SET comments = ? WHERE number = ?", [case.comments, number])
        else:
            number = execute("INSERT INTO codes VALUES (NULL, ?)", [entry.code]).lastrowid
            execute(
                "INSERT INTO cases (number, key, id, text, comments, image) VALUES (?,?,?,?,?,?)",
                [number, case.key, case.id, case.text, case.comments, case.image],
            )
            execute("INSERT INTO encoders VALUES (?, ?)", [number, entry.encoder])
        return int(number)

    def _amend(self, action: str, decision: int, author: str) -> bool:
        query = "SELECT case_number FROM history WHERE number = ? AND author = ?"
        with self._writing():
            if found := self._rows(query, decision, author):
                history.record(self._database, found[0][0], action, author, decision)
            return bool(found)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._using():
            return self._database.execute(query, values).fetchall()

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
            yield


def _compare(signature: Signature, case: Case, near_image: bool) -> Match:
    same_image = False
    if near_image and signature.square and case.image:
        square = likeness.grey_square(Image.open(io.BytesIO(case.image)))
        same_image = likeness.image_likeness(signature.square, square) >= likeness.SAME_IMAGE
    texts = signature.text, likeness.comparable(case.text) if signature.text else ""
    return Match(case, same_image, likeness.text_likeness(*texts) >= likeness.SAME_TEXT)
