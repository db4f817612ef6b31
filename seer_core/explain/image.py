"""Integrated Gradients on a weight for each cell of the 7x7 grid.

The path runs through CLIP, and so θ, and through the regions and the image's emotion. The caption
is held as it is.
"""

from collections.abc import Callable

import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from seer_core.encoders.image import ImageFeatures
from seer_core.encoders.pixels import GRID
from seer_core.explain.clip_cells import FadingCells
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
    clip = None
    if features.clip_states is not None and grey.clip_states is not None:
        clip = FadingCells(model.encoders.clip_image, features.clip_states, grey.clip_states)
    # A blank is no mismatch, so the push fades with the cells that CLIP attends to.
    push = model.push(batch).clamp(min=0)

    def with_weights(weights: Tensor) -> Tensor:
        count, shares = len(weights), weights[..., None]
        faded = ImageFeatures._make(x if x is None else x.expand(count, *x.shape) for x in features)
        faded = faded._replace(regions=grey.regions.lerp(features.regions, shares))
        if grey.objects is not None and features.objects is not None:
            faded = faded._replace(objects=grey.objects.lerp(features.objects, shares))
        token, left = clip(weights) if clip else (faded.clip, 1)
        faded = faded._replace(clip=token)
        evidence = image_evidence(model, ImagePart.of(faded, model))
        changed = batch.repeated(count)._replace(
            regions=evidence.regions,
            image_aligned=evidence.aligned,
            image_emotion=evidence.emotion,
            image_picture=evidence.picture,
        )
        return logit(changed) - push * (1 - left)

    scores = IntegratedGradients(with_weights).attribute(torch.ones(1, GRID**2), 0, n_steps=STEPS)
    return scores.reshape(GRID, GRID).tolist()
