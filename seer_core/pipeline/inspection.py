"""The slow, frozen work on one post: what both a report and an explanation start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from PIL import Image

from seer_core.encoders.blip import Blip
from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.errors import InputError
from seer_core.inputs.picture import ImageSource, content_key, load_picture
from seer_core.inputs.post import Post
from seer_core.inputs.text import CleanText
from seer_core.network.batch import (
    Batch,
    CommentEvidence,
    Evidence,
    ImageEvidence,
    TextEvidence,
    Tokens,
)
from seer_core.pipeline.familiarity import Resemblance
from seer_core.pipeline.model import COMMENTS_READ, Model, Words
from seer_core.runtime.lru import LruCache
from seer_core.runtime.threads import BESIDE

# An explanation, or an edit, follows a report on the same image, text or comments.
REMEMBERED = 16
CAPTIONS_REMEMBERED = 512
UNFAMILIAR = 0.4


class ReadText(NamedTuple):
    original: str
    reading: CleanText
    text: str  # the part of the reading within the encoder's limit
    words: Words
    features: TextFeatures
    evidence: TextEvidence
    tuned: torch.Tensor
    resemblance: Resemblance
    notices: list[str]


class SeenImage(NamedTuple):
    image: Image.Image
    features: ImageFeatures
    summary: ImageSummary
    evidence: ImageEvidence
    caption: str
    caption_tokens: Tokens
    notices: list[str]


class ReadComments(NamedTuple):
    evidence: CommentEvidence
    notices: list[str]


@dataclass(frozen=True)
class Inspection:
    text: ReadText | None
    image: SeenImage | None
    evidence: Evidence
    batch: Batch  # of this one post, already through the tuned layers
    resemblance: Resemblance
    notices: list[str]


class Inspector:
    def __init__(self, model: Model, exact: bool = False) -> None:
        self.model = model
        # Int8 graphs stand aside while gradients are on. The weights are frozen, so none are kept.
        self._precision = torch.enable_grad if exact else torch.no_grad
        self._texts = LruCache[ReadText | None](REMEMBERED)
        self._images = LruCache[SeenImage](REMEMBERED)
        self._threads = LruCache[ReadComments | None](REMEMBERED)
        self._captions = LruCache[Tokens](CAPTIONS_REMEMBERED)

    def inspect(self, post: Post, blip: Blip | None) -> Inspection:
        @self._precision()
        def read() -> tuple[ReadText | None, ReadComments | None]:
            written, given = post.text or "", tuple(post.comments or ())
            return (
                self._texts.get(written, lambda: self._read(written)),
                self._threads.get(given, lambda: self._read_comments(given)),
            )

        reading, image = BESIDE.submit(read), None
        if (source := post.image) is not None:
            with self._precision():
                image = self._images.get(
                    (blip, content_key(source)), lambda: self._see(source, blip)
                )
        text, comments = reading.result()
        if text is None and image is None:
            skipped = " Links and @handles are not read." if (post.text or "").strip() else ""
            raise InputError(f"There is nothing to check: add some text or an image.{skipped}")

        evidence = Evidence(
            text=text.evidence if text else None,
            image=image.evidence if image else None,
            caption=image.caption_tokens if image else None,
            comments=comments.evidence if comments else None,
        )
        batch = self.model.collate([evidence])
        return Inspection(
            text,
            image,
            evidence,
            batch._replace(text=text.tuned) if text else batch,
            text.resemblance if text else self.model.resemblance(evidence),
            [notice for part in (text, image, comments) if part for notice in part.notices],
        )

    def _read(self, original: str) -> ReadText | None:
        model, notices = self.model, []
        reading = model.read(original)
        if not reading.text:
            return None
        text = model.within_limit(reading.text)
        if len(text) < len(reading.text):
            _, end = reading.original_span(0, len(text))
            notices.append(f"Only the first {end:,} of {len(original):,} characters were read.")
        words, features = model.words(text), model.encoders.encode_post(text)
        tokens, reliability = features.tokens, model.familiarity.reliability
        resemblance = model.familiarity(tokens)
        if resemblance.trust(reliability) < UNFAMILIAR:
            notices.append(
                f"This text {resemblance.doubt(reliability)}, so its probability was pulled "
                "toward the base rate."
            )
        tuned = model.tuned_layers(tokens.lower[None], tokens.mask[None])
        evidence = model.text_evidence(words, features)
        return ReadText(
            original, reading, text, words, features, evidence, tuned, resemblance, notices
        )

    def _read_comments(self, given: Sequence[str]) -> ReadComments | None:
        comments = self.model.readable_comments(given)
        if not comments:
            return None
        sentences = [tokens.mean() for tokens in self.model.encoders.text.encode(comments)]
        sampled = (
            f"{len(comments)} of the {len(given):,} comments were read, spread over the thread."
        )
        return ReadComments(
            self.model.comment_evidence(comments, torch.stack(sentences)),
            [sampled] if len(given) > COMMENTS_READ else [],
        )

    def _see(self, source: ImageSource, blip: Blip | None) -> SeenImage:
        model, encoders = self.model, self.model.encoders
        image, animated = load_picture(source)
        (features,) = encoders.image.encode([image])
        summary = encoders.image.summarise(features)
        if blip:
            (caption,) = blip.describe([image])
        else:
            assert model.captioner is not None
            caption = model.captioner.describe(summary, model.fitted.caption_threshold)
        tokens = self._captions.get(
            caption, lambda: encoders.text.encode([model.readable(caption)])[0]
        )
        notices = ["The image is animated; only its first frame was used."] if animated else []
        evidence = model.image_evidence(features, summary)
        return SeenImage(image, features, summary, evidence, caption, tokens, notices)
