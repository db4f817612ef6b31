"""Teach the mismatch with swapped pictures, near and far, and which pictures cannot mismatch."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from seer_core.network.layers import unit
from seer_core.pipeline.mismatch import PROMPTS
from seer_core.pipeline.probe import Probe
from seer_core.pipeline.regression import Regression
from training.features import Picture
from training.plain_pictures import plain_pictures
from training.rows import CaptionRow, by_source, in_split
from training.run import Run

SWAP_STRENGTH, DEPICTS_STRENGTH = 3e-4, 1e-2
LEAST_PAIRS = 20
# Above these cosines, two pictures or two texts are taken for copies, and are not swapped.
SAME_PICTURE, SAME_TEXT = 0.8, 0.9
MOST_DRAWN = 160
# By a written caption. A poster may be either, and teaches nothing.
PLAIN = re.compile(r"an? (screenshot|document|logo|chart)(?!.*(game|photo|picture of|cartoon))")
EITHER = re.compile(r"an? (screenshot|document|logo|chart|poster)")


def train_mismatch(run: Run) -> None:
    mismatch, captions = run.model.mismatch, in_split(run.data.captions, "train")
    posts = [
        CaptionRow(row.source, row.split, row.image, row.text)
        for row in in_split(run.data.posts, "train")
        if row.image and row.text and not row.fake
    ]
    # Captions fit their pictures better than posts do, so they serve only where posts are few.
    rows = posts if len({row.image for row in posts}) >= LEAST_PAIRS else posts + captions
    rows = list({(row.source, row.image): row for row in rows}.values())
    _learn_what_depicts(run, rows, captions)

    for side, embeddings in enumerate(run.pair_embeddings(rows)):
        mismatch.centres[side] = embeddings.mean(0)
        variances, axes = torch.linalg.eigh(mismatch.distinctive(side, embeddings).T.cov())
        mismatch.whitening[side] = axes * (variances / variances.mean() + 1).rsqrt() @ axes.T

    true, swapped = zip(
        *(_true_and_swapped(run, each) for each in by_source(rows).values()), strict=True
    )
    # A source counts by the root of its size, so that a small one in another language is heard.
    weights = [len(each) ** -0.5 for each in (*swapped, *true) for _ in each]
    _fit(mismatch.swapped, torch.cat(swapped), torch.cat(true), SWAP_STRENGTH, np.array(weights))
    pairing = mismatch(*run.pair_embeddings(rows))
    mismatch.usual.copy_(pairing.swapped @ pairing.depicts / pairing.depicts.sum())


def _true_and_swapped(run: Run, rows: Sequence[CaptionRow]) -> tuple[Tensor, Tensor]:
    """Each text takes the picture of the most similar text of its source, and a random one."""
    (w_c, v_c), features = run.pair_embeddings(rows), run.model.mismatch.features
    sentences = unit(run.sentences([row.text for row in rows]))
    pictures, likeness = unit(v_c - v_c.mean(0)), sentences @ sentences.T
    copies = (pictures @ pictures.T > SAME_PICTURE) | (likeness > SAME_TEXT)
    near, far = (x.masked_fill(copies, -1).argmax(1) for x in (likeness, torch.rand_like(likeness)))
    return features(w_c, v_c), torch.cat([features(w_c, v_c[others]) for others in (near, far)])


def _learn_what_depicts(
    run: Run, pairs: Sequence[CaptionRow], captions: Sequence[CaptionRow]
) -> None:
    run.model.mismatch.prompts.copy_(unit(run.prompts(PROMPTS)))
    written = {row.image: row.text for row in captions}
    scenes = [path for path, text in written.items() if not EITHER.match(text)]
    drawn = plain_pictures([row.text for row in pairs], min(MOST_DRAWN, len(pairs)), seed=0)
    plain: list[Picture] = [*drawn, *(path for path, text in written.items() if PLAIN.match(text))]
    positive = run.image_embeddings(scenes or [row.image for row in pairs])
    negative = run.image_embeddings(plain)
    _fit(
        run.model.mismatch.scene,
        positive,
        negative,
        DEPICTS_STRENGTH,
        np.ones(len(positive) + len(negative)),
    )


def _fit(
    probe: Probe, positive: Tensor, negative: Tensor, strength: float, weights: np.ndarray
) -> None:
    """`weights` are for the positives, then the negatives. The two sides count equally."""
    inputs, labels = [*positive, *negative], np.arange(len(weights)) < len(positive)
    balanced = weights * len(weights) / 2 / np.bincount(labels, weights)[labels.astype(int)]
    regression = Regression(probe, inputs)
    regression.apply(regression.fit(regression.design(inputs), labels, balanced, strength))
