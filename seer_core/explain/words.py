"""Integrated Gradients (Sundararajan et al., 2017) on how present each word is.

A word's weight scales the attention paid to its tokens in every layer and its share of every
pooling, cue and n-gram, so the path covers all the ways in which text reaches the verdict.
"""

from collections.abc import Callable

import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from seer_core.encoders.clip_text import ClipText
from seer_core.encoders.text import TextEncoder
from seer_core.inputs.post import without_words
from seer_core.network.batch import Batch, Tokens
from seer_core.pipeline.assembly import TextPart, Words, text_evidence
from seer_core.pipeline.inspection import ReadText
from seer_core.pipeline.model import Model
from seer_core.pipeline.ngrams import Wording
from seer_core.report import WordScore

# Chosen on validation posts, by agreement with deleting one word at a time. A path from 0 needs
# more steps and agrees less: near 0, words compete with the start and end markers, not each other.
STEPS, FADED = 2, 0.3


def token_ownership(offsets: list[tuple[int, int]], spans: list[tuple[int, int]]) -> Tensor:
    """(words, tokens): the share of each token's characters in each word; 0 for the markers."""
    tokens, words = torch.tensor(offsets), torch.tensor(spans)
    starts = torch.maximum(words[:, :1], tokens[:, 0])
    overlap = (torch.minimum(words[:, 1:], tokens[:, 1]) - starts).clamp(min=0)
    return overlap / overlap.sum(0).clamp(min=1)


def fading(encoder: TextEncoder, words: Words) -> Callable[[Tensor], Tokens]:
    """A function from (batch, words) weights to the encoder's states."""
    pieces = encoder.tokenize(words.text)
    ownership = token_ownership(pieces.offsets, words.spans)

    def encode(weights: Tensor) -> Tokens:
        mask = 1 - (1 - weights) @ ownership
        lower, states = encoder(pieces.ids.expand(len(weights), -1), mask)
        return Tokens(states, mask, lower)

    return encode


def fading_clip(tower: ClipText, words: Words) -> Callable[[Tensor], Tensor]:
    """The same for CLIP's text embedding, and so for θ."""
    pieces = tower.tokenize(words.text)
    ownership = token_ownership(pieces.offsets, words.spans)
    return lambda weights: tower(pieces.ids.expand(len(weights), -1), 1 - (1 - weights) @ ownership)


def wording_of_each(wording: Wording | None, words: Words) -> Tensor:
    """Deleting a word also makes new n-grams and rescales the rest, which fading would miss."""
    if wording is None:
        return torch.zeros(len(words.spans))
    shorter = (without_words(words.text, [span]) for span in words.spans)
    return wording(words.text) - torch.stack([wording(" ".join(each.split())) for each in shorter])


def attribute_words(model: Model, batch: Batch, text: ReadText) -> list[WordScore]:
    (words, features), wording = text.part, batch.text_wording
    own_wording = wording_of_each(model.text_wording, words)
    encoders = model.encoders
    encode = fading(encoders.text, words)
    second = (reader := encoders.second_reader(words.text)) and fading(reader, words)
    clip = fading_clip(encoders.clip_text, words) if features.legible else None

    def with_weights(weights: Tensor) -> Tensor:
        tokens = encode(weights)
        faded = features._replace(
            tokens=tokens,
            tuned=model.tuned(tokens.lower, tokens.mask).cpu(),
            second=second(weights) if second else None,
        )
        if clip:
            faded = faded._replace(clip=clip(weights))
        evidence = text_evidence(model, TextPart(words, faded), weights)
        changed = batch.repeated(len(weights))._replace(
            text=faded.tuned,
            frozen_text=tokens.states,
            text_mask=tokens.mask,
            text_aligned=evidence.aligned.expand(len(weights), -1),
            text_emotion=evidence.emotion,
            text_wording=wording - (1 - weights) @ own_wording,
            text_style=evidence.style,
        )
        trust = model.trust(words.text, tokens)
        return model.calibrated_logit(changed, model.network(changed), trust)

    whole = torch.ones(1, len(words.spans))
    scores = IntegratedGradients(with_weights).attribute(whole, FADED, n_steps=STEPS)[0]
    # One typed character can fold into several words, as ½ does; its parts are joined again.
    merged: list[WordScore] = []
    for span, score in zip(words.spans, scores.tolist(), strict=True):
        start, end = text.clean.original_span(*span)
        if merged and start < merged[-1].end:
            earlier = merged.pop()
            start, score = earlier.start, earlier.score + score
        merged.append(WordScore(start, end, score))
    return merged
