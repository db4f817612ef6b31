"""What the training and evaluation commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from seer_core.errors import InputError

DEFAULT_CACHE = Path(".cache/features")
DataFolder = Annotated[Path, typer.Option(help="The folder with posts/, emotion/ and captions/.")]
Cache = Annotated[Path, typer.Option(help="Where frozen features are kept between runs.")]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", "--table", help="A source in posts/; repeat for more. [default: all]"),
]
MetricsFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="A JSON file to write the figures into.")
]


def chosen(only: list[str] | None, sections: Sequence[str]) -> Sequence[str]:
    if unknown := set(only or ()) - set(sections):
        raise InputError(f"--only takes {', '.join(sections)}; not {unknown.pop()!r}.")
    return only or sections
