"""The serving encoders, run in batches and cached on disk."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from seer_core.encoders import smolvlm, trimming
from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.encoders.pixels import sample_path
from seer_core.encoders.text import TextEncoder
from seer_core.errors import InputError
from seer_core.inputs.picture import load_picture
from seer_core.network.batch import Tokens
from seer_core.pipeline.model import Model
from seer_core.runtime.device import mixed_precision
from training.cache import FeatureStore, Record

IMAGE_BATCH, TEXT_BATCH = 8, 32
PROBE_PICTURES = [sample_path("chelsea.png"), sample_path("rocket.jpg")]
PROBE_TEXTS = [
    "Don't SHARE this, señor!! 🙂 It's a 2nd-hand hoax",
    "紧急通知：请转发",
    "word " * 400,
]
Picture = Path | Image.Image


def open_image(picture: Picture) -> Image.Image:
    try:
        return load_picture(picture).image
    except InputError as error:
        raise InputError(f"{picture}: {error}") from error


class Features:
    def __init__(self, model: Model, folder: Path) -> None:
        self.model, self.encoders, self.folder = model, model.encoders, folder
        self._summaries: dict[Path, ImageSummary] = {}
        self._tokens = self._text_store(
            "states",
            lambda batch: [{"states": t.states} for t in self.encoders.text.encode(batch, "exact")],
        )
        self._clip_texts = self._text_store(
            "clip text",
            lambda batch: [
                {"clip": embedding, "legible": torch.tensor(legible)}
                for embedding, legible in self.encoders.clip_text.encode(batch, "exact")
            ],
        )

    def images(self, pictures: Sequence[Picture]) -> list[ImageFeatures]:
        columns = {field: self.image_field(field, pictures) for field in self._views}
        rows = zip(*columns.values(), strict=True)
        return [ImageFeatures(**dict(zip(columns, row, strict=True))) for row in rows]

    def image_field(self, field: str, pictures: Sequence[Picture]) -> list[Tensor]:
        return [record["value"] for record in self._views[field].fetch(pictures)]

    def summaries(self, paths: Sequence[Path]) -> ImageSummary:
        new = [path for path in dict.fromkeys(paths) if path not in self._summaries]
        for path, features in zip(new, self.images(new), strict=True):
            self._summaries[path] = self.encoders.image.summarise(features)
        return ImageSummary.stack([self._summaries[path] for path in paths])

    def captions(self, paths: Sequence[Path]) -> list[str]:
        """What the checkpoint's own captioner writes; empty texts if it has none."""
        if not paths or self._captions is None:
            return [""] * len(paths)
        return [bytes(record["utf8"].tolist()).decode() for record in self._captions.fetch(paths)]

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        return [_as_tokens(record) for record in by_length(self._tokens, texts)]

    def sentences(self, texts: Sequence[str]) -> Tensor:
        """Mean states only, for texts whose tokens nothing reads."""
        return torch.stack([record["mean"] for record in by_length(self._means, texts)]).float()

    def clip_texts(self, texts: Sequence[str]) -> list[tuple[Tensor, float]]:
        records = by_length(self._clip_texts, texts)
        return [(record["clip"].float(), float(record["legible"])) for record in records]

    def posts(self, texts: Sequence[str], pictured: bool, tuned: bool = True) -> list[TextFeatures]:
        """As `Model.encode_post` gives them. `tuned` ones need the text stage to be done."""
        records = by_length(self._posts if tuned else self._tokens, texts)
        clips = self.clip_texts(texts) if pictured else [(None, None)] * len(texts)
        return [
            TextFeatures(_as_tokens(record), record["tuned" if tuned else "states"], *clip)
            for record, clip in zip(records, clips, strict=True)
        ]

    @cached_property
    def _means(self) -> FeatureStore[str]:
        encode = self._fast_text.encode
        return self._text_store(
            "means", lambda batch: [{"mean": each.mean()} for each in encode(batch, "fast")]
        )

    @cached_property
    def _posts(self) -> FeatureStore[str]:
        if self.encoders.device.type == "cpu":
            self.model.tuned.accelerate(self._fast_text.typical_lower)
        return self._text_store(
            "posts",
            lambda batch: [
                {"states": tokens.states, "tuned": tuned}
                for tokens, tuned in self.model.encode_tuned(batch, "fast")
            ],
        )

    @cached_property
    def _fast_text(self) -> TextEncoder:
        if self.encoders.device.type == "cpu":
            self.encoders.text.accelerate()
        return self.encoders.text

    @cached_property
    def _views(self) -> dict[str, FeatureStore[Picture]]:
        # Swin's graph is slower than batched torch on some CPUs.
        if self.encoders.device.type == "cpu":
            self.encoders.clip_image.accelerate(torch.get_num_threads())

        def compute(field: str, batch: list[Picture]) -> list[Record]:
            view = self.encoders.image.viewers[field]
            with mixed_precision(self.encoders.device):
                return [_half({"value": view(open_image(each), "fast")[field]}) for each in batch]

        fields = self.encoders.image.viewers
        return {field: self._picture_store(field, partial(compute, field)) for field in fields}

    @cached_property
    def _captions(self) -> FeatureStore[Picture] | None:
        if (captioner := self.model.open_captioner(True)) is None:
            return None
        # A rule for rare sentences would leave the probes' captions as they were.
        code = "".join(inspect.getsource(module) for module in (smolvlm, trimming))
        return self._picture_store(
            f"captions {hashlib.sha256(code.encode()).hexdigest()[:8]}",
            lambda batch: [
                {"utf8": torch.tensor([*text.encode()], dtype=torch.uint8)}
                for text in captioner.describe([*map(open_image, batch)])
            ],
        )

    def _picture_store(
        self, name: str, compute: Callable[[list[Picture]], list[Record]]
    ) -> FeatureStore[Picture]:
        return FeatureStore(self.folder, name, _digest, compute, [*PROBE_PICTURES], IMAGE_BATCH)

    def _text_store(
        self, name: str, encode: Callable[[list[str]], list[Record]]
    ) -> FeatureStore[str]:
        def compute(batch: list[str]) -> list[Record]:
            with mixed_precision(self.encoders.device):
                return [_half(record) for record in encode(batch)]

        return FeatureStore(self.folder, name, text_digest, compute, PROBE_TEXTS, TEXT_BATCH)


def text_digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _digest(picture: Picture) -> bytes:
    """Of the decoded pixels, so that a change in decoding is a change of key."""
    if isinstance(picture, Path):
        return _file_digest(picture, picture.stat().st_mtime_ns)
    return hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).digest()


@cache
def _file_digest(path: Path, modified: int) -> bytes:
    return _digest(open_image(path))


def by_length(store: FeatureStore[str], texts: Sequence[str]) -> list[Record]:
    """Texts of like length share a batch, so little work goes on padding."""
    ordered = sorted(set(texts), key=lambda text: (len(text.encode()), text))
    found = dict(zip(ordered, store.fetch(ordered), strict=True))
    return [found[text] for text in texts]


def _as_tokens(record: Record) -> Tokens:
    return Tokens(record["states"], torch.ones(len(record["states"])))


def _half(record: Record) -> Record:
    return {name: value.half().contiguous() for name, value in record.items()}
