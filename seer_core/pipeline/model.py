"""Every trained part, and how evidence becomes a probability."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from seer_core.config import Fitted, ModelConfig
from seer_core.emotion.text import (
    TEXT_EMOTION_WIDTH,
    TextEmotionClassifier,
)
from seer_core.emotion.visual import VISUAL_EMOTION_WIDTH, VisualEmotionExtractor
from seer_core.encoders.aligner import Aligner
from seer_core.encoders.captioner import GroundedCaptioner
from seer_core.encoders.frozen import FrozenEncoders, TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.errors import CheckpointError
from seer_core.inputs.identity import neutralise
from seer_core.inputs.text import CleanText, read
from seer_core.network.batch import (
    Batch,
    Evidence,
    Widths,
    collate,
)
from seer_core.network.seer import Output, Seer
from seer_core.pipeline import checkpoint
from seer_core.pipeline.blend import blended_logit, opinions
from seer_core.pipeline.familiarity import Familiarity, Resemblance
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.probe import Probe

# The training threads are this long; the maximum of eq. 13 would drift upward over more.
COMMENTS_READ = 15


class Model(nn.Module):
    def __init__(self, config: ModelConfig, encoders: FrozenEncoders) -> None:
        super().__init__()
        self.config, self.encoders = config, encoders
        text, image = encoders.text, encoders.image
        classes = image.swin.class_names
        self.aligner = (
            None if encoders.clip else Aligner(text.width, image.pooled_width, len(classes))
        )
        self.captioner = None if encoders.blip else GroundedCaptioner(image.pooled_width, classes)
        self.visual_emotion = VisualEmotionExtractor(image.area_width, image.pooled_width)
        self.text_emotion = TextEmotionClassifier(text.width)
        self.text_wording, self.comment_wording = Wording(), Wording()
        self.chinese_probe = Probe(2 * encoders.chinese.width) if encoders.chinese else None
        self.text_probe = Probe(3 * text.width) if config.text_probe else None
        self.picture_probe = Probe(image.pooled_width) if config.picture_probe else None
        self.widths = Widths(
            text=text.width,
            regions=image.swin.width,
            aligned=encoders.clip.width if encoders.clip else text.width,
            text_emotion=TEXT_EMOTION_WIDTH,
            visual_emotion=VISUAL_EMOTION_WIDTH,
        )
        self.tuned_layers = text.tuned_copy()
        self.network = Seer(config.network, self.widths)
        self.familiarity = Familiarity(text.width, len(config.trained_on))
        self.eval()

    @classmethod
    def load(cls, folder: Path) -> "Model":
        config, state = checkpoint.load(folder)
        model = cls(config, FrozenEncoders(config.encoders))
        try:
            model.load_state_dict(state)
        except RuntimeError as error:
            raise CheckpointError(
                f"The weights in {folder} do not fit the network and encoders that its "
                f"{checkpoint.CONFIG} names."
            ) from error
        if len(config.fitted.blend) != len(config.trained_on) + 1:
            raise CheckpointError(f"{folder / checkpoint.CONFIG} is damaged at fitted.blend.")
        return model.requires_grad_(False)

    def accelerate(self) -> None:
        """Switch inference to int8 graphs. Gradients still take the torch modules."""
        self.encoders.image.accelerate()
        self.tuned_layers.accelerate()
        for encoder in filter(None, (self.encoders.text, self.encoders.chinese)):
            encoder.lower.accelerate()
            encoder.upper.accelerate()

    @property
    def fitted(self) -> Fitted:
        return self.config.fitted

    def record(self, **values: Any) -> None:
        """Keep values that training has estimated."""
        fitted = Fitted.model_validate(self.fitted.model_dump() | values)
        self.config = self.config.model_copy(update={"fitted": fitted})

    def read(self, original: str) -> CleanText:
        reading = read(original)
        return neutralise(reading) if self.config.neutral_identity else reading

    def readable(self, original: str) -> str:
        """All that this model reads of a text."""
        return self.within_limit(self.read(original).text)

    def within_limit(self, text: str) -> str:
        """The start of `text` that the encoder reads. Nothing else reads further."""
        return text[: self.encoders.text.tokenize(text).characters_read]

    def readable_comments(self, comments: Sequence[str]) -> list[str]:
        """Up to COMMENTS_READ comments that have words, spread evenly over the thread."""
        count = len(comments)
        shares = min(count, COMMENTS_READ)
        stretches = [
            comments[i * count // shares : (i + 1) * count // shares] for i in range(shares)
        ]
        firsts = [next(filter(None, map(self.readable, stretch)), "") for stretch in stretches]
        return [text for text in firsts if text]

    def embed_text(self, features: TextFeatures) -> Tensor:
        """w^c"""
        if features.clip is not None:
            return features.clip.float()
        assert self.aligner is not None
        return self.aligner.embed_text(features.tokens.mean())

    def embed_image(self, features: ImageFeatures, summary: ImageSummary) -> Tensor:
        """v^c"""
        aligned = self.aligner.embed_image(summary) if self.aligner else features.clip
        assert aligned is not None
        return aligned.float()

    def resemblance(self, post: Evidence) -> Resemblance:
        if post.text:
            return self.familiarity(post.text.tokens)
        return Resemblance(torch.zeros(len(self.config.trained_on)), torch.ones(()), torch.ones(()))

    def collate(self, posts: Sequence[Evidence]) -> Batch:
        return collate(posts, self.widths)

    def tune(self, batch: Batch) -> Batch:
        """Finish the text's encoding with the tuned layers. The network reads only such batches."""
        return batch._replace(text=self.tuned_layers(batch.text, batch.text_mask))

    def forward(self, batch: Batch) -> Output:
        return self.network(self.tune(batch))

    def blend(self, opinions: Tensor, resemblance: Resemblance) -> Tensor:
        """The log-odds of fake that users see."""
        weights = torch.tensor(self.fitted.blend)
        return blended_logit(opinions, resemblance, weights, self.familiarity.reliability)

    def calibrated_logit(self, batch: Batch, output: Output, resemblance: Resemblance) -> Tensor:
        return self.blend(opinions(batch, output.logit), resemblance)
