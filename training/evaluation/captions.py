"""How much of a generated caption people also wrote, and how much of theirs it has."""

import random
import re
from collections.abc import Sequence
from statistics import mean

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from training.rows import by_source, grouped, in_split
from training.run import Run
from training.sampling import sampled_photos

READ_CAPTIONS = 60
CONSTANT_CAPTION = "A man and a dog."


def content_words(text: str) -> set[str]:
    """Without endings, so that "runs" is "running". A synonym does not count."""
    words = (word for word in re.findall("[a-z]+", text.lower()) if word not in ENGLISH_STOP_WORDS)
    stems = (re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word) for word in words)
    return {re.sub(r"(\w)\1$", r"\1", stem) for stem in stems if len(stem) > 1}


def overlap(caption: str, written: Sequence[str]) -> tuple[float, float]:
    """The share of its words that anyone used, and the best share that it has of one person's."""
    ours, theirs = content_words(caption), [content_words(text) for text in written]
    used = len(ours & set().union(*theirs)) / max(len(ours), 1)
    return used, max(len(ours & words) / max(len(words), 1) for words in theirs)


def captions_to_read(run: Run, split: str) -> dict[str, str]:
    """By file name: pictures of the sources that have no train rows, for a reader to judge."""
    rows, known = in_split(run.data.posts, split), by_source(in_split(run.data.posts, "train"))
    pool = sorted({row.image for row in rows if row.image and row.source not in known})
    paths = random.Random(0).sample(pool, min(READ_CAPTIONS, len(pool)))
    return dict(zip((path.name for path in paths), run.features.captions(paths), strict=True))


def caption(run: Run, split: str) -> dict[str, dict[str, float]]:
    results: dict[str, dict[str, float]] = {}
    for source, rows in by_source(in_split(run.data.captions, split)).items():
        by_image = grouped(rows, lambda row: row.image)
        paths = [row.image for row in sampled_photos(rows)]
        written = [[row.text for row in by_image[path]] for path in paths]
        results[source] = {"images": len(paths)}
        candidates = {
            "": run.features.captions(paths),
            "constant_": [CONSTANT_CAPTION] * len(paths),
        }
        for prefix, captions in candidates.items():
            used, has = map(mean, zip(*map(overlap, captions, written), strict=True))
            results[source] |= {f"{prefix}used_by_a_person": used, f"{prefix}has_of_closest": has}
    return results
