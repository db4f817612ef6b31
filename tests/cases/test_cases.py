import random
import sqlite3
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw, ImageFont

from seer_core import Post, WorkspaceError
from seer_core.desk.workspace import Workspace, entry_for
from seer_core.evidence.signature import signature_of
from tests.test_cli import read_back
from tests.tiny import write_table
from training.evaluation.copies import EDITS

STORY = "A rocket exploded on the launch pad this morning and officials are hiding it"
WRITE_THEN_DIE = """
import os, pathlib, sys
from seer_core.desk.workspace import Case, Entry, Workspace
workspace = Workspace(pathlib.Path(sys.argv[1]))
for number in range(40):
    name = f"{sys.argv[2]}{number}"
    case = Case(name, name, "fake", "2024-05-01", "text", "", None)
    workspace.save([Entry(case, bytes(112), "")])
os.kill(os.getpid(), 9)
"""


def screenshot(words):
    image = Image.new("RGB", (600, 300), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((20, 20, 70, 70), "steelblue")
    draw.multiline_text((20, 95), words, "black", ImageFont.load_default(30), spacing=14)
    return image


@pytest.fixture(scope="module")
def look_up(analyzer, photo):
    analyzer = analyzer.without_caption()
    workspace = Workspace(None)
    posts = {
        "rocket": Post(STORY, photo("rocket.jpg")),
        "cat": Post("Wow!", photo("chelsea.png")),
        "blank": Post(image=Image.new("RGB", (50, 50), "white")),
        "screenshot": Post(
            image=screenshot("The bridge is closed until Monday\nsays the council\ntoday")
        ),
    }
    workspace.save(entry_for(p, analyzer.inspect(p), "fake", name) for name, p in posts.items())
    return lambda post: [
        (case.id, *likeness)
        for case, *likeness in workspace.look_up(signature_of(analyzer.inspect(post)))
    ]


@pytest.mark.parametrize("edit", EDITS)
def test_a_reposted_picture_is_found_under_a_new_story(look_up, photo, edit):
    copy = EDITS[edit](Image.open(photo("chelsea.png")), random.Random(1))
    assert look_up(Post("This cat survived the flood", copy)) == [("cat", True, False)]


def test_a_retyped_text_is_found(look_up):
    assert look_up(Post(f"RT @a: {STORY.upper()}!! #wow https://t.co/x")) == [
        ("rocket", False, True)
    ]


def test_lookalikes_blanks_and_stock_phrases_are_not_matches(look_up, photo):
    for post in (
        Post("Wow!", photo("coffee.png")),
        Post("Officials say that this morning's rocket launch went well"),
        Post(image=Image.new("RGB", (80, 50), "white")),
        Post(
            image=screenshot("Free tickets for everyone who\nshares this before midnight\nhurry up")
        ),
    ):
        assert look_up(post) == []


def test_two_writers_that_are_killed_lose_nothing(tmp_path):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITE_THEN_DIE, tmp_path, name]) for name in "ab"
    ]
    assert [writer.wait() for writer in writers] == [-9, -9]
    assert len({case.id for case in Workspace(tmp_path).cases()}) == 80


def test_a_later_or_damaged_workspace_is_named_and_left_alone(tmp_path):
    Workspace(tmp_path)
    sqlite3.connect(tmp_path / "cases.sqlite").execute("PRAGMA user_version = 9")
    with pytest.raises(WorkspaceError, match="format 9"):
        Workspace(tmp_path)
    (tmp_path / "cases.sqlite").write_text("not a database " * 20)
    with pytest.raises(WorkspaceError, match="Cannot use"):
        Workspace(tmp_path)
    with pytest.raises(WorkspaceError, match="no workspace"):
        Workspace(tmp_path / "mistyped", create=False)


def test_an_export_replaces_neither_a_database_nor_an_earlier_export(command, tmp_path):
    Workspace(tmp_path / "kept")
    database, earlier = tmp_path / "kept/cases.sqlite", tmp_path / "earlier.csv"
    earlier.write_text("id,text\n1,kept\n")
    before = database.read_bytes(), earlier.read_bytes()
    for output, folder, cause in ((database, "kept", "a database"), (earlier, ".", "no workspace")):
        status, _, errors = command(
            "cases", "export", "-o", output, "--workspace", tmp_path / folder
        )
        assert (status, cause in errors) == (2, True)
    assert (database.read_bytes(), earlier.read_bytes()) == before
    assert not (tmp_path / "cases.sqlite").exists()


def test_import_score_export_and_delete(command, photo, tmp_path):
    kept, moved = (("--workspace", tmp_path / name) for name in ("kept", "moved"))
    rows = [
        {"id": "a", "text": f"@user {STORY}", "image": "", "label": "Fake", "date": "2024-05-01"},
        {"id": "b", "text": "", "image": photo("coffee.png"), "label": "real", "date": ""},
        {"id": "c", "text": "undecided", "image": "", "label": "", "date": ""},
        {"id": "d", "text": "numbered", "image": "", "label": "1", "date": ""},
    ]
    write_table(tmp_path / "decided.csv", rows)
    for _ in range(2):
        status, out, errors = command("cases", "import", tmp_path / "decided.csv", *kept)
        assert (status, "Imported 2" in out, "Row 4: The label '1'" in errors) == (0, True, True)

    assert "2 cases" in command("cases", "export", "-o", tmp_path / "all.csv", *kept)[1]
    command("cases", "import", tmp_path / "all.csv", *moved)
    first = next(Workspace(moved[1]).cases())
    assert (first.id, first.text, first.decision, first.date) == (
        "a",
        f"@user {STORY}",
        "fake",
        "2024-05-01",
    )

    assert "Deleted 1" in command("cases", "delete", "a", *moved)[1]
    assert STORY.encode() not in (moved[1] / "cases.sqlite").read_bytes()
    command("score", tmp_path / "decided.csv", "-o", tmp_path / "out.csv", *moved)
    assert [row["seen_before"] for row in read_back(tmp_path / "out.csv")] == ["", "b", "", ""]
