"""What every training stage, and the evaluation, works with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from seer_core.config import ModelConfig
from seer_core.errors import InputError
from seer_core.network.batch import Evidence, Tokens
from seer_core.network.seer import Output
from seer_core.pipeline.assembly import ImagePart, Parts, TextPart, ThreadPart, Words, assemble
from seer_core.pipeline.checkpoint import load_model, locate
from seer_core.pipeline.grounds import Grounds
from seer_core.pipeline.model import Model
from seer_core.pipeline.trust import trust_in
from training.features import Features, Picture
from training.loop import batches_by_length
from training.rows import AnyRow, CaptionRow, PostRow, grouped, in_split
from training.tables import Data, Mix


def require_current(config: ModelConfig) -> None:
    if type(config) is not ModelConfig:
        raise InputError(
            "This checkpoint is of format 1 or 2. It still gives results, but only format "
            f"{Model.FORMAT} can be trained further or measured here."
        )


def train_and_val(rows: Sequence[AnyRow], what: str) -> tuple[list[AnyRow], list[AnyRow]]:
    train, val = in_split(rows, "train"), in_split(rows, "val")
    if not train or not val:
        raise InputError(f"Training needs both train and val rows of {what}.")
    return train, val


@dataclass
class Run:
    model: Model
    data: Data
    features: Features
    # Pictures for which no caption is generated, with the written one, if any, that stands in.
    stand_ins: dict[Path, str] = field(default_factory=dict)

    @staticmethod
    def open(checkpoint: str | None, folder: Path, sources: Sequence[str], cache: Path) -> "Run":
        model = load_model(locate(checkpoint))
        require_current(model.config)
        left_out = [
            name for name in model.config.left_out if (folder / f"posts/{name}.csv").exists()
        ]
        mix = Mix(sources, [name for name in left_out if name in sources or not sources])
        return Run(model, Data(folder, mix), Features(model, cache))

    def captions(self, paths: Sequence[Path]) -> list[str]:
        """Empty for a picture that has none."""
        own = [path for path in paths if path not in self.stand_ins]
        found = self.stand_ins | dict(zip(own, self.features.captions(own), strict=True))
        return [found[path] for path in paths]

    def tokens(self, texts: Sequence[str]) -> list[Tokens]:
        """Of what the model reads of each text."""
        return self.features.tokens([self.model.readable(text) for text in texts])

    def sentences(self, texts: Sequence[str]) -> Tensor:
        return torch.stack([tokens.mean() for tokens in self.tokens(texts)])

    def clip_texts(self, texts: Sequence[str]) -> list[tuple[Tensor, float]]:
        return self.features.clip_texts([self.model.readable(text) for text in texts])

    def text_embeddings(self, texts: Sequence[str]) -> Tensor:
        parts = zip(self.clip_texts(texts), self.sentences(texts), strict=True)
        return torch.stack([self.model.bridge(*clip, sentence) for clip, sentence in parts])

    def pair_embeddings(self, rows: Sequence[PostRow | CaptionRow]) -> tuple[Tensor, Tensor]:
        """w^c and v^c"""
        texts, paths = [row.text for row in rows], [row.image for row in rows if row.image]
        return self.text_embeddings(texts), self.image_embeddings(paths)

    def prompts(self, groups: Iterable[Sequence[str]]) -> Tensor:
        """CLIP's mean embedding of each group of English phrases."""
        encoded = (self.model.encoders.clip_text.encode(group, "exact") for group in groups)
        return torch.stack([torch.stack([x for x, _ in each]).mean(0) for each in encoded])

    def image_embeddings(self, pictures: Sequence[Picture]) -> Tensor:
        tokens = torch.stack(self.features.image_field("clip", pictures))
        return self.model.encoders.clip_image.project(tokens)

    def evidence(self, rows: Sequence[PostRow], tuned: bool = True) -> list[Evidence]:
        """From cached features. Unless `tuned`, T is the frozen states, as in the paper."""
        model, features = self.model, self.features
        by_text: dict[tuple[str, bool], TextPart] = {}
        for pictured, alike in grouped(rows, lambda row: row.image is not None).items():
            texts = sorted({row.text for row in alike if row.text})
            within = [model.readable(text) for text in texts]
            encoded = features.posts(within, pictured, tuned)
            for text, read, each in zip(texts, within, encoded, strict=True):
                by_text[text, pictured] = TextPart(Words.of(read, model), each)

        paths = sorted({row.image for row in rows if row.image})
        seen = (ImagePart.of(each, model) for each in features.images(paths))
        by_image = dict(zip(paths, seen, strict=True))
        captions = {p: text for p, text in zip(paths, self.captions(paths), strict=True) if text}
        caption_of = dict(zip(captions, self.tokens([*captions.values()]), strict=True))

        threads = {row.comments: model.readable_comments(row.comments) for row in rows}
        comments = [comment for thread in threads.values() for comment in thread]
        sentences = (
            dict(zip(comments, features.sentences(comments), strict=True)) if comments else {}
        )
        by_thread = {
            key: ThreadPart(
                [Words.of(c, model) for c in thread], torch.stack([sentences[c] for c in thread])
            )
            for key, thread in threads.items()
            if thread
        }
        return [
            assemble(
                model,
                Parts(
                    text=by_text.get((row.text, row.image is not None)),
                    image=by_image[row.image] if row.image else None,
                    caption=caption_of.get(row.image) if row.image else None,
                    thread=by_thread.get(row.comments),
                ),
            )
            for row in rows
        ]

    def grounds(self, posts: Sequence[Evidence], trust: Tensor | None = None) -> Grounds:
        """Of each post, in order."""
        model, batches = self.model, batches_by_length([work(post) for post in posts], 32)
        device, parts = next(model.network.parameters()).device, []
        for indices in batches:
            batch = model.collate([posts[index] for index in indices])
            output = Output(*(field.cpu() for field in model.network(batch.to(device))))
            parts.append(model.grounds(batch, output, 1.0 if trust is None else trust[indices]))
        order = torch.tensor([index for indices in batches for index in indices]).argsort()
        return Grounds(*(field[order] for field in Grounds.join(parts)))

    def logits(self, rows: Sequence[PostRow]) -> Tensor:
        """The log-odds of fake that users would see."""
        texts = (self.model.readable(row.text) for row in rows)
        languages = self.model.fitted.languages
        trust = torch.tensor([trust_in(text, languages).share if text else 1.0 for text in texts])
        return self.model.weigh(self.grounds(self.evidence(rows), trust))


def work(post: Evidence) -> int:
    """A sort key that keeps long texts together, and posts with an image apart from the rest."""
    length = len(post.text.tokens.mask) if post.text else 1
    return length * (1000 if post.image else 1)
