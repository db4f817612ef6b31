import os
import re
import select
import shutil
import socket
import subprocess
import sys
from importlib.metadata import version
from unittest.mock import create_autospec

import yaml
from gradio_client import Client
from huggingface_hub import CommitOperationDelete, HfApi
from packaging.requirements import Requirement

from seer_core import Post
from seer_core.runtime.catalogue import PINNED
from seer_core.ui.serving import space

# What ZeroGPU's package does that matters here: it wants a function, and makes torch claim CUDA.
ZERO_GPU = """
import torch
torch.cuda.is_available = lambda: True
def GPU(function):
    print("registered")
    return function
def gradio_auto_wrap(function):
    return function
"""


def test_the_front_matter_suits_the_code(analyzer):
    front = yaml.safe_load((space.CLONE / "README.md").read_text("utf-8").split("---")[1])
    needs = map(Requirement, (space.CLONE / "requirements.txt").read_text().split())
    assert front["sdk_version"] in next(need for need in needs if need.name == "gradio").specifier
    assert front["sdk_version"].split(".")[0] == version("gradio").split(".")[0]
    encoders = analyzer.model.config.encoders
    used = [
        PINNED[name]
        for name in (encoders.text, encoders.regions, encoders.clip, encoders.captioner)
    ]
    assert front["preload_from_hub"] == [
        f"{m.repository} {','.join(m.files)} {m.revision}" for m in used
    ]
    assert sum(model.megabytes for model in used) <= 3000
    assert {file.rpartition(".")[2] for m in used for file in m.files} == {"json", "safetensors"}
    assert len(front["short_description"]) <= 60


def test_a_dry_run_lists_the_files_and_an_upload_sends_them(command, monkeypatch):
    hub = create_autospec(HfApi, instance=True)
    hub.list_repo_files.return_value = [".gitattributes", "app.py", "seer_core/old.py"]
    monkeypatch.setattr(space, "HfApi", lambda: hub)
    status, listed, _ = command("space", "someone/seer", "--dry-run")
    assert (status, hub.mock_calls, "checkpoints/compact/model.safetensors" in listed) == (
        0,
        [],
        True,
    )
    assert command("space", "someone/seer")[0] == 0
    *added, removed = hub.create_commit.call_args.args[1]
    assert [each.path_in_repo for each in added] == re.findall(r"kB  (\S+)", listed)
    assert removed == CommitOperationDelete("seer_core/old.py")
    assert hub.create_repo.call_args.kwargs["private"]


def test_exactly_those_files_start_as_a_space_without_the_hub(analyzer, tmp_path):
    for name, path in space.space_files().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / name)
    (tmp_path / "spaces.py").write_text(ZERO_GPU)
    with socket.socket() as free, socket.create_server(("127.0.0.1", 0)) as hub:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        environment = os.environ | {
            "SYSTEM": "spaces",
            "SPACE_ID": "someone/seer",
            "SPACES_ZERO_GPU": "true",
            "GRADIO_SERVER_PORT": str(port),
            "SEER_WORKSPACE": str(tmp_path / "workspace"),
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "PYTHONUNBUFFERED": "1",
        }
        environment.pop("HF_HUB_DISABLE_TELEMETRY")
        pipe = {"stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [sys.executable, "app.py"], cwd=tmp_path, env=environment, **pipe
        ) as app:
            try:
                assert app.stdout.readline() == "registered\n"
                assert any("Running on" in line for line in app.stdout)
                client = Client(f"http://127.0.0.1:{port}", verbose=False, analytics_enabled=False)
                report = client.predict(text="Roads are closed", api_name="/analyze")
            finally:
                app.kill()
        assert select.select([hub], [], [], 0)[0] == []
    assert report == analyzer.analyze(Post("Roads are closed")).to_dict()
    assert not (tmp_path / "workspace").exists()
