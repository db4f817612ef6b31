import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch
from huggingface_hub.errors import GatedRepoError

from seer_core import Analyzer, CheckpointError, DownloadError, InputError
from seer_core.encoders.text import TextEncoder
from seer_core.pipeline import checkpoint
from seer_core.runtime.catalogue import CLIP
from seer_core.runtime.hub import fetching
from training.presets import PRESETS


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(checkpoint.SHIPPED, tmp_path / "copy")


def edit(folder, change):
    stored = json.loads((folder / "config.json").read_bytes())
    change(stored)
    (folder / "config.json").write_text(json.dumps(stored))


def test_the_shipped_weights_are_half_precision_and_under_60_mb():
    _, state = checkpoint.load(checkpoint.SHIPPED)
    assert {tensor.dtype for tensor in state.values()} == {torch.float16}
    assert sum(file.stat().st_size for file in checkpoint.SHIPPED.parent.rglob("*")) < 60e6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: stored.update(seer_format=99), "format 99"),
        (lambda stored: stored.pop("seer_format"), "some other model"),
        (lambda stored: stored["fitted"].update(alpha=3), "fitted.alpha"),
        (lambda stored: stored["fitted"]["weights"].update(luck=1), "fitted.weights.luck"),
        (lambda stored: stored["network"].update(experts=4), "do not fit"),
    ],
)
def test_a_wrong_config_is_named(copy, change, message):
    edit(copy, change)
    with pytest.raises(CheckpointError, match=message):
        Analyzer.load(copy)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20] + bytes(20))
    with pytest.raises(CheckpointError, match=f"{name} is damaged"):
        Analyzer.load(copy)
    (copy / name).unlink()
    with pytest.raises(CheckpointError, match=f"has no {name}"):
        Analyzer.load(copy)


def test_a_mistyped_path_is_named(tmp_path):
    with pytest.raises(CheckpointError, match="neither a folder nor"):
        Analyzer.load(tmp_path / "absent")


def test_a_gated_checkpoint_is_not_said_to_be_missing(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError("gated", response=Mock())

    monkeypatch.setattr(checkpoint, "snapshot_download", refuse)
    with pytest.raises(CheckpointError, match="is gated"):
        Analyzer.load("someone/seer")


def test_a_clip_that_will_not_open_is_cured_by_its_repositorys_name():
    with pytest.raises(DownloadError, match="rm model/timm/vit_base_patch16"), fetching(CLIP):
        raise OSError("damaged")


def test_a_full_disk_is_named_and_a_killed_save_leaves_the_folder_vacant(tmp_path, monkeypatch):
    model = SimpleNamespace(FORMAT=3, config=PRESETS["compact"], state_dict=dict)
    with monkeypatch.context() as full, pytest.raises(InputError, match="No space"):
        full.setattr(Path, "write_bytes", Mock(side_effect=OSError(28, "No space left on device")))
        checkpoint.save(tmp_path, model)
    for name in ("config.json.12.part", "model.safetensors"):
        (tmp_path / name).touch()
    assert checkpoint.is_vacant(tmp_path)
    checkpoint.save(tmp_path, model)
    assert (len([*tmp_path.iterdir()]), checkpoint.is_vacant(tmp_path)) == (2, False)


def test_figures_of_another_checkpoint_are_not_shown(copy):
    assert "verdict" in checkpoint.load_metrics(copy)
    edit(copy, lambda stored: stored["fitted"].update(decisive=0.9))
    assert checkpoint.load_metrics(copy) == {}


def test_a_half_finished_download_names_the_model_and_the_cure(tiny_models, tmp_path):
    for missing in ("tokenizer.json", "model.safetensors"):
        folder = shutil.copytree(tiny_models / "bert", tmp_path / missing.replace(".", "-"))
        (folder / missing).unlink()
        with pytest.raises(DownloadError, match=f"{folder.name}.*try again"):
            TextEncoder(str(folder), 32)


def test_an_unreachable_hub_names_the_model_and_the_cure(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": hub}
        program = [sys.executable, "-c", "from seer_core.cli import run; run()"]
        result = subprocess.run(
            [*program, "check", "--text=a"], env=environment, capture_output=True, text=True
        )
    first, error = result.stderr.splitlines()
    assert (result.returncode, first.endswith("mpnet-base-v2 (1,120 MB), once.")) == (2, True)
    assert "mpnet-base-v2. Check the connection" in error
