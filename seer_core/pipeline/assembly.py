"""From a post's frozen features to the evidence that the network reads.

Serving, explaining, adapting and training all assemble it here.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from seer_core.emotion.cues import word_cues
from seer_core.emotion.text import text_emotion, vader_scores
from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.inputs.text import word_spans
from seer_core.network.batch import CommentEvidence, Evidence, ImageEvidence, TextEvidence, Tokens
from seer_core.pipeline.model import Model
from seer_core.pipeline.ngrams import Wording


class Words(NamedTuple):
    """What each word contributes without the text encoder."""

    text: str
    spans: list[tuple[int, int]]
    cues: Tensor  # (words, CUE_WIDTH)
    vader: Tensor  # of the whole text

    @staticmethod
    def of(text: str, model: Model) -> "Words":
        spans = word_spans(text)
        cues = word_cues([text[start:end] for start, end in spans], model.fitted.lexicon)
        return Words(text, spans, cues, vader_scores(text))


class TextPart(NamedTuple):
    words: Words
    features: TextFeatures


class ImagePart(NamedTuple):
    features: ImageFeatures
    summary: ImageSummary

    @staticmethod
    def of(features: ImageFeatures, model: Model) -> "ImagePart":
        return ImagePart(features, model.encoders.image.summarise(features))


class ThreadPart(NamedTuple):
    comments: Sequence[Words]
    sentences: Tensor  # each comment's mean token state

    @property
    def text(self) -> str:
        return " ".join(comment.text for comment in self.comments)


class Parts(NamedTuple):
    """All that the frozen encoders give for one post. Adapting a model leaves them as they are."""

    text: TextPart | None = None
    image: ImagePart | None = None
    caption: Tokens | None = None
    thread: ThreadPart | None = None


def assemble(model: Model, parts: Parts) -> Evidence:
    return Evidence(
        text=text_evidence(model, parts.text) if parts.text else None,
        image=image_evidence(model, parts.image) if parts.image else None,
        caption=parts.caption,
        comments=_comment_evidence(model, parts.thread) if parts.thread else None,
    )


def text_evidence(model: Model, part: TextPart, weights: Tensor | None = None) -> TextEvidence:
    """`weights` fades each word's cues: 1 keeps it and 0 removes it."""
    words, features = part
    weights = torch.ones(len(words.spans)) if weights is None else weights
    emotion = text_emotion(
        model.text_emotion(features.tokens.mean()),
        words.vader * weights.mean(-1, keepdim=True),
        weights @ words.cues,
    )
    wording, aligned = _opinion(model.text_wording, words.text), model.embed_text(features)
    return TextEvidence(
        features.tokens, features.tuned, aligned, emotion, wording, model.style(features)
    )


def image_evidence(model: Model, part: ImagePart) -> ImageEvidence:
    features, summary = part
    probe, pooled = model.picture_probe, summary.pooled
    picture = probe(pooled) if probe else torch.zeros(pooled.shape[:-1])
    aligned = model.embed_image(features, summary)
    emotion = model.visual_emotion(summary, aligned)
    return ImageEvidence(features.regions, aligned, emotion, picture)


def _comment_evidence(model: Model, thread: ThreadPart) -> CommentEvidence:
    emotions = text_emotion(
        model.text_emotion(thread.sentences),
        torch.stack([each.vader for each in thread.comments]),
        torch.stack([each.cues.sum(0) for each in thread.comments]),
    )
    return CommentEvidence(emotions, _opinion(model.comment_wording, thread.text))


def _opinion(wording: Wording | None, text: str) -> Tensor:
    return wording(text) if wording else torch.zeros(())
