import base64
import threading
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from seer_core import Post
from seer_core.report import VERDICT_WORDS
from seer_core.runtime import catalogue
from seer_core.ui.check.examples import EXAMPLES
from seer_core.ui.phrases import percent
from tests.ui.steps import check

COPY_IMAGE = """async (encoded) => {
    const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
    const png = new Blob([bytes], {type: "image/png"});
    await navigator.clipboard.write([new ClipboardItem({"image/png": png})]);
}"""


def test_an_example_fills_every_panel_from_this_server_alone(tab, url, analyzer):
    requests, example = [], EXAMPLES[0]
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(url)
    tab.get_by_role("button", name=example.label).click()
    report = analyzer.analyze(Post(example.text, example.image, example.comments.splitlines()))
    expect(tab.locator(".verdict h2")).to_have_text(VERDICT_WORDS[report.verdict])
    expect(tab.locator(".call")).to_contain_text(percent(report.p_fake))
    expect(tab.locator("#fit-card")).to_contain_text(report.caption)
    expect(tab.locator("#fit-card")).to_contain_text(f"θ = {report.theta:.2f}")
    for name in ("heat", "fit", "sources", "emotion", "prior"):
        expect(tab.locator(f"#{name}-figure .main-svg").first).to_be_visible()
    for part in ("Text", "Caption", "Image"):
        expect(tab.locator("#emotion-figure")).to_contain_text(part)
    expect(tab.locator(".post mark[class]").first).to_be_visible()
    for selector in (".verdict", "#check"):
        expect(tab.locator(selector)).to_be_in_viewport(ratio=1)
    assert [each for each in requests if not each.startswith((url, "data:", "blob:"))] == []


def test_ctrl_v_pastes_text_then_an_image_then_another(page, photo, analyzer):
    page.evaluate("navigator.clipboard.writeText('Seen this morning')")
    page.keyboard.press("Control+V")
    expect(page.locator("#text textarea")).to_have_value("Seen this morning")
    for name in ("chelsea.png", "astronaut.png"):
        page.evaluate(COPY_IMAGE, base64.b64encode(Path(photo(name)).read_bytes()).decode())
        with page.expect_response(lambda response: "/file=" in response.url):
            page.keyboard.press("Control+V")
        page.click("#check")
        expect(page.locator("blockquote")).to_have_text(
            analyzer.analyze(Post(image=photo(name))).caption
        )
    expect(page.locator("#text textarea")).to_have_value("Seen this morning")


def test_empty_input_and_a_bad_image_get_a_message_and_lose_nothing(page, tmp_path):
    page.click("#check")
    expect(page.locator("#verdict .problem")).to_contain_text("nothing to check")
    (tmp_path / "broken.png").write_text("not a picture")
    page.fill("#text textarea", "Keep these words")
    with page.expect_response(lambda response: "/file=" in response.url):
        page.set_input_files("#image input[type=file]", tmp_path / "broken.png")
    page.click("#check")
    expect(page.locator("#verdict .problem")).to_contain_text("could not be read")
    expect(page.locator("#text textarea")).to_have_value("Keep these words")


def test_markup_is_shown_as_typed(page):
    typed = '<img src=x onerror="window.ran=1"> ${window.ran=1} {{7*7}} **bold** &amp; 震惊 😀'
    page.fill("#text textarea", typed)
    check(page)
    expect(page.locator(".post")).to_have_text(typed)
    assert page.evaluate("window.ran") is None


def test_switches_name_their_size_and_survive_a_failed_download(
    page, monkeypatch, tmp_path, tiny_models
):
    for name, folder in (("blip2", tmp_path), ("blip", tiny_models / "blip")):
        listing = catalogue.CAPTIONERS[name]._replace(model=str(folder))
        monkeypatch.setitem(catalogue.CAPTIONERS, name, listing)
    page.get_by_text("BLIP-2 · 15 GB download").click()
    expect(page.locator("#model-status")).to_contain_text("Could not download")
    expect(page.get_by_label("Built-in").first).to_be_checked()
    for choice, credit in (("BLIP · 1 GB download", str(tiny_models)), ("None ·", "are off")):
        page.get_by_text(choice).click()
        expect(page.locator("#model-status")).to_contain_text("Ready")
        page.get_by_role("button", name=EXAMPLES[0].label).click()
        expect(page.locator("#fit-card")).to_contain_text(credit)
        expect(page.locator("#fit-card")).to_contain_text("by CLIP ViT-B/16")
        expect(page.locator("#heat-figure .main-svg").first).to_be_visible()


def test_work_starts_on_paste_and_the_verdict_waits_for_the_caption(
    page, analyzer, photo, tmp_path, monkeypatch
):
    Image.open(photo("coffee.png")).rotate(5).save(tmp_path / "new.png")
    asked, may_answer = [], threading.Event()

    def describe(pictures):
        asked.append(pictures)
        may_answer.wait(60)
        return ["A cup on a table."]

    monkeypatch.setattr(analyzer.captioner(), "describe", describe)
    page.fill("#text textarea", "Coffee is ready")
    page.set_input_files("#image input[type=file]", tmp_path / "new.png")
    expect(page.locator("#image-status")).to_contain_text("Looking")
    page.click("#check")
    expect(page.locator("#fit-card")).to_contain_text("same topic")
    expect(page.locator("#fit-card")).to_contain_text("Writing the caption")
    expect(page.locator(".verdict")).to_have_count(0)
    may_answer.set()
    for selector in ("#image-status", "blockquote"):
        expect(page.locator(selector)).to_have_text("A cup on a table.")
    report = analyzer.analyze(Post("Coffee is ready", tmp_path / "new.png"))
    expect(page.locator(".call")).to_contain_text(percent(report.p_fake))
    assert len(asked) == 1


def test_a_failed_download_at_start_leaves_the_app_working(tab, serve, tmp_path):
    tab.goto(serve(captioner=str(tmp_path)))
    expect(tab.locator("#model-status")).to_contain_text("Could not download")
    tab.fill("#text textarea", "Roads are closed tonight")
    check(tab)


def test_the_web_api_gives_the_same_report_as_python(url, analyzer, photo):
    client, image = Client(url, verbose=False, analytics_enabled=False), photo("rocket.jpg")
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/analyze"]
    report = client.predict(
        text="Lift-off", image=handle_file(image), comments="wow\nfake", api_name="/analyze"
    )
    assert report == analyzer.analyze(Post("Lift-off", image, ["wow", "fake"])).to_dict()
    assert client.predict(text="Lift-off", api_name="/analyze")["caption"] is None
    with pytest.raises(AppError, match="nothing to check"):
        client.predict("", None, "", api_name="/analyze")


@pytest.mark.parametrize("meta", [{}, {"meta": {"_type": "gradio.FileData"}}])
def test_only_uploaded_files_are_read(page, url, tmp_path, meta):
    Image.new("RGB", (8, 8)).save(tmp_path / "on-the-server.png")
    image = {"path": str(tmp_path / "on-the-server.png"), **meta}
    endpoint = f"{url}gradio_api/call/analyze"
    job = page.request.post(endpoint, data={"data": ["", image, ""]}).json()["event_id"]
    answer = page.request.get(f"{endpoint}/{job}").text()
    assert "event: error" in answer
    assert "verdict" not in answer
