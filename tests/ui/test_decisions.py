from playwright.sync_api import expect

from seer_core import Post
from seer_core.desk.workspace import Workspace, entry_for
from tests.tiny import write_table
from tests.ui.conftest import TEXTS
from tests.ui.steps import check, exported, press, score_queue


def saved(tmp_path):
    return {case.text: case.decision for case in Workspace(tmp_path / "kept").cases()}


def test_two_moderators_see_each_other_and_settle_a_conflict(serve_tiny, new_tab, table, tmp_path):
    address = serve_tiny().address
    ann, bob = new_tab(address), new_tab(address)
    first, second, third, _ = score_queue(ann, table)
    score_queue(bob, table)

    press(ann, "f", second)
    expect(bob.locator("#queue-current")).to_contain_text("saved as fake by someone else")
    expect(bob.locator("#queue-progress")).to_contain_text("1 decided")
    expect(bob.locator(".post-row")).to_have_count(3)
    # The keys after the conflict were meant for later posts.
    press(bob, "rsff", "Not saved yet")
    press(bob, "n", second)
    assert saved(tmp_path) == {first: "fake"}

    press(ann, "f", third)
    press(bob, "r", "Change to real")
    press(bob, "y", third)
    press(ann, "u", "saved as real by someone else")
    press(ann, "s", third)
    expected = {first: "fake", second: "real"}
    assert saved(tmp_path) == expected
    assert exported(ann) == exported(bob) == dict.fromkeys(TEXTS, "") | expected


def test_fast_keys_each_decide_their_own_post_and_one_too_many_decides_nothing(
    serve_tiny, new_tab, table, tmp_path
):
    page = new_tab(serve_tiny().address)
    texts = score_queue(page, table)
    press(page, "ffrrfs", "That was the last post")
    expect(page.locator("#queue-progress")).to_contain_text("4 decided")
    press(page, "u", texts[3])
    assert saved(tmp_path) == dict(zip(texts, ["fake", "fake", "real"], strict=False))


def test_an_unreadable_row_is_not_said_to_be_saved(serve_tiny, new_tab, tmp_path):
    write_table(tmp_path / "posts.csv", [{"text": "a dog", "image": "absent.png"}])
    page = new_tab(serve_tiny().address)
    score_queue(page, tmp_path / "posts.csv")
    press(page, "f", "no decision on it can be saved")
    expect(page.locator("#queue-tab")).not_to_contain_text("saved as fake")
    assert (saved(tmp_path), exported(page)) == ({}, {"a dog": ""})


def test_a_double_click_deletes_one_case_and_the_queue_follows(
    serve_tiny, new_tab, tiny_analyzer, table, tmp_path
):
    page, workspace = new_tab(serve_tiny().address), Workspace(tmp_path / "kept")
    first, second, *_ = score_queue(page, table)
    post = Post(first)
    workspace.save([entry_for(post, tiny_analyzer.inspect(post), "real", "older")])
    press(page, "f", second)
    page.get_by_role("tab", name="Check").click()
    check(page, first)
    expect(page.locator("#seen-before .match")).to_have_count(2)
    expect(page.locator("#seen-before .match").first).to_contain_text("Decided fake")

    button = page.locator("#seen-before .match button").first
    button.hover()
    place = button.bounding_box()
    button.dblclick()
    expect(page.locator("#seen-before .match")).to_have_count(1)
    # A slow second click lands after the first has been answered.
    page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)

    page.get_by_role("tab", name="Queue").click()
    expect(page.locator("#queue-progress")).to_contain_text("0 decided")
    press(page, "u", first)
    assert [case.id for case in workspace.cases()] == ["older"]
    assert exported(page)[first] == ""


def test_save_stores_the_text_as_edited_and_asks_before_overruling(serve_tiny, new_tab, tmp_path):
    address = serve_tiny().address
    ann, bob = new_tab(address), new_tab(address)
    check(ann, TEXTS[0])
    ann.fill("#text textarea", TEXTS[1])
    ann.click("#save-fake")
    expect(ann.locator("#check-status")).to_have_text("Saved as fake.")
    expect(ann.locator("#words-card .post")).to_have_text(TEXTS[1])

    check(bob, TEXTS[1])
    bob.click("#save-real")
    expect(bob.locator("#check-status")).to_contain_text("saved as fake by someone else")
    assert saved(tmp_path) == {TEXTS[1]: "fake"}
    bob.get_by_role("button", name="Change to real").click()
    expect(bob.locator("#seen-before")).to_contain_text("Decided real")
    expect(ann.locator("#check-status")).to_have_text("Saved as real by someone else.")
    assert saved(tmp_path) == {TEXTS[1]: "real"}
