"""Refit, recalibrate, compare on held-out groups, and keep the result only if it is better."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold
from torch import Tensor
from torch.nn import functional

from seer_core.analyzer import Analyzer
from seer_core.desk.adapting.examples import Example, Labelled, example_of, groups_of
from seer_core.desk.adapting.opinions import linear_parts, refit
from seer_core.errors import InputError
from seer_core.pipeline import checkpoint
from seer_core.pipeline.calibration import fit_weights, lowest_decisive, proven_languages
from seer_core.pipeline.grounds import OPINIONS, Grounds
from seer_core.pipeline.model import Model
from seer_core.runtime.threads import in_order

FOLDS = 5
LEAST_GROUPS = 15
# In standard errors. Random labels pass this about once in forty tries.
BEYOND_CHANCE = 2.0
TEAM = "(adapted)"
# Held-out posts share events with the rest, so this stands above what is wanted in use.
PRECISION = 0.9


class Score(NamedTuple):
    """With real and fake counting equally, and each group as one post."""

    accuracy: float
    log_loss: float


class Outcome(NamedTuple):
    posts: int
    groups: int
    before: Score
    after: Score
    model: Model | None  # None unless it is better
    problems: list[str]

    def lines(self) -> list[str]:
        scores = (("Before", self.before), ("After", self.after))
        verdict = [] if self.model else ["That is no clear gain, so no checkpoint was written."]
        return [
            f"{self.posts:,} posts in {self.groups:,} groups, each held out in turn.",
            *(f"{n}: {s.accuracy:.1%} right, log loss {s.log_loss:.3f}." for n, s in scores),
            *verdict,
        ]


def check_enough(fake: Sequence[bool] | NDArray[np.bool_], groups: Iterable[int]) -> None:
    distinct = set(zip(groups, map(bool, fake), strict=True))
    fakes = sum(label for _, label in distinct)
    if min(fakes, len(distinct) - fakes) < LEAST_GROUPS:
        raise InputError(
            f"Learning needs at least {LEAST_GROUPS} real and {LEAST_GROUPS} fake posts, not "
            f"counting copies. There are {len(distinct) - fakes} real and {fakes} fake."
        )


def adapt(
    analyzer: Analyzer,
    posts: Sequence[Labelled],
    output: Path,
    track: Callable[[Iterable[Any]], Iterable[Any]] = iter,
) -> Outcome:
    """`track` wraps the slow loop over the posts, to show progress."""
    if analyzer.model.FORMAT != Model.FORMAT:
        raise InputError(
            "This checkpoint is of format 1 or 2. It still gives results, but cannot learn more. "
            "Adapt the shipped checkpoint on the same labels."
        )
    check_enough([post.fake for post in posts], range(len(posts)))

    def read(numbered: tuple[int, Labelled]) -> Example | str:
        try:
            return example_of(analyzer, numbered[1])
        except InputError as error:
            return f"Labelled post {numbered[0]}: {error}"

    results = list(track(in_order(read, enumerate(posts, 1))))
    outcome = fit_team(analyzer.model, [each for each in results if isinstance(each, Example)])
    if outcome.model:
        checkpoint.save(output, outcome.model)
    return outcome._replace(problems=[each for each in results if isinstance(each, str)])


@torch.no_grad()
def fit_team(start: Model, examples: Sequence[Example]) -> Outcome:
    fake, groups = np.array([example.fake for example in examples], bool), groups_of(examples)
    check_enough(fake, groups)
    weights = 1 / np.bincount(groups)[groups]
    weights *= weights.sum() / 2 / np.bincount(fake, weights)[fake.astype(int)]
    folds = np.zeros(len(examples), np.int64)
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
    for fold, (_, held_out) in enumerate(splitter.split(folds, fake, groups)):
        folds[held_out] = fold

    model, grounds = _team_model(start), Grounds.join([each.grounds for each in examples])
    labels, counts = torch.from_numpy(fake), torch.from_numpy(weights).float()
    old = _score(start.weigh(grounds), labels, counts)
    for name, part in linear_parts(model).items():
        rows = np.array([name in example.inputs for example in examples])
        if part and rows.any():
            inputs = [example.inputs[name] for example in examples if name in example.inputs]
            logits = refit(part, inputs, fake[rows], weights[rows], folds[rows])
            grounds.opinions[rows, OPINIONS.index(name)] = torch.from_numpy(logits).float()

    # A language that the start doubts may prove itself here, so each is heard in full.
    languages = [each.language for each in examples]
    heard = torch.tensor([language is not None for language in languages])
    grounds = grounds._replace(trust=grounds.trust.masked_fill(heard, 1))
    after = torch.zeros(len(examples))
    for inside in torch.from_numpy(folds) == torch.arange(FOLDS)[:, None]:
        after[inside] = grounds.logit(*fit_weights(grounds, labels, counts * ~inside))[inside]
    found, offset = fit_weights(grounds, labels, counts)
    proven = proven_languages(languages, after, labels, LEAST_GROUPS)
    model.record(
        weights=dict(zip(OPINIONS, found.tolist(), strict=True)),
        offset=offset,
        decisive=lowest_decisive(after.sigmoid(), labels, counts, PRECISION),
        languages=sorted({*start.fitted.languages, *proven}),
    )

    new = _score(after, labels, counts)
    count = len(set(groups))
    independent = 4 / sum(1 / len(set(groups[fake == label])) for label in (False, True))
    by_chance = 0.5 + BEYOND_CHANCE * 0.5 / independent**0.5
    better = new.log_loss < old.log_loss and new.accuracy >= max(old.accuracy, by_chance)
    return Outcome(len(examples), count, old, new, model if better else None, [])


def _team_model(start: Model) -> Model:
    """A copy with linear opinions. Those of an earlier adapting are kept to build on."""
    sources = [*dict.fromkeys([*start.config.trained_on, TEAM])]
    config = start.config.model_copy(update={"trained_on": sources, "adapted": True})
    model = Model(config, start.encoders).requires_grad_(False)
    model.load_state_dict(start.state_dict(), strict=False)
    return model


def _score(logits: Tensor, fake: Tensor, counts: Tensor) -> Score:
    shares = counts / counts.sum()
    losses = functional.binary_cross_entropy_with_logits(logits, fake.float(), reduction="none")
    return Score(float(shares @ ((logits > 0) == fake).float()), float(shares @ losses))
