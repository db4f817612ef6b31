from types import SimpleNamespace

import pytest
from gradio_client import Client
from playwright.sync_api import expect

from seer_core import SeerError
from seer_core.ui.serving.visitors import Visitors
from tests.ui.test_desk import check_example


def request(session, **headers):
    return SimpleNamespace(session_hash=session, headers={"host": "127.0.0.1:7860"} | headers)


@pytest.mark.parametrize(
    ("environment", "headers", "shared"),
    [
        ({}, {}, True),
        ({}, {"host": "tunnel.example"}, False),
        ({}, {"x-forwarded-for": "192.0.2.1"}, False),
        ({"GRADIO_SERVER_NAME": "0.0.0.0"}, {}, False),
        ({"GRADIO_SERVER_NAME": "0.0.0.0", "SEER_USERNAME": "a", "SEER_PASSWORD": "b"}, {}, True),
        ({"SPACE_ID": "a/b", "SEER_USERNAME": "a", "SEER_PASSWORD": "b"}, {}, False),
    ],
)
def test_cases_are_shared_only_at_home_or_behind_a_login(
    monkeypatch, tmp_path, environment, headers, shared
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    visitors = Visitors(tmp_path)
    first, second = (visitors.workspace(request(name, **headers)) for name in "ab")
    assert (first is second, first.folder is not None) == (shared, shared)
    assert visitors.workspace(request("a", **headers)) is first
    visitors.leave(request("a"))
    assert (visitors.workspace(request("a", **headers)) is first) == shared


def test_on_spaces_a_decision_stays_with_its_visitor(browser, tab, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("SPACE_ID", "a/b")
    with monkeypatch.context() as only_seer:
        only_seer.setattr("gradio.utils.get_space", lambda: None)
        url = serve(workspace=tmp_path / "unused")
    tab.goto(url)
    check_example(tab, 0)
    tab.click("#save-fake")
    expect(tab.get_by_text("until you leave this page")).to_be_visible()
    tab.click("#check")
    expect(tab.locator("#seen-before")).to_contain_text("Same image and text")
    with browser.new_context() as other:
        stranger = other.new_page()
        stranger.goto(url)
        check_example(stranger, 0)
        expect(stranger.locator(".match")).to_have_count(0)
    assert not (tmp_path / "unused").exists()


def test_a_login_guards_the_page_and_the_api(tab, serve, monkeypatch):
    monkeypatch.setenv("SEER_USERNAME", "desk")
    with pytest.raises(SeerError, match="both"):
        serve()
    monkeypatch.setenv("SEER_PASSWORD", "secret")
    url = serve()
    for route in ("gradio_api/call/analyze", "gradio_api/upload"):
        assert tab.request.post(url + route, data={"data": ["Hello", None, ""]}).status == 401
    client = Client(url, auth=("desk", "secret"), verbose=False, analytics_enabled=False)
    assert "verdict" in client.predict(text="Hello", api_name="/analyze")


def test_no_link_is_fetched_and_no_server_file_is_served(tab, url):
    link = {"path": f"{url}favicon.ico", "meta": {"_type": "gradio.FileData"}}
    answers = [
        tab.request.post(f"{url}gradio_api/call/analyze", data={"data": ["", link, ""]}),
        tab.request.post(f"{url}gradio_api/call/analyze", data={"data": [[link], None, ""]}),
        tab.request.get(f"{url}gradio_api/file={url}favicon.ico"),
        tab.request.get(f"{url}gradio_api/file/{url}favicon.ico"),
    ]
    assert all("fetches no links" in answer.text() for answer in answers)
    assert tab.request.get(f"{url}gradio_api/file={__file__}").status == 403


def test_limits_are_enforced_on_the_server_and_no_post_is_logged(tab, url, capfd):
    endpoint = f"{url}gradio_api/call/analyze"
    job = tab.request.post(endpoint, data={"data": ["private " * 7000, None, ""]}).json()[
        "event_id"
    ]
    assert "over 50,000 characters" in tab.request.get(f"{endpoint}/{job}").text()
    assert tab.request.post(endpoint, data={"data": ["x" * 17 * 2**20, None, ""]}).status == 413
    assert "private" not in "".join(capfd.readouterr())
