"""Whether a picture belongs to its text, as learned from swapped pictures."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from seer_core.network.fusion import similarity
from seer_core.network.layers import unit
from seer_core.pipeline.probe import Probe, emphasised

# In log-odds. Real posts carry unrelated pictures too, so this alone stays short of a verdict.
MOST_PUSH = 1.35
EMPHASIS = 64
# Few training pictures are logos, but CLIP knows one: it is this much nearer to the first prompt.
LOGO_MARGIN, LOGO_SHARPNESS = 0.02, 200
PROMPTS = (
    ("a logo", "a company logo", "the logo of a news channel", "an app icon"),
    ("a photo",),
    ("a photo of a person",),
    ("a photo of a place",),
    ("a photo of an object",),
    ("a cartoon",),
)


class Pairing(NamedTuple):
    swapped: Tensor  # the chance that the picture is another text's, if half of all pictures are
    depicts: Tensor  # the chance that it shows something: it is no screenshot, logo or blank
    push: Tensor  # log-odds of fake; 0 on average for a true pair


class Mismatch(nn.Module):
    centres: Tensor  # of w^c, then of v^c
    whitening: Tensor
    prompts: Tensor
    usual: Tensor  # the mean of `swapped` over true pairs

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(2, width))
        self.register_buffer("whitening", torch.zeros(2, width, width))
        self.register_buffer("prompts", torch.zeros(len(PROMPTS), width))
        self.register_buffer("usual", torch.zeros(()))
        self.swapped, self.scene = Probe(2 * EMPHASIS + width), Probe(width)

    def distinctive(self, side: int, embeddings: Tensor) -> Tensor:
        """Without the direction that all texts, or all pictures, share."""
        common = unit(self.centres[side])
        return embeddings - (embeddings @ common)[..., None] * common

    def features(self, w_c: Tensor, v_c: Tensor) -> Tensor:
        """θ is mostly topic. Whitened, it weighs the details that tell one event from the next."""
        text, image = (self.distinctive(n, x) @ self.whitening[n] for n, x in enumerate((w_c, v_c)))
        cosines = similarity(w_c, v_c), similarity(text, image)
        return torch.cat([*(emphasised(cosine, EMPHASIS) for cosine in cosines), w_c], -1)

    def depicts(self, v_c: Tensor) -> Tensor:
        nearness = v_c @ self.prompts.T
        logo = nearness[..., 0] - nearness[..., 1:].amax(-1) - LOGO_MARGIN
        # The probe's penalty leaves it timid.
        return (2 * self.scene(v_c)).sigmoid() * (-LOGO_SHARPNESS * logo).sigmoid()

    def forward(self, w_c: Tensor, v_c: Tensor) -> Pairing:
        swapped, depicts = self.swapped(self.features(w_c, v_c)).sigmoid(), self.depicts(v_c)
        surprise = (swapped - self.usual) / (1 - self.usual)
        return Pairing(swapped, depicts, MOST_PUSH * depicts * surprise)
