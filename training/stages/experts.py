"""Sentiment supervision for the experts. Without it, eq. 9 turns g_e into a veracity score."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.network.batch import Tokens, pad_tokens
from seer_core.network.experts import Experts
from seer_core.network.layers import Stream
from training.loop import batches_by_length, fit
from training.rows import grouped, in_split
from training.run import Run, train_and_val
from training.stand_ins import as_sentence

BATCH = 64


class Tones:
    """Texts with a target positivity."""

    def __init__(self, run: Run, examples: Sequence[tuple[str, float]]) -> None:
        self.tokens = run.features.tokens([text for text, _ in examples])
        self.targets = torch.tensor([target for _, target in examples])

    def batches(self, size: int) -> list[list[int]]:
        return batches_by_length([len(tokens.mask) for tokens in self.tokens], size)

    def loss(self, experts: Experts, indices: list[int]) -> Tensor:
        """Each expert is held to the label by itself, so that they stay k separate judges."""
        logits = experts(_on_device(experts, [self.tokens[index] for index in indices])).logits
        targets = self.targets[indices, None].to(logits.device).expand_as(logits)
        return functional.binary_cross_entropy_with_logits(logits, targets)

    def mean_loss(self, experts: Experts) -> float:
        total = sum(float(self.loss(experts, batch)) * len(batch) for batch in self.batches(BATCH))
        return total / len(self.tokens)


def _on_device(experts: Experts, tokens: Sequence[Tokens]) -> Stream:
    return Stream(*(field.to(experts.score_bias.device) for field in pad_tokens(tokens)))


def positivity(experts: Experts, tokens: Sequence[Tokens]) -> Tensor:
    scores = torch.zeros(len(tokens))
    for batch in batches_by_length([len(each.mask) for each in tokens], BATCH):
        scores[batch] = experts(_on_device(experts, [tokens[i] for i in batch])).positivity.cpu()
    return scores


def text_tones(run: Run, split: str) -> Tones:
    return Tones(run, [(row.text, row.positivity) for row in in_split(run.data.sentiment, split)])


def caption_tones(run: Run, split: str) -> Tones:
    """Captions take their image's valence: generated ones, and written ones if there are any."""
    rated = in_split(run.data.affect, split)
    written = grouped(run.data.captions, lambda row: row.image)
    generated = run.captions([row.image for row in rated])
    examples = [
        (run.model.readable(text), row.valence)
        for row, caption in zip(rated, generated, strict=True)
        for text in dict.fromkeys([caption, *map(as_sentence, written.get(row.image, []))])
        if text
    ]
    return Tones(run, examples)


def train_experts(run: Run) -> None:
    train_and_val(run.data.sentiment, "text emotion (emotion/*.csv)")
    network = run.model.network
    _fit(
        "text experts", network.text_experts, text_tones(run, "train"), text_tones(run, "val"), 3e-3
    )
    network.caption_experts.load_state_dict(network.text_experts.state_dict())
    train, val = caption_tones(run, "train"), caption_tones(run, "val")
    _fit("caption experts", network.caption_experts, train, val, 1e-3)


def _fit(name: str, experts: Experts, train: Tones, val: Tones, rate: float) -> None:
    fit(
        name,
        experts,
        lambda: train.batches(BATCH),
        lambda batch: train.loss(experts, batch),
        lambda: -val.mean_loss(experts),
        epochs=3,
        rate=rate,
    )
