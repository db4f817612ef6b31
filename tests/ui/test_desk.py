import csv
import json
import random
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from seer_core import Post
from seer_core.desk.workspace import Workspace, entry_for
from seer_core.pipeline import checkpoint
from seer_core.ui.check.examples import EXAMPLES
from seer_core.ui.phrases import percent
from tests.test_adapt import text
from tests.tiny import write_table
from tests.ui.steps import download_report, start_queue

MARKUP = '=1+1 <img src=x onerror="window.ran=1"> ${window.ran=1} </script>'


@pytest.fixture
def uploads(tmp_path, photo):
    rows = [
        {"id": "calm", "Tweet": EXAMPLES[1].text, "image_path": "img\\coffee.png"},
        {"id": "rumour", "Tweet": EXAMPLES[3].text, "image_path": "rocket.jpg"},
        {"id": "markup", "Tweet": MARKUP, "image_path": photo("chelsea.png")},
    ]
    write_table(tmp_path / "posts.csv", rows)
    with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
        archive.write(photo("coffee.png"), "img/coffee.png")
    return [
        tmp_path / "posts.csv",
        tmp_path / "images.zip",
        shutil.copy(photo("rocket.jpg"), tmp_path),
    ]


def check_example(page, number):
    page.get_by_role("button", name=EXAMPLES[number].label).click()
    expect(page.locator("#verdict .reason")).to_be_visible()


def test_a_queue_is_reviewed_by_keyboard_and_exported(tab, serve, uploads, tmp_path):
    tab.goto(serve(workspace=tmp_path / "kept"))
    start_queue(tab, uploads)
    expect(tab.locator("#queue-progress")).to_contain_text("Scored 3 posts")
    rows, current = tab.locator(".post-row"), tab.locator("#queue-current")
    expect(rows.first).to_contain_text("紧急通知")
    expect(rows.last).to_contain_text(MARKUP)
    picture = rows.first.locator("img")
    expect(picture).not_to_have_css("filter", "none")
    picture.click()
    expect(picture).to_have_css("filter", "none")

    rows.first.locator("bdi").click()
    expect(tab.locator("#queue-verdict h2")).to_have_text("Likely fake")
    expect(tab.locator("#queue-heat-figure .main-svg").first).to_be_visible()
    for key, then in (
        ("f", "calm"),
        ("f", "markup"),
        ("u", "calm"),
        ("r", "markup"),
        ("s", "That was the last post"),
    ):
        tab.keyboard.press(key)
        expect(current).to_contain_text(then)
    tab.keyboard.press("u")
    expect(current).to_contain_text("No image named")
    tab.keyboard.press("s")
    expect(current).to_contain_text("That was the last post")
    saved = {case.id: case.decision for case in Workspace(tmp_path / "kept").cases()}
    assert saved == {"rumour": "fake", "calm": "real"}

    with tab.expect_download() as download:
        tab.click("#queue-export")
    exported = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["decision"] for row in exported] == ["real", "fake", "skip"]
    assert (exported[2]["Tweet"], tab.evaluate("window.ran")) == (f"'{MARKUP}", None)

    tab.get_by_role("tab", name="Check").click()
    check_example(tab, 0)
    expect(tab.locator("#seen-before")).to_contain_text("Decided fake")
    expect(tab.locator("#seen-before")).to_contain_text("Same image, different text")
    tab.locator("#seen-before").get_by_role("button", name="Delete case").click()
    expect(tab.locator("#seen-before .match")).to_have_count(0)
    assert Workspace(tmp_path / "kept").count() == 1

    tab.get_by_role("tab", name="Queue").click()
    tab.get_by_text("Learn from our decisions").click()
    tab.click("#learn")
    expect(tab.locator("#learning")).to_contain_text("There are 1 real and 0 fake")


