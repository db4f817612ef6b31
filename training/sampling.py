"""How much each labelled post counts."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import torch
from torch import Tensor

from training.rows import CaptionRow, PostRow
from training.stories import retellings

# A source of n groups gives sqrt(n * TYPICAL_GROUPS) posts an epoch: small sources are repeated
# and large ones sampled, so that none drowns another.
TYPICAL_GROUPS = 4500
MOST_DRAWS, MOST_REPEATS = 5000, 4
MEASURED_PHOTOS = 120


def source_masks(rows: Sequence[PostRow]) -> dict[str, Tensor]:
    sources = sorted({row.source for row in rows})
    return {source: torch.tensor([row.source == source for row in rows]) for source in sources}


def label_masks(rows: Sequence[PostRow]) -> list[tuple[Tensor, Tensor]]:
    """For each source, its real rows and its fake rows."""
    fake = torch.tensor([row.fake for row in rows])
    return [(inside & ~fake, inside & fake) for inside in source_masks(rows).values()]


def group_weights(rows: Sequence[PostRow]) -> Tensor:
    """Copies of one story or picture share a weight of 1."""
    sizes = Counter((row.source, row.group) for row in rows)
    return torch.tensor([1 / sizes[row.source, row.group] for row in rows])


def balanced_weights(rows: Sequence[PostRow]) -> Tensor:
    """Each label of each source counts the same. They sum to the number of rows."""
    weights = group_weights(rows)
    for side in (side for sides in label_masks(rows) for side in sides):
        weights[side] /= weights[side].sum()
    return weights / weights.mean()


def story_weights(rows: Sequence[PostRow]) -> Tensor:
    """Group weights, lowered further so that n retellings of a story count as the root of n."""
    weights = group_weights(rows)
    for mask in source_masks(rows).values():
        texts = [row.text for row in compress(rows, mask.tolist())]
        told = torch.from_numpy(retellings(texts, texts)).clamp(min=1)
        weights[mask] = weights[mask].minimum(told.rsqrt())
    return weights


def expected_draws(rows: Sequence[PostRow], weights: Tensor | None = None) -> Tensor:
    """Draws per epoch. Each source is half fake, so knowing the source gives no hint."""
    draws = group_weights(rows) if weights is None else weights.clone()
    for real, fake in label_masks(rows):
        groups = float(draws[real | fake].sum())
        quota = min((groups * TYPICAL_GROUPS) ** 0.5, MOST_DRAWS, groups * MOST_REPEATS)
        for side in (real, fake):
            draws[side] *= quota / 2 / draws[side].sum()
    return draws


def draw_epoch(draws: Tensor) -> list[int]:
    return [
        i for i, share in enumerate(draws.tolist()) for _ in range(int(share + random.random()))
    ]


def sampled_photos(rows: Sequence[CaptionRow]) -> list[CaptionRow]:
    """One caption each of the photos that are measured, since generating captions is slow."""
    one_each = list({row.image: row for row in rows}.values())
    return random.Random(0).sample(one_each, min(MEASURED_PHOTOS, len(one_each)))
