"""Which posts tell the same story.

A rumour is reposted in many wordings. A model that counts each as new learns that story instead
of how fakes are written, and then calls every new story real.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

# The cosine between two texts' n-grams above which they are taken for one story.
SAME_STORY = 0.2
ROWS_AT_ONCE = 1000


def retellings(texts: Sequence[str], among: Sequence[str]) -> NDArray[np.int64]:
    """For each text, how many of `among` tell its story."""
    if not any(map(_ngrams, among)):
        return np.zeros(len(texts), np.int64)
    vectoriser = TfidfVectorizer(analyzer=_ngrams, sublinear_tf=True, dtype=np.float32)
    vectoriser.fit([*texts, *among])
    rows, columns = vectoriser.transform(texts), sparse.csr_matrix(vectoriser.transform(among).T)
    counts = [
        ((rows[start : start + ROWS_AT_ONCE] @ columns) > SAME_STORY).getnnz(1)
        for start in range(0, len(texts), ROWS_AT_ONCE)
    ]
    return np.concatenate(counts)


def _ngrams(text: str) -> list[str]:
    """Runs of about six bytes: two Chinese characters, or six Latin letters."""
    text = text.lower()
    sizes = (2, 3) if len(text.encode()) > 2 * len(text) else (6,)
    return [text[i : i + size] for size in sizes for i in range(len(text) - size + 1)]
