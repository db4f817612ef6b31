"""The frozen BERT that embeds text, captions and comments, and a tunable copy of its top."""

import copy
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from seer_core.network.batch import Tokens
from seer_core.network.layers import attention_bias
from seer_core.pretrained import fetching, load_frozen
from seer_core.reading import lower_case

CHARACTERS_PER_TOKEN = 8


class Pieces(NamedTuple):
    ids: Tensor
    offsets: list[tuple[int, int]]  # (0, 0) for the start and end markers
    characters_read: int


def run_layers(layers: Iterable[nn.Module], states: Tensor, mask: Tensor) -> Tensor:
    bias = attention_bias(mask)
    for layer in layers:
        states = layer(states, bias)
    return states


class TunedLayers(nn.Module):
    """The encoder's top layers, trained with the network and stored in the checkpoint."""

    def __init__(self, pretrained: nn.ModuleList) -> None:
        super().__init__()
        self.layers = copy.deepcopy(pretrained).cpu().requires_grad_(True)
        for module in self.layers.modules():
            # The network drops these states itself, and dropout in here is slow on a CPU.
            if isinstance(module, nn.Dropout):
                module.p = 0

    def forward(self, lower: Tensor, mask: Tensor) -> Tensor:
        return run_layers(self.layers, lower, mask)


class TextEncoder(nn.Module):
    def __init__(
        self, name: str, max_tokens: int, tuned_layers: int = 0, depth: int | None = None
    ) -> None:
        """With a `depth`, only that many of the BERT's layers are kept."""
        super().__init__()
        self.bert = load_frozen(transformers.BertModel, name)
        self.bert.encoder.layer = self.bert.encoder.layer[:depth]
        with fetching(name):
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            ).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)
        self.max_tokens = max_tokens
        self.width: int = self.bert.config.hidden_size
        self.split: int = len(self.bert.encoder.layer) - tuned_layers

    def tuned_copy(self) -> TunedLayers:
        return TunedLayers(self.bert.encoder.layer[self.split :])

    def tokenize(self, text: str) -> Pieces:
        # A run of unknown characters is one token however long, so characters have a limit too.
        text = text[: CHARACTERS_PER_TOKEN * self.max_tokens]
        # Some tables are lower-cased upstream, so case would give away the table, not the truth.
        encoding = self.tokenizer.encode(lower_case(text))
        full = len(encoding.ids) == self.max_tokens
        read = encoding.offsets[-2][1] if full else len(text)
        return Pieces(torch.tensor(encoding.ids), encoding.offsets, read)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """States below the tuned layers, and final states."""
        ids, mask = ids.to(self.bert.device), mask.to(self.bert.device)
        layers = self.bert.encoder.layer
        # CUDA's fused attention cannot differentiate a mask unless the states need gradients too.
        embedded = self.bert.embeddings(ids).requires_grad_(mask.requires_grad)
        lower = run_layers(layers[: self.split], embedded, mask)
        return lower.float().cpu(), run_layers(layers[self.split :], lower, mask).float().cpu()

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        ids = [self.tokenize(text).ids for text in texts]
        masks = [torch.ones(len(row)) for row in ids]
        lower, states = self(pad_sequence(ids, True), pad_sequence(masks, True))
        return [
            Tokens(lower[row, : len(mask)], states[row, : len(mask)], mask)
            for row, mask in enumerate(masks)
        ]
