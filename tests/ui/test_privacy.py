import os
import shutil
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest
from gradio_client import Client, handle_file
from playwright.sync_api import expect

from seer_core import SeerError
from seer_core.ui.serving.visitors import Visitors
from tests.ui.steps import add_image
from tests.ui.test_desk import check_example

NGINX = """daemon off; master_process off; pid pid; events {{}}
http {{
  access_log off; client_body_temp_path body; proxy_temp_path proxy; proxy_buffering off;
  fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
  server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {url}; }} }}
}}"""


def request(tab, **headers):
    return SimpleNamespace(headers={"host": "127.0.0.1:7860", "x-seer-visit": tab} | headers)


@pytest.mark.parametrize(
    ("environment", "holds_secret", "shared"),
    [
        ({}, True, True),
        ({}, False, False),
        ({"GRADIO_SERVER_NAME": "0.0.0.0"}, True, False),
        (
            {"GRADIO_SERVER_NAME": "0.0.0.0", "SEER_USERNAME": "a", "SEER_PASSWORD": "b"},
            False,
            True,
        ),
        ({"SPACE_ID": "a/b", "SEER_USERNAME": "a", "SEER_PASSWORD": "b"}, True, False),
    ],
)
def test_cases_are_shared_only_with_the_secret_or_behind_a_login(
    monkeypatch, tmp_path, environment, holds_secret, shared
):
    earlier_run = Visitors(tmp_path).secret
    cookie = f"{earlier_run.cookie}={earlier_run.value if holds_secret else 'guess'}"
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    visitors = Visitors(tmp_path)
    first, second = (visitors.visit(request(name, cookie=cookie)).workspace for name in "ab")
    assert (first is second, first.folder is not None) == (shared, shared)
    assert visitors.visit(request("a", cookie=cookie)).workspace is first
    visitors.end_visits(everyone=True)
    assert (visitors.visit(request("a", cookie=cookie)).workspace is first) == shared
    assert (tmp_path / "secret").stat().st_mode & 0o077 == 0


def test_a_crowd_of_strangers_does_not_end_the_owners_visit(tmp_path, monkeypatch):
    monkeypatch.setattr("seer_core.ui.serving.visitors.MOST_VISITORS", 2)
    visitors = Visitors(tmp_path)
    owner = request("a", cookie=f"{visitors.secret.cookie}={visitors.secret.value}")
    requests = [owner, request("a"), request("b")]
    visits = [visitors.visit(each) for each in requests]
    assert [visit.workspace is visitors.kept for visit in visits] == [True, False, False]
    visitors.end_visits()
    kept = [visitors.visit(each) is visit for each, visit in zip(requests, visits, strict=True)]
    assert (kept[0], sum(kept)) == (True, 2)


@pytest.mark.parametrize(("then", "is_kept"), [("closed", False), ("reloaded", True)])
def test_only_a_page_that_is_still_open_prolongs_its_visit(tmp_path, monkeypatch, then, is_kept):
    monkeypatch.setattr("seer_core.ui.serving.visitors.SECONDS_AFTER_CLOSING", 0)
    visitors = Visitors(tmp_path)
    visit = visitors.stay(request("a"), "closed")
    visitors.leave(request("a"), "closed")
    visitors.visit(request("a"))
    visitors.stay(request("a"), then)
    visitors.end_visits()
    assert (visitors.visit(request("a")) is visit) == is_kept


def test_an_upload_opens_only_for_the_browser_that_sent_it(serve_tiny, new_tab, photo):
    address = serve_tiny().address
    url, sender, other = address.partition("?")[0], new_tab(address), new_tab(address)
    link = add_image(sender, photo("coins.png"))
    for each in (link, link.replace("/file=", "/file/")):
        assert other.request.get(each).status == 403
    assert sender.request.get(link).status == 200
    image = {"path": link.partition("/file=")[2], "meta": {"_type": "gradio.FileData"}}
    endpoint = f"{url}gradio_api/call/analyze"
    job = other.request.post(endpoint, data={"data": ["", image, ""]}).json()["event_id"]
    assert "no longer here" in other.request.get(f"{endpoint}/{job}").text()
    assert other.request.get(f"{url}gradio_api/deep_link?session_hash=a").status == 404

    client = Client(url, verbose=False, analytics_enabled=False)
    assert "verdict" in client.predict(image=handle_file(photo("coins.png")), api_name="/analyze")
    assert other.request.get(link).status == 403


@pytest.fixture
def proxied(url, tmp_path):
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if nginx is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, url=url))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        while not (tmp_path / "pid").exists():
            assert proxy.poll() is None
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/"
        proxy.kill()


def test_a_visitor_through_a_bare_proxy_gets_a_temporary_desk(page, browser, proxied):
    def check(tab):
        tab.fill("#text textarea", "The ferry to the island is cancelled all week")
        tab.click("#check")
        expect(tab.locator(".reason")).to_be_visible()

    assert "token" not in page.url
    check(page)
    page.click("#save-fake")
    expect(page.get_by_text("Saved as fake.")).to_be_visible()
    page.click("#check")
    expect(page.locator(".match")).to_have_count(1)
    with browser.new_context() as other:
        stranger = other.new_page()
        stranger.goto(f"{proxied}?token=guess")
        expect(stranger.locator("#greeting")).to_contain_text("temporary desk")
        check(stranger)
        expect(stranger.locator(".match")).to_have_count(0)
        stranger.get_by_text("BLIP-2 · 15 GB download").click()
        expect(stranger.locator("#model-status")).to_contain_text("Only this server's owner")
    expect(page.locator("#greeting")).to_be_hidden()


@pytest.mark.parametrize(
    ("route", "headers", "status"),
    [
        ("upload", {"origin": "http://localhost:9", "sec-fetch-site": "same-site"}, 403),
        ("queue/join", {"origin": "https://a.example", "sec-fetch-site": "cross-site"}, 403),
        ("queue/join", {"origin": "http://a.example", "x-forwarded-host": "desk.example"}, 403),
        ("call/analyze", {"origin": "https://a.example", "sec-fetch-site": "cross-site"}, 200),
        ("process_recording", {}, 404),
    ],
)
def test_another_sites_page_can_only_ask_for_a_report(tab, url, route, headers, status):
    data = {"data": ["Hello", None, ""]}
    assert tab.request.post(f"{url}gradio_api/{route}", data=data, headers=headers).status == status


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
