import os
import shutil
import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from seer_core.ui.serving.server import launch

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def serve(analyzer, tmp_path_factory):
    started = []

    def start(captioner="built-in", theta="built-in", workspace=None):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        workspace = workspace or tmp_path_factory.mktemp("workspace")
        server, address = launch(analyzer, captioner, theta, port, workspace)
        started.append(server)
        return address

    yield start
    for blocks in started:
        blocks.close()


@pytest.fixture(scope="package")
def address(serve):
    """As SEER prints it, with the secret."""
    return serve()


@pytest.fixture(scope="package")
def url(address):
    return address.partition("?")[0]


@pytest.fixture(scope="package")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def tab(browser):
    context = browser.new_context(
        viewport={"width": 1366, "height": 768}, permissions=["clipboard-read", "clipboard-write"]
    )
    yield context.new_page()
    context.close()


@pytest.fixture
def page(tab, address):
    tab.goto(address)
    expect(tab.locator(".welcome")).to_be_visible()
    return tab
