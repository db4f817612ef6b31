"""The model of formats 1 and 2: its own aligner and captioner, and no push from a mismatch."""

from collections.abc import Sequence

from PIL import Image
from torch import Tensor

from seer_core.emotion.visual import VisualEmotionExtractor
from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.encoders.protocols import Captioner
from seer_core.legacy.aligner import Aligner
from seer_core.legacy.captioner import GroundedCaptioner
from seer_core.legacy.config import LegacyConfig
from seer_core.legacy.encoders import LegacyEncoders
from seer_core.network.batch import Batch
from seer_core.network.seer import Seer
from seer_core.pipeline.model import Model


class LegacySeer(Seer):
    def aligned(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """It also reads w^c for a text alone."""
        has_text, has_image = batch.present[:, :2].split(1, -1)
        return batch.text_aligned * has_text, batch.image_aligned * has_image


class LegacyModel(Model):
    FORMAT = 2
    OPINIONS = ("network", "wording", "comments", "style", "picture", "new story")
    config: LegacyConfig
    encoders: LegacyEncoders

    def _add_sighted_parts(self) -> None:
        text, image, clip = self.encoders.text, self.encoders.image, self.encoders.clip
        classes, pooled = image.swin.class_names, image.pooled_width
        self.aligner = None if clip else Aligner(text.width, pooled, len(classes))
        pretrained = self.config.encoders.captioner
        self.captioner = None if pretrained else GroundedCaptioner(pooled, classes)
        self.visual_emotion = VisualEmotionExtractor(image.area_width, pooled, None)
        self.pair_probe = None
        self.widths = self._widths(clip.width if clip else text.width)
        self.network = LegacySeer(self.config.network, self.widths)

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
