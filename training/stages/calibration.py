"""Weigh the opinions into one probability, and set where "unclear" ends, on validation posts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn import functional

from seer_core.blend import blended_logit
from seer_core.familiarity import Resemblance
from seer_core.network.batch import Evidence
from training.run import Run
from training.sampling import everyday_posts, group_weights, label_masks, table_masks
from training.stories import retellings
from training.tables import PostRow, in_split

# Validation posts share events with training posts, so these stand above what is wanted in use.
POOLED_PRECISION, TABLE_PRECISION = 0.95, 0.88
LEAST_DECISIVE = 0.8
LEAST_TABLE_GROUPS = 100
# A table can earn whole trust only from this many independent validation groups.
CONVINCING_GROUPS = 200
EVERYDAY_SHARE = 0.1
# The part of each table's weight that goes to stories which training has not seen.
NEW_STORY_SHARE, LEAST_NEW_STORIES = 0.67, 20
# Keeps the weights finite when posts are few, and each table's near those that all share.
PENALTY = 2.0


class Cases(NamedTuple):
    opinions: Tensor
    resemblance: Resemblance
    fake: Tensor  # 0.5 where a post is neither
    weights: Tensor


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
    )
    groups = [len({r.group for r in rows if r.table == table}) for table in model.config.trained_on]
    blend, reliability = fit_blend(cases, [count > 0 for count in groups])
    proof = torch.tensor(groups) / min(CONVINCING_GROUPS, max(groups))
    model.familiarity.reliability.copy_(reliability * proof.clamp(max=1))
    model.record(blend=blend.tolist())
    chances = model.blend(cases.opinions, cases.resemblance)[: len(rows)].sigmoid()
    model.record(decisive=choose_decisive(rows, chances, weights))


def _pictures_alone(posts: Sequence[Evidence]) -> list[Evidence]:
    return [replace(post, text=None, comments=None) for post in posts if post.text and post.image]


def new_story_weights(rows: Sequence[PostRow], train: Sequence[PostRow]) -> Tensor:
    """Most validation fakes retell a training story, and most fakes met in use do not."""
    weights, new = group_weights(rows), torch.zeros(len(rows), dtype=torch.bool)
    for table, mask in table_masks(rows).items():
        texts = [row.text for row in compress(rows, mask.tolist())]
        known = [row.text for row in train if row.table == table]
        new[mask] = torch.from_numpy(retellings(texts, known)) == 0
    for side in (side for sides in label_masks(rows) for side in sides):
        whole, unseen = float(weights[side].sum()), float(weights[side & new].sum())
        if unseen >= LEAST_NEW_STORIES:
            weights[side] *= 1 - NEW_STORY_SHARE + NEW_STORY_SHARE * new[side] * whole / unseen
    return weights


def _balanced(rows: Sequence[PostRow]) -> Tensor:
    """Weights under which each table is half fake, so a picture earns nothing for its source."""
    weights = group_weights(rows)
    for sides in label_masks(rows):
        smaller = min(float(weights[side].sum()) for side in sides)
        for side in sides:
            weights[side] *= smaller / weights[side].sum()
    return weights


def fit_blend(cases: Cases, validated: Sequence[bool]) -> tuple[Tensor, Tensor]:
    """Each table's weights for the opinions, and its reliability, by logistic regression.

    No weight is negative, so resembling a table where most posts are real earns nothing. A table
    that was never validated gets no reliability.
    """
    tables, count = len(validated), cases.opinions.shape[1]

    def unpack(values: Tensor) -> tuple[Tensor, Tensor]:
        return values[tables:].view(tables + 1, count), values[:tables]

    @torch.enable_grad()
    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        values = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        blend, reliability = unpack(values)
        logits = blended_logit(cases.opinions, cases.resemblance, blend, reliability)
        losses = functional.binary_cross_entropy_with_logits(logits, cases.fake, reduction="none")
        shared = blend[:-1].mean(0)
        size = sum(part.square().sum() for part in (shared, blend[:-1] - shared, blend[-1]))
        total = cases.weights @ losses + PENALTY * size
        return total.item(), torch.autograd.grad(total, values)[0].double().numpy()

    bounds = [(0.0, float(known)) for known in validated] + [(0, np.inf)] * (tables + 1) * count
    start = np.array([*validated] + [0.5] * (tables + 1) * count)
    return unpack(torch.tensor(minimize(loss, start, jac=True, bounds=bounds).x).float())


def choose_decisive(rows: Sequence[PostRow], p_fake: Tensor, weights: Tensor) -> float:
    """The lowest confidence at which decisive verdicts are right often enough."""
    right = (p_fake > 0.5) == torch.tensor([row.fake for row in rows])
    tables = table_masks(rows).values()
    demands = [(torch.ones_like(right), POOLED_PRECISION)]
    demands += [
        (mask, TABLE_PRECISION) for mask in tables if weights[mask].sum() >= LEAST_TABLE_GROUPS
    ]
    for percent in range(round(LEAST_DECISIVE * 100), 100):
        decided = weights * (torch.maximum(p_fake, 1 - p_fake) >= percent / 100)
        if all(
            (decided * right)[mask].sum() >= least * decided[mask].sum() for mask, least in demands
        ):
            return percent / 100
    return 1.0
