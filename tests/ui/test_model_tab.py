from playwright.sync_api import expect

from seer_core import Post
from seer_core.pipeline import checkpoint
from seer_core.ui.check.examples import EXAMPLES
from seer_core.ui.model.page import ROWS
from seer_core.ui.phrases import percent


def test_the_model_tab_draws_the_checkpoints_own_figures(page):
    pooled = checkpoint.load_metrics(checkpoint.SHIPPED)["left_out"]
    page.get_by_role("tab", name="Model").click()
    expect(page.locator(".headline")).to_contain_text(f"{pooled['decisive_right']:.1%}")
    expect(page.locator(".diagram")).to_contain_text("10 emotion experts")
    for exhibit in (exhibit for row in ROWS for exhibit in row):
        card = page.locator("#model .card", has=page.get_by_role("heading", name=exhibit.title))
        expect(card.locator("td, .main-svg").first).to_be_visible()


def test_the_base_rate_and_prior_sliders_act_on_the_shown_report(page, analyzer):
    example = EXAMPLES[0]
    report = analyzer.analyze(Post(example.text, example.image, example.comments.splitlines()))
    page.get_by_role("button", name=example.label).click()
    expect(page.locator(".reason")).to_be_visible()
    page.fill("#base-rate input[type=number]", "10")
    page.keyboard.press("Tab")
    expect(page.locator(".call")).to_contain_text(percent(report.expecting(0.1).p_fake))
    by_tone = f"{report.expecting(0.1).p_fake_by_tone:.1%}"
    expect(page.locator("#prior-figure")).to_contain_text(by_tone)
    page.get_by_text("Try other λ, α and β").click()
    alpha = page.locator("#prior-card input[type=number]").nth(1)
    alpha.click()
    page.wait_for_timeout(500)
    alpha.fill("0.95")
    alpha.blur()
    expect(page.locator("#prior-figure")).not_to_contain_text(by_tone)
