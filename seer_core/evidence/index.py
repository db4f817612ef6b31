"""Every case's code, in memory, searched by Hamming distance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seer_core.evidence.signature import (
    CODE_WORDS,
    IMAGE_BITS,
    IMAGE_HASH,
    TEXT_BITS,
    TEXT_HASH,
    Code,
    Signature,
)

# Bits that may differ, of 384 for an embedding and of 64 for a perceptual hash.
NEAR_IMAGE, NEAR_TEXT, NEAR_HASH = 115, 90, 10
CANDIDATES = 3
FAR = 1000


class CodeIndex:
    def __init__(self) -> None:
        self._numbers = np.zeros(0, np.int64)
        self._words: Code = np.zeros((CODE_WORDS, 0), np.uint64)

    def extend(self, numbers: Sequence[int], codes: Code) -> None:
        self._numbers = np.concatenate([self._numbers, numbers])
        self._words = np.ascontiguousarray(np.concatenate([self._words, codes.T], 1))

    def drop(self, numbers: Sequence[int]) -> None:
        kept = ~np.isin(self._numbers, numbers)
        self._numbers, self._words = self._numbers[kept], self._words.compress(kept, 1)

    def nearest(self, signature: Signature) -> dict[int, bool]:
        """The few cases worth comparing, nearest first, and whether their image is near."""
        code = signature.code
        image = text = np.full(len(self._numbers), FAR, np.int16)
        if signature.square:
            mirrored = np.array([signature.mirrored_hash], np.uint64)
            hashes = (self._distance(IMAGE_HASH, each) for each in (code[IMAGE_HASH], mirrored))
            image = self._near(IMAGE_BITS, code, NEAR_IMAGE, np.minimum(*hashes) <= NEAR_HASH)
        if signature.text:
            text = self._near(
                TEXT_BITS, code, NEAR_TEXT, self._distance(TEXT_HASH, code[TEXT_HASH]) == 0
            )
        found = [place for distances in (image + text, image, text) for place in _best(distances)]
        return {int(self._numbers[place]): bool(image[place] < FAR) for place in found}

    def _near(
        self, part: slice, code: Code, most: int, same_hash: NDArray[np.bool_]
    ) -> NDArray[np.int16]:
        distances = self._distance(part, code[part])
        return np.where(
            same_hash, np.minimum(distances, most) // 2, np.where(distances <= most, distances, FAR)
        )

    def _distance(self, part: slice, words: Code) -> NDArray[np.int16]:
        return np.bitwise_count(self._words[part] ^ words[:, None]).sum(0, np.int16)


def has_near_image_hash(first: bytes, second: bytes) -> bool:
    """Of two codes as they are stored."""
    ours, theirs = (np.frombuffer(code, "<u8")[IMAGE_HASH] for code in (first, second))
    return int(np.bitwise_count(ours ^ theirs).sum()) <= NEAR_HASH


def _best(distances: NDArray[np.int16]) -> list[int]:
    """Among equals, the latest case comes first."""
    near = np.flatnonzero(distances < FAR)[::-1]
    return near[np.argsort(distances[near], kind="stable")[:CANDIDATES]].tolist()
