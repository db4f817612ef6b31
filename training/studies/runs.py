"""Runs that differ from the recipe's in their text encoder or their network."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from seer_core.network.batch import Batch, Evidence, Tokens
from seer_core.pipeline.model import Model
from training.recipe import stages
from training.run import Run
from training.stages.familiarity import kinds_of_text
from training.tables import PostRow

Scorer = Callable[[Sequence[Evidence]], Tensor]


@dataclass(frozen=True)
class WithChinese(Evidence):
    chinese: Tokens | None = None


@dataclass
class StudyRun(Run):
    chinese: bool = False  # also give the Chinese encoder's states, the paper's T for Weibo
    network: Scorer | None = None  # stands in for the checkpoint's

    def evidence(self, rows: Sequence[PostRow]) -> list[Evidence]:
        posts = super().evidence(rows)
        if not self.chinese:
            return posts
        states = self.features.chinese([self.model.readable(row.text) for row in rows])
        return [WithChinese(**vars(p), chinese=s) for p, s in zip(posts, states, strict=True)]

    def network_logit(self, batch: Batch) -> Tensor:
        return torch.zeros(len(batch.present))

    def opinions(self, posts: Sequence[Evidence]) -> Tensor:
        assert self.network is not None
        found = super().opinions(posts)
        found[:, Model.OPINIONS.index("network")] = self.network(posts)
        return found


def refit(run: StudyRun, rows: Sequence[PostRow], network: Scorer) -> StudyRun:
    """The recipe's stages after the network, around `network`, from these posts alone."""
    plan = stages(epochs=0)
    later = list(plan.values())[list(plan).index("network") :]
    relearned = tuple(part for stage in later for part in stage.parts)
    data = copy.copy(run.data)
    data.posts = list(rows)
    config = run.model.config.model_copy(update={"trained_on": kinds_of_text(data)})
    model = Model(config, run.model.encoders).requires_grad_(False)
    kept = {k: v for k, v in run.model.state_dict().items() if not k.startswith(relearned)}
    model.load_state_dict(kept, strict=False)
    other = StudyRun(model, data, run.features, run.stand_ins, run.chinese, network)
    for stage in later[1:]:
        stage.train(other)
    return other
