"""Median / 95th percentile seconds through each interface, and ratios to a baseline."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from statistics import median

from playwright.sync_api import sync_playwright

from seer_core import Analyzer
from tests.benchmark.setup import CASES, SEER, connect, seconds, send, serving, spread, unseen_post
from tests.tiny import write_table
from tests.ui.conftest import QUIET

RUNS, PAGE_RUNS, COMMAND_RUNS, SCORED = 4, 1, 1, 16
CLICK_AND_TIME = """async () => {
    const start = performance.now(), times = [];
    document.querySelector("#check").click();
    for (const selector of [".verdict", ".reason"]) {
        while (!document.querySelector(selector)) await new Promise((go) => setTimeout(go, 10));
        times.push((performance.now() - start) / 1000);
    }
    return times;
}"""


def through_page(page, url, post):
    page.goto(url)
    page.fill("#text textarea", post.text)
    page.fill("#comments textarea", "\n".join(post.comments))
    with page.expect_response(lambda response: "/file=" in response.url):
        page.set_input_files("#image input[type=file]", post.image)
    page.wait_for_selector("#image-status .note:not(.working)")
    return page.evaluate(CLICK_AND_TIME)


def command(*arguments):
    return seconds(subprocess.run, [SEER, *arguments], check=True, capture_output=True)


def python(folder, stock):
    analyzer = Analyzer.load()
    analyzer.explain(unseen_post(folder))
    for name, case in CASES.items():
        posts = [unseen_post(folder, *case) for _ in range(RUNS)]
        runs = [
            (
                seconds(analyzer.analyze, post),
                seconds(analyzer.explain, post),
                seconds(analyzer.analyze, replace(post, text=f"Look! {post.text}")),
            )
            for post in posts
        ]
        against = (("report", "verdict_s"), ("explanation", "explain_s"), ("edited", "verdict_s"))
        for (work, baseline), times in zip(against, zip(*runs, strict=True), strict=True):
            ratio = f" ({stock[baseline] / median(times):.1f}x)" if stock else ""
            print(f"Python {work}, {name}: {spread(times)}{ratio}", flush=True)


def gains(folder, stock):
    """What int8 gains, and what the caption costs."""
    for exact in (True, False):
        whole = Analyzer.load(exact=exact)
        for name, analyzer in (("caption", whole), ("no caption", whole.without_caption())):
            times = [seconds(analyzer.analyze, unseen_post(folder)) for _ in range(RUNS + 1)][1:]
            ratio = f" ({stock['verdict_s'] / median(times):.1f}x)" if stock else ""
            precision = "fp32" if exact else "int8"
            print(f"Python report, {precision}, {name}: {spread(times)}{ratio}", flush=True)


def server(folder):
    first, started = unseen_post(folder), time.perf_counter()
    with serving(folder) as (_, url):
        send(client := connect(url), first)
        print(f"seer serve, start to first verdict: {time.perf_counter() - started:.1f}")
        for name, case in CASES.items():
            times = [seconds(send, client, unseen_post(folder, *case)) for _ in range(RUNS)]
            print(f"web API, {name}: {spread(times)}", flush=True)
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=QUIET
            )
            page = chromium.new_page()
            for name, case in CASES.items():
                runs = [
                    through_page(page, url, unseen_post(folder, *case)) for _ in range(PAGE_RUNS)
                ]
                verdicts, reasons = zip(*runs, strict=True)
                print(
                    f"page, {name}: verdict {spread(verdicts)}, reasons {spread(reasons)}",
                    flush=True,
                )


def command_line(folder, stock):
    print(f"seer --help: {spread([command('--help') for _ in range(5)])}")
    checks = {}
    for name, case in CASES.items():
        posts = [unseen_post(folder, *case) for _ in range(COMMAND_RUNS)]
        checks[name] = [
            command(
                "check",
                "--text",
                p.text,
                "--image",
                p.image,
                *(f"--comment={c}" for c in p.comments),
            )
            for p in posts
        ]
        print(f"seer check, {name}: {spread(checks[name])}", flush=True)
    posts = (unseen_post(folder) for _ in range(SCORED))
    write_table(folder / "posts.csv", [{"text": post.text, "image": post.image} for post in posts])
    whole = command("score", folder / "posts.csv", "-o", folder / "scored.csv")
    each = (whole - median(checks["short, 1,000 px"])) / (SCORED - 1)
    ratio = f" ({stock['verdict_s'] / each:.1f}x)" if stock else ""
    print(f"seer score, each further post: {each:.3f}{ratio}")


def measure(folder, baseline):
    stock = json.loads(subprocess.check_output([sys.executable, baseline])) if baseline else None
    print(f"baseline: {stock}", flush=True)
    python(folder, stock)
    gains(folder, stock)
    command_line(folder, stock)
    server(folder)
