from importlib.resources import files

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
