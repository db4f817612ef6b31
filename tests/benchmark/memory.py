"""A server's memory on Linux, at a first start, which builds the graphs, and at a later one."""

import os
import re
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from tests.benchmark.setup import CASES, connect, send, serving, unseen_post


def measure(folder):
    os.environ.update(XDG_CACHE_HOME=str(folder / "cache"), HF_HOME=HF_HOME)
    for start in ("first", "later"):
        with serving(folder) as (server, url):
            client = connect(url)
            for case in CASES.values():
                send(client, unseen_post(folder, *case))
            status = Path(f"/proc/{server.pid}/status").read_text()
        sizes = dict(re.findall(r"(VmHWM|VmRSS):\s+(\d+) kB", status))
        peak, held = (int(sizes[name]) * 1024 / 1e9 for name in ("VmHWM", "VmRSS"))
        print(f"{start} start: peak {peak:.1f} GB, then {held:.1f} GB", flush=True)
