"""What is left of a detector on a source that it did not learn from."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from seer_core.network.batch import Evidence
from training.evaluation.verdicts import decisions
from training.run import Run
from training.studies.memory import Memory
from training.studies.trial import SMALL, Bench
from training.studies.variants import Variant
from training.tables import PostRow, by_source, grouped, in_split

EPOCHS = 4
MOST_POSTS = 2000
# These share posts or an origin, so one cannot be left out while the other stays.
KIN = {"ced": "weibo", "fakeddit_titles": "fakeddit"}


def _sampled(rows: Sequence[PostRow]) -> list[PostRow]:
    chance = random.Random(0)
    return [
        row
        for alike in grouped(rows, lambda row: (row.source, row.split)).values()
        for row in chance.sample(alike, min(MOST_POSTS, len(alike)))
    ]


def matrix(run: Run, memory: Memory) -> dict[str, dict[str, float]]:
    """Test AUROC, with groups weighted equally, of a small SEER trained on each source alone."""
    sources = by_source(_sampled(run.data.posts))
    tests = {source: test for source, rows in sources.items() if (test := in_split(rows, "test"))}
    evidence: dict[str, list[Evidence]] = {}

    def row(source: str) -> dict[str, float]:
        bench = Bench(run, sources[source], chinese=False)
        network = bench.train_network(partial(Variant, SMALL, dual_emotion=True), 0, EPOCHS)
        if not evidence:
            evidence.update({name: run.evidence(rows) for name, rows in tests.items()})
        splits = {name: bench.batched(rows, evidence[name]) for name, rows in tests.items()}
        return {name: split.auroc(split.logits(network)) for name, split in splits.items()}

    return {
        source: memory.once(f"matrix {source}", partial(row, source))
        for source, rows in sources.items()
        if in_split(rows, "val")
    }


def leave_one_out(run: Run, memory: Memory) -> dict[str, Any]:
    """On the `val` posts of a source that nothing learned from: with and without familiarity."""
    posts = _sampled([row for row in run.data.posts if row.split != "test"])
    families = grouped(posts, lambda row: KIN.get(row.source, row.source))

    def without(family: str) -> dict[str, Any]:
        kept = [row for name, rows in families.items() if name != family for row in rows]
        bench = Bench(run, kept)
        network = bench.train_network(partial(Variant, SMALL, dual_emotion=True), 0, 2)
        other, rows = bench.blended(network, kept), in_split(families[family], "val")
        evidence, fake = other.evidence(rows), torch.tensor([row.fake for row in rows])
        logits = other.logits(evidence)
        trust = other.resemblance(evidence).trust(other.model.familiarity.reliability)
        decisive = other.model.fitted.decisive
        return {
            "posts": len(rows),
            "familiarity": float(trust.mean()),
            "tempered": decisions(logits.sigmoid(), fake, decisive),
            "untempered": decisions((logits / trust).sigmoid(), fake, decisive),
        }

    if len(families) < 2:
        return {}
    return {name: memory.once(f"without {name}", partial(without, name)) for name in families}
