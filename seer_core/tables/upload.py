"""An uploaded table with its images. A cell can name only a file that came with it."""

import shutil
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipInfo

from seer_core.errors import InputError
from seer_core.inputs.picture import check_image_size
from seer_core.tables.archive import MAX_ZIP_FILES, MAX_ZIP_MEGABYTES, open_zip
from seer_core.tables.columns import Choices
from seer_core.tables.formats import RARER_ENDINGS, TABLE_ENDINGS
from seer_core.tables.platforms import POSTS_FILE
from seer_core.tables.table import MissingImage, Table

MAX_TABLE_MEGABYTES = 50
UTF8_NAME = 0x800
# macOS and Linux, then Windows in China, Taiwan, Japan, western Europe and Russia.
NAME_ENCODINGS = ("utf-8", "gb18030", "cp950", "cp932", "cp850", "cp866")


class Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    other_names: tuple[str, ...] = ()


class Upload:
    """Files are copied under numbers, so no name in a table or zip ever reaches the file system."""

    def __init__(
        self,
        uploads: Sequence[tuple[str, Path]],
        chosen: Choices | None = None,
        within: Path | None = None,
    ) -> None:
        with ExitStack() as opened:
            folder = tempfile.TemporaryDirectory(
                prefix="seer-", dir=within, ignore_cleanup_errors=True
            )
            self._folder = Path(opened.enter_context(folder))
            self._copy, self._numbers = cache(self._copied), count()
            members = [each for name, path in uploads for each in _members(name, path, opened)]
            table = _only_table(members)
            self._index(members)
            self.table = Table(self._copy(table), self.find_image, table.name, chosen)
            # Windows cannot delete an upload that is open, so a refused one is closed at once.
            self._opened = opened.pop_all()

    def _index(self, members: Sequence[Member]) -> None:
        if len(members) > MAX_ZIP_FILES or sum(m.size for m in members) > MAX_ZIP_MEGABYTES * 2**20:
            raise InputError(
                f"Upload at most {MAX_ZIP_FILES:,} files and {MAX_ZIP_MEGABYTES:,} MB."
            )
        self._by_name: dict[str, list[Member]] = {}
        for member in members:
            self._by_name.setdefault(_parts(member.name)[-1], []).append(member)
            for other in member.other_names:
                self._by_name.setdefault(_parts(other)[-1], []).append(member._replace(name=other))

    def close(self) -> None:
        self._opened.close()

    def find_image(self, cell: str) -> Path:
        """The file whose path ends most like the cell's."""
        wanted = _parts(cell.strip('"'))

        def likeness(member: Member) -> tuple[int, bool]:
            own = _parts(member.name)
            shared = [a == b for a, b in zip(own[::-1], wanted[::-1], strict=False)]
            return [*shared, False].index(False), own == wanted

        found = sorted(self._by_name.get(wanted[-1], []), key=likeness, reverse=True)
        if not found:
            raise MissingImage(f"No image named {cell[:100]} was uploaded.")
        if len(found) > 1 and likeness(found[0]) == likeness(found[1]):
            raise InputError(f"{cell[:100]} could be {found[0].name} or {found[1].name}.")
        check_image_size(found[0].size)
        return self._copy(found[0])

    def _copied(self, member: Member) -> Path:
        path = self._folder / str(next(self._numbers))
        try:
            with member.open() as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        except (BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
            raise InputError(f"{member.name} is damaged or locked with a password.") from error
        return path


def _parts(name: str) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", name).casefold()).parts or ("",)


def _members(name: str, path: Path, archives: ExitStack) -> Iterator[Member]:
    if not name.lower().endswith(".zip"):
        yield Member(name, path.stat().st_size, lambda: path.open("rb"))
        return
    archive = archives.enter_context(open_zip(path, name))
    for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
        inner, *others = _names(entry)
        if not _parts(inner)[-1].startswith(("._", "~$")):
            yield Member(inner, entry.file_size, partial(archive.open, entry), tuple(others))


def _names(entry: ZipInfo) -> list[str]:
    """A zip need not say how a name is encoded. The table's cell settles which reading is meant."""
    if entry.flag_bits & UTF8_NAME:
        return [entry.filename]
    raw = entry.filename.encode("cp437", "replace")
    # The first reading of each last part, so that one file is never its own rival.
    found: dict[str, str] = {}
    for name in (raw.decode(encoding, "replace") for encoding in NAME_ENCODINGS):
        found.setdefault(_parts(name)[-1], name)
    return list(found.values())


def _only_table(members: Sequence[Member]) -> Member:
    usual, rarer = (
        [member for member in members if member.name.lower().endswith(endings)]
        for endings in (TABLE_ENDINGS, RARER_ENDINGS)
    )
    tables = usual or [m for m in rarer if POSTS_FILE.fullmatch(_parts(m.name)[-1])] or rarer
    if not tables:
        raise InputError("Add a table of posts: a CSV, TSV, JSON, JSONL or xlsx file.")
    if len(tables) > 1:
        raise InputError(f"Upload one table at a time, not {tables[0].name} and {tables[1].name}.")
    if tables[0].size > MAX_TABLE_MEGABYTES * 2**20:
        raise InputError(f"{tables[0].name} is over {MAX_TABLE_MEGABYTES} MB. Use `seer score`.")
    return tables[0]
