"""Multimodal Dual Emotion (eq. 9-16 of that paper): a plug-in feature for any detector."""

import torch
from torch import Tensor, nn

from seer_core.network.batch import Batch
from seer_core.network.layers import Stream


def social_emotion(comments: Stream) -> tuple[Tensor, Tensor]:
    """Eq. 12-14: the mean and the maximum over a post's comments."""
    peak = comments.states.masked_fill(comments.mask[..., None] == 0, -torch.inf).amax(1)
    return comments.mean(), peak


class DualEmotion(nn.Module):
    def __init__(self, text_width: int, visual_width: int) -> None:
        super().__init__()
        self.width = 6 * text_width
        self.align = nn.Sequential(
            nn.Linear(visual_width, 64), nn.ReLU(), nn.Linear(64, text_width)
        )
        self.text_share_logit = nn.Parameter(torch.zeros(1))

    def forward(self, batch: Batch) -> Tensor:
        """Eq. 16: [publisher; social; gap; visual]."""
        has_text, has_image, *_, has_comments = batch.present.split(1, -1)
        text, comments = batch.text_emotion, Stream(batch.comment_emotions, batch.comment_mask)
        visual = self.align(batch.image_emotion) * has_image  # eq. 9
        text_share = has_text * (1 - has_image * (1 - self.text_share_logit.sigmoid()))
        publisher = text_share * text + (1 - text_share) * visual  # eq. 10
        social = torch.cat(social_emotion(comments), -1) * has_comments
        gap = (publisher.repeat(1, 2) - social) * has_comments  # eq. 15
        return torch.cat([publisher, social, gap, visual], -1)
