"""The tuned text path, kept with the cached features under a key for all that made it."""

import hashlib
import inspect
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import load_file, save_file

from seer_core.config import ModelConfig
from seer_core.encoders import low_rank
from seer_core.encoders.text import TextEncoder
from seer_core.runtime.files import replacing
from training import loop, sampling
from training.rows import ClaimRow, PostRow
from training.tables import Mix
from training.text import path, tuning, variation
from training.written import swapped_words, training_posts


def material_of(mix: Mix, posts: Sequence[PostRow], claims: Sequence[ClaimRow]) -> tuning.Material:
    rows = [row for row in posts if row.split != "test"]
    rows += training_posts() if mix.written else []
    return tuning.Material(rows, claims, swapped_words(), sorted(mix.favoured))


def file_for(
    cache: Path, config: ModelConfig, material: tuning.Material, settings: tuning.Tuning
) -> Path:
    code = [inspect.getsource(each) for each in (path, tuning, variation, low_rank, loop, sampling)]
    posts = [(r.source, r.split, r.text, r.fake, r.group, r.signals) for r in material.posts]
    encoder = config.encoders.model_dump(
        include={"text", "max_tokens", "tuned_layers", "tuned_rank"}
    )
    causes = code, material._replace(posts=[]), posts, encoder, config.network, settings
    return cache / f"text-{hashlib.sha256(repr(causes).encode()).hexdigest()[:16]}.safetensors"


def tuned_path(
    cache: Path,
    config: ModelConfig,
    encoder: TextEncoder,
    material: tuning.Material,
    settings: tuning.Tuning,
) -> path.TextPath:
    file = file_for(cache, config, material, settings)
    if not file.exists():
        state = tuning.tune(config, encoder, material, settings).state_dict()
        cache.mkdir(parents=True, exist_ok=True)
        with replacing(file) as unfinished:
            save_file({name: value.cpu().half() for name, value in state.items()}, unfinished)
    stored = path.TextPath(config, encoder).eval().requires_grad_(False)
    stored.load_state_dict(load_file(file))
    return stored
