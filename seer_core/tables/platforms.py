"""Where X's and Meta's downloads of an account keep a post's text and picture."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from seer_core.tables.cells import DEEPEST
from seer_core.tables.columns import ATTACHED, ROLE_OF, plain

# X's files are JSON, assigned to a variable.
SCRIPT_OPENING = re.compile(r"\s*window\.YTD\.[\w.]+\s*=")
# Among the hundreds of files in a whole download.
POSTS_FILE = re.compile(r"(tweets?(-part\d+)?\.js|(your_)?posts_(\w+_)?\d+\.json)")
PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".heic")


def with_post(record: dict[str, Any]) -> dict[str, Any]:
    """The record, with `text` and the first picture at its top if it is one of theirs."""
    if isinstance(tweet := record.get("tweet"), dict):
        links = _strings(tweet, "extended_entities", "media", "media_url_https")
        named = (f"tweets_media/{tweet.get('id_str')}-{link.rpartition('/')[2]}" for link in links)
        return record | _picture(named)
    if not _is_metas(record):
        return record
    record = _respelt(record)
    if "sender_name" in record:
        return record | _picture(_strings(record, "photos", "uri"))
    if "media" in record:
        # On Instagram a single picture has the words; an album has its own.
        texts = [*_strings(record, "title"), *_strings(record, "media", "title")]
        files = _strings(record, "media", "uri")
    else:
        # On Facebook `title` is only "Ann added a new photo."
        media = "attachments", "data", "media"
        places = ("data", "post"), ("data", "comment", "comment"), (*media, "description")
        texts = [text for place in places for text in _strings(record, *place)]
        files = _strings(record, *media, "uri")
    return {"text": next(iter(texts), "")} | record | _picture(files)


def _is_metas(record: dict[str, Any]) -> bool:
    if any(isinstance(record.get(key), list) for key in ("data", "attachments")):
        worded = any(ROLE_OF.get(plain(key)) == "text" for key in record.keys() - {"title"})
        return "timestamp" in record and not worded
    media = record.get("media")
    first = media[0] if isinstance(media, list) and media else None
    pictured = isinstance(first, dict) and first.keys() >= {"uri", "creation_timestamp"}
    return pictured or record.keys() >= {"sender_name", "timestamp_ms"}


def _picture(files: Iterator[str]) -> dict[str, str]:
    own = (file for file in files if file.lower().endswith(PICTURE_ENDINGS) and "://" not in file)
    return {ATTACHED: file} if (file := next(own, None)) else {}


def _strings(value: Any, *keys: str) -> Iterator[str]:
    """Those at the end of the keys, through any lists on the way."""
    for each in value if isinstance(value, list) else [value]:
        if keys and isinstance(each, dict):
            yield from _strings(each.get(keys[0]), *keys[1:])
        elif not keys and isinstance(each, str) and each:
            yield each


def _respelt(value: Any, depth: int = 0) -> Any:
    if isinstance(value, dict) and depth < DEEPEST:
        return {key: _respelt(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list) and depth < DEEPEST:
        return [_respelt(each, depth + 1) for each in value]
    if isinstance(value, str):
        # Meta writes each byte of UTF-8 as a character of its own.
        with suppress(UnicodeError):
            return value.encode("latin-1").decode()
    return value
