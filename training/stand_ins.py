"""A caption takes ten times as long as all else about a picture, so training can limit them."""

import random
from pathlib import Path

from training.rows import CaptionRow
from training.tables import Data


def as_sentence(row: CaptionRow) -> str:
    """Ended as a generated caption is."""
    return f"{row.text.rstrip(' .')}."


def stand_ins(data: Data, most_generated: int | None) -> dict[Path, str]:
    """For all but a random few of the posts' pictures: a written caption, or else none."""
    if most_generated is None:
        return {}
    of_posts = list(dict.fromkeys(r.image for r in data.posts if r.image and r.split != "test"))
    random.Random(0).shuffle(of_posts)
    written = {row.image: as_sentence(row) for row in data.captions}
    # The caption experts learn from rated pictures, and need captions from somewhere.
    enough = {row.split for row in data.affect if row.image in written} >= {"train", "val"}
    others = [*written, *(row.image for row in data.affect if enough)]
    found = {path: written.get(path, "") for path in (*of_posts, *others)}
    for path in of_posts[:most_generated]:
        del found[path]
    return found
