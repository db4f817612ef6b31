"""The slow, frozen work on one post: what both a report and an explanation start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from PIL import Image

from seer_core.config import EncoderConfig
from seer_core.encoders.protocols import Captioner
from seer_core.errors import InputError
from seer_core.inputs.picture import ImageSource, content_key, load_picture
from seer_core.inputs.post import Post
from seer_core.inputs.text import CleanText
from seer_core.network.batch import Batch, Evidence, Tokens
from seer_core.pipeline.assembly import ImagePart, Parts, TextPart, ThreadPart, Words, assemble
from seer_core.pipeline.model import COMMENTS_READ, Model
from seer_core.pipeline.trust import Trust
from seer_core.runtime.device import Precision
from seer_core.runtime.lru import LruCache
from seer_core.runtime.threads import BESIDE

# An explanation, or an edit, follows a report on the same image, text or comments.
REMEMBERED, REMEMBERED_SECONDS = 16, 600
# A caption takes seconds, so a whole queue's are kept.
CAPTIONS_REMEMBERED = 5000


class ReadText(NamedTuple):
    original: str
    clean: CleanText
    part: TextPart  # of as much as the encoder reads
    trust: Trust
    notices: list[str]


class SeenImage(NamedTuple):
    image: Image.Image
    part: ImagePart
    notices: list[str]


class ReadComments(NamedTuple):
    part: ThreadPart
    notices: list[str]


@dataclass(frozen=True)
class Inspection:
    encoders: EncoderConfig
    text: ReadText | None
    image: SeenImage | None
    caption: str | None
    parts: Parts
    evidence: Evidence
    batch: Batch  # of this one post
    trust: Trust
    notices: list[str]


class Inspector:
    def __init__(self, model: Model, precision: Precision) -> None:
        self.model, self.precision = model, precision
        self._texts = LruCache[ReadText | None](REMEMBERED, REMEMBERED_SECONDS)
        self._images = LruCache[SeenImage](REMEMBERED, REMEMBERED_SECONDS)
        self._threads = LruCache[ReadComments | None](REMEMBERED, REMEMBERED_SECONDS)
        self._captions = LruCache[str](CAPTIONS_REMEMBERED)
        self._caption_tokens = LruCache[Tokens](REMEMBERED)

    def forget_old_posts(self) -> None:
        for posts in (self._texts, self._images, self._threads):
            posts.expire()

    def has_caption(self, source: ImageSource, captioner: Captioner) -> bool:
        return self._captions.has((captioner, content_key(source)))

    @torch.no_grad()
    def inspect(self, post: Post, captioner: Captioner | None) -> Inspection:
        def read() -> tuple[ReadText | None, ReadComments | None]:
            text = post.text or "", post.image is not None
            thread = tuple(post.comments or ())
            return (
                self._texts.get(text, lambda: self._read(*text)),
                self._threads.get(thread, lambda: self._read_comments(thread)),
            )

        reading, image, caption, caption_tokens = BESIDE.submit(read), None, None, None
        if (source := post.image) is not None:
            key = content_key(source)
            image = seen = self._images.get(key, lambda: self._see(source))
            if captioner:
                caption = self._captions.get(
                    (captioner, key), lambda: captioner.describe([seen.image])[0]
                )
                caption_tokens = self._read_caption(caption)
        text, comments = reading.result()
        if text is None and image is None:
            skipped = " Links and @handles are not read." if (post.text or "").strip() else ""
            raise InputError(f"There is nothing to check: add some text or an image.{skipped}")

        parts = Parts(
            text=text.part if text else None,
            image=image.part if image else None,
            caption=caption_tokens,
            thread=comments.part if comments else None,
        )
        evidence = assemble(self.model, parts)
        return Inspection(
            self.model.config.encoders,
            text,
            image,
            caption,
            parts,
            evidence,
            self.model.collate([evidence]),
            text.trust if text else Trust(),
            [notice for part in (text, image, comments) if part for notice in part.notices],
        )

    def _read(self, original: str, pictured: bool) -> ReadText | None:
        model, notices = self.model, []
        reading = model.read(original)
        if not reading.text:
            return None
        text = model.within_limit(reading.text)
        if len(text) < len(reading.text):
            _, end = reading.original_span(0, len(text))
            notices.append(f"Only the first {end:,} of {len(original):,} characters were read.")
        features = model.encode_post(text, pictured, self.precision)
        trust = model.trust(text, features.tokens)
        notices += filter(None, [trust.notice])
        return ReadText(
            original, reading, TextPart(Words.of(text, model), features), trust, notices
        )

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

    def _see(self, source: ImageSource) -> SeenImage:
        image, animated = load_picture(source)
        part = ImagePart.of(self.model.encoders.image.encode(image, self.precision), self.model)
        notices = ["The image is animated; only its first frame was used."] if animated else []
        return SeenImage(image, part, notices)

    def _read_caption(self, caption: str) -> Tokens:
        model = self.model
        return self._caption_tokens.get(
            caption,
            lambda: model.encoders.text.encode([model.readable(caption)], self.precision)[0],
        )
