import csv
import io
import shutil

import pytest
from PIL import Image

from seer_core import InputError, Post
from seer_core.desk.deciding import Decider
from seer_core.desk.exchange import export_cases, import_cases
from seer_core.desk.history import Conflict
from seer_core.desk.review import Review
from seer_core.desk.workspace import Workspace, entry_for
from seer_core.evidence.signature import signature_of
from seer_core.tables.table import Table
from seer_core.tables.upload import Upload
from tests.cases.test_cases import screenshot
from tests.tiny import write_table

ROWS = [
    {"id": "a", "text": "@desk the dog is on a street in snow", "image": "chelsea.png"},
    {"id": "b", "text": "-5 today and the flag is shocking", "image": ""},
    {"id": "twin", "text": "officials confirm a crowd", "image": ""},
    {"id": "twin", "text": "officials confirm a crowd", "image": ""},
    {"id": "broken", "text": "a cat", "image": "absent.png"},
]


@pytest.fixture
def sit(tiny_analyzer, photo, tmp_path):
    """A moderator, with a connection of their own to a workspace, who has scored a table."""
    write_table(tmp_path / "posts.csv", ROWS)
    shutil.copy(photo("chelsea.png"), tmp_path)
    reviews = []

    def open_table(moderator, table="posts.csv", workspace="kept"):
        upload = Upload([(name, tmp_path / name) for name in (table, "chelsea.png")])
        reviews.append(Review(upload, tiny_analyzer, Workspace(tmp_path / workspace), moderator))
        return Decider(reviews[-1]), list(reviews[-1].score())

    yield open_table
    for review in reviews:
        review.close()


def exported(decider):
    return list(csv.DictReader(io.StringIO(decider.review.export().lstrip("\ufeff"))))


def decisions(decider):
    return [row["decision"] for row in exported(decider)]


def test_a_contrary_decision_is_asked_about_and_overwrites_nothing(sit):
    (ann, hers), (bob, his) = sit("ann"), sit("bob")
    ann.decide(hers[0], "fake")
    with pytest.raises(Conflict) as conflict:
        bob.decide(his[0], "real")
    assert decisions(ann)[0] == decisions(bob)[0] == "fake"
    bob.decide(his[0], "real", conflict.value.standing.number)
    assert decisions(ann)[0] == decisions(bob)[0] == "real"
    with pytest.raises(Conflict):
        ann.decide(hers[0], "fake")
    bob.undo()
    assert decisions(ann)[0] == "fake"
    assert [(event.author, event.action) for event in ann.workspace.history(hers[0].key)] == [
        ("ann", "fake"),
        ("bob", "real"),
        ("bob", "withdraw"),
    ]


def test_agreeing_first_is_no_way_round_a_conflict(sit):
    (ann, hers), (bob, his) = sit("ann"), sit("bob")
    ann.decide(hers[0], "fake")
    bob.decide(his[0], "fake")
    with pytest.raises(Conflict) as conflict:
        bob.decide(his[0], "real")
    asked_about = conflict.value.standing
    assert asked_about.author == "ann"
    ann.decide(hers[0], "fake")
    with pytest.raises(Conflict) as later:
        bob.decide(his[0], "real", asked_about.number)
    bob.decide(his[0], "real", later.value.standing.number)
    assert decisions(ann)[0] == "real"


def test_skip_and_undo_reach_only_ones_own_decisions(sit):
    (ann, hers), (bob, his) = sit("ann"), sit("bob")
    ann.decide(hers[0], "fake")
    bob.skip(his[0])
    assert not bob.workspace.withdraw(ann.workspace.history(hers[0].key)[0].number, "bob")
    assert decisions(bob)[0] == "fake"
    bob.decide(his[0], "fake")
    ann.undo()
    assert (decisions(ann)[0], ann.workspace.count()) == ("fake", 1)
    bob.undo()
    assert (decisions(ann)[0], decisions(bob)[0], list(ann.workspace.cases())) == ("", "skip", [])


