import ast
from pathlib import Path

import pytest

import seer_core

PACKAGE = Path(seer_core.__file__).parent
# Each row imports only from itself and from the rows above it.
ROWS = [
    {"errors", "report", "config"},
    {"runtime"},
    {"inputs"},
    {"tables"},
    {"network"},
    {"encoders"},
    {"emotion"},
    {"pipeline", "legacy"},
    {"explain", "analyzer"},
    {"evidence"},
    {"desk"},
    {"ui"},
    {"cli"},
]
ROW_OF = {place: number for number, row in enumerate(ROWS) for place in row}
FILES = [file.relative_to(PACKAGE) for file in sorted(PACKAGE.rglob("*.py"))]
FILES.remove(Path("__init__.py"))


def imported(file):
    """Every name, also those imported inside a function or for type checking."""
    for node in ast.walk(ast.parse((PACKAGE / file).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def place_of(file):
    return file.parts[0].removesuffix(".py")


def test_everything_has_a_place():
    assert set(map(place_of, FILES)) == ROW_OF.keys()


def test_only_the_loader_imports_what_old_checkpoints_need():
    importers = {
        file.as_posix()
        for file in FILES
        if place_of(file) != "legacy" and ["seer_core", "legacy"] in [n[:2] for n in imported(file)]
    }
    assert importers == {"pipeline/checkpoint.py"}


@pytest.mark.parametrize("place", ROW_OF)
def test_imports_point_upward_and_never_to_training(place):
    names = [name for file in FILES if place_of(file) == place for name in imported(file)]
    assert [name for name in names if name[0] in ("training", "tests")] == []
    assert [n for n in names if n[0] == "seer_core" and ROW_OF[n[1]] > ROW_OF[place]] == []
