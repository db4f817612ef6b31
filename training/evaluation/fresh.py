"""A development check on model-written posts of today's kinds. It flatters the model."""

from typing import Any

import torch
from torch import Tensor

from seer_core.report import SIGNAL_WORDS
from training.evaluation.decisions import Decisions
from training.evaluation.verdicts import wide_baseline
from training.metrics import source_aurocs
from training.rows import in_split
from training.run import Run
from training.stages.signals import signal_logits
from training.written import FRESH, fresh_posts

HELPFUL_KINDS = ("warning", "debunk")


def fresh_verdicts(run: Run, split: str) -> dict[str, Any]:
    rows, decisive = fresh_posts(split), run.model.fitted.decisive
    logits, fake = run.logits(rows), torch.tensor([row.fake for row in rows])
    helpful = torch.tensor([row.source_label in HELPFUL_KINDS for row in rows])
    return {
        "posts": len(rows),
        "auroc": source_aurocs(rows, logits)[FRESH],
        "tf_idf_auroc": source_aurocs(rows, wide_baseline(run, rows))[FRESH],
        **Decisions(logits.sigmoid(), fake, torch.ones(len(rows))).at(decisive),
        "warnings_and_debunks": int(helpful.sum()),
        "of_those_likely_fake": float((logits[helpful].sigmoid() >= decisive).float().mean()),
    }


def signals(run: Run, split: str) -> dict[str, dict[str, Any]]:
    rows, fitted = fresh_posts(split), run.model.fitted
    logits = dict(zip(SIGNAL_WORDS, signal_logits(run, [row.text for row in rows]).T, strict=True))
    truth = dict(zip(SIGNAL_WORDS, torch.tensor([row.signals for row in rows]).T, strict=True))
    shown = {name: logits[name] >= least for name, least in fitted.signals.items()}
    results = {name: _found(each, truth[name]) for name, each in shown.items()}
    if fitted.no_claim is not None:
        silent = ~torch.stack([logits["claim"] > fitted.no_claim, *shown.values()]).any(0)
        results["no claim"] = _found(silent, ~truth["claim"])
    if "claim" in shown and (claims := in_split(run.data.claims, split)):
        said = signal_logits(run, [row.text for row in claims])[:, 0] >= fitted.signals["claim"]
        results["claim, on checkworthy"] = _found(said, torch.tensor([r.checkable for r in claims]))
    return results


def _found(shown: Tensor, truth: Tensor) -> dict[str, Any]:
    return {
        "shown": int(shown.sum()),
        "right": float(truth[shown].float().mean()) if shown.any() else None,
        "found": float(shown[truth].float().mean()),
    }
