"""Measures shared by validation and evaluation."""

from collections.abc import Sequence

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from training.sampling import group_weights, source_masks
from training.tables import PostRow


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


def source_aurocs(rows: Sequence[PostRow], scores: Tensor) -> dict[str, float]:
    """For each source that has both labels, with groups weighted equally."""
    weights, fake = group_weights(rows), torch.tensor([row.fake for row in rows])
    return {
        source: float(roc_auc_score(fake[mask], scores[mask], sample_weight=weights[mask]))
        for source, mask in source_masks(rows).items()
        if 0 < fake[mask].sum() < mask.sum()
    }
