"""The verdict's formula."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

# The network's log-odds in three parts: of the text, and what the image and the comments add.
OF_THE_NETWORK = ("network", "scene", "reactions")
# The others have a say only once a team adapts a checkpoint.
UNCAPPED = ("network", "wording", "style", "picture", "pair")
OF_THE_COMMENTS = ("reactions", "comments")
OPINIONS = (*UNCAPPED, "scene", *OF_THE_COMMENTS)
# In log-odds. Few sources have pictures, and what those mean there is noise anywhere else.
MOST_FROM_SCENE = 0.8
# Anyone can write comments, so they move the chance by under 0.15.
MOST_NUDGE = 0.6


class Grounds(NamedTuple):
    """All that a verdict is made from. Any leading dimensions are a batch."""

    opinions: Tensor  # log-odds of fake, in the order of OPINIONS
    has_text: Tensor
    push: Tensor  # from a mismatched picture
    trust: Tensor

    @staticmethod
    def join(parts: Sequence["Grounds"]) -> "Grounds":
        return Grounds(*map(torch.cat, zip(*parts, strict=True)))

    def logit(self, weights: Tensor, offset: Tensor | float) -> Tensor:
        """A doubted text keeps its lean, within ±1: short of any verdict."""
        sizes = [len(UNCAPPED), 1, len(OF_THE_COMMENTS)]
        own, scene, comments = (x.sum(-1) for x in (self.opinions * weights).split(sizes, -1))
        nudges = _capped(scene, MOST_FROM_SCENE) + _capped(comments, MOST_NUDGE)
        whole = own + offset * self.has_text + self.push + nudges
        return whole.where(self.trust == 1, (self.trust * whole).tanh())


def _capped(log_odds: Tensor, most: float) -> Tensor:
    return most * (log_odds / most).tanh()
