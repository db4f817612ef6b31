"""The slow, frozen work on one post: what both a report and an explanation start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from PIL import Image

from seer_core.encoders.blip import Blip
from seer_core.errors import InputError
from seer_core.inputs.picture import ImageSource, content_key, load_picture
from seer_core.inputs.post import Post
from seer_core.inputs.text import CleanText
from seer_core.network.batch import (
    Batch,
    Evidence,
    Tokens,
)
from seer_core.pipeline.assembly import ImagePart, Parts, TextPart, ThreadPart, Words, assemble
from seer_core.pipeline.familiarity import Resemblance
from seer_core.pipeline.model import COMMENTS_READ, Model
from seer_core.runtime.device import Precision
from seer_core.runtime.lru import LruCache
from seer_core.runtime.threads import BESIDE

# An explanation, or an edit, follows a report on the same image, text or comments.
REMEMBERED = 16
CAPTIONS_REMEMBERED = 512
UNFAMILIAR = 0.4


class ReadText(NamedTuple):
    original: str
    clean: CleanText
    part: TextPart  # of as much as the encoder reads
    tuned: torch.Tensor
    resemblance: Resemblance
    notices: list[str]


class SeenImage(NamedTuple):
    image: Image.Image
    part: ImagePart
    caption: str
    caption_tokens: Tokens
    notices: list[str]


class ReadComments(NamedTuple):
    part: ThreadPart
    notices: list[str]


@dataclass(frozen=True)
class Inspection:
    text: ReadText | None
    image: SeenImage | None
    parts: Parts
    evidence: Evidence
    batch: Batch  # of this one post, already through the tuned layers
    resemblance: Resemblance
    notices: list[str]


class Inspector:
    def __init__(self, model: Model, precision: Precision) -> None:
        self.model, self.precision = model, precision
        self._texts = LruCache[ReadText | None](REMEMBERED)
        self._images = LruCache[SeenImage](REMEMBERED)
        self._threads = LruCache[ReadComments | None](REMEMBERED)
        self._captions = LruCache[Tokens](CAPTIONS_REMEMBERED)

    @torch.no_grad()
    def inspect(self, post: Post, blip: Blip | None) -> Inspection:
        def read() -> tuple[ReadText | None, ReadComments | None]:
            written, given = post.text or "", tuple(post.comments or ())
            return (
                self._texts.get(written, lambda: self._read(written)),
                self._threads.get(given, lambda: self._read_comments(given)),
            )

        reading, image = BESIDE.submit(read), None
        if (source := post.image) is not None:
            image = self._images.get((blip, content_key(source)), lambda: self._see(source, blip))
        text, comments = reading.result()
        if text is None and image is None:
            skipped = " Links and @handles are not read." if (post.text or "").strip() else ""
            raise InputError(f"There is nothing to check: add some text or an image.{skipped}")

        parts = Parts(
            text=text.part if text else None,
            image=image.part if image else None,
            caption=image.caption_tokens if image else None,
            thread=comments.part if comments else None,
        )
        evidence = assemble(self.model, parts)
        batch = self.model.collate([evidence])
        return Inspection(
            text,
            image,
            parts,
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
        features = model.encoders.encode_post(text, self.precision)
        tokens, reliability = features.tokens, model.familiarity.reliability
        resemblance = model.familiarity(tokens)
        if resemblance.trust(reliability) < UNFAMILIAR:
            notices.append(
                f"This text {resemblance.doubt(reliability)}, so its probability was pulled "
                "toward the base rate."
            )
        tuned = model.tuned_layers(tokens.lower[None], tokens.mask[None], self.precision)
        part = TextPart(Words.of(text, model), features)
        return ReadText(original, reading, part, tuned, resemblance, notices)

    def _read_comments(self, given: Sequence[str]) -> ReadComments | None:
        comments = self.model.readable_comments(given)
        if not comments:
            return None
        sentences = [
            tokens.mean() for tokens in self.model.encoders.text.encode(comments, self.precision)
        ]
        sampled = (
            f"{len(comments)} of the {len(given):,} comments were read, spread over the thread."
        )
        return ReadComments(
            ThreadPart([Words.of(each, self.model) for each in comments], torch.stack(sentences)),
            [sampled] if len(given) > COMMENTS_READ else [],
        )

    def _see(self, source: ImageSource, blip: Blip | None) -> SeenImage:
        model, encoders = self.model, self.model.encoders
        image, animated = load_picture(source)
        (features,) = encoders.image.encode([image], self.precision)
        part = ImagePart.of(features, model)
        if blip:
            (caption,) = blip.describe([image])
        else:
            assert model.captioner is not None
            caption = model.captioner.describe(part.summary, model.fitted.caption_threshold)
        tokens = self._captions.get(
            caption, lambda: encoders.text.encode([model.readable(caption)], self.precision)[0]
        )
        notices = ["The image is animated; only its first frame was used."] if animated else []
        return SeenImage(image, part, caption, tokens, notices)
