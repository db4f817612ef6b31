"""A checkpoint is a folder with config.json and model.safetensors."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import safetensors.torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
from pydantic import ValidationError
from torch import Tensor

from seer_core import legacy
from seer_core.config import ModelConfig, first_problem
from seer_core.encoders.frozen import FrozenEncoders
from seer_core.errors import CheckpointError, InputError
from seer_core.pipeline.grounds import OPINIONS
from seer_core.pipeline.model import Model
from seer_core.runtime.files import replacing
from seer_core.runtime.hub import fetching

CONFIG, WEIGHTS = "config.json", "model.safetensors"
METRICS, STUDIES = "metrics.json", "studies.json"

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the checkpoints inside the package; a clone holds them beside it.
SHIPPED = (
    _PACKAGE if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent
) / "checkpoints/compact"


def locate(source: str | os.PathLike[str] | None) -> Path:
    """The folder of a checkpoint given as a path or a hub id; None is the shipped one."""
    if source is None:
        return SHIPPED
    if Path(source).exists():
        return Path(source)
    with fetching(f"the checkpoint {source}", CheckpointError):
        try:
            return Path(snapshot_download(os.fspath(source), allow_patterns=["*.json", WEIGHTS]))
        # To the hub client, this too is a repository that was not found.
        except GatedRepoError:
            raise
        except (HFValidationError, RepositoryNotFoundError):
            pass
    raise CheckpointError(f"{source} is neither a folder nor a model on the Hugging Face hub.")


def load_model(folder: Path) -> Model:
    config, state = load(folder)
    model = (
        legacy.LegacyModel(config, legacy.LegacyEncoders(config.encoders))
        if isinstance(config, legacy.LegacyConfig)
        else Model(config, FrozenEncoders(config.encoders))
    )
    try:
        model.load_state_dict(state)
    except RuntimeError as error:
        raise CheckpointError(
            f"The weights in {folder} do not fit the network and encoders that its {CONFIG} names."
        ) from error
    if unknown := set(config.fitted.weights) - set(OPINIONS):
        raise CheckpointError(f"{folder / CONFIG} is damaged at fitted.weights.{unknown.pop()}.")
    return model.requires_grad_(False)


def load(folder: Path) -> tuple[ModelConfig, dict[str, Tensor]]:
    for name in (CONFIG, WEIGHTS):
        if not (folder / name).is_file():
            raise CheckpointError(f"{folder} is not a SEER checkpoint folder: it has no {name}.")
    try:
        stored = json.loads((folder / CONFIG).read_bytes())
    except ValueError as error:
        raise CheckpointError(f"{folder / CONFIG} is damaged: {error}.") from error
    if not isinstance(stored, dict) or "seer_format" not in stored:
        raise CheckpointError(f"{folder} holds some other model, not a SEER checkpoint.")
    if (version := stored.pop("seer_format")) not in range(1, Model.FORMAT + 1):
        raise CheckpointError(
            f"{folder} has checkpoint format {version}, and this release reads formats "
            f"up to {Model.FORMAT}. Upgrade SEER."
        )
    weights = (folder / WEIGHTS).read_bytes()
    if stored.pop("weights_sha256", None) != hashlib.sha256(weights).hexdigest():
        raise CheckpointError(
            f"{folder / WEIGHTS} is damaged or belongs to another checkpoint. Copy it again."
        )
    try:
        config = (
            ModelConfig.model_validate(stored)
            if version == Model.FORMAT
            else legacy.read_config(stored, version)
        )
    except ValidationError as error:
        raise CheckpointError(f"{folder / CONFIG} is damaged at {first_problem(error)}.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise CheckpointError(f"{folder / CONFIG} is damaged at fitted.blend.") from error
    return config, safetensors.torch.load(weights)


def fingerprint(folder: Path) -> str:
    """Names one checkpoint: its config holds the hash of its weights."""
    stored = json.dumps(json.loads((folder / CONFIG).read_bytes()), sort_keys=True)
    return hashlib.sha256(stored.encode()).hexdigest()[:12]


def load_metrics(folder: Path) -> dict[str, Any]:
    """Empty unless the folder's metrics file was measured on this very checkpoint."""
    metrics = _figures(folder / METRICS)
    return metrics if metrics.get("checkpoint") == fingerprint(folder) else {}


def load_studies(folder: Path) -> dict[str, Any]:
    """The papers' experiments train networks of their own, so they outlive a checkpoint."""
    return _figures(folder / STUDIES)


def _figures(file: Path) -> dict[str, Any]:
    try:
        figures = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return figures if isinstance(figures, dict) else {}


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error


def save(folder: Path, model: Model) -> None:
    config, state = model.config, model.state_dict()
    weights = safetensors.torch.save({k: v.cpu().half().contiguous() for k, v in state.items()})
    stored = {"seer_format": model.FORMAT, "weights_sha256": hashlib.sha256(weights).hexdigest()}
    text = json.dumps(stored | config.model_dump(), indent=1, ensure_ascii=False) + "\n"
    make_folder(folder)
    # Both files are whole before either replaces an earlier checkpoint's.
    try:
        with replacing(folder / CONFIG) as config_file, replacing(folder / WEIGHTS) as weights_file:
            weights_file.write_bytes(weights)
            config_file.write_bytes(text.encode())
        for leftover in _unfinished(folder):
            leftover.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error


def is_vacant(folder: Path) -> bool:
    """Whether it holds nothing but what a save that was killed leaves."""
    if not folder.is_dir():
        return not folder.exists()
    leftovers = _unfinished(folder)
    # The weights take their name first, while the config is still unfinished.
    return set(folder.iterdir()) <= leftovers | ({folder / WEIGHTS} if leftovers else set())


def _unfinished(folder: Path) -> set[Path]:
    return {file for name in (CONFIG, WEIGHTS) for file in folder.glob(f"{name}.*.part")}
