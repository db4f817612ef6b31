"""Weigh the opinions into one probability, and set where "unclear" ends, on validation posts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import torch
from torch import Tensor

from seer_core.network.batch import Evidence
from seer_core.pipeline.calibration import POOLED_PRECISION, Cases, fit_blend, lowest_decisive
from training.run import Run
from training.sampling import everyday_posts, group_weights, label_masks, source_masks
from training.stories import retellings
from training.tables import PostRow, in_split

SOURCE_PRECISION, LEAST_SOURCE_GROUPS = 0.88, 100
# A source can earn whole trust only from this many independent validation groups.
CONVINCING_GROUPS = 200
EVERYDAY_SHARE = 0.1
# The part of each source's weight that goes to stories which training has not seen.
NEW_STORY_SHARE, LEAST_NEW_STORIES = 0.67, 20


def calibrate(run: Run) -> None:
    model, rows = run.model, in_split(run.data.posts, "val")
    posts, fake = run.evidence(rows), torch.tensor([float(row.fake) for row in rows])
    weights = new_story_weights(rows, in_split(run.data.posts, "train"))
    pictured = [bool(post.text and post.image) for post in posts]
    harmless = run.evidence(everyday_posts(run.data, "val", int(EVERYDAY_SHARE * len(rows))))
    harmless += _pictures_alone(harmless)

    everything = [*posts, *_pictures_alone(posts), *harmless]
    cases = Cases(
        run.opinions(everything),
        run.resemblance(everything),
        torch.cat([fake, fake[pictured], torch.full((len(harmless),), 0.5)]),
        torch.cat([weights, _balanced([*compress(rows, pictured)]), torch.ones(len(harmless))]),
        run.pushes(everything),
    )
    groups = [
        len({r.group for r in rows if r.source == source}) for source in model.config.trained_on
    ]
    blend, reliability = fit_blend(cases, [count > 0 for count in groups])
    proof = torch.tensor(groups) / min(CONVINCING_GROUPS, max(groups))
    model.familiarity.reliability.copy_(reliability * proof.clamp(max=1))
    model.record(blend=blend.tolist())
    chances = cases.logits(blend, model.familiarity.reliability)[: len(rows)].sigmoid()
    model.record(decisive=choose_decisive(rows, chances, weights))


def _pictures_alone(posts: Sequence[Evidence]) -> list[Evidence]:
    return [replace(post, text=None, comments=None) for post in posts if post.text and post.image]


def new_story_weights(rows: Sequence[PostRow], train: Sequence[PostRow]) -> Tensor:
    """Most validation fakes retell a training story, and most fakes met in use do not."""
    weights, new = group_weights(rows), torch.zeros(len(rows), dtype=torch.bool)
    for source, mask in source_masks(rows).items():
        texts = [row.text for row in compress(rows, mask.tolist())]
        known = [row.text for row in train if row.source == source]
        new[mask] = torch.from_numpy(retellings(texts, known)) == 0
    for side in (side for sides in label_masks(rows) for side in sides):
        whole, unseen = float(weights[side].sum()), float(weights[side & new].sum())
        if unseen >= LEAST_NEW_STORIES:
            weights[side] *= 1 - NEW_STORY_SHARE + NEW_STORY_SHARE * new[side] * whole / unseen
    return weights


def _balanced(rows: Sequence[PostRow]) -> Tensor:
    """Weights under which each source is half fake, so a picture earns nothing for its origin."""
    weights = group_weights(rows)
    for sides in label_masks(rows):
        smaller = min(float(weights[side].sum()) for side in sides)
        for side in sides:
            weights[side] *= smaller / weights[side].sum()
    return weights


def choose_decisive(rows: Sequence[PostRow], p_fake: Tensor, weights: Tensor) -> float:
    sources = [weights * mask for mask in source_masks(rows).values()]
    demands = [
        (source, SOURCE_PRECISION) for source in sources if source.sum() >= LEAST_SOURCE_GROUPS
    ]
    fake = torch.tensor([row.fake for row in rows])
    return lowest_decisive(p_fake, fake, [(weights, POOLED_PRECISION), *demands])
