"""The model of formats 1 and 2: its own aligner and captioner, and a blend for each source."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor

from seer_core.emotion.visual import VisualEmotionExtractor
from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.encoders.protocols import Captioner
from seer_core.encoders.text import Layers
from seer_core.inputs.text import CleanText, read
from seer_core.legacy.aligner import Aligner
from seer_core.legacy.captioner import GroundedCaptioner
from seer_core.legacy.config import LegacyConfig
from seer_core.legacy.encoders import LegacyEncoders
from seer_core.legacy.familiarity import Familiarity, Resemblance
from seer_core.legacy.identity import neutralise
from seer_core.network.batch import Batch, Tokens
from seer_core.network.fusion import similarity
from seer_core.network.layers import Stream
from seer_core.network.seer import Output, Seer
from seer_core.pipeline.model import Model
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.probe import Probe
from seer_core.pipeline.trust import Trust

UNFAMILIAR = 0.4


@dataclass(frozen=True, kw_only=True)
class Familiar(Trust):
    resemblance: Resemblance


class LegacySeer(Seer):
    def aligned(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """It reads them as they are, and w^c for a text alone too."""
        has_text, has_image = batch.present[:, :2].split(1, -1)
        w_c, v_c = batch.text_aligned * has_text, batch.image_aligned * has_image
        return w_c, v_c, similarity(w_c, v_c)


class LegacyModel(Model):
    FORMAT = 2
    config: LegacyConfig
    encoders: LegacyEncoders

    def _add_parts(self) -> None:
        text, image, clip = self.encoders.text, self.encoders.image, self.encoders.clip
        classes, pooled = image.swin.class_names, image.pooled_width
        self.aligner = None if clip else Aligner(text.width, pooled, len(classes))
        pretrained = self.config.encoders.captioner
        self.captioner = None if pretrained else GroundedCaptioner(pooled, classes)
        self.visual_emotion = VisualEmotionExtractor(image.area_width, pooled, None)
        self.widths = self._widths(clip.width if clip else text.width)
        self.network = LegacySeer(self.config.network, self.widths)
        del self.network.scale_aligned
        self.tuned_layers = text.upper.copy()
        self.familiarity = Familiarity(text.width, len(self.config.trained_on))
        self.text_wording, self.comment_wording = Wording(), Wording()
        chinese = self.encoders.chinese
        self.chinese_probe = Probe(2 * chinese.width) if chinese else None
        self.text_probe = Probe(3 * text.width) if self.config.text_probe else None
        self.picture_probe = Probe(pooled) if self.config.picture_probe else None

    @property
    def tuned(self) -> Layers:
        return self.tuned_layers

    def read(self, original: str) -> CleanText:
        return neutralise(read(original)) if self.config.neutral_identity else read(original)

    def style(self, features: TextFeatures) -> Tensor:
        tokens, second = features.tokens, features.second
        assert tokens.lower is not None
        style = torch.zeros(tokens.mask.shape[:-1])
        if self.text_probe:
            lower = Stream(tokens.lower.float(), tokens.mask)
            summary = tokens.mean(), lower.mean(), lower.states[..., 0, :]
            style = style + self.text_probe(torch.cat(summary, -1))
        if self.chinese_probe and second:
            start = second.states[..., 0, :].float()
            style = style + self.chinese_probe(torch.cat([second.mean(), start], -1))
        return style

    def signal_logits(self, features: TextFeatures) -> dict[str, float]:
        return {}

    def trust(self, text: str, tokens: Tokens) -> Familiar:
        resemblance, reliability = self.familiarity(tokens), self.familiarity.reliability
        share = float(resemblance.trust(reliability).detach().mean())
        notice = None
        if share < UNFAMILIAR:
            cause = resemblance.doubt(reliability)
            notice = f"This text {cause}, so its probability was pulled toward the base rate."
        return Familiar(share, notice, resemblance=resemblance)

    def calibrated_logit(self, batch: Batch, output: Output, trust: Trust) -> Tensor:
        """The opinions weighed as in the sources that the text resembles, and shrunk if in none."""
        has_text, has_image, *_, has_comments = batch.present.unbind(-1)
        in_order = [
            output.logit,
            batch.text_wording * has_text,
            batch.comment_wording * has_comments,
            batch.text_style * has_text,
            batch.image_picture * has_image,
            has_text,
        ]
        opinions, blend = torch.stack(in_order, -1), torch.tensor(self.config.fitted.blend)
        if not isinstance(trust, Familiar):
            return opinions @ blend[-1]
        own = blend[-1].lerp(trust.resemblance.shares @ blend[:-1], has_text[:, None])
        return trust.resemblance.trust(self.familiarity.reliability) * (opinions * own).sum(-1)

    def open_captioner(self, fast: bool) -> Captioner | None:
        return TemplateCaptioner(self) if self.captioner else super().open_captioner(fast)

    @property
    def theta_model(self) -> str:
        return "SEER's aligner" if self.aligner else super().theta_model

    def embed_text(self, features: TextFeatures) -> Tensor:
        aligned = self.aligner.embed_text(features.tokens.mean()) if self.aligner else features.clip
        assert aligned is not None
        return aligned.float()

    def embed_image(self, features: ImageFeatures, summary: ImageSummary) -> Tensor:
        classes = self.class_probabilities(features)
        aligned = (
            self.aligner.embed_image(summary.pooled, classes) if self.aligner else features.clip
        )
        assert aligned is not None
        return aligned.float()

    def class_probabilities(self, features: ImageFeatures) -> Tensor:
        return self.encoders.image.swin.classifier(features.regions.float().mean(-2)).softmax(-1)

    def judge_pair(self, w_c: Tensor, v_c: Tensor) -> None:
        return None


class TemplateCaptioner:
    title = "SEER's grounded captioner"

    def __init__(self, model: LegacyModel) -> None:
        self.model = model

    def describe(self, pictures: Sequence[Image.Image]) -> list[str]:
        model, encoder = self.model, self.model.encoders.image
        assert model.captioner is not None
        return [
            model.captioner.describe(
                encoder.summarise(features).pooled,
                model.class_probabilities(features),
                model.config.fitted.caption_threshold,
            )
            for features in (encoder.encode(picture, "fast") for picture in pictures)
        ]
