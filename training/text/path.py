"""The parts of a model that a text alone passes through."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from seer_core.config import ModelConfig
from seer_core.encoders.low_rank import LowRankChange
from seer_core.encoders.text import TextEncoder
from seer_core.inputs.text import without_full_stop
from seer_core.network.fusion import UnimodalEnhancement
from seer_core.network.layers import Embed, Stream
from seer_core.pipeline.signals import Signals
from seer_core.runtime.device import mixed_precision
from training.loop import batches_by_length

if TYPE_CHECKING:
    from seer_core.pipeline.model import Model

SCORED_AT_ONCE = 128


class TextPath(nn.Module):
    """T_tra of eq. 5 and its share of the classifier, and the signals."""

    def __init__(self, config: ModelConfig, encoder: TextEncoder) -> None:
        super().__init__()
        network = config.network
        self.tuning = LowRankChange(encoder.upper, config.encoders.tuned_rank)
        self.signals = Signals(encoder.width)
        self.embed_text = Embed(encoder.width, network.width, network.dropout)
        self.enhance_text = UnimodalEnhancement(network, aligned_width=0)
        self.classify = nn.Sequential(nn.Dropout(network.dropout), nn.Linear(network.width, 1))

    def forward(self, encoder: TextEncoder, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """The log-odds of fake, and of each signal."""
        device = self.signals.weight.device
        rows = [encoder.tokenize(without_full_stop(text)).ids for text in texts]
        ids = pad_sequence(rows, True).to(device)
        mask = pad_sequence([torch.ones(len(row)) for row in rows], True).to(device)
        # The fused attention's gradient is slow in bfloat16 on a CPU.
        with mixed_precision(device), sdpa_kernel(SDPBackend.MATH):
            lower = encoder.lower(encoder.bert.embeddings(ids), mask, "fast")
            tuned = Stream(self.tuning(encoder.upper, lower, mask).float(), mask)
        return self.judge(tuned), self.signals(tuned.mean())

    def judge(self, tuned: Stream) -> Tensor:
        no_clip = tuned.mask[:, :0]
        return self.classify(self.enhance_text(self.embed_text(*tuned), no_clip))[:, 0]

    def hand_over(self, model: "Model") -> None:
        """`model` then judges a text as this does. All else starts without a say."""
        network, width = model.network, model.config.network.width
        model.tuning.load_state_dict(self.tuning.state_dict())
        model.signals.load_state_dict(self.signals.state_dict())
        network.embed_text.load_state_dict(self.embed_text.state_dict())
        enhance, classify = self.enhance_text.state_dict(), self.classify.state_dict()
        enhance["merge.0.weight"] = pad(enhance["merge.0.weight"], (model.widths.aligned, 0))
        classify["1.weight"] = pad(classify["1.weight"], (0, 4 * width))
        network.enhance_text.load_state_dict(enhance)
        network.classify.load_state_dict(classify)

    def without_text(self) -> Tensor:
        nothing = torch.zeros_like(self.signals.weight[None, :1])
        return self.judge(Stream(nothing, nothing[..., 0]))[0]

    @torch.no_grad()
    def logits(self, encoder: TextEncoder, texts: Sequence[str]) -> Tensor:
        found = torch.zeros(len(texts))
        for batch in batches_by_length([len(text.encode()) for text in texts], SCORED_AT_ONCE):
            found[batch] = self(encoder, [texts[index] for index in batch])[0].cpu()
        return found
