"""The frozen BERT that embeds text, captions and comments, and a tunable copy of its top."""

import copy
from collections.abc import Sequence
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

    def accelerate(self) -> None:
        if self.layers:
            example = torch.zeros(2, 5, self.width), torch.ones(2, 5)
            self.fast = graph_of(self, example, torch.get_num_threads(), varying=[(0, 1)] * 2)

    def forward(self, states: Tensor, mask: Tensor, precision: Precision = "exact") -> Tensor:
        if self.fast and precision == "fast":
            return self.fast(states, mask)[0]
        bias = attention_bias(mask)
        for layer in self.layers:
            states = layer(states, bias)
        return states


class TextEncoder(nn.Module):
    def __init__(
        self, name: str, max_tokens: int, tuned_layers: int = 0, depth: int | None = None
    ) -> None:
        """With a `depth`, only that many of the BERT's layers are kept."""
        super().__init__()
        self.bert = load_frozen(transformers.BertModel, name)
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

    def tuned_copy(self) -> Layers:
        """The top layers, to be trained with the network and stored in the checkpoint."""
        layers = copy.deepcopy(self.upper.layers).cpu().requires_grad_(True)
        for module in layers.modules():
            # The network drops these states itself, and dropout in here is slow on a CPU.
            if isinstance(module, nn.Dropout):
                module.p = 0
        return Layers(layers, self.width)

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
            Tokens(lower[row, : len(mask)], states[row, : len(mask)], mask)
            for row, mask in enumerate(masks)
        ]
