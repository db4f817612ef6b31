"""Values of JSON and of workbooks, as the text that a person sees in them."""

import ast
import json
import math
from collections.abc import Iterator
from typing import Any

from seer_core.inputs.post import MAX_CHARACTERS, comment_lines

TEXT_KEYS = ("text", "body", "message", "content")
DEEPEST = 8


def as_cell(value: Any) -> str:
    if isinstance(value, list) and None not in (pieces := [_text_of(item) for item in value]):
        texts = [piece or "" for piece in pieces]
        # Telegram cuts one message into pieces wherever its formatting changes.
        if any(isinstance(item, dict) and item.keys() >= {"type", "text"} for item in value):
            return as_cell("".join(texts))
        return as_cell("\n".join(" ".join(text.splitlines()) for text in texts))
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and 1e15 <= abs(value) < 1e25:
        # Excel keeps 15 digits of a long id, and a float would invent others after them.
        digits, _, power = f"{value:.14e}".replace(".", "").partition("e")
        return digits + "0" * (int(power) - 14)
    # JSON can spell half of a surrogate pair, which no file or database can hold.
    return str(value).encode(errors="replace").decode()


def _text_of(item: Any) -> str | None:
    found = (item.get(key) for key in TEXT_KEYS) if isinstance(item, dict) else [item]
    return next((each for each in found if isinstance(each, str)), None)


def flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys become names such as `data.legacy.full_text`."""
    for key, value in record.items():
        if isinstance(value, dict) and value and prefix.count(".") < DEEPEST:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield as_cell(prefix + key), value


def comments_in(cell: str) -> list[str]:
    """One a line, or a list as JSON or pandas writes it."""
    if cell.lstrip().startswith("[") and len(cell) <= 40 * MAX_CHARACTERS:
        for parse in (json.loads, ast.literal_eval):
            try:
                listed = parse(cell.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            if isinstance(listed, list) and None not in map(_text_of, listed):
                return comment_lines(as_cell([_text_of(item) for item in listed]))
    return comment_lines(cell)
