"""An uploaded table with its images. A cell can name only a file that came with it."""

import shutil
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple
from zipfile import BadZipFile

from seer_core.errors import InputError
from seer_core.inputs.picture import check_image_size
from seer_core.tables.archive import MAX_ZIP_FILES, MAX_ZIP_MEGABYTES, open_zip
from seer_core.tables.formats import TABLE_ENDINGS
from seer_core.tables.table import Table

MAX_TABLE_MEGABYTES = 50
UTF8_NAME = 0x800


class Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]


class Upload:
    """Files are copied under numbers, so no name in a table or zip ever reaches the file system."""

    def __init__(self, uploads: Sequence[tuple[str, Path]]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="seer-")
        self._copy, self._numbers = cache(self._copied), count()
        members = [member for name, path in uploads for member in _members(name, path)]
        if len(members) > MAX_ZIP_FILES or sum(m.size for m in members) > MAX_ZIP_MEGABYTES * 2**20:
            raise InputError(
                f"Upload at most {MAX_ZIP_FILES:,} files and {MAX_ZIP_MEGABYTES:,} MB."
            )
        self._by_name: dict[str, list[Member]] = {}
        for member in members:
            self._by_name.setdefault(_parts(member.name)[-1], []).append(member)
        table = _only_table(members)
        self.table = Table(self._copy(table), self.find_image, table.name)

    def close(self) -> None:
        self._folder.cleanup()

    def find_image(self, cell: str) -> Path:
        """The file whose path ends most like the cell's."""
        wanted = _parts(cell.strip('"'))

        def likeness(member: Member) -> tuple[int, bool]:
            own = _parts(member.name)
            shared = [a == b for a, b in zip(own[::-1], wanted[::-1], strict=False)]
            return [*shared, False].index(False), own == wanted

        found = sorted(self._by_name.get(wanted[-1], []), key=likeness, reverse=True)
        if not found:
            raise InputError(f"No image named {cell[:100]} was uploaded.")
        if len(found) > 1 and likeness(found[0]) == likeness(found[1]):
            raise InputError(f"{cell[:100]} could be {found[0].name} or {found[1].name}.")
        check_image_size(found[0].size)
        return self._copy(found[0])

    def _copied(self, member: Member) -> Path:
        path = Path(self._folder.name) / str(next(self._numbers))
        try:
            with member.open() as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        except (BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise InputError(f"{member.name} is damaged or locked with a password.") from error
        return path


def _parts(name: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", name).casefold()).parts or ("",)


def _members(name: str, path: Path) -> Iterator[Member]:
    if not name.lower().endswith(".zip"):
        yield Member(name, path.stat().st_size, lambda: path.open("rb"))
        return
    archive = open_zip(path, name)
    for entry in archive.infolist():
        inner = entry.filename
        if not entry.flag_bits & UTF8_NAME:
            # macOS and Linux write UTF-8 names without saying so.
            inner = inner.encode("cp437", "replace").decode(errors="replace")
        if not entry.is_dir() and not _parts(inner)[-1].startswith(("._", "~$")):
            yield Member(inner, entry.file_size, partial(archive.open, entry))


def _only_table(members: Sequence[Member]) -> Member:
    tables = [member for member in members if member.name.lower().endswith(TABLE_ENDINGS)]
    if not tables:
        raise InputError("Add a table of posts: a CSV, TSV, JSONL or xlsx file.")
    if len(tables) > 1:
        raise InputError(f"Upload one table at a time, not {tables[0].name} and {tables[1].name}.")
    if tables[0].size > MAX_TABLE_MEGABYTES * 2**20:
        raise InputError(f"{tables[0].name} is over {MAX_TABLE_MEGABYTES} MB. Use `seer score`.")
    return tables[0]
