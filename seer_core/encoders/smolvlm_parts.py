"""SmolVLM's two halves as functions of plain tensors, so that each can become an ONNX graph."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers.models.llama.modeling_llama import apply_rotary_pos_emb


class Sight(nn.Module):
    """One whole tile of pixels to the language model's image tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.vision, self.connector = model.model.vision_model, model.model.connector

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        embeddings = self.vision.embeddings
        patches = embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2)
        states = patches + embeddings.position_embedding.weight
        for layer in self.vision.encoder.layers:
            states = layer(states, None)
        return (self.connector(self.vision.post_layernorm(states)),)


class Speech(nn.Module):
    """The language model, with its keys and values passed in and out."""

    frequencies: Tensor

    def __init__(self, model: Any) -> None:
        super().__init__()
        text, config = model.model.text_model, model.config.text_config
        self.layers, self.norm, self.head = text.layers, text.norm, model.lm_head
        self.register_buffer("frequencies", text.rotary_emb.inv_freq.float())
        self.groups, self.head_width = config.num_key_value_heads, config.head_dim

    def no_past(self, rows: int) -> Tensor:
        return torch.zeros(2 * len(self.layers), rows, self.groups, 0, self.head_width)

    def forward(self, states: Tensor, past: Tensor, scored: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the token after each `scored` place, and what `past` gains."""
        known, length = past.shape[3], states.shape[1]
        places = torch.arange(known + length, device=states.device)
        future = (places > places[known:, None]) * -1e9
        angles = (places[known:, None] * self.frequencies).repeat(1, 2)[None]
        turn, gained = (angles.cos(), angles.sin()), []
        for number, layer in enumerate(self.layers):
            attention, normed = layer.self_attn, layer.input_layernorm(states)
            query, key, value = (
                self._heads(projection, normed)
                for projection in (attention.q_proj, attention.k_proj, attention.v_proj)
            )
            query, key = apply_rotary_pos_emb(query, key, *turn)
            gained += [key, value]
            keys = torch.cat([past[2 * number], key], 2)
            values = torch.cat([past[2 * number + 1], value], 2)
            states = states + attention.o_proj(self._attend(query, keys, values, future))
            states = states + layer.mlp(layer.post_attention_layernorm(states))
        return self.head(self.norm(states[:, scored])).log_softmax(-1), torch.stack(gained)

    def _heads(self, projection: nn.Linear, states: Tensor) -> Tensor:
        rows, heads = states.shape[0], projection.out_features // self.head_width
        return projection(states).reshape(rows, -1, heads, self.head_width).transpose(1, 2)

    def _attend(self, query: Tensor, keys: Tensor, values: Tensor, future: Tensor) -> Tensor:
        """The heads that share keys are read as more queries, so no key is copied."""
        rows, heads, length, width = query.shape
        scores = query.reshape(rows, self.groups, -1, width) @ keys.transpose(2, 3)
        weights = (scores * self.head_width**-0.5 + future.repeat(heads // self.groups, 1)).softmax(
            -1
        )
        read = (weights @ values).reshape(rows, heads, length, width)
        return read.transpose(1, 2).reshape(rows, length, -1)
