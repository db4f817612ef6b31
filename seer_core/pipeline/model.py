"""Every trained part, and how evidence becomes a probability."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from seer_core.config import Fitted, ModelConfig
from seer_core.emotion.text import TEXT_EMOTION_WIDTH, TextEmotionClassifier
from seer_core.emotion.visual import VISUAL_EMOTION_WIDTH, VisualEmotionExtractor
from seer_core.encoders.frozen import FrozenEncoders, TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.encoders.low_rank import LowRankChange
from seer_core.encoders.optional import open_captioner
from seer_core.encoders.protocols import Captioner
from seer_core.encoders.text import Layers
from seer_core.inputs.text import CleanText, read, without_full_stop
from seer_core.network.batch import Batch, Evidence, Tokens, Widths, collate, hide
from seer_core.network.layers import Stream
from seer_core.network.seer import Output, Seer
from seer_core.pipeline.bridge import Bridge
from seer_core.pipeline.grounds import OPINIONS, Grounds
from seer_core.pipeline.mismatch import Mismatch, Pairing
from seer_core.pipeline.ngrams import Wording
from seer_core.pipeline.probe import THETA_COPIES, Probe, pair_summary, text_summary
from seer_core.pipeline.signals import Signals
from seer_core.pipeline.trust import Trust, trust_in
from seer_core.report import SIGNAL_WORDS
from seer_core.runtime.catalogue import title_of
from seer_core.runtime.device import Precision

# The training threads are this long; the maximum of eq. 13 would drift upward over more.
COMMENTS_READ = 15


class Model(nn.Module):
    FORMAT: ClassVar[int] = 3

    def __init__(self, config: ModelConfig, encoders: FrozenEncoders) -> None:
        super().__init__()
        self.config, self.encoders = config, encoders
        self.text_emotion = TextEmotionClassifier(encoders.text.width)
        # Linear opinions, which `seer adapt` adds.
        self.text_wording: Wording | None = None
        self.comment_wording: Wording | None = None
        self.text_probe: Probe | None = None
        self.picture_probe: Probe | None = None
        self.pair_probe: Probe | None = None
        self._add_parts()
        self.eval()

    def _add_parts(self) -> None:
        text, image, width = self.encoders.text, self.encoders.image, self.encoders.clip_text.width
        self.tuning = LowRankChange(text.upper, self.config.encoders.tuned_rank)
        self.signals = Signals(text.width)
        self.bridge = Bridge(text.width, width)
        self.mismatch = Mismatch(width)
        self.visual_emotion = VisualEmotionExtractor(image.area_width, image.object_width, width)
        self.widths = self._widths(width)
        self.network = Seer(self.config.network, self.widths)
        if self.config.adapted:
            self.text_wording, self.comment_wording = Wording(), Wording()
            self.text_probe, self.picture_probe = Probe(2 * text.width), Probe(image.pooled_width)
            self.pair_probe = Probe(2 * width + THETA_COPIES)

    @cached_property
    def tuned(self) -> Layers:
        """The text encoder's top layers, as training changed them."""
        return self.tuning.applied(self.encoders.text.upper)

    def _widths(self, aligned: int) -> Widths:
        text, regions = self.encoders.text.width, self.encoders.image.swin.width
        return Widths(text, regions, aligned, TEXT_EMOTION_WIDTH, VISUAL_EMOTION_WIDTH)

    def accelerate(self) -> None:
        """Build the int8 graphs that "fast" precision uses."""
        self.encoders.accelerate()
        self.tuned.accelerate(self.encoders.text.typical_lower)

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
        text = without_full_stop(reading.text)
        return CleanText(text, reading.spans[: len(text)])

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

    def encode_post(self, text: str, pictured: bool, precision: Precision) -> TextFeatures:
        reader = self.encoders.second_reader(text)
        return TextFeatures(
            *self.encode_tuned([text], precision)[0],
            *self.encoders.read_with_clip(text, pictured, precision),
            second=reader.encode([text], precision)[0] if reader else None,
        )

    def encode_tuned(
        self, texts: Sequence[str], precision: Precision
    ) -> list[tuple[Tokens, Tensor]]:
        """Each text's frozen states, and T."""
        frozen = self.encoders.text.encode(texts, precision)
        lower = pad_sequence([each.lower for each in frozen if each.lower is not None], True)
        tuned = self.tuned(lower, pad_sequence([each.mask for each in frozen], True), precision)
        return [
            (each, row[: len(each.mask)].float().cpu())
            for each, row in zip(frozen, tuned, strict=True)
        ]

    def style(self, features: TextFeatures) -> Tensor:
        if self.text_probe:
            return self.text_probe(text_summary(features.tokens, features.tuned))
        return torch.zeros(features.tokens.mask.shape[:-1])

    def signal_logits(self, features: TextFeatures) -> dict[str, float]:
        logits = self.signals(Stream(features.tuned.float(), features.tokens.mask).mean())
        return dict(zip(SIGNAL_WORDS, logits.tolist(), strict=True))

    def trust(self, text: str, tokens: Tokens) -> Trust:
        return trust_in(text, self.fitted.languages)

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

    def collate(self, posts: Sequence[Evidence]) -> Batch:
        return collate(posts, self.widths)

    def grounds(self, batch: Batch, output: Output, trust: Tensor | float) -> Grounds:
        has_text, has_image, *_, has_comments = batch.present.unbind(-1)
        by_text = uncommented = output.logit - output.from_comments
        if has_image.any():
            device = next(self.network.parameters()).device
            alone = self.network(hide(batch, "image", "caption", "comments").to(device))
            by_text = alone.logit.cpu()
        opinions = {
            "network": by_text,
            "scene": (uncommented - by_text) * has_image,
            "wording": batch.text_wording * has_text,
            "style": batch.text_style * has_text,
            "picture": batch.image_picture * has_image,
            "pair": self._pair_opinion(batch) * has_text * has_image,
            "reactions": output.from_comments,
            "comments": batch.comment_wording * has_comments,
        }
        columns = torch.stack([opinions[name] for name in OPINIONS], -1)
        return Grounds(columns, has_text, self.push(batch), trust * torch.ones(len(columns)))

    def _pair_opinion(self, batch: Batch) -> Tensor | float:
        if not self.pair_probe:
            return 0.0
        pair = pair_summary(batch.text_aligned, batch.image_aligned)
        # It reads θ too, which says nothing of a screenshot, a logo or a blank.
        return self.pair_probe(pair) * self.mismatch.depicts(batch.image_aligned)

    def weigh(self, grounds: Grounds) -> Tensor:
        weights = torch.tensor([self.fitted.weights.get(name, 0.0) for name in OPINIONS])
        return grounds.logit(weights, self.fitted.offset)

    def calibrated_logit(self, batch: Batch, output: Output, trust: Trust) -> Tensor:
        """The log-odds of fake that users see."""
        return self.weigh(self.grounds(batch, output, trust.share))
