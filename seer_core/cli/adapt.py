"""`seer adapt`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from seer_core.cli import loading
from seer_core.cli.options import Captioner, Checkpoint, ColumnChoices, open_table, report_left_out
from seer_core.errors import InputError
from seer_core.runtime.catalogue import BUILT_IN


def adapt(
    posts: Annotated[Path, typer.Argument(help="A table with a label column: real or fake.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new checkpoint folder.")],
    column: ColumnChoices = None,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
) -> None:
    """Fit the model's head to your own labelled posts."""
    from tqdm.auto import tqdm

    from seer_core.desk.adapting.adapt import adapt, check_enough
    from seer_core.desk.adapting.examples import labelled_posts
    from seer_core.pipeline.checkpoint import is_vacant

    if not is_vacant(output):
        raise InputError(f"{output} is not empty. Choose a new folder for the checkpoint.")
    labelled = labelled_posts(open_table(posts, column))
    check_enough([each.fake for each in labelled], range(len(labelled)))
    track = partial(tqdm, total=len(labelled), unit="post", disable=None)
    outcome = adapt(loading.load_analyzer(checkpoint).using(captioner), labelled, output, track)
    report_left_out(outcome.problems)
    print("\n".join(outcome.lines()))
    if outcome.model:
        print(f"Wrote the checkpoint to {output}. Use it with --checkpoint.")
