import random

import pytest

from seer_core import Analyzer, Post
from seer_core.desk.adapting.adapt import fit_team
from seer_core.desk.adapting.examples import Labelled, example_of, groups_of
from tests.tiny import write_table

CROPS = "wheat barley oats maize rice beans lentils apples pears plums grapes olives".split()
PLACES = "north south east west valley coast hills plains".split()


def text(chance, fake):
    """In this team's posts the calm ones are the fakes, which the shipped model cannot know."""
    tone = (
        "the ministry reports a steady harvest"
        if fake
        else "unbelievable, share this shocking harvest"
    )
    crops = " and ".join(chance.sample(CROPS, 3))
    return f"{tone} of {crops} in the {chance.choice(PLACES)} this year"


@pytest.fixture(scope="module")
def rows():
    chance = random.Random(0)
    return [{"text": text(chance, n % 2), "label": "fake" if n % 2 else "real"} for n in range(60)]


def test_adapting_learns_the_teams_rule(command, analyzer, rows, tmp_path):
    write_table(tmp_path / "labelled.csv", rows)
    status, out, _ = command("adapt", tmp_path / "labelled.csv", "-o", tmp_path / "ours")
    assert (status, "Before" in out, "After: 100.0% right" in out) == (0, True, True)
    adapted, chance = Analyzer.load(tmp_path / "ours"), random.Random(1)
    real, fake = (Post(text(chance, label)) for label in (False, True))
    assert [adapted.analyze(post).verdict for post in (real, fake)] == [
        "likely_real",
        "likely_fake",
    ]
    assert "not empty" in command("adapt", tmp_path / "labelled.csv", "-o", tmp_path / "ours")[2]


def test_random_labels_make_no_checkpoint_and_change_nothing(analyzer, rows):
    chance, before = random.Random(2), analyzer.analyze(Post(rows[0]["text"]))
    examples = [
        example_of(analyzer, Labelled(Post(r["text"]), chance.random() < 0.5)) for r in rows
    ]
    assert fit_team(analyzer.model, examples).model is None
    assert analyzer.analyze(Post(rows[0]["text"])) == before


def test_a_team_can_prove_another_language(analyzer):
    chance, crops = random.Random(3), "Weizen Gerste Hafer Mais Reis Bohnen Linsen Birnen".split()
    tones = "Die Ernte ist in diesem Jahr gut ausgefallen", "Die Regierung verbietet ab morgen"
    posts = [
        Labelled(Post(f"{tones[n % 2]}: {' und '.join(chance.sample(crops, 3))}"), bool(n % 2))
        for n in range(50)
    ]
    model = fit_team(analyzer.model, [example_of(analyzer, post) for post in posts]).model
    assert set(model.fitted.languages) - set(analyzer.model.fitted.languages) == {"de"}


@pytest.mark.parametrize(
    ("kept", "counts"), [(slice(10), "5 real and 5"), (slice(0, 60, 2), "30 real and 0")]
)
def test_too_few_posts_or_one_class_is_said_plainly(command, rows, tmp_path, kept, counts):
    write_table(tmp_path / "labelled.csv", rows[kept])
    status, _, errors = command("adapt", tmp_path / "labelled.csv", "-o", tmp_path / "ours")
    assert (status, counts in errors, (tmp_path / "ours").exists()) == (2, True, False)


def test_copies_are_held_out_together(analyzer, photo):
    cat, story = photo("chelsea.png"), "The river has flooded the old town"
    posts = [
        Post("one", cat),
        Post(story, cat),
        Post(story.upper()),
        Post("Another matter entirely"),
    ]
    groups = groups_of([example_of(analyzer, Labelled(post, True)) for post in posts])
    assert groups[0] == groups[1] == groups[2] != groups[3]
