"""The rows of a CSV, TSV, JSON, JSONL or xlsx file, or of X's tweets.js, as strings."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import chardet

from seer_core.errors import InputError
from seer_core.tables.archive import open_zip
from seer_core.tables.cells import as_cell, flattened
from seer_core.tables.columns import ROLE_OF, plain
from seer_core.tables.platforms import SCRIPT_OPENING, with_post

DELIMITERS = ",;\t"
TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx")
# Often something else beside a table, such as a read-me.
RARER_ENDINGS = (".json", ".txt", ".js")
# A workbook's strings are all held in memory.
MAX_WORKBOOK_MEGABYTES = 300
# So is the whole of a JSON file.
MAX_JSON_MEGABYTES = 200
MAX_COLUMNS = 5000
ENCODING_SAMPLE = 2**20
PICTURES_INSIDE = "Pictures inside a workbook are not read. Name their files in an image column."
LONG_NUMBERS = "Excel keeps only 15 digits of a number, so long ids may have lost their ends."
LIST_OPENING = re.compile(r"\s*\[\s*\{")
Opener = Callable[[], AbstractContextManager[IO[str]]]
Objects = Iterator[dict[str, Any] | str]
Rows = Generator[list[str], None, None]

# A cell of comments can exceed the default of 128 KB.
csv.field_size_limit(2**27)


class RowSource(NamedTuple):
    """One way to read a file. `read` takes whether to be strict about quotes."""

    read: Callable[[bool], Rows]
    sheet: str = ""
    notices: Collection[str] = ()  # reading can add to them


class Unreadable(list[str]):
    """A row that could not be parsed. It holds the line as it was, beyond the header's columns."""

    problem = "This line is not a JSON object."


def readings(path: Path, name: str) -> list[RowSource]:
    ending = Path(name).suffix.lower()
    with suppress(OSError):
        if path.is_file() and not path.stat().st_size:
            raise InputError(f"{name} is empty.")
    if ending == ".xlsx":
        with _workbook(path, name) as book:
            shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
            with open_zip(path, name, MAX_WORKBOOK_MEGABYTES) as archive:
                pictured = any(each.startswith("xl/media/") for each in archive.namelist())
        notices = {PICTURES_INSIDE} if pictured else set()
        return [
            RowSource(partial(_sheet, path, name, each, notices), each, notices) for each in shown
        ]
    text = partial(_text, path, name, cache(partial(_encoding, path)))
    if ending in (".json", ".js", ".jsonl", ".ndjson"):
        with text() as stream:
            whole = ending in (".json", ".js") or LIST_OPENING.match(stream.read(200))
        objects = partial(_document, text, path, name) if whole else partial(_lines, text)
        return [RowSource(partial(_json_rows, objects, cache(lambda: _keys(objects, name))))]
    literal = cache(partial(_quotes_are_text, text, name))
    return [RowSource(partial(_delimited, text, name, each, literal)) for each in DELIMITERS]


def _encoding(path: Path) -> str:
    with path.open("rb") as stream:
        found = chardet.detect(stream.read(ENCODING_SAMPLE), max_bytes=ENCODING_SAMPLE)["encoding"]
    # A file that begins as ASCII may go on as UTF-8.
    return found if found and found != "ascii" else "utf-8"


@contextmanager
def _text(path: Path, name: str, encoding: Callable[[], str]) -> Iterator[IO[str]]:
    try:
        with path.open(encoding=encoding(), newline="") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{name} mixes encodings or is not text. Save it as CSV UTF-8.") from error


def _quotes_are_text(text: Opener, name: str) -> bool:
    """Most TSV is written without quoting. There, a quote in a post would swallow the next rows."""
    with text() as stream:
        tabs = Counter(line.count("\t") for line in stream if line.strip("\r\n"))
    # Only a title, or a line inside a quoted cell, has no tab.
    if tabs[0] > 1 or not any(tabs):
        return False
    with text() as stream:
        reader, rows, even = csv.reader(stream, delimiter="\t", strict=True), 0, len(tabs) == 1
        try:
            for row in reader:
                rows += bool(row)
                if not even and any("\t" in c and "\n" in c and '"' not in c for c in row):
                    raise InputError(
                        f"{name} has a quoted cell with tabs and line breaks, by line "
                        f"{reader.line_num}. A stray quote may have joined rows. Save it as CSV."
                    )
        except csv.Error:
            return even
    return even and rows != tabs.total()


