import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch

from seer_core import Analyzer, CheckpointError, DownloadError
from seer_core.encoders.text import TextEncoder
from seer_core.pipeline import checkpoint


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
        (lambda stored: stored["fitted"]["blend"].pop(), "fitted.blend"),
        (lambda stored: stored["fitted"]["blend"][0].pop(), "fitted.blend"),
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
    assert (result.returncode, first.endswith("MiniLM-L12-v2 (480 MB), once.")) == (2, True)
    assert "MiniLM-L12-v2. Check the connection" in error
