"""CLIP's class token as a function of how present each cell of the picture is.

In CLIP's last layers the class token gathers what the patches show. Only that token is run again,
with each patch's value faded toward a grey picture's. At full weight this is CLIP exactly.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.encoders.backbones import cells_of_patches
from seer_core.encoders.clip_image import ClipImage

# CLIP parks what it knows of the whole picture in a few background patches, this many times as
# large as the rest. They say nothing of their place, and would light up the sky.
REGISTER_SIZE = 2


class FadingCells:
    @torch.no_grad()
    def __init__(self, clip: ClipImage, entering: Tensor, grey: Tensor) -> None:
        """`entering` and `grey` are the `clip_states` of the picture and of a grey one."""
        self.clip, self.blocks = clip, clip.visual.transformer.resblocks[-len(entering) :]
        entering, grey = (states.float().to(clip.device) for states in (entering, grey))
        self.token, sizes = entering[0, :1], entering[-2:][0, 1:].norm(dim=-1)
        self.local = sizes <= REGISTER_SIZE * sizes.median()
        self.cells = cells_of_patches(round(len(sizes) ** 0.5)).to(clip.device)
        self.patches = [_project(*each) for each in zip(self.blocks, entering[:, 1:], strict=True)]
        self.faded = [
            _project(*each)[2].median(0).values
            for each in zip(self.blocks, grey[:, 1::8], strict=True)
        ]

    def __call__(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """From (batch, 49) weights: class tokens, and the share of their attention that is left."""
        shares = (weights.to(self.clip.device) @ self.cells).where(self.local, 1)
        token, attended = self.token.expand(len(weights), -1), torch.zeros_like(shares)
        for block, (_, keys, values), faded in zip(
            self.blocks, self.patches, self.faded, strict=True
        ):
            query, own_key, own_value = _project(block, token)
            keys = torch.cat([own_key[:, None], keys.expand(len(token), -1, -1, -1)], 1)
            values = torch.cat([own_value[:, None], faded.lerp(values, shares[..., None, None])], 1)
            attention = (torch.einsum("bhd,bphd->bph", query, keys) * block.attn.scale).softmax(1)
            read = torch.einsum("bph,bphd->bhd", attention, values).flatten(1)
            token = token + block.ls_1(block.attn.out_proj(read))
            token = token + block.ls_2(block.mlp(block.ln_2(token)))
            attended = attended + attention[:, 1:].sum(-1).detach() * self.local
        left = (attended * shares).sum(-1) / attended.sum(-1)
        return self.clip.visual.ln_post(token).cpu(), left.cpu()


def _project(block: Any, states: Tensor) -> tuple[Tensor, ...]:
    """Queries, keys and values, each (tokens, heads, width)."""
    attention = block.attn
    joined = functional.linear(block.ln_1(states), attention.in_proj_weight, attention.in_proj_bias)
    return joined.unflatten(-1, (3, attention.num_heads, -1)).unbind(-3)
