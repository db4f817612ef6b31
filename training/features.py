"""The serving encoders, run in batches and cached on disk."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from seer_core.encoders.frozen import FrozenEncoders, TextFeatures
from seer_core.encoders.image import ImageFeatures, ImageSummary
from seer_core.errors import InputError
from seer_core.inputs.picture import load_picture
from seer_core.network.batch import Tokens
from seer_core.runtime.device import mixed_precision
from training.cache import FeatureCache, Record

IMAGE_BATCH, TEXT_BATCH = 4, 32


def open_image(path: Path) -> Image.Image:
    try:
        return load_picture(path).image
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


class Features:
    def __init__(self, encoders: FrozenEncoders, cache_folder: Path) -> None:
        self.encoders = encoders
        self.cache = FeatureCache(cache_folder)
        self._summaries: dict[Path, ImageSummary] = {}

    def images(self, paths: Sequence[Path]) -> list[ImageFeatures]:
        def compute(batch: list[Path]) -> list[Record]:
            with mixed_precision(self.encoders.device):
                encoded = self.encoders.image.encode([open_image(path) for path in batch], "exact")
            return [_record(features._asdict()) for features in encoded]

        config = self.encoders.config
        names = ("images", config.regions, config.objects, config.segmenter, config.clip)
        records = self.cache.fetch(_joined(names), paths, Path.read_bytes, compute, IMAGE_BATCH)
        return [ImageFeatures(**record) for record in records]

    def summaries(self, paths: Sequence[Path]) -> ImageSummary:
        new = [path for path in dict.fromkeys(paths) if path not in self._summaries]
        for path, features in zip(new, self.images(new), strict=True):
            self._summaries[path] = self.encoders.image.summarise(features)
        return ImageSummary.stack([self._summaries[path] for path in paths])

    def blip_captions(self, paths: Sequence[Path]) -> list[str]:
        blip = self.encoders.blip
        assert blip is not None

        def compute(batch: list[Path]) -> list[Record]:
            captions = blip.describe([open_image(path) for path in batch])
            return [
                {"utf8": torch.tensor([*text.encode()], dtype=torch.uint8)} for text in captions
            ]

        records = self.cache.fetch(f"captions {blip.name}", paths, Path.read_bytes, compute, 8)
        return [bytes(record["utf8"].tolist()).decode() for record in records]

    def texts(self, texts: Sequence[str]) -> list[TextFeatures]:
        def keep(features: TextFeatures) -> Record:
            return _record({**features.tokens._asdict(), "clip": features.clip})

        return [
            TextFeatures(Tokens(r["lower"], r["states"], r["mask"].float()), r.get("clip"))
            for r in self._text_records("tokens", texts, keep)
        ]

    def posts(self, texts: Sequence[str]) -> list[TextFeatures]:
        """As `FrozenEncoders.encode_post` gives them."""
        chinese = [text for text in texts if self.encoders.reads_as_chinese(text)]
        second = dict(zip(chinese, self.chinese(chinese), strict=True)) if chinese else {}
        return [
            features._replace(chinese=second.get(text))
            for text, features in zip(texts, self.texts(texts), strict=True)
        ]

    def chinese(self, texts: Sequence[str]) -> list[Tokens]:
        encoder, config = self.encoders.chinese, self.encoders.config
        assert encoder is not None
        records = self._by_length(
            f"chinese {config.chinese} {config.max_tokens} {config.chinese_layers}",
            texts,
            lambda batch: [
                _record({"states": each.states}) for each in encoder.encode(batch, "exact")
            ],
        )
        return [Tokens(r["states"], r["states"], torch.ones(len(r["states"]))) for r in records]

    def sentences(self, texts: Sequence[str]) -> Tensor:
        """Mean states only, for texts whose tokens nothing reads."""
        records = self._text_records("means", texts, lambda f: _record({"mean": f.tokens.mean()}))
        return torch.stack([record["mean"] for record in records]).float()

    def _text_records(
        self, kind: str, texts: Sequence[str], keep: Callable[[TextFeatures], Record]
    ) -> list[Record]:
        config = self.encoders.config
        names = (kind, config.text, str(config.max_tokens), str(config.tuned_layers), config.clip)
        return self._by_length(
            _joined(names),
            texts,
            lambda batch: [*map(keep, self.encoders.encode_texts(batch, "exact"))],
        )

    def _by_length(
        self, encoder: str, texts: Sequence[str], compute: Callable[[list[str]], list[Record]]
    ) -> list[Record]:
        """Texts of like length share a batch, so little work goes on padding."""
        ordered = sorted(set(texts), key=lambda text: (len(text.encode()), text))
        with mixed_precision(self.encoders.device):
            records = self.cache.fetch(encoder, ordered, str.encode, compute, TEXT_BATCH)
        found = dict(zip(ordered, records, strict=True))
        return [found[text] for text in texts]


def _joined(names: Iterable[str | None]) -> str:
    return " ".join(name for name in names if name)


def _record(tensors: dict[str, Tensor | None]) -> Record:
    return {name: value.half().contiguous() for name, value in tensors.items() if value is not None}
