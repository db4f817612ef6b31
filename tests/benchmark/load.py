"""Many clients at once on loopback: the same answers, flat memory, and polite refusals."""

import json
import random
import shutil
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
from playwright.sync_api import sync_playwright

from seer_core import Post
from tests.benchmark.setup import (
    CHINESE,
    SHORT,
    connect,
    seconds,
    send,
    serving,
    spread,
    unseen_post,
)
from tests.tiny import write_table
from tests.ui.conftest import QUIET

CLIENTS, REQUESTS, FURTHER_REQUESTS, FLOOD, BATCH = 20, 500, 500, 150, 80


class Visitor:
    """Speaks to the server as the page does, so that explanations can be asked for too."""

    def __init__(self, url, events):
        self.http, self.events = httpx.Client(base_url=f"{url}/gradio_api/", timeout=300), events
        self.url, self.tab, self.busy = url, {"x-seer-visit": uuid.uuid4().hex}, threading.Lock()

    def uploaded(self, image, headers=None):
        if image is None:
            return None
        files = {"files": ("a.jpg", image.read_bytes())}
        (path,) = self.http.post("upload", files=files, headers=headers).json()
        return {"path": path, "meta": {"_type": "gradio.FileData"}}

    def join(self, event, text, image, comments):
        session, values = uuid.uuid4().hex, [text, self.uploaded(image), comments]
        request = {"fn_index": self.events[event][0], "data": values, "session_hash": session}
        return session, self.http.post("queue/join", json=request)

    def check(self, text, image, comments):
        """Takes turns until the verdict has its reason, or the page shows a problem."""
        number, defaults = self.events["take_turn"]
        values = [text, self.uploaded(image, self.tab), comments, *defaults[3:]]
        request = {"fn_index": number, "data": values, "session_hash": self.tab["x-seer-visit"]}
        actions, seen = [{"tab": "check", "action": "check"}], ""
        while True:
            turn = request | {"event_data": {"actions": actions, "afresh": True}}
            answer = self.http.post("run/predict", json=turn, headers=self.tab).json()
            for _, html in answer["data"][0]:
                if 'class="reason"' in str(html) or 'class="problem"' in str(html):
                    return html
            pulse = self.http.get(f"{self.url}/seer/pulse?seen={seen}", headers=self.tab)
            actions, seen = [], pulse.json()["version"]

    def ask(self, request):
        if request[0] == "check":
            with self.busy:
                return self.check(*request[1:])
        session, _ = self.join(*request)
        with self.http.stream("GET", "queue/data", params={"session_hash": session}) as stream:
            messages = (
                json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")
            )
            done = next(message for message in messages if message["msg"] == "process_completed")
        return done["output"].get("data") or done["output"]["error"]


def page_events(url):
    config = httpx.get(f"{url}/config").json()
    values = {part["id"]: part["props"].get("value") for part in config["components"]}
    return {
        event["api_name"]: (event["id"], [values[part] for part in event["inputs"]])
        for event in config["dependencies"]
    }


def mixed_requests(folder):
    """More distinct posts than the server remembers."""
    (folder / "broken.jpg").write_text("not a picture")
    posts = [unseen_post(folder, (SHORT, CHINESE)[n % 2], comments=3 * (n % 3)) for n in range(24)]
    posts += [Post(f"Road {n} is closed tonight") for n in range(16)]
    requests = [("analyze", p.text, p.image, "\n".join(p.comments)) for p in posts]
    requests += [("check", *request[1:]) for request in requests[::7]]
    bad = [("", None), ("x" * 60_000, None), ("a post", folder / "broken.jpg")]
    return requests + [(event, *post, "") for event in ("analyze", "check") for post in bad]


def during_a_batch(folder, url):
    posts = [unseen_post(folder) for _ in range(BATCH)]
    write_table(folder / "batch.csv", [{"text": p.text, "image": p.image.name} for p in posts])
    client, singles = connect(url), [unseen_post(folder) for _ in range(20)]
    print(f"single checks, alone: {spread([seconds(send, client, post) for post in singles[:10]])}")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET
        ).new_page()
        page.goto(url)
        page.get_by_role("tab", name="Queue").click()
        page.set_input_files(
            "#queue-files input[type=file]", [folder / "batch.csv", *(p.image for p in posts)]
        )
        page.wait_for_selector("#queue-files tr")
        page.click("#queue-start")
        page.wait_for_selector(".post-row")
        times = [seconds(send, client, post) for post in singles[10:]]
        print(
            f"single checks, during a batch: {spread(times)} ({page.inner_text('#queue-progress')})"
        )
        page.wait_for_selector(f"text=Scored {BATCH} posts", timeout=120_000)


def measure(folder):
    with serving(folder) as (server, url):
        process, events, requests = (
            psutil.Process(server.pid),
            page_events(url),
            mixed_requests(folder),
        )
        sizes = []

        def watch():
            while server.poll() is None:
                sizes.append(process.memory_info().rss / 1e9)
                time.sleep(0.05)

        threading.Thread(target=watch, daemon=True).start()
        visitors = [Visitor(url, events) for _ in range(CLIENTS)]
        alone = {request: visitors[0].ask(request) for request in requests}
        print(
            f"{len(alone)} distinct requests, {len({*map(str, alone.values())})} distinct answers"
        )
        chance, start = random.Random(0), time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            for done in range(250, REQUESTS + FURTHER_REQUESTS + 1, 250):
                chosen = chance.choices(requests, k=250)
                answers = pool.map(
                    lambda n, request: visitors[n % CLIENTS].ask(request), range(250), chosen
                )
                differing = sum(a != alone[r] for a, r in zip(answers, chosen, strict=True))
                elapsed = time.perf_counter() - start
                print(
                    f"{done} requests, {elapsed:.0f} s: {differing} differ, {sizes[-1]:.2f} GB",
                    flush=True,
                )
        during_a_batch(folder, url)
        with ThreadPoolExecutor(CLIENTS) as pool:
            joins = pool.map(
                lambda n: visitors[n % CLIENTS].join("analyze", f"{n} {SHORT * 9}", None, ""),
                range(FLOOD),
            )
            replies = Counter("accepted" if reply.is_success else reply.text for _, reply in joins)
        print(f"flood: {dict(replies)}; peak {max(sizes):.2f} GB; running: {server.poll() is None}")
