"""What every training stage, and the evaluation, works with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from seer_core.config import OPINIONS
from seer_core.encoders.frozen import TextFeatures
from seer_core.encoders.image import ImageSummary
from seer_core.errors import InputError
from seer_core.network.batch import Batch, Evidence
from seer_core.pipeline.assembly import ImagePart, Parts, TextPart, ThreadPart, Words, assemble
from seer_core.pipeline.blend import opinions
from seer_core.pipeline.checkpoint import locate
from seer_core.pipeline.familiarity import Resemblance
from seer_core.pipeline.model import Model
from training.features import Features
from training.loop import batches_by_length
from training.tables import AnyRow, Data, PostRow, in_split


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

    @staticmethod
    def open(checkpoint: str | None, data: Data, cache: Path) -> "Run":
        model = Model.load(locate(checkpoint))
        return Run(model, data, Features(model.encoders, cache))

    def captions(self, paths: Sequence[Path]) -> list[str]:
        """What the checkpoint's own captioner writes."""
        if self.model.captioner is None:
            return self.features.blip_captions(paths)
        threshold = self.model.fitted.caption_threshold
        summaries = zip(*self.features.summaries(paths), strict=True)
        return [self.model.captioner.describe(ImageSummary(*row), threshold) for row in summaries]

    def texts(self, texts: Sequence[str]) -> list[TextFeatures]:
        """The features of what the model reads of each text."""
        return self.features.texts([self.model.readable(text) for text in texts])

    def text_embeddings(self, texts: Sequence[str]) -> Tensor:
        return torch.stack([self.model.embed_text(each) for each in self.texts(texts)])

    def image_embeddings(self, paths: Sequence[Path]) -> Tensor:
        parts = (ImagePart.of(features, self.model) for features in self.features.images(paths))
        return torch.stack([self.model.embed_image(*part) for part in parts])

    def evidence(self, rows: Sequence[PostRow]) -> list[Evidence]:
        """As `Analyzer` builds it, from cached features."""
        model, features = self.model, self.features
        texts = sorted({row.text for row in rows if row.text})
        within = [model.readable(text) for text in texts]
        by_text = {
            text: TextPart(Words.of(read, model), encoded)
            for text, read, encoded in zip(texts, within, features.posts(within), strict=True)
        }

        paths = sorted({row.image for row in rows if row.image})
        by_image = {
            path: ImagePart.of(each, model)
            for path, each in zip(paths, features.images(paths), strict=True)
        }
        captions = [each.tokens for each in self.texts(self.captions(paths))] if paths else []
        caption_of = dict(zip(paths, captions, strict=True))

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
                    text=by_text.get(row.text),
                    image=by_image[row.image] if row.image else None,
                    caption=caption_of[row.image] if row.image else None,
                    thread=by_thread.get(row.comments),
                ),
            )
            for row in rows
        ]

    def opinions(self, posts: Sequence[Evidence]) -> Tensor:
        """`blend.opinions` of each post, in order."""
        found = torch.zeros(len(posts), len(OPINIONS))
        device = next(self.model.network.parameters()).device
        for indices in batches_by_length([work(post) for post in posts], 32):
            batch = self.model.collate([posts[index] for index in indices]).to(device)
            found[indices] = opinions(batch, self.network_logit(batch)).cpu()
        return found

    def network_logit(self, batch: Batch) -> Tensor:
        return self.model(batch).logit

    def resemblance(self, posts: Sequence[Evidence]) -> Resemblance:
        return Resemblance.stack([self.model.resemblance(post) for post in posts])

    def logits(self, posts: Sequence[Evidence]) -> Tensor:
        """The log-odds of fake that users would see."""
        return self.model.blend(self.opinions(posts), self.resemblance(posts))


def network_logits(opinions: Tensor) -> Tensor:
    return opinions[:, OPINIONS.index("network")]


def work(post: Evidence) -> int:
    """A sort key that keeps long texts together, and posts with an image apart from the rest."""
    length = len(post.text.tokens.mask) if post.text else 1
    return length * (1000 if post.image else 1)
