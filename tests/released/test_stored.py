import json
import random
import shutil

import pytest
from PIL import Image

from seer_core import Analyzer, CheckpointError, Post
from seer_core.desk.recoding import recode
from seer_core.desk.workspace import Workspace
from seer_core.evidence.signature import encoder_of, signature_of
from tests.released.write import CASES, POSTS, contrary_posts
from tests.test_cli import read_back
from tests.tiny import NOUNS, write_table
from training.evaluation.copies import EDITS


def assert_holds(actual, expected, path=""):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_holds(*pair, f"{path}[{index}]")
    else:
        assert actual == pytest.approx(expected, abs=1e-3), path


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-2-clip", "format-2-adapted"])
def test_a_released_checkpoint_gives_the_results_that_its_release_gave(stored, photo, name):
    analyzer = Analyzer.load(name, exact=True)
    results = json.loads((stored / name / "results.json").read_bytes())
    for (text, image, comments), (report, explanation) in zip(POSTS, results, strict=True):
        post = Post(text, image and Image.open(photo(image)), comments)
        if name == "format-1":
            # Since format 2's release, colour profiles are applied, the notices are worded
            # otherwise, and words are attributed by a better method.
            if image:
                post.image.info.pop("icc_profile", None)
            del report["notices"]
            explanation["words"] = [{"start": w["start"]} for w in explanation["words"]]
        assert_holds(analyzer.analyze(post).to_dict(), report)
        assert_holds(analyzer.explain(post).to_dict(), explanation)


def test_adapting_a_released_checkpoint_names_the_way_on(stored, command):
    write_table(stored / "ours.csv", list(contrary_posts(NOUNS)))
    status, _, errors = command("adapt", "ours.csv", "--checkpoint", "format-1", "-o", "ours")
    assert (status, "Adapt the shipped checkpoint" in errors) == (2, True)


@pytest.mark.parametrize("damage", [lambda blend: blend.pop(), lambda blend: blend[0].pop()])
def test_a_damaged_blend_is_named(stored, tmp_path, damage):
    file = shutil.copytree(stored / "format-2", tmp_path / "damaged") / "config.json"
    config = json.loads(file.read_bytes())
    damage(config["fitted"]["blend"])
    file.write_text(json.dumps(config))
    with pytest.raises(CheckpointError, match=r"fitted\.blend"):
        Analyzer.load(file.parent)


def test_scoring_recodes_a_released_workspace_by_itself(stored, command, photo):
    EDITS["cropped"](Image.open(photo("rocket.jpg")), random.Random(1)).save("copy.png")
    write_table(stored / "new.csv", [{"image": "copy.png"}])
    command("score", "new.csv", "-o", "out.csv", "--workspace", "workspace-1", "--captioner=none")
    (row,) = read_back(stored / "out.csv")
    assert (row["seen_before"], row["caption"]) == ("rocket", "")


def test_a_released_workspace_keeps_its_cases_and_finds_a_cropped_copy(stored, analyzer, photo):
    workspace = Workspace(stored / "workspace-1", create=False)
    before = list(workspace.cases())
    recode(workspace, analyzer)
    assert list(workspace.cases()) == before
    assert workspace.keys_not_coded_by(encoder_of(analyzer.model.config.encoders)) == []
    assert {c.id: (c.text, c.decision) for c in workspace.cases()} == {
        name: (text, label) for name, (text, _, label) in CASES.items()
    }
    copy = EDITS["cropped"](Image.open(photo("chelsea.png")), random.Random(1))
    for post, expected in ((Post(image=copy), "cat"), (Post(f"RT {CASES['story'][0]}"), "story")):
        matches = workspace.look_up(signature_of(analyzer.without_caption().inspect(post)))
        assert [match.case.id for match in matches] == [expected]
