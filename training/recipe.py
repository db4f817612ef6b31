"""The stages that make a checkpoint, in order."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from pydantic import ValidationError

from seer_core.config import ModelConfig, first_problem
from seer_core.encoders.frozen import FrozenEncoders
from seer_core.errors import InputError
from seer_core.pipeline import checkpoint
from seer_core.pipeline.model import Model
from training.features import Features
from training.presets import PRESETS
from training.run import Run, require_current, train_and_val
from training.stages.bridge import train_bridge
from training.stages.calibration import calibrate
from training.stages.experts import train_experts
from training.stages.familiarity import kinds_of_text, train_familiarity
from training.stages.mismatch import train_mismatch
from training.stages.network import train_network
from training.stages.probes import train_probes
from training.stages.spread import measure_spread
from training.stages.text_emotion import train_text_emotion
from training.stages.visual_emotion import train_visual_emotion
from training.stages.wording import train_wording
from training.stand_ins import stand_ins
from training.tables import Data


class Stage(NamedTuple):
    train: Callable[[Run], None]
    parts: tuple[str, ...] = ()  # the weights that it sets, by the start of their names


def configure(preset: str, changes: Sequence[str]) -> ModelConfig:
    """A preset with changes such as `network.experts=5`."""
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose {' or '.join(PRESETS)}.")
    settings = PRESETS[preset].model_dump()
    for change in changes:
        name, _, value = change.partition("=")
        section, _, key = name.partition(".")
        if section not in ("encoders", "network"):
            raise InputError(f"--set {change}: a name starts with encoders. or network.")
        settings[section][key] = value or None
    try:
        return ModelConfig.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"--set {first_problem(error)}.") from error


def stages(epochs: int) -> dict[str, Stage]:
    return {
        "bridge": Stage(train_bridge, ("bridge",)),
        "spread": Stage(measure_spread),
        "mismatch": Stage(train_mismatch, ("mismatch",)),
        "text-emotion": Stage(train_text_emotion, ("text_emotion",)),
        "experts": Stage(train_experts, ("network.text_experts", "network.caption_experts")),
        "visual-emotion": Stage(train_visual_emotion, ("visual_emotion",)),
        "network": Stage(partial(train_network, epochs=epochs), ("network", "tuned_layers")),
        "wording": Stage(train_wording, ("text_wording", "comment_wording")),
        "probes": Stage(
            train_probes, ("text_probe", "chinese_probe", "picture_probe", "pair_probe")
        ),
        "familiarity": Stage(train_familiarity, ("familiarity",)),
        "calibration": Stage(calibrate),
    }


@torch.no_grad()
def train(
    config: ModelConfig,
    data: Data,
    cache: Path,
    epochs: int,
    seed: int,
    most_captions: int | None = None,
    start: Path | None = None,
    redo_from: str | None = None,
) -> Model:
    """With `start`, stages before `redo_from` keep that checkpoint's weights and settings."""
    plan = stages(epochs)
    if start and redo_from not in plan:
        raise InputError(f"--redo-from takes one of: {', '.join(plan)}.")
    done = list(plan)[: list(plan).index(redo_from)] if redo_from else []
    train_and_val(data.posts, "labelled posts (posts/*.csv)")
    sources = kinds_of_text(data)
    config, earlier = checkpoint.load(start) if start else (config, {})
    require_current(config)
    if "network" in done and config.trained_on != sources:
        raise InputError(f"{start} was trained on other sources: {', '.join(config.trained_on)}.")

    encoders = FrozenEncoders(config.encoders)
    torch.manual_seed(seed)
    model = Model(config.model_copy(update={"trained_on": sources}), encoders).requires_grad_(False)
    kept = tuple(part for name in done for part in plan[name].parts)
    model.load_state_dict({k: v for k, v in earlier.items() if k.startswith(kept)}, strict=False)
    run = Run(model, data, Features(model, cache), stand_ins(data, most_captions))
    for stage in list(plan.values())[len(done) :]:
        # Each stage sees the weights as a checkpoint holds them, so redoing one changes nothing.
        model.half().float()
        random.seed(seed)
        torch.manual_seed(seed)
        stage.train(run)
    return model
