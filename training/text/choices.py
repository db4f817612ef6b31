"""Which encoder and which sources carry over to posts of another source. No test row is read.

Tuning takes an hour, so each trial is a ridge regression on frozen states, which takes a second.
"""

import random
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from seer_core.encoders.text import TextEncoder
from seer_core.inputs.text import without_full_stop
from seer_core.runtime.catalogue import MINILM, MPNET
from seer_core.runtime.device import best_device, mixed_precision
from training.cache import FeatureStore, Record
from training.features import PROBE_TEXTS, TEXT_BATCH, by_length, text_digest
from training.metrics import source_aurocs
from training.rows import PostRow, grouped, in_split
from training.sampling import balanced_weights
from training.written import FRESH, WRITTEN, fresh_posts

ENCODERS = (MINILM, MPNET)
# These share posts or an origin, so one cannot be left out while the other stays.
KIN = {"ced": "weibo", "fakeddit_titles": "fakeddit"}
TOKENS, UPPER_LAYERS = 64, 5
# Posts of each label of a source.
MOST_TAUGHT, MOST_WRITTEN, MOST_LEFT_OUT, MOST_CHECKED = 400, 1500, 400, 100
WRITTEN_WEIGHT, PENALTY = 4, 8


def compare(posts: Sequence[PostRow], cache: Path) -> dict[str, Any]:
    rows = _sampled([row for row in posts if row.text])
    return {name: trials(rows, mean_states(name, rows, cache)) for name in ENCODERS}


def trials(rows: Sequence[PostRow], states: Tensor) -> dict[str, Any]:
    """Validation AUROC, with every source and then without each in turn."""
    train, val = in_split(rows, "train"), in_split(rows, "val")
    taught = torch.tensor([row.split == "train" for row in rows])
    scaled = (states - states[taught].mean(0)) / states[taught].std(0).clamp(min=1e-6)
    inputs = pad(scaled, (0, 1), value=5)
    signs = torch.tensor([2.0 * row.fake - 1 for row in train])
    weights = balanced_weights(train)
    weights[torch.tensor([row.source == WRITTEN for row in train])] *= WRITTEN_WEIGHT
    sources = {row.source for row in train}
    left_out = {row.source for row in val} - sources - {FRESH}

    def without(names: Collection[str]) -> dict[str, float | None]:
        kept = weights * torch.tensor([row.source not in names for row in train])
        weighted = inputs[taught].T * kept
        ridge = PENALTY * weights.sum() / len(sources) * torch.eye(inputs.shape[1])
        slopes = torch.linalg.solve(weighted @ inputs[taught] + ridge, weighted @ signs)
        found = source_aurocs(val, inputs[~taught] @ slopes)

        def over(chosen: Collection[str]) -> float | None:
            scores = [score for name, score in found.items() if name in chosen]
            return mean(scores) if scores else None

        return {"left_out": over(left_out), "fresh": found[FRESH], "itself": over(names)}

    kin = grouped(sorted(sources), lambda name: KIN.get(name, name))
    return {"every source": without(())} | {f"without {k}": without(v) for k, v in kin.items()}


@torch.no_grad()
def mean_states(name: str, rows: Sequence[PostRow], cache: Path) -> Tensor:
    """Of a middle layer and of the last."""
    encoder = TextEncoder(name, TOKENS, UPPER_LAYERS).to(best_device())

    def compute(texts: list[str]) -> list[Record]:
        with mixed_precision(encoder.bert.device):
            encoded = encoder.encode(texts, "exact")
        return [
            {"means": torch.cat([each.lower, each.states], -1).mean(0)}
            for each in encoded
            if each.lower is not None
        ]

    store = FeatureStore(cache, "choices", text_digest, compute, PROBE_TEXTS, TEXT_BATCH)
    records = by_length(store, [without_full_stop(row.text) for row in rows])
    return torch.stack([record["means"] for record in records])


def _sampled(posts: Sequence[PostRow]) -> list[PostRow]:
    chance, rows = random.Random(0), fresh_posts("val")
    taught = {row.source for row in in_split(posts, "train")}
    for (source, split, _), alike in grouped(posts, lambda r: (r.source, r.split, r.fake)).items():
        if split == "train":
            most = MOST_WRITTEN if source == WRITTEN else MOST_TAUGHT
        else:
            most = MOST_CHECKED if source in taught else MOST_LEFT_OUT
        rows += chance.sample(alike, min(most, len(alike)))
    return rows
