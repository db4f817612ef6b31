"""The one door for a post: its types and limits. `picture.py` decodes its image."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PIL import Image

from seer_core.errors import InputError
from seer_core.inputs.picture import ImageSource

MAX_CHARACTERS = 50_000
MAX_COMMENTS = 2_000


@dataclass(frozen=True)
class Post:
    """Text, an image (a path or a PIL image) or both, with readers' comments if there are any."""

    text: str | None = None
    image: ImageSource | None = None
    comments: Sequence[str] | None = ()

    def __post_init__(self) -> None:
        if not isinstance(self.text, str | None):
            raise InputError("The post's text must be a string.")
        if not isinstance(self.image, str | os.PathLike | Image.Image | None):
            raise InputError("The image must be a path or a PIL image.")
        comments = () if self.comments is None else self.comments
        listed = isinstance(comments, Sequence) and not isinstance(comments, str)
        if not listed or not all(isinstance(comment, str) for comment in comments):
            raise InputError("Comments must be a list of strings.")
        if len(comments) > MAX_COMMENTS:
            raise InputError(f"There are more than {MAX_COMMENTS:,} comments.")
        if any(len(text) > MAX_CHARACTERS for text in (self.text or "", *comments)):
            raise InputError(f"The text or a comment is over {MAX_CHARACTERS:,} characters long.")
        object.__setattr__(self, "comments", tuple(comments))
        # A table's empty cell means no image.
        object.__setattr__(self, "image", self.image or None)


def without_words(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def comment_lines(block: str | None) -> list[str]:
    """Comments as tables and the page hold them: one a line."""
    return [line for line in (block or "").splitlines() if line.strip()]
