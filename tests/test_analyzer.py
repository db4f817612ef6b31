"""The shipped checkpoint, end to end."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from seer_core import InputError, Post
from seer_core.network.prior import emotion_prior
from seer_core.ui.check.examples import EXAMPLES

CAT = "Our tabby cat has green eyes and long whiskers"
LAUNCH = "A rocket waits on the launch pad at dusk"


def test_a_full_report_keeps_the_contract(analyzer, photo):
    report = analyzer.analyze(Post(CAT, photo("chelsea.png"), ["I hate this, disgusting"]))
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert data.keys() >= {"verdict", "p_fake", "caption", "theta", "emotion", "prior", "notices"}
    assert "cat" in data["caption"].lower()
    emotion, prior = data["emotion"], data["prior"]
    assert emotion["image"].keys() == {"positivity", "categories", "valence", "arousal"}
    assert all(
        len(emotion[part]["categories"]) == 8 for part in ("text", "caption", "image", "comments")
    )
    mixed = 0.75 * emotion["text"]["positivity"] + 0.25 * emotion["caption"]["positivity"]
    assert emotion["overall"] == pytest.approx(mixed)
    assert prior["p_real"] == pytest.approx(emotion_prior(mixed, prior["alpha"], prior["beta"]))
    assert prior["alpha"] > prior["beta"]
    assert emotion["gap"] > 0.3


def test_text_alone_and_image_alone(analyzer, photo):
    text, image = (
        analyzer.analyze(Post(CAT, "")),
        analyzer.analyze(Post(image=photo("chelsea.png"))),
    )
    assert (text.caption, text.theta, text.emotion.image, text.emotion.gap) == (None,) * 4
    assert (image.theta, image.emotion.text) == (None, None)
    assert image.emotion.overall == pytest.approx(image.emotion.caption.positivity)
    assert image.verdict == "unclear"


@pytest.mark.parametrize("text", [None, "", " \n\u200b", "https://example.com/x @user"])
def test_nothing_to_read_is_refused(analyzer, text):
    with pytest.raises(InputError, match="nothing to check"):
        analyzer.analyze(Post(text))


def test_theta_pairs_each_text_with_its_own_picture(analyzer, photo):
    cat, rocket = photo("chelsea.png"), photo("rocket.jpg")
    for text, own, other in (
        (CAT, cat, rocket),
        (LAUNCH, rocket, cat),
        ("一只可爱的猫", cat, rocket),
    ):
        assert (
            analyzer.analyze(Post(text, own)).theta
            > analyzer.analyze(Post(text, other)).theta + 0.07
        )


@pytest.mark.parametrize(
    ("text", "category", "positive"),
    [
        ("What a wonderful day, I am so happy", "joy", True),
        ("I am terrified of what comes next", "fear", False),
        ("今天玩得太开心了", "joy", True),
        ("气死我了，这些骗子太可恶", "anger", False),
    ],
)
def test_text_emotion_in_both_languages(analyzer, text, category, positive):
    emotion = analyzer.analyze(Post(text)).emotion.text
    assert max(emotion.categories, key=emotion.categories.get) == category
    assert emotion.positivity > 0.7 if positive else emotion.positivity < 0.3


def test_a_picture_of_something_else_gets_a_notice(analyzer, photo):
    notice = "The image looks unrelated to the text."
    assert (
        notice
        in analyzer.analyze(Post("Crowds march through the city", photo("chelsea.png"))).notices
    )
    assert notice not in analyzer.analyze(Post(CAT, photo("chelsea.png"))).notices


def test_links_handles_and_spaces_move_nothing(analyzer):
    messy = f"@someone  {LAUNCH.replace(' ', '   ')}\n https://t.co/abc"
    assert analyzer.analyze(Post(messy)) == analyzer.analyze(Post(LAUNCH))


def test_size_and_codec_hardly_matter(analyzer, photo, tmp_path):
    Image.open(photo("rocket.jpg")).resize((3200, 2135)).save(tmp_path / "large.jpg", quality=60)
    small, large = (
        analyzer.analyze(Post(LAUNCH, path))
        for path in (photo("rocket.jpg"), tmp_path / "large.jpg")
    )
    assert (large.p_fake, large.theta) == pytest.approx((small.p_fake, small.theta), abs=0.04)


def test_notices_say_what_was_left_out(analyzer, tmp_path):
    frames = [Image.new("RGB", (8, 8), colour) for colour in ("red", "blue")]
    frames[0].save(tmp_path / "moving.gif", save_all=True, append_images=frames[1:])
    notices = " ".join(
        analyzer.analyze(Post("word " * 2000, tmp_path / "moving.gif", ["no"] * 40)).notices
    )
    for part in ("of 10,000 characters", "first frame", "15 of the 40 comments"):
        assert part in notices


def test_the_examples_show_every_verdict(analyzer):
    posts = [Post(each.text, each.image, each.comments.splitlines()) for each in EXAMPLES]
    assert len(posts) >= 6
    assert {analyzer.analyze(post).verdict for post in posts} == {
        "likely_real",
        "unclear",
        "likely_fake",
    }


def test_threads_get_the_answers_they_would_get_alone(analyzer, photo):
    posts = [Post(CAT, photo("chelsea.png")), Post(LAUNCH), Post(image=photo("coffee.png"))]
    jobs = [(method, post) for post in posts for method in (analyzer.explain, analyzer.analyze)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda job: job[0](job[1]), jobs))
    assert together == [method(post) for method, post in jobs]
