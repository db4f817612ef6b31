"""A look-up among 100,000 cases, and `seer score` on 100,000 rows."""

import subprocess
import time

import numpy as np
import psutil

from seer_core import Analyzer
from seer_core.desk.workspace import Case, Entry, Workspace, entry_for
from seer_core.evidence.signature import signature_of
from tests.benchmark.setup import SEER, SHORT, seconds, spread, unseen_post
from tests.tiny import write_table

COUNT = 100_000


def look_up(folder):
    """Real cases among random codes. Every query has near misses, the slowest kind to compare."""
    analyzer, workspace, chance = (
        Analyzer.load().without_caption(),
        Workspace(folder / "many"),
        np.random.default_rng(0),
    )
    workspace.save(
        Entry(Case(str(n), str(n), "real", "2024-05-01", SHORT, "", None), chance.bytes(112), "")
        for n in range(COUNT)
    )
    posts = [unseen_post(folder) for _ in range(40)]
    workspace.save(entry_for(post, analyzer.inspect(post), "fake") for post in posts[:20])
    signatures = [signature_of(analyzer.inspect(post)) for post in posts]
    print(f"open {COUNT:,} cases: {seconds(Workspace, folder / 'many'):.2f}")
    print(f"look-up: {spread([seconds(workspace.look_up, each) for each in signatures])}")


def score(folder):
    """One row in 50 is scored and the rest fail fast, so that the run takes a minute."""
    link = {"text": SHORT * 10, "image": "https://example.com/a.png"}
    rows = [link if n % 50 else {"text": f"{n} {SHORT}", "image": ""} for n in range(COUNT)]
    write_table(folder / "many.csv", rows)
    run, sizes = (
        psutil.Popen(
            [SEER, "score", folder / "many.csv", "-o", folder / "out.csv"],
            stdout=subprocess.DEVNULL,
        ),
        [],
    )
    while run.poll() is None:
        if (folder / "out.csv.mark").exists():
            sizes.append(run.memory_info().rss / 1e9)
        time.sleep(0.5)
    print(
        f"seer score, {COUNT:,} rows: {sizes[0]:.2f} GB at the start, {max(sizes):.2f} GB at most"
    )


def measure(folder):
    look_up(folder)
    score(folder)
