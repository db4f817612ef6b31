"""`python -m training`"""

from pathlib import Path
from typing import Annotated

import typer

from seer_core.cli import command_line, run
from seer_core.errors import InputError
from training.options import DEFAULT_CACHE, Cache, DataFolder, Sources
from training.presets import PRESETS

app = command_line()


@app.command()
def train(
    data: DataFolder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The checkpoint folder to write.")],
    preset: Annotated[str, typer.Option(help=" or ".join(PRESETS))] = "compact",
    source: Sources = None,
    distrust: Annotated[
        list[str] | None,
        typer.Option(help="A source of posts/ whose like should stay unclear; repeat for more."),
    ] = None,
    captions: Annotated[
        int | None,
        typer.Option(min=0, help="Generate captions for only this many pictures. [default: all]"),
    ] = None,
    change: Annotated[
        list[str] | None,
        typer.Option("--set", help="Change the preset, as in network.experts=5; repeat for more."),
    ] = None,
    start: Annotated[Path | None, typer.Option(help="Keep this checkpoint's early stages.")] = None,
    redo_from: Annotated[
        str | None, typer.Option(help="With --start: the first stage to run.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Of the network.")] = 4,
    seed: int = 0,
    cache: Cache = DEFAULT_CACHE,
) -> None:
    """Train every part of a checkpoint."""
    from seer_core.pipeline import checkpoint
    from training import recipe
    from training.tables import Data

    if bool(start) != bool(redo_from) or (start and change):
        raise InputError("--start and --redo-from go together, and without --set.")
    config, sources = (
        recipe.configure(preset, change or []),
        Data(data, source or [], distrust or []),
    )
    checkpoint.make_folder(output)
    model = recipe.train(config, sources, cache, epochs, seed, captions, start, redo_from)
    checkpoint.save(output, model)
    print(f"Wrote the checkpoint to {output}.")


if __name__ == "__main__":
    run(app)
