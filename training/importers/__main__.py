"""`python -m training.importers`"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from seer_core.cli import command_line, run
from seer_core.errors import InputError
from training.importers import fakeddit, mediaeval, weibo
from training.importers.grouping import groups_of, splits_of
from training.importers.writing import write_table

app = command_line()
READERS = {"mediaeval": mediaeval.read, "weibo": weibo.read, "fakeddit": fakeddit.read}


@app.command()
def convert(
    dataset: Literal["mediaeval", "weibo", "fakeddit"],
    source: Annotated[Path, typer.Argument(help="The folder of the unpacked data set.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="DATA/posts/NAME.csv")],
) -> None:
    """Turn a public data set, as published, into a table of posts."""
    if not source.is_dir():
        raise InputError(f"There is no folder at {source}.")
    if output.suffix != ".csv":
        raise InputError(f"{output} must end in .csv, or training will not find it.")
    posts = READERS[dataset](source.resolve())
    if not posts:
        raise InputError(f"The files in {source} have no posts.")
    groups = groups_of(posts)
    splits = splits_of(posts, groups)
    write_table(output, posts, groups, splits)
    sizes = Counter(splits)
    print(
        f"Wrote {len(posts):,} posts to {output}: "
        f"{sizes['train']:,} train, {sizes['val']:,} val, {sizes['test']:,} test. "
        f"The image file is absent for {sum(post.image is None for post in posts):,}."
    )


if __name__ == "__main__":
    run(app)
