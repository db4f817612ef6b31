import csv
import json
import shutil

import pytest

from seer_core import Post, findings_on
from tests.evidence.pictures import saved, source_type


def read_back(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_check_prints_the_same_report_as_python(command, analyzer, photo):
    post = Post("Lift-off at dusk", photo("rocket.jpg"), ["wow", "fake"])
    arguments = (
        "check",
        "--text",
        post.text,
        "--image",
        post.image,
        "--comment",
        "wow",
        "--comment",
        "fake",
    )
    status, out, _ = command(*arguments, "--explain", "--json")
    assert status == 0
    assert json.loads(out) == analyzer.analyze(post).to_dict() | {
        "explanation": analyzer.explain(post).to_dict(),
        **findings_on(post).to_dict(),
    }
    _, out, _ = command(*arguments, "--explain")
    assert analyzer.analyze(post).caption in out
    assert "checks no facts" in out


def test_bad_input_is_one_sentence(command):
    assert command("check") == (
        2,
        "",
        "Error: There is nothing to check: add some text or an image.\n",
    )


def test_score_keeps_every_row_and_column(command, analyzer, photo, tmp_path):
    (tmp_path / "pictures").mkdir()
    shutil.copy(photo("chelsea.png"), tmp_path / "pictures")
    (tmp_path / "posts.csv").write_text(
        'id,text,image,comments,caption\n007,Our cat,pictures\\chelsea.png,"so cute\nlovely",mine\n'
        "2,,,,\n3,gone,absent.png,,\n4,震惊，转发求证,,,\n5,too,many,cells,in,here\n",
        encoding="utf-8",
    )
    status, out, _ = command("score", tmp_path / "posts.csv", "-o", tmp_path / "out.csv")
    rows = read_back(tmp_path / "out.csv")
    assert (status, "3 could not be scored" in out) == (0, True)
    assert [row["id"] for row in rows] == ["007", "2", "3", "4", "5"]
    assert [bool(row["error"]) for row in rows] == [False, True, True, False, True]
    expected = analyzer.analyze(Post("Our cat", photo("chelsea.png"), ["so cute", "lovely"]))
    assert float(rows[0]["p_fake"]) == pytest.approx(expected.p_fake, abs=1e-6)
    assert (rows[0]["caption"], rows[0]["input_caption"]) == (expected.caption, "mine")


def test_score_does_not_replace_its_input(command, tmp_path):
    table = tmp_path / "posts.csv"
    table.write_text("text\nhello\n")
    assert command("score", table, "-o", table)[0] == 2
    assert table.read_text() == "text\nhello\n"


def test_a_broken_table_writes_nothing(command, tmp_path):
    (tmp_path / "in.csv").write_text('text\n"open\nnext\n')
    status, _, errors = command("score", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    assert (status, "unclosed quote" in errors) == (2, True)
    assert [file.name for file in tmp_path.iterdir()] == ["in.csv"]


def test_check_and_score_give_the_findings(command, tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(xmp=source_type("trainedAlgorithmicMedia")))
    (tmp_path / "in.csv").write_text("text,image\nSee bit.ly/x,a.jpg\n")
    said = (
        "The file says that it was made or edited with AI (IPTC label).",
        "bit.ly is a shortened link, which hides where it leads.",
    )
    _, out, _ = command("check", "--text", "See bit.ly/x", "--image", tmp_path / "a.jpg")
    assert tuple(line[9:] for line in out.splitlines()[:2]) == said
    command("score", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    (row,) = read_back(tmp_path / "out.csv")
    assert (row["picture_origin"], row["link_warnings"]) == said
