"""Every trained part, and how evidence becomes a probability."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from seer_core.config import Fitted, ModelConfig
from seer_core.emotion.text import (
    TEXT_EMOTION_WIDTH,
    TextEmotionClassifier,
)
from seer_core.emotion.visual import VISUAL_EMOTION_WIDTH, VisualEmotionExtractor
from seer_core.encoders.frozen import FrozenEncoders, TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.encoders.optional import open_captioner
from seer_core.encoders.protocols import Captioner
from seer_core.inputs.identity import neutralise
from seer_core.inputs.text import CleanText, read
from seer_core.network.batch import (
    Batch,
    Evidence,
    Widths,
    collate,
)
from seer_core.network.seer import Output, Seer
from seer_core.pipeline.blend import blended_logit
from seer_core.pipeline.bridge import Bridge
from seer_core.pipeline.familiarity import Familiarity, Resemblance
from seer_core.pipeline.mismatch import Mismatch, Pairing
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.probe import THETA_COPIES, Probe, pair_summary
from seer_core.runtime.catalogue import title_of

# The training threads are this long; the maximum of eq. 13 would drift upward over more.
COMMENTS_READ = 15


class Model(nn.Module):
    FORMAT: ClassVar[int] = 3
    OPINIONS: ClassVar[tuple[str, ...]] = (
        "network",
        "wording",
        "comments",
        "style",
        "picture",
        "pair",
        "new story",
    )
    pair_probe: Probe | None

    def __init__(self, config: ModelConfig, encoders: FrozenEncoders) -> None:
        super().__init__()
        self.config, self.encoders = config, encoders
        text, image = encoders.text, encoders.image
        self.text_emotion = TextEmotionClassifier(text.width)
        self.text_wording, self.comment_wording = Wording(), Wording()
        self.chinese_probe = Probe(2 * encoders.chinese.width) if encoders.chinese else None
        self.text_probe = Probe(3 * text.width) if config.text_probe else None
        self.picture_probe = Probe(image.pooled_width) if config.picture_probe else None
        self.tuned_layers = text.tuned_copy()
        self.familiarity = Familiarity(text.width, len(config.trained_on))
        self._add_sighted_parts()
        self.eval()

    def _add_sighted_parts(self) -> None:
        image, width = self.encoders.image, self.encoders.clip_text.width
        self.bridge = Bridge(self.encoders.text.width, width)
        self.mismatch = Mismatch(width)
        self.pair_probe = Probe(2 * width + THETA_COPIES)
        self.visual_emotion = VisualEmotionExtractor(image.area_width, image.object_width, width)
        self.widths = self._widths(width)
        self.network = Seer(self.config.network, self.widths)

    def _widths(self, aligned: int) -> Widths:
        text, regions = self.encoders.text.width, self.encoders.image.swin.width
        return Widths(text, regions, aligned, TEXT_EMOTION_WIDTH, VISUAL_EMOTION_WIDTH)

    def accelerate(self) -> None:
        """Build the int8 graphs that "fast" precision uses."""
        self.encoders.accelerate()
        self.tuned_layers.accelerate()

    def open_captioner(self, fast: bool) -> Captioner | None:
        """The one that the network was trained with."""
        name = self.config.encoders.captioner
        return open_captioner(name, self.encoders.device, fast) if name else None

    @property
    def theta_model(self) -> str:
        return title_of(self.config.encoders.clip)

    @property
    def fitted(self) -> Fitted:
        return self.config.fitted

    def record(self, **values: Any) -> None:
        """Keep values that training has estimated."""
        fitted = self.fitted.model_validate(self.fitted.model_dump() | values)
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
        if features.clip is None or features.legible is None:
            return torch.zeros(self.widths.aligned)
        return self.bridge(features.clip, features.legible, features.tokens.mean())

    def embed_image(self, features: ImageFeatures, summary: ImageSummary) -> Tensor:
        """v^c"""
        assert features.clip is not None
        return self.encoders.clip_image.project(features.clip)

    def judge_pair(self, w_c: Tensor, v_c: Tensor) -> Pairing | None:
        return self.mismatch(w_c, v_c)

    def push(self, batch: Batch) -> Tensor:
        """The log-odds of fake that a picture adds by not belonging to its text."""
        pairing = self.judge_pair(batch.text_aligned, batch.image_aligned)
        return batch.present[:, :2].prod(-1) * (pairing.push if pairing else 0)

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

    def opinions(self, batch: Batch, network_logit: Tensor) -> Tensor:
        """In the order of OPINIONS, each 0 where it does not apply.

        The last is 1 for any text. Its weight makes up for the others, which know the fakes that
        they learned from by heart and so lean toward real on a new story.
        """
        has_text, has_image, *_, has_comments = batch.present.unbind(-1)
        columns = {
            "network": network_logit,
            "wording": batch.text_wording * has_text,
            "comments": batch.comment_wording * has_comments,
            "style": batch.text_style * has_text,
            "picture": batch.image_picture * has_image,
            "new story": has_text,
        }
        if self.pair_probe:
            pair = pair_summary(batch.text_aligned, batch.image_aligned)
            # It reads θ too, which says nothing of a screenshot, a logo or a blank.
            depicts = self.mismatch.depicts(batch.image_aligned)
            columns["pair"] = self.pair_probe(pair) * depicts * has_text * has_image
        return torch.stack([columns[name] for name in self.OPINIONS], -1)

    def blend(self, opinions: Tensor, resemblance: Resemblance) -> Tensor:
        weights = torch.tensor(self.fitted.blend)
        return blended_logit(opinions, resemblance, weights, self.familiarity.reliability)

    def calibrated_logit(self, batch: Batch, output: Output, resemblance: Resemblance) -> Tensor:
        """The log-odds of fake that users see.

        Familiarity does not shrink the push: CLIP judges a pair as well on any source.
        """
        return self.blend(self.opinions(batch, output.logit), resemblance) + self.push(batch)
