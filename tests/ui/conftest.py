import os
import shutil
import socket
from typing import NamedTuple

import gradio as gr
import pytest
from playwright.sync_api import expect, sync_playwright

from seer_core.ui.serving.server import launch
from tests.tiny import write_table
from tests.ui.relay import Relay

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]

TEXTS = [
    "shocking share a dog on a street",
    "officials confirm snow today",
    "love a cat and hate a crowd",
    "the flag is down for good",
]
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


class Server(NamedTuple):
    blocks: gr.Blocks
    address: str  # as SEER prints it, with the secret


def start_server(analyzer, workspace, captioner="built-in", theta="built-in"):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    return Server(*launch(analyzer, captioner, theta, port, workspace))


@pytest.fixture(scope="package")
def serve(analyzer, tmp_path_factory):
    started = []

    def start(captioner="built-in", theta="built-in", workspace=None):
        workspace = workspace or tmp_path_factory.mktemp("workspace")
        started.append(start_server(analyzer, workspace, captioner, theta))
        return started[-1].address

    yield start
    for server in started:
        server.blocks.close()


@pytest.fixture
def serve_tiny(tiny_analyzer, tmp_path):
    """Every server of one test has the same workspace."""
    started = []

    def start():
        started.append(start_server(tiny_analyzer, tmp_path / "kept"))
        return started[-1]

    yield start
    for server in started:
        server.blocks.close()


@pytest.fixture
def table(tmp_path):
    write_table(tmp_path / "posts.csv", [{"text": text} for text in TEXTS])
    return tmp_path / "posts.csv"


@pytest.fixture
def relay():
    with Relay() as opened:
        yield opened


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
def new_tab(browser):
    """Each in a browser context of its own, as another person's would be."""
    contexts = []

    def open_tab(address=None):
        contexts.append(
            browser.new_context(
                viewport={"width": 1366, "height": 768},
                permissions=["clipboard-read", "clipboard-write"],
            )
        )
        contexts[-1].set_default_timeout(PATIENCE)
        tab = contexts[-1].new_page()
        if address:
            tab.goto(address)
            expect(tab.locator("#check")).to_be_visible()
        return tab

    yield open_tab
    for context in contexts:
        context.close()


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def page(tab, address):
    tab.goto(address)
    expect(tab.locator(".welcome")).to_be_visible()
    return tab
