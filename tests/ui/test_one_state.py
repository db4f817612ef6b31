"""No panel shows another post's result, or a setting that the page no longer has."""

import json
from unittest.mock import Mock

from gradio_client import Client
from playwright.sync_api import expect

from seer_core import Analyzer, Post
from seer_core.desk.workspace import Workspace, entry_for
from seer_core.inputs import picture
from seer_core.runtime import catalogue
from seer_core.ui.phrases import percent
from tests.test_ocr import page as drawn_page
from tests.tiny import write_table
from tests.ui.conftest import TEXTS
from tests.ui.steps import Hold, add_image, check, download_report, exported, press, score_queue


def test_a_late_answer_does_not_land_on_the_next_post(
    serve_tiny, new_tab, tiny_analyzer, tmp_path, monkeypatch
):
    write_table(tmp_path / "posts.csv", [{"text": text} for text in TEXTS[:2]])
    Workspace(tmp_path / "kept").save(
        entry_for(post, tiny_analyzer.inspect(post), "fake", "older") for post in map(Post, TEXTS)
    )
    page = new_tab(serve_tiny().address)
    first, second = score_queue(page, tmp_path / "posts.csv")
    slow = Hold(monkeypatch, Analyzer, "analyze", lambda _, post: post.text == second)
    press(page, "j", second)
    expect(page.locator("#queue-verdict")).to_contain_text("Checking")
    expect(page.locator("#queue-seen-before")).to_be_hidden()
    press(page, "k", first)
    expect(page.locator("#queue-verdict .reason")).to_be_visible()
    slow.release()
    page.locator("#queue-words-card mark[role]").first.click()
    expect(page.locator("#queue-what-if .answer")).to_be_visible()
    expect(page.locator("#queue-words-card .post")).to_have_text(first)
    expect(page.locator("#queue-seen-before .match p[dir]")).to_have_text([first])


def test_the_share_and_the_priors_settings_are_those_on_the_page(
    serve_tiny, new_tab, tiny_analyzer, monkeypatch
):
    page = new_tab(serve_tiny().address)
    slow = Hold(monkeypatch, Analyzer, "analyze", lambda _, post: post.text == TEXTS[0])
    page.fill("#text textarea", TEXTS[0])
    page.click("#check")
    expect(page.locator("#verdict")).to_contain_text("Checking")
    page.fill("#base-rate input[type=number]", "5")
    slow.release()
    expected = tiny_analyzer.analyze(Post(TEXTS[0])).expecting(0.05)
    expect(page.locator(".call")).to_contain_text(f"{percent(expected.p_fake)} chance")
    expect(page.locator("#prior-figure")).to_contain_text("5%")

    page.locator("#prior-card .more > button").click()
    alpha = page.locator("#prior-card input[type=number]").nth(1)
    trained = alpha.input_value()
    alpha.fill("0.9")
    report = json.loads(download_report(page)[1].path().read_text())
    assert (report["p_fake"], report["prior"]["alpha"]) == (expected.p_fake, 0.9)

    check(page, TEXTS[1])
    if not alpha.is_visible():
        page.locator("#prior-card .more > button").click()
    expect(alpha).to_have_value(trained)
    report = json.loads(download_report(page)[1].path().read_text())
    assert report["prior"] == tiny_analyzer.analyze(Post(TEXTS[1])).to_dict()["prior"]


def test_the_queues_list_report_and_export_follow_one_share(
    serve_tiny, new_tab, tiny_analyzer, table
):
    page = new_tab(serve_tiny().address)
    first, *_ = score_queue(page, table)
    page.get_by_role("tab", name="Check").click()
    page.fill("#base-rate input[type=number]", "5")
    page.get_by_role("tab", name="Queue").click()
    expected = tiny_analyzer.analyze(Post(first)).expecting(0.05).p_fake
    expect(page.locator("#queue-verdict .call")).to_contain_text(f"{percent(expected)} chance")
    expect(page.locator(".post-row .risk b").first).to_contain_text(f" {percent(expected)}")
    assert exported(page, "p_fake")[first] == f"{expected:.6f}"


def test_a_download_holds_up_nobody_and_does_not_move_the_switch(
    serve_tiny, new_tab, tiny_models, monkeypatch
):
    address = serve_tiny().address
    listing = catalogue.CAPTIONERS["blip"]._replace(model=str(tiny_models / "blip"))
    monkeypatch.setitem(catalogue.CAPTIONERS, "blip", listing)
    download = Hold(monkeypatch, Analyzer, "using", lambda _, captioner, theta: captioner == "blip")
    ann, bob = new_tab(address), new_tab(address)
    ann.get_by_text("BLIP · 1 GB download").click()
    ann.fill("#text textarea", TEXTS[0])
    for _ in range(3):
        ann.click("#check")
        expect(ann.locator("#verdict")).to_contain_text("Waiting for the model")
    check(bob, TEXTS[1])
    client = Client(address.partition("?")[0], verbose=False, analytics_enabled=False)
    assert "verdict" in client.predict(text=TEXTS[1], api_name="/analyze")

    ann.get_by_label("Built-in").first.click()
    expect(ann.locator("#verdict .reason")).to_be_visible()
    assert not download.ended.is_set()
    download.release()
    check(ann, TEXTS[2])
    expect(ann.get_by_label("Built-in").first).to_be_checked()


def test_a_screenshots_post_is_checked_without_its_frame_or_the_loss_of_ones_own_text(
    serve_tiny, new_tab, tmp_path
):
    body = "The bridge is closed"
    lines = ["Town News", "@townnews", body, "10:42 AM", "120 Reposts 980 Likes"]
    drawn_page((600, 300), lines, 28, 50).save(tmp_path / "shot.png")
    page = new_tab(serve_tiny().address)
    add_image(page, tmp_path / "shot.png")
    check(page, "My uncle sent me this")
    page.get_by_role("button", name="Check this as the post").click()
    expect(page.locator("#words-card .post")).to_have_text(body)
    page.click("#save-fake")
    for said in ("Saved as fake.", "for the text in the image"):
        expect(page.locator("#check-status")).to_contain_text(said)
    expect(page.locator("#text textarea")).to_have_value("My uncle sent me this")
    assert [case.text for case in Workspace(tmp_path / "kept").cases()] == [body]

    check(page, "")
    page.get_by_role("button", name="This image has text").click()
    expect(page.locator("#text textarea")).to_have_value(body)
    expect(page.locator("#words-card .post")).to_have_text(body)


def test_an_upload_is_hashed_once(serve_tiny, new_tab, photo, monkeypatch):
    page = new_tab(serve_tiny().address)
    monkeypatch.setattr(picture, "content_key", hashed := Mock(wraps=picture.content_key))
    add_image(page, photo("chelsea.png"))
    check(page, TEXTS[0])
    page.click("#save-fake")
    expect(page.locator("#check-status")).to_contain_text("Saved")
    assert hashed.call_count == 1
