"""What the rest of SEER asks of an encoder. To swap one, write a class with these members."""

from collections.abc import Hashable, Sequence
from typing import Protocol

from PIL import Image
from torch import Tensor

from seer_core.network.batch import Tokens
from seer_core.runtime.device import Precision


class Reader(Protocol):
    """Text, captions and comments to token states."""

    width: int

    def encode(self, texts: Sequence[str], precision: Precision) -> list[Tokens]: ...


class Viewer(Protocol):
    """One image model: regions, CLIP, objects, segments or low-level features."""

    def __call__(self, picture: Image.Image, precision: Precision) -> dict[str, Tensor]:
        """Fields of `ImageFeatures`, by name."""


class SharedSpace(Protocol):
    """Unit vectors whose cosine is θ."""

    name: str

    def embed_texts(self, texts: Sequence[str]) -> Tensor: ...

    def embed_images(self, images: Sequence[Image.Image]) -> Tensor: ...


class Captioner(Hashable, Protocol):
    title: str

    def describe(self, pictures: Sequence[Image.Image]) -> list[str]: ...
