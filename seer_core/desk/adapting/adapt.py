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
from seer_core.pipeline.calibration import POOLED_PRECISION, Cases, fit_blend, lowest_decisive
from seer_core.pipeline.familiarity import Familiarity, Resemblance, typicality
from seer_core.pipeline.model import Model
from seer_core.runtime.threads import in_order

FOLDS = 5
LEAST_GROUPS = 15
# In standard errors. Random labels pass this about once in forty tries.
BEYOND_CHANCE = 2.0
TEAM = "(adapted)"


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

    model = _team_model(start)
    opinions = np.zeros((len(examples), len(model.OPINIONS)), np.float32)
    for name, opinion, part in linear_parts(model):
        rows = np.array([name in example.inputs for example in examples])
        if part and rows.any():
            inputs = [example.inputs[name] for example in examples if name in example.inputs]
            logits = refit(part, inputs, fake[rows], weights[rows], folds[rows])
            opinions[rows, model.OPINIONS.index(opinion)] += logits
    opinions[:, -1] = [example.topic is not None for example in examples]
    cases = Cases(
        torch.from_numpy(opinions),
        _learn_familiarity(model.familiarity, examples, folds),
        torch.from_numpy(fake).float(),
        torch.from_numpy(weights).float(),
        torch.tensor([example.push for example in examples]),
    )

    after, picture = torch.zeros(len(examples)), model.OPINIONS.index("picture")
    for inside in torch.from_numpy(folds) == torch.arange(FOLDS)[:, None]:
        fitted = _calibrate(cases._replace(weights=cases.weights * ~inside), picture)
        after[inside] = cases.logits(*fitted)[inside]
    blend, reliability = _calibrate(cases, picture)
    model.familiarity.reliability.copy_(reliability)
    demand = [(cases.weights, POOLED_PRECISION)]
    model.record(
        blend=blend.tolist(), decisive=lowest_decisive(after.sigmoid(), cases.fake, demand)
    )

    old, new = _score(torch.tensor([each.logit for each in examples]), cases), _score(after, cases)
    count = len(set(groups))
    independent = 4 / sum(1 / len(set(groups[fake == label])) for label in (False, True))
    by_chance = 0.5 + BEYOND_CHANCE * 0.5 / independent**0.5
    better = new.log_loss < old.log_loss and new.accuracy >= max(old.accuracy, by_chance)
    return Outcome(len(examples), count, old, new, model if better else None, [])


def _team_model(start: Model) -> Model:
    """A copy that knows one kind of text: the old sources' calibration no longer holds."""
    config = start.config.model_copy(
        update={"trained_on": [TEAM], "picture_probe": True, "text_probe": True}
    )
    model = type(start)(config, start.encoders).requires_grad_(False)
    kept = {k: v for k, v in start.state_dict().items() if not k.startswith("familiarity")}
    model.load_state_dict(kept, strict=False)
    return model


def _learn_familiarity(
    familiarity: Familiarity, examples: Sequence[Example], folds: NDArray[np.int64]
) -> Resemblance:
    """Returns each post's resemblance to the folds that it is not in."""
    familiarity.which_table.weight.zero_()
    familiarity.which_table.bias.zero_()
    has_text = torch.tensor([example.topic is not None for example in examples])
    typical = (~has_text).float()
    if has_text.sum() >= LEAST_GROUPS:
        topics = torch.stack([each.topic for each in examples if each.topic is not None])
        distances, own = torch.zeros(len(topics)), torch.from_numpy(folds)[has_text]
        for inside in own == own.unique()[:, None]:
            familiarity.learn_topics(0, topics[~inside])
            distances[inside] = familiarity.distances(topics[inside])[:, 0]
        familiarity.learn_topics(0, topics)
        familiarity.learn_reach(0, distances)
        typical[has_text] = typicality(familiarity.within(distances[:, None])[:, 0])
    substance = torch.tensor([example.substance for example in examples])
    return Resemblance(has_text.float()[:, None], typical, substance)


def _calibrate(cases: Cases, picture: int) -> tuple[Tensor, Tensor]:
    """Pictures also stand alone, so that a post without text is calibrated too."""
    pictured = (cases.opinions[:, picture] != 0) & (cases.opinions[:, -1] > 0)
    alone = cases.opinions * (torch.arange(cases.opinions.shape[1]) == picture)
    shares, *rest = cases.resemblance
    both = Cases(
        torch.cat([cases.opinions, alone]),
        Resemblance(torch.cat([shares, 0 * shares]), *(part.repeat(2) for part in rest)),
        cases.fake.repeat(2),
        torch.cat([cases.weights, cases.weights * pictured]),
        torch.cat([cases.pushes, 0 * cases.pushes]),
    )
    return fit_blend(both, [True])


def _score(logits: Tensor, cases: Cases) -> Score:
    shares = cases.weights / cases.weights.sum()
    losses = functional.binary_cross_entropy_with_logits(logits, cases.fake, reduction="none")
    return Score(float(shares @ ((logits > 0) == cases.fake).float()), float(shares @ losses))
