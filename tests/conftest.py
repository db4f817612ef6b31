import tarfile
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings

from seer_core import Analyzer
from seer_core.cli import app, loading, run
from tests import tiny

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer.load()


@pytest.fixture(scope="session")
def photo():
    return lambda name: str(files("skimage.data") / name)


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    tiny.save_models(root)
    return root


@pytest.fixture(scope="session")
def tiny_analyzer(tmp_path_factory):
    """Quick, and with every panel, for tests that need no sensible verdict."""
    root = tmp_path_factory.mktemp("tiny")
    with tarfile.open(Path(__file__).parent / "released/stored.tar.xz") as archive:
        archive.extractall(root, filter="data")
    with pytest.MonkeyPatch.context() as patch:
        # It names its encoders by relative paths.
        patch.chdir(root)
        analyzer = Analyzer.load(root / "format-2-clip", exact=True)
        analyzer.captioner()
    return analyzer


@pytest.fixture
def command(capsys, monkeypatch, request):
    """Runs a command line in this process, and returns its status, output and errors."""
    load = loading.load_analyzer
    # The shipped checkpoint is loaded once for all the tests.
    monkeypatch.setattr(
        loading,
        "load_analyzer",
        lambda *given: load(*given) if any(given) else request.getfixturevalue("analyzer"),
    )

    def invoke(*arguments, program=app):
        with pytest.raises(SystemExit) as stop:
            run(program, [str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return invoke
