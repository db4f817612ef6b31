"""Scale the network's log-odds, and set where "unclear" ends, on sources that it never saw."""

from collections.abc import Sequence

import torch
from torch import Tensor

from seer_core.inputs.language import NAMES, language_of
from seer_core.pipeline.calibration import (
    LEAST_DECISIVE,
    fit_weights,
    lowest_decisive,
    proven_languages,
)
from seer_core.pipeline.grounds import OF_THE_NETWORK, OPINIONS
from training.rows import PostRow, in_split
from training.run import Run
from training.sampling import balanced_weights
from training.written import fresh_posts

LEAST_OF_A_LANGUAGE = 50  # posts of each label


def calibrate(run: Run) -> None:
    """With no source left out, the training sources' val rows serve, and flatter the model."""
    model, val = run.model, in_split(run.data.posts, "val")
    rows = [row for row in val if row.source in model.config.left_out] or val
    # The public sources hold no scam, warning or debunk of today, so these count as one more.
    rows += fresh_posts("val") if run.data.mix.written else []
    grounds, fake = run.grounds(run.evidence(rows)), torch.tensor([row.fake for row in rows])
    counts = balanced_weights(rows)
    weights, offset = fit_weights(grounds, fake, counts)
    scale = float(weights[OPINIONS.index("network")])
    model.record(weights=dict.fromkeys(OF_THE_NETWORK, scale), offset=offset)
    logits = model.weigh(grounds)
    model.record(
        # On left-out sources, a wider band gives fewer verdicts that are no more often right.
        decisive=lowest_decisive(logits.sigmoid(), fake, counts, LEAST_DECISIVE),
        languages=_languages(rows, logits, fake),
    )


def _languages(rows: Sequence[PostRow], logits: Tensor, fake: Tensor) -> list[str]:
    languages = [language_of(row.text, NAMES) if row.text else None for row in rows]
    # A small data set can prove its own main language.
    least = min(LEAST_OF_A_LANGUAGE, int(fake.long().bincount(minlength=2).min()) // 2 + 1)
    return proven_languages(languages, logits, fake, least)
