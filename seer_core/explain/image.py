"""Integrated Gradients on the 7x7 grid, from a grey picture's features to this picture's.

The path runs through the regions, θ and the image's emotion. The caption is held as it is.
"""

from collections.abc import Callable

import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from seer_core.encoders.backbones import GRID
from seer_core.encoders.image import ImageFeatures
from seer_core.network.batch import Batch
from seer_core.pipeline.assembly import ImagePart, image_evidence
from seer_core.pipeline.model import Model

STEPS = 6


def attribute_cells(
    model: Model,
    logit: Callable[[Batch], Tensor],
    batch: Batch,
    features: ImageFeatures,
    grey: ImageFeatures,
) -> list[list[float]]:
    def with_weights(weights: Tensor) -> Tensor:
        count = len(weights)
        whole = ImageFeatures._make(x if x is None else x.expand(count, *x.shape) for x in features)
        evidence = image_evidence(
            model,
            ImagePart.of(
                whole._replace(
                    regions=grey.regions.lerp(features.regions, weights[..., None]),
                    objects=grey.objects.lerp(features.objects, weights[..., None]),
                ),
                model,
            ),
        )
        changed = batch.repeated(count)._replace(
            regions=evidence.regions,
            image_aligned=evidence.aligned,
            image_emotion=evidence.emotion,
            image_picture=evidence.picture,
        )
        return logit(changed)

    scores = IntegratedGradients(with_weights).attribute(torch.ones(1, GRID**2), 0, n_steps=STEPS)
    return scores.reshape(GRID, GRID).tolist()
