"""A dropped connection, a restart, an ended sign-in, an expired upload and a closed page."""

import gc
import os
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from seer_core import Analyzer
from seer_core.ui.result.shown import Shown
from seer_core.ui.serving import housekeeping, scratch, visitors
from tests.ui.conftest import TEXTS
from tests.ui.steps import (
    Hold,
    add_image,
    check,
    exported,
    press,
    score_queue,
    start_queue,
    wait_until,
)

KILLED_WITH_AN_UPLOAD = """
import os
from seer_core.ui.serving.scratch import scratch_folder
(scratch_folder() / "upload.png").touch()
os.kill(os.getpid(), 9)
"""


def test_a_temporary_desk_outlasts_a_dropped_connection_and_a_reload(
    serve_tiny, new_tab, relay, table
):
    address = serve_tiny().address.partition("?")[0]
    page = new_tab(relay.to(address))
    first, second, third, fourth = score_queue(page, table)
    press(page, "f", second)
    relay.cut()
    page.keyboard.press("f")
    expect(page.locator("#connection")).to_contain_text("no connection")
    page.keyboard.press("f")
    relay.to(address)
    expect(page.locator("#connection")).to_be_hidden()
    press(page, "r", third)

    page.reload()
    page.get_by_role("tab", name="Queue").click()
    expect(page.locator("#queue-words-card .post")).to_have_text(third)
    press(page, "u", second)
    assert exported(page) == {first: "fake", second: "", third: "", fourth: ""}


def test_a_drop_in_the_middle_of_a_request_loses_neither_scoring_nor_typing(
    serve_tiny, new_tab, relay, table, monkeypatch
):
    address = serve_tiny().address
    page = new_tab(relay.to(address))
    page.fill("#text textarea", "Half a sentence")
    slow = Hold(monkeypatch, Analyzer, "analyze", lambda _, post: post.text == TEXTS[2])
    start_queue(page, [table])
    expect(page.locator("#queue-progress")).to_contain_text("of 4")
    relay.cut()
    # Gradio answers a request that fails by reloading the page as soon as it can.
    page.click("#queue-export")
    expect(page.get_by_text("Attempting reconnection")).to_be_visible()
    slow.release()
    with page.expect_event("load"):
        relay.to(address)
    expect(page.locator("#queue-progress")).to_contain_text("Scored 4 posts")
    expect(page.locator(".post-row").first).to_be_visible()
    page.get_by_role("tab", name="Check").click()
    expect(page.locator("#text textarea")).to_have_value("Half a sentence")


def test_a_restart_is_explained_and_leaves_no_old_verdict(serve_tiny, new_tab, relay, photo):
    earlier = serve_tiny()
    page = new_tab(relay.to(earlier.address))
    add_image(page, photo("coins.png"))
    check(page, TEXTS[0])
    relay.cut()
    earlier.blocks.close()
    relay.to(serve_tiny().address)
    expect(page.locator("#connection")).to_contain_text("SEER was restarted")
    expect(page.locator(".verdict")).to_have_count(0)
    expect(page.locator("#text textarea")).to_have_value(TEXTS[0])
    expect(page.locator("#image img")).to_have_count(0)
    check(page, TEXTS[1])


def test_an_ended_sign_in_is_explained_and_the_queue_waits(serve_tiny, tab, table, monkeypatch):
    def sign_in():
        tab.locator("input[type=text]").fill("desk")
        tab.locator("input[type=password]").fill("secret")
        tab.get_by_role("button", name="Login").click()
        expect(tab.locator("#masthead")).to_be_visible()

    monkeypatch.setenv("SEER_USERNAME", "desk")
    monkeypatch.setenv("SEER_PASSWORD", "secret")
    server = serve_tiny()
    tab.goto(server.address)
    sign_in()
    first, *_ = score_queue(tab, table)
    server.blocks.app.tokens.clear()
    expect(tab.locator("#connection")).to_contain_text("Your sign-in has ended")
    with tab.expect_event("load"):
        tab.get_by_role("button", name="Sign in again").click()
    sign_in()
    expect(tab.locator("#queue-words-card .post")).to_have_text(first)


def test_an_upload_is_deleted_after_an_hour_and_the_page_says_so(
    serve_tiny, new_tab, photo, monkeypatch
):
    monkeypatch.setattr(housekeeping, "ROUNDS_PER_SWEEP", 1)
    page = new_tab(serve_tiny().address)
    file = Path(add_image(page, photo("coins.png")).partition("/file=")[2])
    check(page, TEXTS[0])
    os.utime(file, (0, file.stat().st_mtime - 3601))
    wait_until(lambda: not file.exists())
    page.locator("#words-card mark[role]").first.click()
    expect(page.locator(".answer")).to_contain_text("Add it again")
    page.click("#check")
    expect(page.locator("#verdict .problem")).to_contain_text("uploads last an hour")
    expect(page.locator("#words-card")).to_be_hidden()


def test_a_start_deletes_the_uploads_of_a_killed_server_and_not_of_a_running_one(tmp_path):
    environment = os.environ | {"GRADIO_TEMP_DIR": str(tmp_path)}
    left = []
    for _ in range(2):
        subprocess.run([sys.executable, "-c", KILLED_WITH_AN_UPLOAD], env=environment)
        left += tmp_path.glob("*/upload.png")
    assert [file.exists() for file in left] == [False, True]
    running = scratch.scratch_folder()
    scratch.delete_abandoned(running.parent)
    assert running.exists()


def test_a_closed_pages_post_and_queue_are_forgotten(serve_tiny, new_tab, table, monkeypatch):
    text = "a secret that only this page was told"

    def is_held():
        gc.collect()
        return any(type(each) is Shown and each.post.text == text for each in gc.get_objects())

    server = serve_tiny()
    page, earlier = new_tab(server.address), {*scratch.scratch_folder().glob("seer-*")}
    check(page, text)
    score_queue(page, table)
    (copies,) = {*scratch.scratch_folder().glob("seer-*")} - earlier
    sessions = server.blocks.state_holder.session_data
    assert is_held() and text in str([state.config_values for state in sessions.values()])
    monkeypatch.setattr(visitors, "SECONDS_AFTER_CLOSING", 0)
    monkeypatch.setattr(housekeeping, "IDLE_SESSION_SECONDS", 0)
    page.goto("about:blank")
    wait_until(lambda: not sessions and not copies.exists() and not is_held())
