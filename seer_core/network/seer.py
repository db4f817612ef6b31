"""The whole detector (figure 2, eq. 7 and 10) and its two losses (eq. 9-11)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from seer_core.config import NetworkConfig
from seer_core.network.batch import Batch, Widths
from seer_core.network.dual_emotion import DualEmotion
from seer_core.network.experts import Experts
from seer_core.network.fusion import GatedFusion, UnimodalEnhancement
from seer_core.network.layers import Stream, mlp
from seer_core.network.prior import emotion_prior, emotion_weights, overall_positivity

# Few training images carry a label, so the image side is easy to memorise.
IMAGE_DROPOUT = 0.4


class Output(NamedTuple):
    logit: Tensor  # log-odds of fake
    text_positivity: Tensor  # g_e^T
    caption_positivity: Tensor  # g_e^P
    positivity: Tensor  # g_e
    features: Tensor  # M_all


class Embed(nn.Module):
    """Projects a modality, behind one learned token that remains when the modality is absent."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.LayerNorm(inputs), nn.Dropout(dropout), nn.Linear(inputs, width)
        )
        self.anchor = nn.Parameter(torch.randn(1, 1, width) * 0.02)

    def forward(self, states: Tensor, mask: Tensor) -> Stream:
        anchor = self.anchor.expand(len(states), -1, -1)
        return Stream(
            torch.cat([anchor, self.project(states)], 1), functional.pad(mask, (1, 0), value=1)
        )


class Seer(nn.Module):
    def __init__(self, config: NetworkConfig, widths: Widths) -> None:
        super().__init__()
        width, dropout = config.width, config.dropout
        self.text_share = config.text_share
        self.embed_text = Embed(widths.text, width, dropout)
        self.embed_image = Embed(widths.regions, width, IMAGE_DROPOUT)
        self.embed_caption = Embed(widths.text, width, dropout)
        self.fusion = GatedFusion(config, widths.aligned)
        self.enhance_text = UnimodalEnhancement(config, widths.aligned)
        self.enhance_image = UnimodalEnhancement(config, widths.aligned)
        self.text_experts = Experts(config, widths.text)
        self.caption_experts = Experts(config, widths.text)
        self.merge_emotion = mlp(4 * config.expert_width, width, dropout)
        self.dual_emotion = DualEmotion(widths.text_emotion, widths.visual_emotion)
        self.merge_dual_emotion = mlp(self.dual_emotion.width, width, dropout)
        self.classify = nn.Sequential(nn.Dropout(dropout), nn.Linear(5 * width, 1))

    def aligned(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """w^c and v^c. A text is aligned only with a picture, so alone it needs no CLIP."""
        has_text, has_image = batch.present[:, :2].split(1, -1)
        return batch.text_aligned * has_text * has_image, batch.image_aligned * has_image

    def picture_tone_input(self, batch: Batch) -> Stream:
        return Stream(batch.caption, batch.caption_mask)

    def forward(self, batch: Batch) -> Output:
        has_text, has_image, has_caption, use_emotion, _ = batch.present.split(1, -1)
        text = self.embed_text(batch.text, batch.text_mask * has_text)
        image = self.embed_image(batch.regions, has_image.expand(batch.regions.shape[:2]))
        caption = self.embed_caption(batch.caption, batch.caption_mask * has_caption)
        w_c, v_c = self.aligned(batch)

        # The experts read frozen states: layers tuned on real and fake would blur tone.
        text_tone = self.text_experts(Stream(batch.frozen_text, batch.text_mask))
        caption_tone = self.caption_experts(self.picture_tone_input(batch))
        weights = emotion_weights(self.text_share, has_text[:, 0], has_caption[:, 0])
        tones = torch.stack([text_tone.features, caption_tone.features], 1) * weights[..., None]

        m_all = [
            self.enhance_text(text, w_c),  # T_tra
            self.enhance_image(image, v_c),  # V_tra
            self.merge_emotion(tones.flatten(1)) * use_emotion,  # E
            self.fusion(text, image, caption, w_c, v_c),  # M_ter
            self.merge_dual_emotion(self.dual_emotion(batch)) * use_emotion,
        ]
        features = torch.cat(m_all, -1)
        return Output(
            features=features,
            logit=self.classify(features)[:, 0].float(),
            text_positivity=text_tone.positivity,
            caption_positivity=caption_tone.positivity,
            positivity=overall_positivity(weights, text_tone.positivity, caption_tone.positivity),
        )


def seer_loss(output: Output, fake: Tensor, alpha: float, beta: float) -> Tensor:
    """Eq. 11 for each post: emotional reasoning (eq. 9) plus classification (eq. 10)."""
    p_real = emotion_prior(output.positivity.float(), alpha, beta)
    reasoning = functional.binary_cross_entropy(p_real, 1 - fake, reduction="none")
    return reasoning + functional.binary_cross_entropy_with_logits(
        output.logit, fake, reduction="none"
    )
