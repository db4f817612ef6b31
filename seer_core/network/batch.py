"""What the network is told about a post, and how several posts are padded into a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from seer_core.network.layers import Stream

SOURCES = ("text", "image", "caption", "emotion", "comments")


class Widths(NamedTuple):
    text: int
    regions: int
    aligned: int
    text_emotion: int
    visual_emotion: int


class Tokens(NamedTuple):
    states: Tensor  # (length, text): the frozen encoder's final states
    mask: Tensor  # (length,)
    lower: Tensor | None = None  # its states below the tuned layers; training does not keep them

    def mean(self) -> Tensor:
        return Stream(self.states.float(), self.mask).mean()


class TextEvidence(NamedTuple):
    tokens: Tokens
    tuned: Tensor  # (length, text): T
    aligned: Tensor  # w^c
    emotion: Tensor  # TE of the dual emotion paper
    wording: Tensor  # this and `style` are a team's linear opinions, in log-odds of fake
    style: Tensor


class ImageEvidence(NamedTuple):
    regions: Tensor  # (49, regions)
    aligned: Tensor  # v^c
    emotion: Tensor  # valence, arousal and eight shares
    picture: Tensor  # a team's linear opinion


class CommentEvidence(NamedTuple):
    emotions: Tensor  # (comments, text_emotion)
    wording: Tensor


@dataclass(frozen=True)
class Evidence:
    text: TextEvidence | None = None
    image: ImageEvidence | None = None
    caption: Tokens | None = None
    comments: CommentEvidence | None = None
    use_emotion: bool = True


class Batch(NamedTuple):
    """Every field is batch-first. Where `present` is 0, a source's fields are ignored."""

    present: Tensor  # (batch, 5), in the order of SOURCES
    text: Tensor
    frozen_text: Tensor
    text_mask: Tensor
    text_aligned: Tensor
    text_emotion: Tensor
    text_wording: Tensor
    text_style: Tensor
    regions: Tensor
    image_aligned: Tensor
    image_emotion: Tensor
    image_picture: Tensor
    caption: Tensor
    caption_mask: Tensor
    comment_emotions: Tensor
    comment_mask: Tensor
    comment_wording: Tensor

    def repeated(self, count: int) -> "Batch":
        """`count` copies of a batch of one."""
        return Batch(*(field.expand(count, *field.shape[1:]) for field in self))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(field.to(device) for field in self))


def hide(batch: Batch, *sources: str) -> Batch:
    shown = torch.tensor([name not in sources for name in SOURCES], device=batch.present.device)
    return batch._replace(present=batch.present * shown)


def pad_tokens(tokens: Sequence[Tokens]) -> Stream:
    return Stream(_pad([t.states for t in tokens]), _pad([t.mask for t in tokens]))


def collate(posts: Sequence[Evidence], widths: Widths) -> Batch:
    zeros = torch.zeros
    no_tokens = Tokens(zeros(1, widths.text), torch.ones(1))
    no_text = TextEvidence(
        no_tokens,
        no_tokens.states,
        zeros(widths.aligned),
        zeros(widths.text_emotion),
        zeros(()),
        zeros(()),
    )
    no_image = ImageEvidence(
        zeros(0, widths.regions), zeros(widths.aligned), zeros(widths.visual_emotion), zeros(())
    )
    no_comments = CommentEvidence(zeros(1, widths.text_emotion), zeros(()))

    texts = [post.text or no_text for post in posts]
    images = [post.image or no_image for post in posts]
    comments = [post.comments or no_comments for post in posts]
    frozen_text = pad_tokens([text.tokens for text in texts])
    caption = pad_tokens([post.caption or no_tokens for post in posts])
    parts = [(p.text, p.image, p.caption, p.use_emotion, p.comments) for p in posts]
    return Batch(
        present=torch.tensor([[float(bool(part)) for part in row] for row in parts]),
        text=_pad([text.tuned for text in texts]),
        frozen_text=frozen_text.states,
        text_mask=frozen_text.mask,
        text_aligned=torch.stack([text.aligned for text in texts]),
        text_emotion=torch.stack([text.emotion for text in texts]),
        text_wording=torch.stack([text.wording for text in texts]),
        text_style=torch.stack([text.style for text in texts]),
        regions=_pad([image.regions for image in images]),
        image_aligned=torch.stack([image.aligned for image in images]),
        image_emotion=torch.stack([image.emotion for image in images]),
        image_picture=torch.stack([image.picture for image in images]),
        caption=caption.states,
        caption_mask=caption.mask,
        comment_emotions=_pad([each.emotions for each in comments]),
        comment_mask=_pad([torch.ones(len(each.emotions)) for each in comments]),
        comment_wording=torch.stack([each.wording for each in comments]),
    )


def _pad(rows: list[Tensor]) -> Tensor:
    return pad_sequence([row.float() for row in rows], batch_first=True)
