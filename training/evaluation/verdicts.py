"""How good the verdict is, how often it is decisive, and how well it is calibrated."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from sklearn.metrics import confusion_matrix
from torch import Tensor

from seer_core.network.batch import Evidence
from training.evaluation.baselines import tf_idf_logits
from training.metrics import source_aurocs
from training.run import Run, network_logits
from training.sampling import sampled_photos
from training.stages.calibration import LEAST_SOURCE_GROUPS
from training.tables import PostRow, by_source, in_split

RESAMPLES, CALIBRATION_BINS = 1000, 10
CONFIDENCES = [percent / 100 for percent in range(50, 100, 2)]
# Counts of true real, false fake, false real and true fake, in the last dimension.
Measure = Callable[[np.ndarray], np.ndarray]


def accuracy(counts: np.ndarray) -> np.ndarray:
    return (counts[..., 0] + counts[..., 3]) / counts.sum(-1)


def macro_f1(counts: np.ndarray) -> np.ndarray:
    right, wrong = 2 * counts[..., [0, 3]], counts[..., [1, 2]].sum(-1, keepdims=True)
    return (right / np.maximum(right + wrong, 1)).mean(-1)


MEASURES: dict[str, Measure] = {"accuracy": accuracy, "macro_f1": macro_f1}


def verdicts(run: Run, split: str) -> dict[str, Any]:
    """Each source's figures, and those of the well-validated sources together."""
    results, chances_of = {}, {}
    train, decisive = by_source(in_split(run.data.posts, "train")), run.model.fitted.decisive
    sources = by_source(in_split(run.data.posts, split))
    for source, rows in sources.items():
        posts, fake = run.evidence(rows), _labels(rows)
        opinions, resemblance = run.opinions(posts), run.resemblance(posts)
        lean = run.model.blend(opinions, resemblance) + run.pushes(posts)
        chances_of[source] = lean.sigmoid()
        results[source] = {
            "posts": len(rows),
            **scores(fake, lean > 0),
            **intervals(rows, lean > 0),
            "group_auroc": source_aurocs(rows, lean).get(source),
            "familiarity": float(resemblance.trust(run.model.familiarity.reliability).mean()),
            **decisions(lean.sigmoid(), fake, decisive),
            "network_alone": scores(fake, network_logits(opinions) > 0),
            "tf_idf": _baseline(train.get(source, []), rows),
            **_single_parts(run, rows, posts),
        }

    validated = by_source(in_split(run.data.posts, "val"))
    large = [
        t for t in sources if len({r.group for r in validated.get(t, [])}) >= LEAST_SOURCE_GROUPS
    ]
    pool = large or list(sources)
    chances = torch.cat([chances_of[source] for source in pool])
    fake = torch.cat([_labels(sources[source]) for source in pool])
    pooled = {
        "tables": pool,
        "posts": len(fake),
        "threshold": decisive,
        **decisions(chances, fake, decisive),
        "reliability": reliability_curve(chances, fake),
        "coverage": [{"threshold": c, **decisions(chances, fake, c)} for c in CONFIDENCES],
    }
    return {"verdict": results, "pooled": pooled}


def on_captions(run: Run, split: str) -> dict[str, dict[str, float]]:
    """Photos with a true description: the share that is wrongly called fake."""
    results = {}
    for source, captions in by_source(in_split(run.data.captions, split)).items():
        rows = [
            PostRow(source, split, r.text, r.image, (), False, "") for r in sampled_photos(captions)
        ]
        flagged = run.logits(run.evidence(rows)).sigmoid() >= run.model.fitted.decisive
        results[source] = {"posts": len(rows), "likely_fake": float(flagged.float().mean())}
    return results


def scores(fake: Tensor, called_fake: Tensor) -> dict[str, float]:
    counts = confusion_matrix(fake, called_fake, labels=[False, True]).ravel()
    return {name: float(measure(counts)) for name, measure in MEASURES.items()}


def intervals(rows: Sequence[PostRow], called_fake: Tensor) -> dict[str, list[float]]:
    """95%, resampling groups: copies of one story are not independent."""
    _, group = np.unique([row.group for row in rows], return_inverse=True)
    counts = np.zeros((group.max() + 1, 4))
    np.add.at(counts, (group, (2 * _labels(rows) + called_fake).numpy()), 1)
    drawn = counts[np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))]
    return {
        f"{name}_interval": np.quantile(measure(drawn.sum(1)), [0.025, 0.975]).tolist()
        for name, measure in MEASURES.items()
    }


def reliability_curve(chances: Tensor, fake: Tensor) -> list[dict[str, float]]:
    bins = (chances * CALIBRATION_BINS).long().clamp(max=CALIBRATION_BINS - 1)
    return [
        {
            "posts": int(inside.sum()),
            "predicted": float(chances[inside].mean()),
            "observed": float(fake[inside].float().mean()),
        }
        for inside in bins == bins.unique()[:, None]
    ]


def decisions(chances: Tensor, fake: Tensor, decisive: float) -> dict[str, float | None]:
    decided = torch.maximum(chances, 1 - chances) >= decisive
    wrong = decided & ((chances > 0.5) != fake)
    curve = reliability_curve(chances, fake)
    gaps = sum(each["posts"] * abs(each["predicted"] - each["observed"]) for each in curve)
    return {
        "decisive": float(decided.float().mean()),
        "decisive_and_wrong": float(wrong.float().mean()),
        "decisive_right": float(1 - wrong.sum() / decided.sum()) if decided.any() else None,
        "calibration_error": gaps / len(chances),
    }


def _labels(rows: Sequence[PostRow]) -> Tensor:
    return torch.tensor([row.fake for row in rows])


def _baseline(train: Sequence[PostRow], rows: Sequence[PostRow]) -> dict[str, float] | None:
    if len({row.fake for row in train}) < 2:
        return None
    logits = tf_idf_logits([r.text for r in train], [r.fake for r in train], [r.text for r in rows])
    return scores(_labels(rows), logits > 0)


def _single_parts(
    run: Run, rows: Sequence[PostRow], posts: Sequence[Evidence]
) -> dict[str, float | None]:
    """Only on posts that have both parts."""
    both = [index for index, post in enumerate(posts) if post.text and post.image]
    if not both:
        return {}
    variants = {
        "text_alone_auroc": [Evidence(text=posts[i].text) for i in both],
        "image_alone_auroc": [replace(posts[i], text=None, comments=None) for i in both],
    }
    return {
        name: source_aurocs([rows[i] for i in both], run.logits(variant)).get(rows[0].source)
        for name, variant in variants.items()
    }
