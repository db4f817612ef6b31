"""Measures shared by validation and evaluation."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from sklearn.metrics import confusion_matrix, roc_auc_score
from torch import Tensor
from torch.nn import functional

from training.rows import PostRow
from training.sampling import group_weights, source_masks

# Counts of true real, false fake, false real and true fake, in the last dimension.
Measure = Callable[[np.ndarray], np.ndarray]


def accuracy(counts: np.ndarray) -> np.ndarray:
    return (counts[..., 0] + counts[..., 3]) / counts.sum(-1)


def macro_f1(counts: np.ndarray) -> np.ndarray:
    right, wrong = 2 * counts[..., [0, 3]], counts[..., [1, 2]].sum(-1, keepdims=True)
    return (right / np.maximum(right + wrong, 1)).mean(-1)


MEASURES: dict[str, Measure] = {"accuracy": accuracy, "macro_f1": macro_f1}


def scores(fake: Tensor, called_fake: Tensor) -> dict[str, float]:
    counts = confusion_matrix(fake, called_fake, labels=[False, True]).ravel()
    return {name: float(measure(counts)) for name, measure in MEASURES.items()}


def auroc(positive: Tensor, negative: Tensor) -> float:
    labels = [1] * len(positive) + [0] * len(negative)
    return float(roc_auc_score(labels, torch.cat([positive, negative])))


def pair_similarities(
    texts: Tensor, images: Tensor, pictures: Sequence[object]
) -> tuple[Tensor, Tensor]:
    """θ of each text with its own image, and with the image of every other picture."""
    similarities = functional.normalize(texts) @ functional.normalize(images).T
    numbers = {picture: number for number, picture in enumerate(pictures)}
    identity = torch.tensor([numbers[picture] for picture in pictures])
    distinct = torch.tensor(list(numbers.values()))
    return similarities.diagonal(), similarities[:, distinct][identity[:, None] != distinct]


def filler_shifts(
    swaps: Sequence[dict[str, Any]], score: Callable[[Sequence[str]], Tensor]
) -> dict[str, Tensor]:
    """By kind of word: how far the score moves between any two fillers of one frame."""
    shifts: dict[str, list[Tensor]] = {}
    for swap in swaps:
        texts = [frame.replace("{}", word) for frame in swap["frames"] for word in swap["words"]]
        frames = score(texts).view(len(swap["frames"]), -1, 1)
        shifts.setdefault(swap["kind"], []).extend(map(torch.pdist, frames))
    return {kind: torch.cat(each) for kind, each in shifts.items()}


def source_aurocs(rows: Sequence[PostRow], scores: Tensor) -> dict[str, float]:
    """For each source that has both labels, with groups weighted equally."""
    weights, fake = group_weights(rows), torch.tensor([row.fake for row in rows])
    return {
        source: float(roc_auc_score(fake[mask], scores[mask], sample_weight=weights[mask]))
        for source, mask in source_masks(rows).items()
        if 0 < fake[mask].sum() < mask.sum()
    }
