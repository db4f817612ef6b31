"""Tune the text path on many sources, and hold it steady against changes that mean nothing."""

import random
from collections.abc import Sequence
from itertools import count
from math import nan
from statistics import mean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.config import ModelConfig
from seer_core.encoders.text import TextEncoder
from seer_core.report import SIGNAL_WORDS
from training.loop import batches_by_length, fit
from training.metrics import source_aurocs
from training.rows import ClaimRow, PostRow, in_split
from training.sampling import draw_epoch, expected_draws, story_weights
from training.text.path import TextPath
from training.text.variation import Variation
from training.written import WRITTEN

BATCH, BATCHES_A_STEP = 16, 3
# A small data set is repeated, in smaller batches, or it would be over before anything is learned.
LEAST_DRAWS, LEAST_BATCHES = 1200, 240
HEAD_RATE, LABEL_SMOOTHING = 5e-4, 0.02
# Under untrained heads, or held steady too soon, the encoder learns one answer for every text.
HEADS_ALONE_STEPS, STEADYING_STEPS = 40, 400
CLAIMS_AN_EPOCH = 1500
LONGEST_HARMLESS = 70  # bytes
UNKNOWN = (nan,) * len(SIGNAL_WORDS)


class Tuning(NamedTuple):
    epochs: float = 3
    rate: float = 4e-4  # of the change to the encoder
    steadiness: float = 0.35  # the weight of the squared shift that a variation causes
    paired: float = 0.4  # the share of posts that are read twice, to measure that shift
    varied: float = 0.5  # the share of the others that are read only as a variation
    written_draws: float = 3.0  # of each written post, in an epoch
    seed: int = 0


class Lesson(NamedTuple):
    text: str
    fake: float  # this and each signal are NaN where unknown
    signals: tuple[float, ...]
    variant: str | None = None


class Material(NamedTuple):
    posts: Sequence[PostRow]  # `train` rows teach, and `val` rows choose the epoch
    claims: Sequence[ClaimRow]
    swaps: Sequence[Sequence[str]]
    favoured: Sequence[str] = ()


def tune(config: ModelConfig, encoder: TextEncoder, material: Material, tuning: Tuning) -> TextPath:
    random.seed(tuning.seed)
    torch.manual_seed(tuning.seed)
    train, val = (
        [row for row in in_split(material.posts, split) if row.text] for split in ("train", "val")
    )
    epochs = max(round(tuning.epochs), 1)
    lessons = [*map(_lesson, train)]
    draws = _draws(train, material.favoured, tuning) * tuning.epochs / epochs
    claims = [
        Lesson(row.text, nan, (row.checkable, *UNKNOWN[1:]))
        for row in in_split(material.claims, "train")
    ]
    vary = Variation(material.swaps, _harmless(train))
    path, counter = TextPath(config, encoder).to(encoder.bert.device), count()

    def varied(lesson: Lesson) -> Lesson:
        if random.random() < tuning.paired:
            return lesson._replace(variant=vary(lesson.text))
        if random.random() < tuning.varied:
            return lesson._replace(text=vary(lesson.text))
        return lesson

    def tokens(lesson: Lesson) -> int:
        return max(len(encoder.tokenize(text).ids) for text in (lesson.text, lesson.variant or ""))

    def steps() -> list[list[list[Lesson]]]:
        drawn = [lessons[index] for index in draw_epoch(draws)]
        drawn += random.sample(claims, min(CLAIMS_AN_EPOCH, len(claims)))
        drawn = [*map(varied, drawn)]
        size = min(len(drawn) // LEAST_BATCHES, BATCH)
        order = batches_by_length([*map(tokens, drawn)], size)
        batches = [[drawn[index] for index in indices] for indices in order]
        # A batch of like length is mostly from one source, so a step takes several.
        return [batches[n : n + BATCHES_A_STEP] for n in range(0, len(batches), BATCHES_A_STEP)]

    def batch_loss(batch: list[Lesson], steadiness: float) -> Tensor:
        variants = {n: lesson.variant for n, lesson in enumerate(batch) if lesson.variant}
        logits, signals = path(encoder, [*(lesson.text for lesson in batch), *variants.values()])
        read = batch + [batch[n] for n in variants]
        shifts = logits[len(batch) :] - logits[[*variants]]
        return (
            _known_loss(logits, torch.tensor([lesson.fake for lesson in read]))
            + _known_loss(signals, torch.tensor([lesson.signals for lesson in read]))
            + steadiness * shifts.square().sum() / max(len(shifts), 1)
        )

    def loss(step: list[list[Lesson]]) -> Tensor:
        done = next(counter)
        # Dropout would count as a shift, and be cured by never being sure.
        path.eval()
        path.tuning.requires_grad_(done >= HEADS_ALONE_STEPS)
        steadiness = tuning.steadiness * min(done / STEADYING_STEPS, 1) ** 2
        losses = torch.stack([batch_loss(batch, steadiness) for batch in step])
        # With nothing to go on the answer is even odds, which is where attributions start.
        return losses.mean() + 0.01 * path.without_text().square()

    def validate() -> float:
        if epochs == 1:
            return 0
        return mean(source_aurocs(val, path.logits(encoder, [row.text for row in val])).values())

    groups = [
        {"params": [value], "lr": tuning.rate if name.startswith("tuning") else HEAD_RATE}
        for name, value in path.named_parameters()
    ]
    fit("text", path, steps, loss, validate, epochs=epochs, rate=HEAD_RATE, groups=groups)
    return path


def _lesson(row: PostRow) -> Lesson:
    return Lesson(row.text, abs(row.fake - LABEL_SMOOTHING), (*map(float, row.signals),) or UNKNOWN)


def _draws(rows: Sequence[PostRow], favoured: Sequence[str], tuning: Tuning) -> Tensor:
    """Written posts are balanced already."""
    public = torch.tensor([row.source != WRITTEN for row in rows])
    draws = torch.full((len(rows),), tuning.written_draws)
    if found := [row for row in rows if row.source != WRITTEN]:
        draws[public] = expected_draws(found, story_weights(found))
    draws[torch.tensor([row.source in favoured for row in rows])] *= 2
    return draws * max(1, LEAST_DRAWS / float(draws.sum()))


def _harmless(rows: Sequence[PostRow]) -> list[str]:
    chatter = (row for row in rows if row.source_label == "chatter" and not any(row.signals))
    return [row.text for row in chatter if len(row.text.encode()) <= LONGEST_HARMLESS]


def _known_loss(logits: Tensor, targets: Tensor) -> Tensor:
    targets = targets.to(logits)
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), weight=~targets.isnan() * 1.0, reduction="none"
    )
    return losses.sum() / len(logits)
