"""Runs the three attributions on one post.

Each works on explicit inputs and sets no hook, so concurrent requests cannot disturb each other.
"""

from functools import cached_property

import torch
from PIL import Image
from torch import Tensor

from seer_core.encoders.image import ImageFeatures
from seer_core.encoders.pixels import SIDE
from seer_core.network.batch import Batch
from seer_core.pipeline.inspection import Inspection
from seer_core.pipeline.model import Model
from seer_core.report import Explanation
from seer_core.runtime.device import Precision

METHOD = "Captum: Integrated Gradients for words and image cells, Shapley values for sources"


class Explainer:
    def __init__(self, model: Model, precision: Precision) -> None:
        self.model, self.precision = model, precision

    @cached_property
    def grey(self) -> ImageFeatures:
        """The baseline for image cells."""
        with torch.no_grad():
            grey = Image.new("RGB", (SIDE, SIDE), "grey")
            return self.model.encoders.image.encode(grey, self.precision)

    def explain(self, inspection: Inspection) -> Explanation:
        # Captum takes a second to import, which a verdict should not wait for.
        from seer_core.explain.image import attribute_cells
        from seer_core.explain.sources import attribute_sources
        from seer_core.explain.words import attribute_words

        model, batch = self.model, inspection.batch
        text, image = inspection.text, inspection.image

        def logit(changed: Batch) -> Tensor:
            return model.calibrated_logit(changed, model.network(changed), inspection.trust)

        sources = attribute_sources(logit, batch)
        return Explanation(
            words=attribute_words(model, batch, text) if text else [],
            image=attribute_cells(model, logit, batch, image.part.features, self.grey)
            if image
            else None,
            sources=sources.scores,
            logit=sources.logit,
            baseline_logit=sources.baseline,
            gap=sources.logit - sources.baseline - sum(sources.scores.values()),
            method=METHOD,
            mismatch=float(model.push(batch)),
        )
