"""The rows of a CSV, TSV, JSONL or xlsx file, as strings."""

import csv
import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from seer_core.errors import InputError
from seer_core.tables.archive import open_zip

DELIMITERS = ",;\t"
TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx")
# A workbook's strings are all held in memory.
MAX_WORKBOOK_MEGABYTES = 300
MAX_COLUMNS = 1000
Rows = Generator[list[str], None, None]

# A cell of comments can exceed the default of 128 KB.
csv.field_size_limit(2**27)


class RowSource(NamedTuple):
    """One way to read a file. `read` takes whether to be strict about quotes."""

    read: Callable[[bool], Rows]
    sheet: str = ""


class Unreadable(list[str]):
    """A row that could not be parsed. It holds the line as it was, beyond the header's columns."""

    problem = "This line is not a JSON object."


def readings(path: Path, name: str) -> list[RowSource]:
    ending = Path(name).suffix.lower()
    if ending == ".xlsx":
        with _workbook(path, name) as book:
            shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [RowSource(partial(_sheet, path, name, title), title) for title in shown]
    if ending in (".jsonl", ".ndjson"):
        return [RowSource(partial(_json_lines, path, name, cache(lambda: _keys(path, name))))]
    return [RowSource(partial(_delimited, path, name, delimiter)) for delimiter in DELIMITERS]


@contextmanager
def _text(path: Path, name: str) -> Iterator[IO[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as CSV UTF-8 or as xlsx.") from error


def _delimited(path: Path, name: str, delimiter: str, strict: bool) -> Rows:
    with _text(path, name) as stream:
        reader = csv.reader(stream, delimiter=delimiter, strict=strict)
        try:
            yield from reader
        except csv.Error as error:
            raise InputError(
                f"{name} has a stray or unclosed quote by line {reader.line_num} ({error})."
            ) from error


def _objects(path: Path, name: str) -> Iterator[dict[str, Any] | str]:
    """Each line's object, or the line itself if it is none."""
    with _text(path, name) as stream:
        for line in filter(str.strip, stream):
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                value = None
            yield value if isinstance(value, dict) else line.strip()


def _keys(path: Path, name: str) -> list[str]:
    objects = (each for each in _objects(path, name) if isinstance(each, dict))
    keys = list(dict.fromkeys(key for each in objects for key in each))
    if len(keys) > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS:,} different keys.")
    return keys


def _json_lines(path: Path, name: str, keys: Callable[[], list[str]], strict: bool) -> Rows:
    yield keys()
    for each in _objects(path, name):
        if isinstance(each, dict):
            yield [_cell(each.get(key)) for key in keys()]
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


def _sheet(path: Path, name: str, title: str, strict: bool) -> Rows:
    from openpyxl.utils.escape import unescape

    with _workbook(path, name) as computed, _workbook(path, name, values=False) as typed:
        sheets = computed[title], typed[title]
        for sheet in sheets:
            # Some programs write a wrong size, and the rows beyond it would be lost.
            sheet.reset_dimensions()
        for values, written in zip(*(sheet.values for sheet in sheets), strict=True):
            # A script that writes a post starting with "=" leaves a formula that has no value.
            cells = zip(values, written, strict=True)
            yield [unescape(_cell(text if value is None else value)) for value, text in cells]


def _cell(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(" ".join(item.splitlines()) for item in value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    # JSON can spell half of a surrogate pair, which no file or database can hold.
    return "" if value is None else str(value).encode(errors="replace").decode()
