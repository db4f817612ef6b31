"""CLIP's text tower, run on the words that it can read and without padding to 77 tokens."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from seer_core.encoders.clip import OpenClip
from seer_core.inputs.text import word_spans
from seer_core.network.layers import attention_bias
from seer_core.runtime.device import Precision
from seer_core.runtime.graphs import Graph, graph_of

# CLIP learned from English. To it, other scripts are bytes without meaning.
OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
LONGEST_WORD = 40


class ClipPieces(NamedTuple):
    ids: Tensor
    offsets: list[tuple[int, int]]  # of each token's word; (0, 0) for the start and end markers
    legible: float  # the share of the text, in bytes, that is in words of CLIP's vocabulary


class _Tower(nn.Module):
    def __init__(self, clip: OpenClip) -> None:
        super().__init__()
        self.transformer, self.norm = clip.model.transformer, clip.model.ln_final

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(states.shape[1], device=states.device)
        future = (places > places[:, None]) * -1e4
        return self.norm(self.transformer(states, attn_mask=future + attention_bias(mask)))


class ClipText:
    def __init__(self, clip: OpenClip) -> None:
        self.clip, self.tower = clip, _Tower(clip)
        self.width: int = clip.model.text_projection.shape[1]
        self._ids = lru_cache(50_000)(clip.tokenize.encode)
        self._fast: Graph | None = None

    def accelerate(self) -> None:
        example = torch.zeros(2, 5, self.clip.model.transformer.width), torch.ones(2, 5)
        self._fast = graph_of(self.tower, example, torch.get_num_threads(), [(0, 1)] * 2)

    def tokenize(self, text: str) -> ClipPieces:
        pieces: list[tuple[int, tuple[int, int]]] = []
        known = letters = 0
        for start, end in word_spans(text):
            word = text[start:end][:LONGEST_WORD]
            ids = [] if OTHER_SCRIPT.search(word) else self._ids(word)
            pieces += [(each, (start, end)) for each in ids]
            size = len(word.encode()) * word[0].isalpha()
            known, letters = known + size * (len(ids) == 1), letters + size
        tokenizer = self.clip.tokenize
        opening, closing = ((each, (0, 0)) for each in tokenizer.all_special_ids[:2])
        ids, offsets = zip(opening, *pieces[: tokenizer.context_length - 2], closing, strict=True)
        return ClipPieces(torch.tensor(ids), list(offsets), known / letters if letters else 1.0)

    def __call__(self, ids: Tensor, mask: Tensor, precision: Precision = "exact") -> Tensor:
        """Unit vectors. `mask` scales the attention paid to each token."""
        model = self.clip.model
        ids, mask = ids.to(self.clip.device), mask.to(self.clip.device)
        states = model.token_embedding(ids) + model.positional_embedding[: ids.shape[1]]
        if self._fast and precision == "fast":
            (states,) = self._fast(states, mask)
        else:
            states = self.tower(states.requires_grad_(mask.requires_grad), mask)
        # The end marker has the highest id.
        ends = states[torch.arange(len(ids)), ids.argmax(1)]
        return nn.functional.normalize((ends @ model.text_projection).float()).cpu()

    def encode(self, texts: Sequence[str], precision: Precision) -> list[tuple[Tensor, float]]:
        """Each text's embedding, and how much of it was legible."""
        pieces = [self.tokenize(text) for text in texts]
        ids = pad_sequence([each.ids for each in pieces], True)
        mask = pad_sequence([torch.ones(len(each.ids)) for each in pieces], True)
        return list(zip(self(ids, mask, precision), (p.legible for p in pieces), strict=True))
