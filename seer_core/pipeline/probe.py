"""A linear opinion on pooled features: too simple to memorise a few thousand posts."""

import torch
from torch import Tensor, nn

from seer_core.network.batch import Tokens
from seer_core.network.fusion import similarity
from seer_core.network.layers import Standardise, Stream

THETA_COPIES = 25


def text_summary(tokens: Tokens, tuned: Tensor) -> Tensor:
    """The frozen states hold the topic, and the tuned ones what tells a fake."""
    return torch.cat([tokens.mean(), Stream(tuned.float(), tokens.mask).mean()], -1)


def emphasised(value: Tensor, copies: int) -> Tensor:
    """Among hundreds of features one is penalised to nothing. Copies share its penalty."""
    return value[..., None].expand(*value.shape, copies)


def pair_summary(w_c: Tensor, v_c: Tensor) -> Tensor:
    return torch.cat([w_c, v_c, emphasised(similarity(w_c, v_c), THETA_COPIES)], -1)


class Probe(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.standardise = Standardise(width)
        self.score = nn.Linear(width, 1)
        nn.init.zeros_(self.score.weight)
        nn.init.zeros_(self.score.bias)

    def forward(self, features: Tensor) -> Tensor:
        """Log-odds of fake; 0 until it is trained."""
        return self.score(self.standardise(features.float()))[..., 0]
