import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from seer_core import Post, WorkspaceError
from seer_core.desk import schema
from seer_core.desk.history import Conflict
from seer_core.desk.workspace import Workspace, entry_for
from tests.released.write import CASES

FIELDS = "key, id, decision, date, text, comments, image"


def run(folder, query):
    with closing(sqlite3.connect(folder / "cases.sqlite")) as database, database:
        return database.execute(query).fetchall()


@pytest.fixture
def folder(stored):
    assert run(stored / "workspace-1", "PRAGMA user_version") == [(1,)]
    return stored / "workspace-1"


def test_format_1_opens_whole(folder):
    cases = run(folder, f"SELECT {FIELDS} FROM cases ORDER BY number")
    codes = run(folder, "SELECT * FROM codes")
    Workspace(folder)
    workspace = Workspace(folder)
    assert (list(workspace.cases()), run(folder, "SELECT * FROM codes")) == (cases, codes)
    for case in workspace.cases():
        (event,) = workspace.history(case.key)
        assert (event.action, event.date, event.author) == (case.decision, case.date, "")
    assert run(folder, "PRAGMA foreign_key_check") == []
    assert workspace.delete(None) == len(CASES)
    assert run(folder, "SELECT * FROM history") == []


def test_a_migration_that_fails_leaves_format_1_as_it_was(folder, monkeypatch):
    before = (folder / "cases.sqlite").read_bytes()
    monkeypatch.setitem(schema.FROM_FORMAT, 1, (*schema.FROM_FORMAT[1], "SELECT * FROM absent"))
    with pytest.raises(WorkspaceError, match="absent"):
        Workspace(folder)
    assert (folder / "cases.sqlite").read_bytes() == before


@pytest.mark.parametrize("named", [True, False])
def test_its_posts_are_known_again_under_another_jpeg_encoder(
    folder, tiny_analyzer, photo, monkeypatch, named
):
    if not named:
        run(folder, "UPDATE cases SET id = substr(key, 1, 10) WHERE image IS NOT NULL")
    save = Image.Image.save
    monkeypatch.setattr(Image.Image, "save", lambda *given, quality: save(*given, quality=92))
    workspace = Workspace(folder)
    for name, (text, image, label) in CASES.items():
        post, contrary = Post(text, image and photo(image)), {"real": "fake", "fake": "real"}[label]
        name = name if named or not image else ""
        with pytest.raises(Conflict):
            workspace.decide(entry_for(post, tiny_analyzer.inspect(post), contrary, name), "ann")
    assert workspace.count() == len(CASES)