def test_ones_own_decision_can_be_changed_skipped_and_brought_back(sit, tiny_analyzer):
    earlier, items = sit("ann")
    earlier.decide(items[1], "fake")
    ann, items = sit("ann")
    signature = signature_of(tiny_analyzer.inspect(items[1].post))

    def seen_before():
        return [match.case.decision for match in ann.workspace.look_up(signature)]

    ann.decide(items[1], "real")
    ann.skip(items[1])
    assert (decisions(ann)[1], seen_before()) == ("skip", [])
    for expected in ("real", "fake"):
        assert ann.undo() is items[1]
        assert (decisions(ann)[1], seen_before()) == (expected, [expected])
    assert ann.undo() is None


def test_duplicate_unreadable_and_deleted_rows_say_what_the_store_holds(sit):
    ann, items = sit("ann")
    ann.decide(items[2], "fake")
    ann.skip(items[3])
    with pytest.raises(Conflict):
        ann.decide(items[3], "real")
    with pytest.raises(InputError, match="no decision on it can be saved"):
        ann.decide(items[4], "fake")
    assert decisions(ann) == ["", "", "fake", "fake", ""]

    ann.decide(items[0], "fake")
    ann.decide(items[0], "real")
    ann.workspace.delete(["a"])
    assert decisions(ann)[0] == ""
    ann.undo()
    assert [case.id for case in ann.workspace.cases()] == ["twin"]


def test_an_export_comes_back_with_its_decisions_and_scores(sit, tmp_path):
    ann, items = sit("ann")
    ann.decide(items[0], "fake")
    ann.decide(items[1], "real")
    ann.skip(items[4])
    (tmp_path / "reviewed.csv").write_bytes(ann.review.export().encode())
    elsewhere, _ = sit("bob", "reviewed.csv", "elsewhere")
    assert exported(elsewhere) == exported(ann)
    assert {case.text: case.decision for case in elsewhere.workspace.cases()} == {
        ROWS[0]["text"]: "fake",
        ROWS[1]["text"]: "real",
    }

    ann.decide(items[0], "real")
    again, _ = sit("ann", "reviewed.csv")
    assert (decisions(again), again.workspace.count()) == (["real", "real", "", "", "skip"], 2)
    assert again.review.notices()[-1].endswith("has since changed: 1.")


def test_an_export_that_comes_back_without_a_picture_keeps_that_decision(sit, tmp_path):
    ann, items = sit("ann")
    ann.decide(items[0], "fake")
    export = ann.review.export().replace("chelsea.png", "left-behind.png")
    (tmp_path / "reviewed.csv").write_bytes(export.encode())
    row = exported(sit("bob", "reviewed.csv", "elsewhere")[0])[0]
    assert (row["decision"], "No image named" in row["error"]) == ("fake", True)


def test_another_tables_labels_are_no_decisions(sit, tmp_path):
    write_table(tmp_path / "labelled.csv", [{"text": "a dog", "label": "fake"}])
    assert decisions(sit("ann", "labelled.csv")[0]) == [""]


def test_a_case_is_the_same_under_another_jpeg_encoder(sit, monkeypatch):
    ann, items = sit("ann")
    ann.decide(items[0], "fake")
    save = Image.Image.save
    monkeypatch.setattr(Image.Image, "save", lambda *given, quality: save(*given, quality=20))
    assert decisions(sit("ann")[0])[0] == "fake"


def test_exported_cases_are_not_imported_twice_and_lookalikes_stay_apart(tiny_analyzer, tmp_path):
    workspace = Workspace(None)
    posts = [Post(image=screenshot(f"The bridge is {state}")) for state in ("open", "shut")]
    posts += [Post("a dog")]
    for name in ("", "same id"):
        workspace.save(entry_for(post, tiny_analyzer.inspect(post), "fake", name) for post in posts)
    before = list(workspace.cases())
    export_cases(workspace, tmp_path / "all.csv")
    import_cases(tiny_analyzer, Table(tmp_path / "all.csv"), workspace)
    assert (len(before), list(workspace.cases())) == (6, before)
    assert [len(workspace.history(case.key)) for case in before] == [1] * 6
