"""What the training and evaluation commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from seer_core.errors import InputError
from training.presets import PRESETS

DEFAULT_CACHE = Path(".cache/features")
DataFolder = Annotated[Path, typer.Option(help="The folder with posts/, emotion/ and captions/.")]
Cache = Annotated[Path, typer.Option(help="Where frozen features are kept between runs.")]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", "--table", help="A source in posts/; repeat for more. [default: all]"),
]
LeftOut = Annotated[
    list[str] | None,
    typer.Option("--leave-out", help="A source that calibrates and is never trained on; repeat."),
]
Favoured = Annotated[
    list[str] | None,
    typer.Option(help="A source that the text stage reads twice as often; repeat."),
]
Written = Annotated[bool, typer.Option(help="Also learn from SEER's own model-written posts.")]
TextEpochs = Annotated[float, typer.Option(min=0.25, help="Of the text stage.")]
Preset = Annotated[str, typer.Option(help=" or ".join(PRESETS))]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", help="Change the preset, as in network.experts=5; repeat for more."),
]
MetricsFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="A JSON file to write the figures into.")
]


def chosen(only: list[str] | None, sections: Sequence[str]) -> Sequence[str]:
    if unknown := set(only or ()) - set(sections):
        raise InputError(f"--only takes {', '.join(sections)}; not {unknown.pop()!r}.")
    return only or sections
