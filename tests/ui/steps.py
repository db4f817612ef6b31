"""What a person does on the page, for the tests that share it."""

import csv
import io
import threading
import time

from playwright.sync_api import expect

from tests.ui.conftest import PATIENCE


def check(page, text=None):
    if text is not None:
        page.fill("#text textarea", text)
    page.click("#check")
    if text:
        expect(page.locator("#words-card .post")).to_have_text(text)
    expect(page.locator("#verdict .reason")).to_be_visible()


def add_image(page, path):
    """Returns the upload's address."""
    with page.expect_response(lambda response: "/file=" in response.url) as preview:
        page.set_input_files("#image input[type=file]", path)
    assert preview.value.status == 200
    return preview.value.url


def start_queue(page, files):
    page.get_by_role("tab", name="Queue").click()
    page.set_input_files("#queue-files input[type=file]", files)
    expect(page.locator("#queue-files tr")).to_have_count(len(files))
    page.click("#queue-start")


def score_queue(page, table):
    """Returns the posts' texts, riskiest first, with the first selected."""
    start_queue(page, [table])
    expect(page.locator("#queue-progress")).to_contain_text("posts;")
    texts = page.locator(".post-row bdi").all_inner_texts()
    press(page, "j", texts[0])
    return texts


def press(page, keys, then):
    page.keyboard.type(keys)
    expect(page.locator("#queue-current")).to_contain_text(then)


def exported(page, column="decision"):
    """That column of the queue's export, by the posts' texts."""
    with page.expect_download() as download:
        page.click("#queue-export")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    return {row["text"]: row[column] for row in rows}


def download_report(page):
    """The HTML and the JSON."""
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    with page.expect_download(lambda download: len(downloads) == 2):
        page.click("#share")
    return sorted(downloads, key=lambda download: download.suggested_filename)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class Hold:
    """Makes the calls of a method that `when` picks wait until they are released."""

    def __init__(self, monkeypatch, owner, name, when):
        self.reached, self.released, self.ended = (threading.Event() for _ in range(3))
        original = getattr(owner, name)

        def held(*arguments, **named):
            if not when(*arguments, **named):
                return original(*arguments, **named)
            self.reached.set()
            self.released.wait(PATIENCE / 1000)
            try:
                return original(*arguments, **named)
            finally:
                self.ended.set()

        monkeypatch.setattr(owner, name, held)

    def release(self):
        wait_until(self.reached.is_set)
        self.released.set()
        wait_until(self.ended.is_set)
