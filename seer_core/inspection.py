"""One post after the slow, frozen work: what both a report and an explanation start from."""

from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageFeatures
from seer_core.familiarity import Resemblance
from seer_core.model import Words
from seer_core.network.batch import Batch, Evidence, Tokens
from seer_core.reading import Reading


class ReadText(NamedTuple):
    reading: Reading
    text: str  # the part of the reading within the encoder's limit
    words: Words
    features: TextFeatures


class SeenImage(NamedTuple):
    image: Image.Image
    features: ImageFeatures
    caption: str
    caption_tokens: Tokens


@dataclass(frozen=True)
class Inspection:
    text: ReadText | None
    image: SeenImage | None
    evidence: Evidence
    batch: Batch  # of this one post, already through the tuned layers
    resemblance: Resemblance
    notices: list[str]
