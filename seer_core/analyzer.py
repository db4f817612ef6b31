"""Post to features to network to report: the one entry point for a result."""

import copy
import os
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seer_core.emotion.cues import PLUTCHIK
from seer_core.emotion.text import POSITIVITY
from seer_core.emotion.visual import MIKELS
from seer_core.encoders.blip import Blip
from seer_core.encoders.clip import Clip
from seer_core.encoders.optional import OptionalModels
from seer_core.explain.explainer import Explainer
from seer_core.inputs.post import Post
from seer_core.network.fusion import similarity
from seer_core.network.prior import emotion_prior
from seer_core.network.seer import Output
from seer_core.pipeline import checkpoint
from seer_core.pipeline.inspection import Inspection, Inspector
from seer_core.pipeline.model import Model
from seer_core.report import (
    Emotion,
    Emotions,
    Explanation,
    Fit,
    ImageEmotion,
    Prior,
    Report,
    verdict_for,
)
from seer_core.runtime.catalogue import BUILT_IN, CAPTIONERS, THETA_MODELS, title_of

# This near the edge of "unclear", int8 rounding could change the verdict, so fp32 decides.
CLOSE_CALL = 0.008


class Analyzer:
    """Safe to share between threads."""

    def __init__(self, folder: Path, exact: bool = False) -> None:
        self.folder = folder
        self.model = model = Model.load(folder)
        self._recheck = None
        if not exact and model.encoders.device.type == "cpu":
            model.accelerate()
            self._recheck = Inspector(model, "exact")
        self._explainer = Explainer(model, "fast")
        self._blips = OptionalModels(Blip, CAPTIONERS, model.encoders.device)
        self._clips = OptionalModels(Clip, THETA_MODELS, model.encoders.device)
        self._blip: Blip | None = model.encoders.blip
        self._clip: Clip | None = None
        self._inspector = Inspector(model, "fast")

    @classmethod
    def load(cls, source: str | os.PathLike[str] | None = None, exact: bool = False) -> "Analyzer":
        """Open a checkpoint folder or hub id, by default the shipped one. `exact` is plain fp32."""
        return cls(checkpoint.locate(source), exact)

    def using(self, captioner: str = BUILT_IN, theta: str = BUILT_IN) -> "Analyzer":
        """The same checkpoint, with BLIP writing the caption or CLIP giving the θ that is shown."""
        other = copy.copy(self)
        other._blip = self._blips.get(captioner) or self.model.encoders.blip
        other._clip = self._clips.get(theta)
        return other

    @torch.no_grad()
    def analyze(self, post: Post) -> Report:
        inspection, output, p_fake = self._judge(post)
        fitted = self.model.fitted
        emotions = self._emotions(inspection, output)
        theta, theta_model, fit = self._theta(inspection)
        mismatch = ["The image looks unrelated to the text."] if fit and fit.unrelated else []
        captioner = title_of(self._blip.name) if self._blip else "SEER's grounded captioner"
        return Report(
            verdict=verdict_for(p_fake, fitted.decisive),
            p_fake=p_fake,
            decisive=fitted.decisive,
            familiarity=float(inspection.resemblance.trust(self.model.familiarity.reliability)),
            caption=inspection.image.caption if inspection.image else None,
            caption_model=captioner if inspection.image else None,
            theta=theta,
            theta_model=theta_model,
            fit=fit,
            emotion=emotions,
            prior=Prior(
                emotion_prior(emotions.overall, fitted.alpha, fitted.beta),
                fitted.alpha,
                fitted.beta,
                self.model.config.network.text_share,
            ),
            notices=inspection.notices + mismatch,
        )

    def explain(self, post: Post) -> Explanation:
        return self._explainer.explain(self._judge(post)[0])

    def inspect(self, post: Post) -> Inspection:
        """The post's features, for cases and adapting."""
        return self._inspector.inspect(post, self._blip)

    @torch.no_grad()
    def _judge(self, post: Post) -> tuple[Inspection, Output, float]:
        for inspector in filter(None, (self._inspector, self._recheck)):
            inspection = inspector.inspect(post, self._blip)
            output = self.model.network(inspection.batch)
            logit = self.model.calibrated_logit(inspection.batch, output, inspection.resemblance)
            p_fake = float(logit.sigmoid())
            if abs(max(p_fake, 1 - p_fake) - self.model.fitted.decisive) > CLOSE_CALL:
                break
        return inspection, output, p_fake

    def _theta(self, inspection: Inspection) -> tuple[float | None, str | None, Fit | None]:
        """θ, the model behind it, and its place among validation pairs if that was measured."""
        text, image, batch = inspection.text, inspection.image, inspection.batch
        if text is None or image is None:
            return None, None, None
        if self._clip:
            pair = (
                self._clip.embed_texts([text.part.words.text]),
                self._clip.embed_images([image.image]),
            )
            return float(similarity(*pair)), title_of(self._clip.name), None
        theta = float(similarity(batch.text_aligned, batch.image_aligned))
        spread, clip = self.model.fitted.theta, self.model.encoders.clip
        shares = (
            float(np.interp(theta, percentiles, np.linspace(0, 1, len(percentiles))))
            for percentiles in (spread.matching, spread.random)
        )
        return theta, title_of(clip.name) if clip else "SEER's aligner", Fit(*shares)

    def _emotions(self, inspection: Inspection, output: Output) -> Emotions:
        evidence, overall = inspection.evidence, float(output.positivity)
        text = caption = image = comments = gap = None
        if evidence.text:
            text = _text_emotion(output.text_positivity, evidence.text.emotion)
        if evidence.caption:
            scores = self.model.text_emotion(evidence.caption.mean()).sigmoid()
            caption = _text_emotion(output.caption_positivity, scores)
        if evidence.image:
            valence, arousal, *shares = evidence.image.emotion.tolist()
            image = ImageEmotion(valence, dict(zip(MIKELS, shares, strict=True)), valence, arousal)
        if evidence.comments:
            scores = evidence.comments.emotions.mean(0)
            comments = _text_emotion(scores[POSITIVITY], scores)
            gap = overall - comments.positivity
        return Emotions(text, caption, image, comments, overall, gap)


def _text_emotion(positivity: Tensor, scores: Tensor) -> Emotion:
    return Emotion(
        float(positivity), dict(zip(PLUTCHIK, scores[:POSITIVITY].tolist(), strict=True))
    )
