"""Whether attributions say what the model does, by deleting what they point at."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

import numpy as np
from PIL import Image
from scipy.stats import spearmanr
from tqdm.auto import tqdm

from seer_core.analyzer import Analyzer
from seer_core.inputs.post import Post, without_words
from seer_core.inputs.text import read
from training.features import open_image
from training.rows import PostRow, by_source

DELETED_SHARE = 0.2
LEAST_WORDS = 5
# A long post's rank correlation is taken over this many of its words.
MOST_LEFT_OUT = 12


def sample(rows: Sequence[PostRow], count: int) -> list[PostRow]:
    """Sources in turn, and one post of a group, so that no single picture fills the sample."""
    chance = random.Random(0)
    turns = [
        (turn, row)
        for alike in by_source(rows).values()
        for distinct in [list({row.group: row for row in alike}.values())]
        for turn, row in enumerate(chance.sample(distinct, len(distinct)))
    ]
    return [row for _, row in sorted(turns, key=lambda pair: pair[0])[:count]]


def as_post(row: PostRow) -> Post:
    return Post(row.text, row.image, row.comments)


def greyed(image: Image.Image, cells: Sequence[int], side: int) -> Image.Image:
    copy = image.copy()
    for row, column in (divmod(cell, side) for cell in cells):
        corners = np.array([column, row, column + 1, row + 1]) * np.tile(image.size, 2) / side
        copy.paste("grey", tuple(corners.round().astype(int)))
    return copy


def faithfulness(analyzer: Analyzer, rows: Sequence[PostRow], count: int) -> dict[str, Any]:
    found: dict[str, list[Any]] = {"words": [], "cells": [], "ranks": [], "gaps": []}
    chance = random.Random(0)
    for row in tqdm(sample(rows, count), desc="faithfulness"):
        for name, value in _measure(analyzer, row, chance).items():
            found[name].append(value)

    def deletion(pairs: list[tuple[float, float]]) -> dict[str, float] | None:
        if not pairs:
            return None
        top, at_random = map(mean, zip(*pairs, strict=True))
        return {"posts": len(pairs), "top": top, "random": at_random}

    return {
        "words": deletion(found["words"]),
        "cells": deletion(found["cells"]),
        "rank_correlation": float(np.nanmean(found["ranks"])) if found["ranks"] else None,
        "largest_source_gap": max(found["gaps"]),
    }


def _measure(analyzer: Analyzer, row: PostRow, chance: random.Random) -> dict[str, Any]:
    post = as_post(row)
    explanation = analyzer.explain(post)
    lean = math.copysign(1, explanation.logit)

    def drop(changed: Post) -> float:
        """How far the log-odds move against the lean."""
        p_fake = analyzer.analyze(changed).p_fake
        return lean * (explanation.logit - math.log(p_fake / (1 - p_fake)))

    def top_and_random(scores: list[float], delete: Callable[[list[int]], Post]) -> list[float]:
        places, count = range(len(scores)), math.ceil(DELETED_SHARE * len(scores))
        top = sorted(places, key=lambda place: -lean * scores[place])[:count]
        return [drop(delete(chosen)) for chosen in (top, chance.sample(places, count))]

    distance = abs(explanation.logit - explanation.baseline_logit)
    found: dict[str, Any] = {"gaps": abs(explanation.gap) / max(distance, 1e-3)}
    words = explanation.words

    def delete_words(places: list[int]) -> Post:
        text = without_words(row.text, [(words[p].start, words[p].end) for p in places])
        return replace(post, text=text if read(text).text else row.text)

    if len(words) >= LEAST_WORDS:
        found["words"] = top_and_random([word.score for word in words], delete_words)
        some = chance.sample(range(len(words)), min(MOST_LEFT_OUT, len(words)))
        drops = [drop(delete_words([place])) for place in some]
        found["ranks"] = spearmanr([lean * words[place].score for place in some], drops).statistic
    if row.image and (grid := explanation.image):
        image = open_image(row.image)
        found["cells"] = top_and_random(
            np.ravel(grid).tolist(),
            lambda cells: replace(post, image=greyed(image, cells, len(grid))),
        )
    return found


def agreement(
    fast: Analyzer, exact: Analyzer, rows: Sequence[PostRow], count: int
) -> dict[str, float]:
    """The int8 path against plain fp32."""
    posts = [as_post(row) for row in sample(rows, count)]
    pairs = [(fast.analyze(post), exact.analyze(post)) for post in tqdm(posts, desc="agreement")]
    shifts = [abs(first.p_fake - second.p_fake) for first, second in pairs]
    return {
        "posts": len(pairs),
        "same_verdict": mean(first.verdict == second.verdict for first, second in pairs),
        "mean_shift": mean(shifts),
        "largest_shift": max(shifts),
    }
