"""How much a text resembles posts on which a checkpoint has proved reliable.

Distance alone fails: one wide source makes almost any English look near. So a classifier first
says which source the text is written like, and distance is then judged by that source's standard.
Each source counts for as much as its validation posts bear out.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from seer_core.network.batch import Tokens
from seer_core.network.layers import Standardise, Stream

# The typicality at which trust starts, and at which it is whole.
NO_TRUST, FULL_TRUST = 0.3, 0.85
# Even the strangest post keeps a faint lean, far too weak for a verdict.
LEAST_TRUST = 0.1
# A text shorter than this, start and end markers aside, can hardly state a claim.
CLAIM_TOKENS = 10


def style_and_topic(tokens: Tokens) -> tuple[Tensor, Tensor]:
    topic = tokens.mean()
    assert tokens.lower is not None
    lower = Stream(tokens.lower.float(), tokens.mask).mean()
    style = torch.cat([topic, lower, tokens.mask.sum(-1, keepdim=True).log()], -1)
    return style, functional.normalize(topic, dim=-1)


def typicality(within: Tensor) -> Tensor:
    return ((within - NO_TRUST) / (FULL_TRUST - NO_TRUST)).clamp(0, 1)


class Resemblance(NamedTuple):
    """Any leading dimensions are a batch."""

    shares: Tensor  # (sources,): which source the text is written like; all 0 without text
    typicality: Tensor  # 1 for a text that is typical of those sources, 0 for an alien one
    substance: Tensor  # 1 for a text long enough to state a claim

    def trust(self, reliability: Tensor) -> Tensor:
        """From LEAST_TRUST, where SEER has no basis, to 1. A post without text gets 1."""
        earned = self.shares @ reliability * self.typicality * self.substance
        return (LEAST_TRUST + (1 - LEAST_TRUST) * earned).where(self.shares.sum(-1) > 0, 1)

    def doubt(self, reliability: Tensor) -> str:
        """The main cause of low trust."""
        causes = {
            "is unlike the posts that SEER learned from": self.typicality,
            "is of a kind on which SEER has not proved reliable": self.shares @ reliability,
            "is too short to judge": self.substance,
        }
        return min(causes, key=lambda cause: float(causes[cause].detach().mean()))


class Familiarity(nn.Module):
    centres: Tensor
    whitening: Tensor
    typical: Tensor
    alien: Tensor
    reliability: Tensor

    def __init__(self, text_width: int, sources: int) -> None:
        super().__init__()
        self.standardise = Standardise(2 * text_width + 1)
        self.which_table = nn.Linear(2 * text_width + 1, sources)
        self.register_buffer("centres", torch.zeros(sources, text_width))
        self.register_buffer("whitening", torch.zeros(sources, text_width, text_width))
        self.register_buffer("typical", torch.zeros(sources))
        self.register_buffer("alien", torch.ones(sources))
        self.register_buffer("reliability", torch.zeros(sources))

    def distances(self, topic: Tensor) -> Tensor:
        """Mahalanobis distance to each source."""
        offsets = topic[..., None, :] - self.centres
        return torch.einsum("...ti,tio->...to", offsets, self.whitening).norm(dim=-1)

    def within(self, distances: Tensor) -> Tensor:
        """1 at a distance that is typical of a source's own texts, and 0 at an alien one."""
        return ((self.alien - distances) / (self.alien - self.typical).clamp(min=1e-3)).clamp(0, 1)

    def forward(self, tokens: Tokens) -> Resemblance:
        style, topic = style_and_topic(tokens)
        shares = self.which_table(self.standardise(style)).softmax(-1)
        substance = ((tokens.mask.sum(-1) - 2) / CLAIM_TOKENS).clamp(max=1)
        within = (shares * self.within(self.distances(topic))).sum(-1)
        return Resemblance(shares, typicality(within), substance)
