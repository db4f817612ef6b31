"""The dual emotion paper's own detectors (eq. 17 and 18), with its feature as a plug-in."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seer_core.network.batch import Batch, Widths
from seer_core.network.dual_emotion import DualEmotion
from seer_core.network.experts import reverse_each
from seer_core.network.layers import Stream

LSTM_WIDTH, IMAGE_WIDTH, HIDDEN_WIDTH = 32, 256, 64


class BiLstmAndImage(nn.Module):
    width = 2 * LSTM_WIDTH + IMAGE_WIDTH

    def __init__(self, widths: Widths) -> None:
        super().__init__()
        self.ahead = nn.LSTM(widths.text, LSTM_WIDTH, batch_first=True)
        self.behind = nn.LSTM(widths.text, LSTM_WIDTH, batch_first=True)
        self.image = nn.Sequential(nn.Linear(widths.regions, IMAGE_WIDTH), nn.ReLU())

    def forward(self, batch: Batch) -> Tensor:
        text, has_image = Stream(batch.text, batch.text_mask), batch.present[:, 1:2]
        states = torch.cat([self.ahead(text.states)[0], self.behind(reverse_each(text))[0]], -1)
        picture = Stream(batch.regions, has_image.expand(batch.regions.shape[:2])).mean()
        return torch.cat([Stream(states, text.mask).mean(), self.image(picture) * has_image], -1)


class Detector(nn.Module):
    """An MLP on the post's content, on its dual emotion, or on both."""

    def __init__(self, widths: Widths, content: bool, emotion: bool) -> None:
        super().__init__()
        self.content = BiLstmAndImage(widths) if content else None
        self.emotion = DualEmotion(widths.text_emotion, widths.visual_emotion) if emotion else None
        width = sum(part.width for part in (self.content, self.emotion) if part)
        self.classify = nn.Sequential(
            nn.Linear(width, HIDDEN_WIDTH), nn.ReLU(), nn.Dropout(0.2), nn.Linear(HIDDEN_WIDTH, 1)
        )

    def logits(self, batch: Batch) -> Tensor:
        parts = [part(batch) for part in (self.content, self.emotion) if part]
        return self.classify(torch.cat(parts, -1))[:, 0]

    def loss(self, batch: Batch, fake: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            self.logits(batch), fake, reduction="none"
        )
