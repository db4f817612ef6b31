"""`python -m training`"""

from pathlib import Path
from typing import Annotated

import typer

from seer_core.cli import command_line, run
from seer_core.errors import InputError
from training.options import (
    DEFAULT_CACHE,
    Cache,
    Changes,
    DataFolder,
    Favoured,
    LeftOut,
    Preset,
    Sources,
    TextEpochs,
    Written,
)
from training.presets import configure

app = command_line()


@app.command()
def train(
    data: DataFolder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The checkpoint folder to write.")],
    preset: Preset = "compact",
    source: Sources = None,
    leave_out: LeftOut = None,
    favour: Favoured = None,
    written: Written = True,
    captions: Annotated[
        int | None,
        typer.Option(min=0, help="Generate captions for only this many pictures. [default: all]"),
    ] = None,
    change: Changes = None,
    start: Annotated[Path | None, typer.Option(help="Keep this checkpoint's early stages.")] = None,
    redo_from: Annotated[
        str | None, typer.Option(help="With --start: the first stage to run.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Of the network, after the text stage.")] = 4,
    text_epochs: TextEpochs = 3,
    seed: int = 0,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Train every part of a checkpoint."""
    from seer_core.pipeline import checkpoint
    from training import recipe
    from training.tables import Data, Mix
    from training.text.tuning import Tuning

    if bool(start) != bool(redo_from) or (start and change):
        raise InputError("--start and --redo-from go together, and without --set.")
    config = configure(preset, change or [])
    sources = Data(data, Mix(source or (), leave_out or (), favour or (), written))
    checkpoint.make_folder(output)
    tuning = Tuning(text_epochs, seed=seed)
    model = recipe.train(config, sources, cache, epochs, tuning, captions, start, redo_from)
    checkpoint.save(output, model)
    print(f"Wrote the checkpoint to {output}.")


if __name__ == "__main__":
    run(app)
