"""The frozen BERT that embeds text, captions and comments."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from seer_core.inputs.text import lower_case
from seer_core.network.batch import Tokens
from seer_core.network.layers import attention_bias
from seer_core.runtime.device import Precision
from seer_core.runtime.graphs import Graph, graph_of
from seer_core.runtime.hub import load_frozen, load_tokenizer

CHARACTERS_PER_TOKEN = 8
# What the int8 graphs are measured on.
TYPICAL_POSTS = (
    "BREAKING: police say 12 people were hurt when a bus left the road near the city this morning",
    "doctors don't want you to know this!! one spoon a day melts fat, share before it's deleted 🙏",
    "No, that photo is not from today's flood. It was taken in 2015, far from here. #FactCheck",
    "Your parcel is on hold. Confirm your card details within 24 hours, or it will be sent back",
    "【台风预警】气象台今天18时发布橙色预警，沿海地区将有大到暴雨，请市民减少外出，注意安全。",
    "紧急通知！这种水果千万别吃，已经有好几个人住院了，赶快转发给你的家人和朋友[泪][泪]",
    "El gobierno anuncia que desde enero se prohibirá pagar en efectivo en las tiendas",
    "A man in a red jacket is walking a small brown dog along a snowy street in front of a church",
)


class Pieces(NamedTuple):
    ids: Tensor
    offsets: list[tuple[int, int]]  # (0, 0) for the start and end markers
    characters_read: int


class Layers(nn.Module):
    """A run of BERT layers."""

    def __init__(self, layers: nn.ModuleList, width: int) -> None:
        super().__init__()
        self.layers, self.width = layers, width
        self.fast: Graph | None = None

    def copy(self) -> "Layers":
        return Layers(copy.deepcopy(self.layers), self.width)

    @torch.no_grad()
    def accelerate(self, typical: Callable[[], Tensor]) -> None:
        """`typical` gives states such as enter these layers."""
        if self.layers:
            example = torch.zeros(2, 5, self.width), torch.ones(2, 5)
            threads = torch.get_num_threads()
            self.fast = graph_of(self, example, threads, [(0, 1)] * 2, lambda: _whole(typical()))

    def forward(self, states: Tensor, mask: Tensor, precision: Precision = "exact") -> Tensor:
        if self.fast and precision == "fast":
            return self.fast(states, mask)[0]
        device = next((weight.device for weight in self.parameters()), states.device)
        states, bias = states.to(device), attention_bias(mask.to(device))
        for layer in self.layers:
            states = layer(states, bias)
        return states


class TextEncoder(nn.Module):
    def __init__(
        self, name: str, max_tokens: int, tuned_layers: int = 0, depth: int | None = None
    ) -> None:
        """With a `depth`, only that many of the BERT's layers are kept."""
        super().__init__()
        self.bert = load_frozen(transformers.AutoModel, name)
        self.bert.encoder.layer = self.bert.encoder.layer[:depth]
        self.tokenizer = load_tokenizer(name, self.bert.config.vocab_size)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)
        self.max_tokens = max_tokens
        self.width: int = self.bert.config.hidden_size
        layers = self.bert.encoder.layer
        split = len(layers) - tuned_layers
        self.lower, self.upper = (
            Layers(layers[:split], self.width),
            Layers(layers[split:], self.width),
        )

    def accelerate(self) -> None:
        self.lower.accelerate(self._typical_embeddings)
        self.upper.accelerate(self.typical_lower)

    def typical_lower(self) -> Tensor:
        return self.lower(*_whole(self._typical_embeddings()))

    def _typical_embeddings(self) -> Tensor:
        rows = [self.tokenize(text).ids for text in TYPICAL_POSTS]
        length = min(map(len, rows))
        return self.bert.embeddings(
            torch.stack([torch.cat([row[: length - 1], row[-1:]]) for row in rows])
        )

    def tokenize(self, text: str) -> Pieces:
        # A run of unknown characters is one token however long, so characters have a limit too.
        text = text[: CHARACTERS_PER_TOKEN * self.max_tokens]
        # Some sources are lower-cased upstream, so case would give away the source, not the truth.
        encoding = self.tokenizer.encode(lower_case(text))
        full = len(encoding.ids) == self.max_tokens
        read = encoding.offsets[-2][1] if full else len(text)
        return Pieces(torch.tensor(encoding.ids), encoding.offsets, read)

    def forward(
        self, ids: Tensor, mask: Tensor, precision: Precision = "exact"
    ) -> tuple[Tensor, Tensor]:
        """States below the tuned layers, and final states."""
        ids, mask = ids.to(self.bert.device), mask.to(self.bert.device)
        # CUDA's fused attention cannot differentiate a mask unless the states need gradients too.
        embedded = self.bert.embeddings(ids).requires_grad_(mask.requires_grad)
        lower = self.lower(embedded, mask, precision)
        return lower.float().cpu(), self.upper(lower, mask, precision).float().cpu()

    def encode(self, texts: Sequence[str], precision: Precision) -> list[Tokens]:
        ids = [self.tokenize(text).ids for text in texts]
        masks = [torch.ones(len(row)) for row in ids]
        lower, states = self(pad_sequence(ids, True), pad_sequence(masks, True), precision)
        return [
            Tokens(states[row, : len(mask)], mask, lower[row, : len(mask)])
            for row, mask in enumerate(masks)
        ]


def _whole(states: Tensor) -> tuple[Tensor, Tensor]:
    return states, torch.ones(states.shape[:2])
