"""The SEER paper's "w/o Images" row: Chinese BERT, tuned on Weibo's texts alone."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

import torch

from seer_core.config import ModelConfig
from seer_core.encoders.text import TextEncoder
from seer_core.runtime.catalogue import CHINESE_BERT
from seer_core.runtime.device import best_device
from training.metrics import scores, source_aurocs
from training.rows import PostRow, in_split
from training.text.tuning import Material, Tuning, tune

LAYERS, SEEDS = 12, 3
# The paper swaps no names.
PLAIN = Tuning(epochs=5, paired=0, varied=0)
RATES = (5e-4, 1.5e-3)


def weibo_alone(config: ModelConfig, rows: Sequence[PostRow]) -> dict[str, Any]:
    """The rate is chosen on `val`. Test figures are means over seeds."""
    encoder = TextEncoder(CHINESE_BERT, config.encoders.max_tokens, LAYERS).to(best_device())
    material = Material([row for row in rows if row.split != "test"], [], [])
    val, test = (in_split(rows, split) for split in ("val", "test"))

    def trial(rate: float, seed: int) -> tuple[float, dict[str, float]]:
        path = tune(config, encoder, material, PLAIN._replace(rate=rate, seed=seed))
        (auroc,) = source_aurocs(val, path.logits(encoder, [row.text for row in val])).values()
        called_fake = path.logits(encoder, [row.text for row in test]) > 0
        return auroc, scores(torch.tensor([row.fake for row in test]), called_fake)

    firsts = {rate: trial(rate, 0) for rate in RATES}
    rate = max(firsts, key=lambda each: firsts[each][0])
    figures = [firsts[rate][1], *(trial(rate, seed)[1] for seed in range(1, SEEDS))]
    return {
        "chosen": {"rate": rate, "val_auroc": firsts[rate][0]},
        "accuracies": [each["accuracy"] for each in figures],
        **{name: mean(each[name] for each in figures) for name in figures[0]},
    }
