"""The stages that make a checkpoint, in order."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from seer_core.config import ModelConfig
from seer_core.encoders.frozen import FrozenEncoders
from seer_core.errors import InputError
from seer_core.pipeline import checkpoint
from seer_core.pipeline.model import Model
from training.features import Features
from training.rows import by_source, in_split
from training.run import Run, require_current, train_and_val
from training.stages.bridge import train_bridge
from training.stages.calibration import calibrate
from training.stages.experts import train_experts
from training.stages.mismatch import train_mismatch
from training.stages.network import train_network
from training.stages.signals import choose_signals
from training.stages.spread import measure_spread
from training.stages.text_emotion import train_text_emotion
from training.stages.visual_emotion import train_visual_emotion
from training.stand_ins import stand_ins
from training.tables import Data
from training.text.tuning import Tuning
from training.written import WRITTEN


class Stage(NamedTuple):
    train: Callable[[Run], None]
    parts: tuple[str, ...] = ()  # the weights that it sets, by the start of their names


def stages(epochs: int, tuning: Tuning) -> dict[str, Stage]:
    return {
        "bridge": Stage(train_bridge, ("bridge",)),
        "spread": Stage(measure_spread),
        "mismatch": Stage(train_mismatch, ("mismatch",)),
        "text-emotion": Stage(train_text_emotion, ("text_emotion",)),
        "experts": Stage(train_experts, ("network.text_experts", "network.caption_experts")),
        "visual-emotion": Stage(train_visual_emotion, ("visual_emotion",)),
        "network": Stage(
            partial(train_network, epochs=epochs, tuning=tuning), ("network", "tuning", "signals")
        ),
        "signals": Stage(choose_signals),
        "calibration": Stage(calibrate),
    }


@torch.no_grad()
def train(
    config: ModelConfig,
    data: Data,
    cache: Path,
    epochs: int,
    tuning: Tuning,
    most_captions: int | None = None,
    start: Path | None = None,
    redo_from: str | None = None,
) -> Model:
    """With `start`, stages before `redo_from` keep that checkpoint's weights and settings."""
    plan = stages(epochs, tuning)
    if start and redo_from not in plan:
        raise InputError(f"--redo-from takes one of: {', '.join(plan)}.")
    done = list(plan)[: list(plan).index(redo_from)] if redo_from else []
    # The network stage trains the experts further, so it cannot start from what it left.
    if redo_from in ("visual-emotion", "network"):
        done.remove("experts")
    train_and_val(data.posts, "labelled posts (posts/*.csv)")
    sources = [*sorted(by_source(in_split(data.posts, "train"))), *[WRITTEN] * data.mix.written]
    config, earlier = checkpoint.load(start) if start else (config, {})
    require_current(config)
    if "network" in done and config.trained_on != sources:
        raise InputError(f"{start} was trained on other sources: {', '.join(config.trained_on)}.")

    encoders = FrozenEncoders(config.encoders)
    torch.manual_seed(tuning.seed)
    named = {"trained_on": sources, "left_out": [*data.mix.left_out]}
    model = Model(config.model_copy(update=named), encoders).requires_grad_(False)
    kept = tuple(part for name in done for part in plan[name].parts)
    model.load_state_dict({k: v for k, v in earlier.items() if k.startswith(kept)}, strict=False)
    run = Run(model, data, Features(model, cache), stand_ins(data, most_captions))
    for stage in (stage for name, stage in plan.items() if name not in done):
        # Each stage sees the weights as a checkpoint holds them, so redoing one changes nothing.
        model.half().float()
        random.seed(tuning.seed)
        torch.manual_seed(tuning.seed)
        stage.train(run)
    return model
