"""Post to features to network to report: the one entry point for a result."""

import copy
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seer_core.emotion.cues import PLUTCHIK
from seer_core.emotion.text import POSITIVITY
from seer_core.emotion.visual import MIKELS
from seer_core.encoders.clip import OpenClip
from seer_core.encoders.optional import OptionalModels, open_captioner
from seer_core.encoders.protocols import Captioner, SharedSpace
from seer_core.explain.explainer import Explainer
from seer_core.inputs.picture import ImageSource
from seer_core.inputs.post import Post
from seer_core.network.fusion import similarity
from seer_core.network.prior import emotion_prior
from seer_core.network.seer import Output
from seer_core.pipeline import checkpoint
from seer_core.pipeline.inspection import Inspection, Inspector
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
from seer_core.runtime.catalogue import (
    BUILT_IN,
    CAPTIONERS,
    NO_CAPTIONER,
    THETA_MODELS,
    model_for,
    title_of,
)
from seer_core.runtime.device import Precision

NO_CLAIM = "This text makes no claim that could be checked."


class Analyzer:
    """Safe to share between threads."""

    def __init__(self, folder: Path, exact: bool = False) -> None:
        self.folder = folder
        self.model = model = checkpoint.load_model(folder)
        device = model.encoders.device
        fast = not exact and device.type == "cpu"
        if fast:
            model.accelerate()
        precision: Precision = "fast" if fast else "exact"
        self._inspector, self._explainer = Inspector(model, precision), Explainer(model, precision)
        self._captioners = OptionalModels(
            lambda name: (
                model.open_captioner(fast)
                if name == BUILT_IN
                else open_captioner(name, device, fast)
            )
        )
        self._clips = OptionalModels(lambda name: OpenClip(name, device))
        self._captioner_name = BUILT_IN
        self._clip: SharedSpace | None = None

    @classmethod
    def load(cls, source: str | os.PathLike[str] | None = None, exact: bool = False) -> "Analyzer":
        """Open a checkpoint folder or hub id, by default the shipped one. `exact` is plain fp32."""
        return cls(checkpoint.locate(source), exact)

    def using(self, captioner: str = BUILT_IN, theta: str = BUILT_IN) -> "Analyzer":
        """The same checkpoint, with another captioner or none, or another model's θ to show."""
        own, other = self.model.config.encoders, copy.copy(self)
        captioner, theta = model_for(captioner, CAPTIONERS), model_for(theta, THETA_MODELS)
        other._captioner_name = BUILT_IN if captioner == own.captioner else captioner
        other._clip = None if theta in (BUILT_IN, own.clip) else self._clips.get(theta)
        if other._captioner_name != BUILT_IN:
            other.captioner()
        return other

    def without_caption(self) -> "Analyzer":
        other = copy.copy(self)
        other._captioner_name = NO_CAPTIONER
        return other

    def captioner(self) -> Captioner | None:
        """It is opened on first use, so work without pictures never waits for it."""
        name = self._captioner_name
        return None if name == NO_CAPTIONER else self._captioners.get(name)

    def prepare(self, image: ImageSource) -> str | None:
        """Do the slow work on an image now, so that its report is quick. Returns its caption."""
        return self.inspect(Post(image=image)).caption

    def awaits_caption(self, post: Post) -> bool:
        if post.image is None or (captioner := self.captioner()) is None:
            return False
        return not self._inspector.has_caption(post.image, captioner)

    @torch.no_grad()
    def analyze(self, post: Post) -> Report:
        inspection, fitted = self.inspect(post), self.model.fitted
        output = self.model.network(inspection.batch)
        logit = self.model.calibrated_logit(inspection.batch, output, inspection.trust)
        p_fake = float(logit.sigmoid())
        signals, no_claim = self._signals(inspection)
        emotions = self._emotions(inspection, output)
        theta, theta_model, fit = self._theta(inspection)
        mismatch = ["The image looks unrelated to the text."] if fit and fit.unrelated else []
        captioner = self.captioner() if inspection.image else None
        return Report(
            verdict=verdict_for(p_fake, fitted.decisive),
            p_fake=p_fake,
            decisive=fitted.decisive,
            familiarity=inspection.trust.share,
            caption=inspection.caption,
            caption_model=captioner.title if captioner else None,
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
            notices=inspection.notices + mismatch + [NO_CLAIM] * no_claim,
            signals=signals,
        )

    def explain(self, post: Post) -> Explanation:
        return self._explainer.explain(self.inspect(post))

    def inspect(self, post: Post) -> Inspection:
        """The post's features, for cases and adapting."""
        captioner = None if post.image is None else self.captioner()
        return self._inspector.inspect(post, captioner)

    def forget_old_posts(self) -> None:
        """For a server, which must not hold its last posts for as long as it is idle."""
        self._inspector.forget_old_posts()

    def _signals(self, inspection: Inspection) -> tuple[list[str], bool]:
        """The signals that the text shows, and whether it has nothing to check."""
        if inspection.text is None:
            return [], False
        fitted, logits = self.model.fitted, self.model.signal_logits(inspection.text.part.features)
        shown = [name for name, least in fitted.signals.items() if logits[name] >= least]
        no_claim = fitted.no_claim is not None and logits["claim"] <= fitted.no_claim
        return shown, no_claim and not shown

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
        spread = self.model.fitted.theta
        above_matching, above_random = (
            float(np.interp(theta, percentiles, np.linspace(0, 1, len(percentiles))))
            for percentiles in (spread.matching, spread.random)
        )
        fit = Fit(above_matching, above_random)
        if pairing := self.model.judge_pair(batch.text_aligned, batch.image_aligned):
            fit = replace(fit, swapped=float(pairing.swapped), depicts=float(pairing.depicts))
        return theta, self.model.theta_model, fit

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