def test_a_batch_can_be_cancelled_and_a_bad_table_is_explained(page, tmp_path):
    write_table(tmp_path / "long.csv", [{"text": f"Road {n} is closed"} for n in range(3000)])
    start_queue(page, [tmp_path / "long.csv"])
    expect(page.locator(".post-row").first).to_be_visible()
    page.click("#queue-cancel")
    expect(page.locator("#queue-progress")).to_contain_text("Cancelled after")
    page.get_by_text("Table and images").click()
    page.locator("#queue-files").get_by_role("button", name="Clear").click()
    write_table(tmp_path / "unsure.csv", [{"title": "a", "content": "b"}])
    start_queue(page, [tmp_path / "unsure.csv"])
    expect(page.locator("#queue-progress")).to_contain_text("columns title and content")
    page.click("#queue-column-text input")
    page.get_by_role("option", name="content").click()
    page.keyboard.press("Escape")
    page.click("#queue-rescore")
    expect(page.locator("#queue-progress")).to_contain_text("Reading text from 'content'.")
    expect(page.locator(".post-row bdi")).to_have_text("b")


def test_what_if_shows_the_new_verdict_beside_the_old(page, analyzer):
    example = EXAMPLES[1]
    post = Post(example.text, example.image, example.comments.splitlines())
    check_example(page, 1)
    page.locator("#words-card mark[role]").first.click()
    shorter = Post(example.text.partition(" ")[2], post.image, post.comments)
    expect(page.locator(".answer")).to_contain_text(percent(analyzer.analyze(post).p_fake))
    expect(page.locator(".answer b")).to_contain_text(percent(analyzer.analyze(shorter).p_fake))
    for part in ("image", "comments"):
        page.get_by_role("button", name=f"no {part}").click()
        expect(page.get_by_role("button", name=f"no {part}")).to_have_attribute(
            "aria-pressed", "true"
        )
    expect(page.locator(".answer b")).to_contain_text(
        percent(analyzer.analyze(Post(shorter.text)).p_fake)
    )
    page.get_by_role("button", name="reset", exact=True).click()
    expect(page.locator(".answer")).to_have_count(0)


def test_a_shared_report_stands_alone(page, analyzer, tmp_path):
    check_example(page, 0)
    page.fill("#text textarea", MARKUP)
    page.click("#check")
    expect(page.locator("#words-card mark[role]").first).to_have_text("=")
    downloads, requests = download_report(page), []
    downloads[0].save_as(tmp_path / "report.html")
    report = analyzer.analyze(Post(MARKUP, EXAMPLES[0].image, EXAMPLES[0].comments.splitlines()))
    assert json.loads(downloads[1].path().read_text()).items() >= report.to_dict().items()

    opened = page.context.new_page()
    opened.on("request", lambda request: requests.append(request.url))
    opened.goto((tmp_path / "report.html").as_uri())
    expect(opened.locator(".original .post")).to_have_text(MARKUP)
    expect(opened.locator(".js-plotly-plot")).to_have_count(5)
    expect(opened.locator("main")).to_contain_text("checks no facts")
    assert opened.evaluate("window.ran") is None
    assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == []


def test_a_post_is_checked_and_questioned_by_keyboard_alone(page):
    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#text textarea")
    page.keyboard.type("Police have closed the bridge")
    tab_to("#check")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict .reason")).to_be_visible()
    tab_to("mark")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator('mark[aria-pressed="true"]')).to_have_text("have")


def test_the_learn_button_writes_a_checkpoint_from_saved_cases(tab, serve, analyzer, tmp_path):
    chance = random.Random(0)
    posts = [Post(text(chance, number % 2)) for number in range(50)]
    Workspace(tmp_path).save(
        entry_for(post, analyzer.inspect(post), ("real", "fake")[number % 2])
        for number, post in enumerate(posts)
    )
    tab.goto(serve(workspace=tmp_path))
    tab.get_by_role("tab", name="Queue").click()
    tab.get_by_text("Learn from our decisions").click()
    tab.click("#learn")
    expect(tab.locator("#learning")).to_contain_text("--checkpoint")
    (folder,) = (tmp_path / "checkpoints").iterdir()
    assert checkpoint.load(folder)[0].trained_on[-1] == "(adapted)"