def _delimited(
    text: Opener, name: str, delimiter: str, quotes_are_text: Callable[[], bool], strict: bool
) -> Rows:
    literal = strict and delimiter == "\t" and quotes_are_text()
    with text() as stream:
        quoting: Any = csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL
        reader = csv.reader(stream, delimiter=delimiter, strict=strict, quoting=quoting)
        try:
            yield from reader
        except csv.Error as error:
            raise InputError(
                f"{name} has a stray or unclosed quote by line {reader.line_num} ({error})."
            ) from error


def _lines(text: Opener) -> Objects:
    """Each line's object, or the line itself if it is none."""
    with text() as stream:
        for line in filter(str.strip, stream):
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                value = None
            yield _fields(value) if isinstance(value, dict) else line.strip()


def _document(text: Opener, path: Path, name: str) -> Objects:
    """The objects of a JSON file's longest list, wherever an export has put it."""
    with text() as stream:
        if path.stat().st_size > MAX_JSON_MEGABYTES * 2**20:
            raise InputError(f"{name} is over {MAX_JSON_MEGABYTES} MB. Save it as JSON lines.")
        try:
            content = stream.read()
            opening = SCRIPT_OPENING.match(content)
            value = json.loads(content[opening.end() :].rstrip("; \r\n") if opening else content)
        except (json.JSONDecodeError, RecursionError) as error:
            if getattr(error, "msg", "") != "Extra data":
                raise InputError(f"{name} is not valid JSON ({error}).") from error
            yield from _lines(text)
            return
    if isinstance(value, dict):
        fields = dict(flattened(value))
        lists = [x for x in fields.values() if isinstance(x, list) and x and isinstance(x[0], dict)]
        is_post = any(ROLE_OF.get(plain(key)) in ("text", "image") for key in value)
        if isinstance(value.get("messages"), list):
            # A chat has a title, and may have more members than messages.
            value = value["messages"]
        else:
            value = [value] if is_post or not lists else max(lists, key=len)
    for each in value if isinstance(value, list) else ():
        yield _fields(each) if isinstance(each, dict) else as_cell(each)


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    return dict(flattened(with_post(record)))


def _keys(objects: Callable[[], Objects], name: str) -> list[str]:
    keys: dict[str, None] = {}
    for each in objects():
        keys.update(dict.fromkeys(each if isinstance(each, dict) else ()))
        if len(keys) > MAX_COLUMNS:
            raise InputError(f"{name} has more than {MAX_COLUMNS:,} different keys.")
    return list(keys)


def _json_rows(objects: Callable[[], Objects], keys: Callable[[], list[str]], strict: bool) -> Rows:
    yield keys()
    for each in objects():
        if isinstance(each, dict):
            yield [as_cell(each.get(key)) for key in keys()]
        else:
            yield Unreadable([*[""] * len(keys()), each])


@contextmanager
def _workbook(path: Path, name: str, values: bool = True) -> Iterator[Any]:
    import openpyxl

    open_zip(path, name, MAX_WORKBOOK_MEGABYTES).close()
    try:
        with (
            path.open("rb") as stream,
            closing(openpyxl.load_workbook(stream, read_only=True, data_only=values)) as book,
        ):
            yield book
    except InputError:
        raise
    except (OSError, KeyError, ValueError, BadZipFile, ParseError) as error:
        raise InputError(f"{name} is damaged, or is not an xlsx workbook.") from error


def _sheet(path: Path, name: str, title: str, notices: set[str], strict: bool) -> Rows:
    from openpyxl.utils.escape import unescape

    with _workbook(path, name) as computed, _workbook(path, name, values=False) as typed:
        sheets = computed[title], typed[title]
        for sheet in sheets:
            # Some programs write a wrong size, and the rows beyond it would be lost.
            sheet.reset_dimensions()
        for values, written in zip(*(sheet.values for sheet in sheets), strict=True):
            # A script that writes a post starting with "=" leaves a formula that has no value.
            cells = zip(values, written, strict=True)
            if any(isinstance(value, int | float) and abs(value) >= 1e15 for value in values):
                notices.add(LONG_NUMBERS)
            yield [unescape(as_cell(text if value is None else value)) for value, text in cells]
