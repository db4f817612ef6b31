"""Multimodal semantic enhancement (section III-B, eq. 3-5)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seer_core.config import NetworkConfig
from seer_core.network.attention import Attend, CoAttention
from seer_core.network.layers import Stream, mlp


def similarity(text_embedding: Tensor, image_embedding: Tensor) -> Tensor:
    """θ = cos(w^c, v^c). An absent part is a zero vector, which gives 0 and closes the gate."""
    return functional.cosine_similarity(text_embedding, image_embedding, dim=-1)


class GatedFusion(nn.Module):
    """Three co-attention blocks, M1, M2 and M3, and the θ gate of eq. 3."""

    def __init__(self, config: NetworkConfig, aligned_width: int) -> None:
        super().__init__()
        width = config.width
        self.text_image = CoAttention(config)
        self.text_caption = CoAttention(config)
        self.image_caption = CoAttention(config)
        self.original = mlp(2 * width, width, config.dropout)
        self.aligned = mlp(2 * aligned_width, width, config.dropout)
        self.captioned = mlp(aligned_width + width, width, config.dropout)
        self.merge = mlp(3 * width, width, config.dropout)

    def forward(
        self, text: Stream, image: Stream, caption: Stream, w_c: Tensor, v_c: Tensor, theta: Tensor
    ) -> Tensor:
        text_by_image, image_by_text = self.text_image(text, image)
        text_by_caption, caption_by_text = self.text_caption(text, caption)
        image_by_caption, caption_by_image = self.image_caption(image, caption)
        h_text = (text_by_image + text_by_caption) / 2
        h_image = (image_by_text + image_by_caption) / 2
        h_caption = (caption_by_text + caption_by_image) / 2

        m1 = self.original(torch.cat([h_text, h_image], -1))
        m2 = self.aligned(torch.cat([w_c, v_c], -1))
        m3 = self.captioned(torch.cat([w_c, h_caption], -1))
        return theta[:, None] * self.merge(torch.cat([m1, m2, m3], -1))


class UnimodalEnhancement(nn.Module):
    """Eq. 4 and 5: self-attention, joined with the modality's aligned embedding."""

    def __init__(self, config: NetworkConfig, aligned_width: int) -> None:
        super().__init__()
        self.self_attention = Attend(config)
        self.merge = mlp(aligned_width + config.width, config.width, config.dropout)

    def forward(self, stream: Stream, aligned: Tensor) -> Tensor:
        return self.merge(torch.cat([aligned, self.self_attention(stream, stream)], -1))
