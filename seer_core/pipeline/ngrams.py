"""A linear model of character n-grams. It keeps the exact phrases that a small BERT blurs."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn

from seer_core.inputs.text import lower_case

BUCKET_BITS = 19
LONGEST = 4
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def ngram_buckets(text: str) -> list[NDArray[np.int64]]:
    """For n = 1 to LONGEST, the hash bucket of the n-gram that starts at each character."""
    codes = np.array([*map(ord, lower_case(text))], np.uint64)
    hashes = np.zeros_like(codes)
    buckets = []
    for skip in range(LONGEST):
        last = codes[skip:]
        hashes = (hashes[: len(last)] + last) * HASH_MULTIPLIER
        buckets.append((hashes >> np.uint64(64 - BUCKET_BITS)).astype(np.int64))
    return buckets


class Wording(nn.Module):
    idf: Tensor
    weight: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("idf", torch.zeros(2**BUCKET_BITS))
        self.register_buffer("weight", torch.zeros(2**BUCKET_BITS))

    def learn_ngrams(self, texts: Sequence[str]) -> None:
        """Give an IDF to every n-gram that has none yet and is in two of these texts."""
        seen_in = np.zeros(len(self.idf))
        for text in texts:
            seen_in[np.unique(np.concatenate(ngram_buckets(text)))] += 1
        idf = (np.log((1 + len(texts)) / (1 + seen_in)) + 1) * (seen_in >= 2)
        self.idf.copy_(self.idf.where(self.idf > 0, torch.from_numpy(idf).float()))

    def matrix(self, texts: Sequence[str]) -> sparse.csr_matrix:
        buckets, values = zip(*map(self.tf_idf, texts), strict=True)
        rows = np.repeat(np.arange(len(texts)), [len(each) for each in buckets])
        entries = np.concatenate(values), (rows, np.concatenate(buckets))
        return sparse.csr_matrix(entries, shape=(len(texts), len(self.idf)))

    def tf_idf(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Every n-gram's bucket and value. Summed by bucket, they are a unit TF-IDF vector."""
        buckets = np.concatenate(ngram_buckets(text))
        distinct, index, counts = np.unique(buckets, return_inverse=True, return_counts=True)
        values = (1 + np.log(counts)) * self.idf.numpy()[distinct]
        return buckets, (values / counts)[index] / max(np.linalg.norm(values), 1e-9)

    def forward(self, text: str) -> Tensor:
        """The log-odds of fake."""
        buckets, values = self.tf_idf(text)
        return torch.tensor(values @ self.weight.numpy()[buckets], dtype=torch.float32)
