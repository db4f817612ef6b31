"""The trials by which the text stage's settings and sources were chosen. None reads a test row."""

from collections.abc import Sequence
from statistics import mean
from typing import Any, NamedTuple

import torch

from seer_core.config import ModelConfig
from seer_core.encoders.text import TextEncoder
from seer_core.runtime.catalogue import MINILM, MPNET
from seer_core.runtime.device import best_device
from training.metrics import filler_shifts, source_aurocs
from training.rows import PostRow, in_split
from training.text.path import TextPath
from training.text.tuning import Material, Tuning, tune
from training.written import FRESH, WRITTEN, fresh_posts, fresh_swaps

# These share posts or an origin, so one cannot be left out while the other stays.
KIN = {"ced": "weibo", "fakeddit_titles": "fakeddit"}
# The left-out sources have few val rows, so the trials of settings leave these out as well.
ALSO_LEFT_OUT = ("pheme", "amg", "covid_rumor", "weibo21")
BRIEF = Tuning(epochs=1)


class Trial(NamedTuple):
    encoder: str = MPNET
    layers: int = 4
    tuning: Tuning = BRIEF
    without: Sequence[str] = ALSO_LEFT_OUT
    written_share: float = 1.0


SETTINGS = {
    "MiniLM, 12 layers": Trial(MINILM, 12),
    **{f"mpnet, {count} layers": Trial(layers=count) for count in (4, 6, 12)},
    "no written posts": Trial(written_share=0),
    "half the written posts": Trial(written_share=0.5),
    "written posts drawn half as often": Trial(tuning=BRIEF._replace(written_draws=1.5)),
    "a third of the rate": Trial(tuning=BRIEF._replace(rate=1e-4)),
    "three epochs": Trial(tuning=BRIEF._replace(epochs=3)),
    "steadiness 0": Trial(tuning=BRIEF._replace(steadiness=0)),
    "steadiness 1.5": Trial(tuning=BRIEF._replace(steadiness=1.5)),
}


def trials(material: Material) -> dict[str, Trial]:
    taught = {KIN.get(row.source, row.source) for row in in_split(material.posts, "train")}
    return (
        SETTINGS
        | {
            f"every source, seed {n}": Trial(without=(), tuning=BRIEF._replace(seed=n))
            for n in (0, 1)
        }
        | {f"without {name}": Trial(without=(name,)) for name in sorted(taught - {WRITTEN})}
    )


def run_trial(config: ModelConfig, material: Material, trial: Trial) -> dict[str, Any]:
    """Validation AUROC on every source, whether or not it was taught."""
    written = [row for row in material.posts if row.source == WRITTEN]
    # Matched posts stand in runs of four.
    spared = {row for n, row in enumerate(written) if n // 4 % 10 >= 10 * trial.written_share}
    kept = [
        row
        for row in material.posts
        if KIN.get(row.source, row.source) not in trial.without and row not in spared
    ]
    encoder = TextEncoder(trial.encoder, config.encoders.max_tokens, trial.layers).to(best_device())
    path = tune(config, encoder, material._replace(posts=kept), trial.tuning)
    taught = {row.source for row in in_split(kept, "train")}
    return validation_figures(path, encoder, in_split(material.posts, "val"), taught)


def validation_figures(
    path: TextPath, encoder: TextEncoder, rows: Sequence[PostRow], taught: set[str]
) -> dict[str, Any]:
    def logits(texts: Sequence[str]) -> torch.Tensor:
        return path.logits(encoder, texts)

    rows = [*(row for row in rows if row.text), *fresh_posts("val")]
    scores = source_aurocs(rows, logits([row.text for row in rows]))
    unseen = [score for name, score in scores.items() if name not in {*taught, FRESH}]
    shifts = torch.cat([*filler_shifts(fresh_swaps("val"), logits).values()])
    return {
        "unseen": mean(unseen) if unseen else None,
        "auroc": scores,
        "log_odds_shift": {"mean": float(shifts.mean()), "largest": float(shifts.max())},
    }
