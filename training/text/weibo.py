"""The SEER paper's "w/o Images" row: Chinese BERT, tuned on Weibo's texts alone."""

from collections.abc import Sequence
from typing import Any

import torch

from seer_core.config import ModelConfig
from seer_core.encoders.text import TextEncoder
from seer_core.runtime.catalogue import CHINESE_BERT
from seer_core.runtime.device import best_device
from training.evaluation.verdicts import intervals
from training.metrics import scores
from training.rows import PostRow, in_split
from training.text.tuning import Material, Tuning, tune

LAYERS = 6
# The paper swaps no names.
PLAIN = Tuning(epochs=3, rate=6e-4, paired=0, varied=0)


def weibo_alone(config: ModelConfig, rows: Sequence[PostRow]) -> dict[str, Any]:
    """One seed, with the epoch chosen on `val`."""
    encoder = TextEncoder(CHINESE_BERT, config.encoders.max_tokens, LAYERS).to(best_device())
    path = tune(config, encoder, Material([r for r in rows if r.split != "test"], [], []), PLAIN)
    test = in_split(rows, "test")
    called_fake = path.logits(encoder, [row.text for row in test]) > 0
    fake = torch.tensor([row.fake for row in test])
    return scores(fake, called_fake) | intervals(test, called_fake)
