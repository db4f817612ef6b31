"""Set each signal's threshold where it is right often enough, on posts written apart."""

from collections.abc import Sequence

import torch
from torch import Tensor

from seer_core.report import SIGNAL_WORDS
from training.run import Run
from training.written import fresh_posts

# A signal is shown where it is at least 85% right; few posts choose, so this leaves a margin.
PRECISION = 0.92
LEAST_SHOWN = 5


def choose_signals(run: Run) -> None:
    if not run.data.mix.written:
        return
    rows = fresh_posts("val")
    logits, truth = (
        signal_logits(run, [r.text for r in rows]),
        torch.tensor([r.signals for r in rows]),
    )
    columns = dict(zip(SIGNAL_WORDS, zip(logits.T, truth.T, strict=True), strict=True))
    found = {name: lowest_threshold(*column) for name, column in columns.items()}
    claim, has_claim = columns["claim"]
    no_claim = lowest_threshold(-claim, ~has_claim)
    run.model.record(
        signals={name: least for name, least in found.items() if least is not None},
        no_claim=None if no_claim is None else 0 - no_claim,
    )


def signal_logits(run: Run, texts: Sequence[str]) -> Tensor:
    features = run.features.posts([run.model.readable(text) for text in texts], pictured=False)
    return torch.tensor([[*run.model.signal_logits(each).values()] for each in features])


def lowest_threshold(logits: Tensor, truth: Tensor) -> float | None:
    """Never below even odds. None if no threshold is right often enough."""
    for least in torch.arange(0, 6, 0.25).tolist():
        shown = truth[logits >= least]
        if len(shown) >= LEAST_SHOWN and shown.float().mean() >= PRECISION:
            return float(least)
    return None
