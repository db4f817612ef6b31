"""The whole detector (figure 2, eq. 7 and 10) and its two losses (eq. 9-11)."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from seer_core.config import NetworkConfig
from seer_core.network.batch import Batch, Widths, hide
from seer_core.network.dual_emotion import DualEmotion
from seer_core.network.experts import Experts
from seer_core.network.fusion import GatedFusion, UnimodalEnhancement, similarity
from seer_core.network.layers import Embed, Standardise, Stream, mlp
from seer_core.network.prior import emotion_prior, emotion_weights, overall_positivity

# Few training images carry a label, so the image side is easy to memorise.
IMAGE_DROPOUT = 0.4
# Of w^c and v^c, against the other inputs of the layers that read them.
ALIGNED_SCALE = 0.5


class Output(NamedTuple):
    logit: Tensor  # log-odds of fake
    from_comments: Tensor  # the part of it that would go with the comments
    text_positivity: Tensor  # g_e^T
    caption_positivity: Tensor  # g_e^P
    positivity: Tensor  # g_e
    features: Tensor  # M_all


class Seer(nn.Module):
    def __init__(self, config: NetworkConfig, widths: Widths) -> None:
        super().__init__()
        width, dropout = config.width, config.dropout
        self.text_share = config.text_share
        self.embed_text = Embed(widths.text, width, dropout)
        self.embed_image = Embed(widths.regions, width, IMAGE_DROPOUT)
        self.embed_caption = Embed(widths.text, width, dropout)
        self.scale_aligned = nn.ModuleList(Standardise(widths.aligned) for _ in range(2))
        self.fusion = GatedFusion(config, widths.aligned)
        self.enhance_text = UnimodalEnhancement(config, widths.aligned)
        self.enhance_image = UnimodalEnhancement(config, widths.aligned)
        self.text_experts = Experts(config, widths.text)
        self.caption_experts = Experts(config, widths.text)
        self.merge_emotion = mlp(4 * config.expert_width, width, dropout)
        self.dual_emotion = DualEmotion(widths.text_emotion, widths.visual_emotion)
        self.merge_dual_emotion = mlp(self.dual_emotion.width, width, dropout)
        self.classify = nn.Sequential(nn.Dropout(dropout), nn.Linear(5 * width, 1))

    def aligned(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """w^c, v^c and θ. A text is aligned only with a picture, so alone it needs no CLIP.

        CLIP's unit vectors differ too little for a layer to learn from, so they are standardised.
        """
        has_text, has_image = batch.present[:, :2].split(1, -1)
        pair, shown = (batch.text_aligned, batch.image_aligned), (has_text * has_image, has_image)
        w_c, v_c = (
            functional.dropout(ALIGNED_SCALE * scale(x), IMAGE_DROPOUT, self.training) * there
            for scale, x, there in zip(self.scale_aligned, pair, shown, strict=True)
        )
        return w_c, v_c, similarity(*pair) * shown[0][:, 0]

    def measure_aligned(self, w_c: Tensor, v_c: Tensor) -> None:
        """Learn how to standardise them, from training pairs."""
        for scale, embeddings in zip(self.scale_aligned, (w_c, v_c), strict=True):
            cast(Standardise, scale).fit(embeddings)

    def picture_tone_input(self, batch: Batch) -> Stream:
        return Stream(batch.caption, batch.caption_mask)

    def forward(self, batch: Batch) -> Output:
        has_text, has_image, has_caption, use_emotion, _ = batch.present.split(1, -1)
        text = self.embed_text(batch.text, batch.text_mask * has_text)
        image = self.embed_image(batch.regions, has_image.expand(batch.regions.shape[:2]))
        caption = self.embed_caption(batch.caption, batch.caption_mask * has_caption)
        w_c, v_c, theta = self.aligned(batch)

        # The experts read frozen states: layers tuned on real and fake would blur tone.
        text_tone = self.text_experts(Stream(batch.frozen_text, batch.text_mask))
        caption_tone = self.caption_experts(self.picture_tone_input(batch))
        weights = emotion_weights(self.text_share, has_text[:, 0], has_caption[:, 0])
        tones = torch.stack([text_tone.features, caption_tone.features], 1) * weights[..., None]

        m_all = [
            self.enhance_text(text, w_c),  # T_tra
            self.enhance_image(image, v_c),  # V_tra
            self.merge_emotion(tones.flatten(1)) * use_emotion,  # E
            self.fusion(text, image, caption, w_c, v_c, theta),  # M_ter
        ]
        features, uncommented = (
            torch.cat([*m_all, self.merge_dual_emotion(self.dual_emotion(each)) * use_emotion], -1)
            for each in (batch, hide(batch, "comments"))
        )
        logit = self.classify(features)[:, 0].float()
        return Output(
            features=features,
            logit=logit,
            from_comments=logit - self.classify(uncommented)[:, 0].float(),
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
