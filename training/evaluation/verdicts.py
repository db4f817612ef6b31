"""How good the verdict is on sources that training left out, and on those that it read."""

import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from training.evaluation.baselines import tf_idf_logits
from training.evaluation.decisions import Decisions
from training.metrics import MEASURES, scores, source_aurocs
from training.rows import PostRow, by_source, grouped, in_split
from training.run import Run
from training.sampling import balanced_weights, group_weights, sampled_photos, source_masks
from training.written import training_posts

RESAMPLES, AUROC_RESAMPLES = 1000, 200
BASELINE_POSTS = 800  # of each label of each source


def left_out(run: Run, split: str) -> dict[str, Any]:
    """The headline. Each source, and each label within it, counts the same."""
    config = run.model.config
    rows = [row for row in in_split(run.data.posts, split) if row.source in config.left_out]
    if not rows:
        return {}
    logits, decisive = run.logits(rows), config.fitted.decisive
    pooled = Decisions(logits.sigmoid(), _labels(rows), balanced_weights(rows))
    ours, baseline = source_aurocs(rows, logits), source_aurocs(rows, wide_baseline(run, rows))
    alike = by_source(rows)
    return {
        "posts": len(rows),
        "auroc": mean(ours.values()),
        "tf_idf_auroc": mean(baseline.values()),
        "threshold": decisive,
        **pooled.at(decisive),
        "reliability": pooled.reliability(),
        "coverage": pooled.coverage(),
        "sources": {
            source: {
                "posts": len(alike[source]),
                "auroc": ours[source],
                "auroc_interval": _auroc_interval(alike[source], logits[mask]),
                "tf_idf_auroc": baseline[source],
                **Decisions(*(field[mask] for field in pooled)).at(decisive),
            }
            for source, mask in source_masks(rows).items()
        },
    }


def wide_baseline(run: Run, rows: Sequence[PostRow]) -> Tensor:
    """TF-IDF, trained on a balanced sample of the same sources and on the written posts."""
    known = (
        r for r in in_split(run.data.posts, "train") if r.source in run.model.config.trained_on
    )
    train = training_posts() + [
        row
        for alike in grouped(known, lambda row: (row.source, row.fake)).values()
        for row in random.Random(0).sample(alike, min(BASELINE_POSTS, len(alike)))
    ]
    return tf_idf_logits([r.text for r in train], [r.fake for r in train], [r.text for r in rows])


def other_sources(run: Run, split: str, names: Sequence[str]) -> dict[str, Any]:
    """Each post counts once, as in published figures."""
    config, results = run.model.config, {}
    train = by_source(in_split(run.data.posts, "train"))
    for source, rows in by_source(in_split(run.data.posts, split)).items():
        if source in config.left_out or (names and source not in names):
            continue
        logits, fake = run.logits(rows), _labels(rows)
        results[source] = {
            "posts": len(rows),
            "trained_on": source in config.trained_on,
            **scores(fake, logits > 0),
            **intervals(rows, logits > 0),
            "auroc": source_aurocs(rows, logits).get(source),
            **Decisions(logits.sigmoid(), fake, torch.ones(len(rows))).at(config.fitted.decisive),
            "tf_idf": _own_baseline(train.get(source, []), rows),
            **_single_parts(run, rows),
        }
    return results


def on_captions(run: Run, split: str) -> dict[str, dict[str, float]]:
    """Photos with a true description: the share that is wrongly called fake."""
    results = {}
    for source, captions in by_source(in_split(run.data.captions, split)).items():
        rows = [
            PostRow(source, split, r.text, r.image, (), False, "") for r in sampled_photos(captions)
        ]
        flagged = run.logits(rows).sigmoid() >= run.model.fitted.decisive
        results[source] = {"posts": len(rows), "likely_fake": float(flagged.float().mean())}
    return results


def intervals(rows: Sequence[PostRow], called_fake: Tensor) -> dict[str, list[float]]:
    """95%, resampling groups: copies of one story are not independent."""
    group, drawn = _resampled(rows, RESAMPLES)
    counts = np.zeros((group.max() + 1, 4))
    np.add.at(counts, (group, (2 * _labels(rows) + called_fake).numpy()), 1)
    return {
        f"{name}_interval": np.quantile(measure(drawn @ counts), [0.025, 0.975]).tolist()
        for name, measure in MEASURES.items()
    }


def _auroc_interval(rows: Sequence[PostRow], logits: Tensor) -> list[float]:
    (group, drawn), fake = _resampled(rows, AUROC_RESAMPLES), _labels(rows)
    weights = drawn[:, group] * group_weights(rows).numpy()
    found = [roc_auc_score(fake, logits, sample_weight=each) for each in weights]
    return list(np.nanquantile(found, [0.025, 0.975]).tolist())


def _resampled(rows: Sequence[PostRow], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, and how often each resample draws each group."""
    names, group = np.unique([row.group for row in rows], return_inverse=True)
    even = np.full(len(names), 1 / len(names))
    return group, np.random.default_rng(0).multinomial(len(names), even, count)


def _labels(rows: Sequence[PostRow]) -> Tensor:
    return torch.tensor([row.fake for row in rows])


def _own_baseline(train: Sequence[PostRow], rows: Sequence[PostRow]) -> dict[str, float] | None:
    if len({row.fake for row in train}) < 2:
        return None
    logits = tf_idf_logits([r.text for r in train], [r.fake for r in train], [r.text for r in rows])
    return scores(_labels(rows), logits > 0)


def _single_parts(run: Run, rows: Sequence[PostRow]) -> dict[str, float | None]:
    """Only on posts that have both parts."""
    both = [replace(row, comments=()) for row in rows if row.text and row.image]
    variants = {
        "text_alone_auroc": [replace(row, image=None) for row in both],
        "image_alone_auroc": [replace(row, text="") for row in both],
    }
    return {
        name: source_aurocs(variant, run.logits(variant)).get(rows[0].source)
        for name, variant in variants.items()
        if both
    }
