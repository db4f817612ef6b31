"""CLIP's class token as a function of how present each cell of the picture is.

Only the class token is run again. In every layer it reads the patches' own keys and values, with
its attention to each scaled by the weight of that patch's cell. At full weight this is CLIP
exactly, for a two-hundredth of the work.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.encoders.backbones import cells_of_patches
from seer_core.encoders.clip_image import ClipImage
from seer_core.network.attention import multi_head


def fading_cells(clip: ClipImage, entering: Tensor) -> Callable[[Tensor], Tensor]:
    """From (batch, 49) weights to class tokens. `entering` is `ImageFeatures.clip_states`."""
    blocks, entering = clip.visual.transformer.resblocks, entering.float().to(clip.device)
    cells = cells_of_patches(round((entering.shape[1] - 1) ** 0.5))
    with torch.no_grad():
        patches = [
            functional.linear(
                block.ln_1(states[1:]),
                block.attn.in_proj_weight[clip.width :],
                block.attn.in_proj_bias[clip.width :],
            )
            for block, states in zip(blocks, entering, strict=True)
        ]

    def token_for(weights: Tensor) -> Tensor:
        rows = len(weights)
        mask = functional.pad(weights @ cells, (1, 0), value=1).to(clip.device)
        # CUDA's fused attention cannot differentiate a mask unless the states need gradients too.
        token = entering[0, :1].expand(rows, 1, -1).requires_grad_(mask.requires_grad)
        for block, others in zip(blocks, patches, strict=True):
            attention = block.attn
            own = functional.linear(
                block.ln_1(token), attention.in_proj_weight, attention.in_proj_bias
            )
            query, own = own[..., : clip.width], own[..., clip.width :]
            keys, values = torch.cat([own, others.expand(rows, -1, -1)], 1).chunk(2, -1)
            read = multi_head(query, keys, values, mask, attention.num_heads)
            token = token + block.ls_1(attention.out_proj(read))
            token = token + block.ls_2(block.mlp(block.ln_2(token)))
        return clip.visual.ln_post(token)[:, 0].cpu()

    return token_for
