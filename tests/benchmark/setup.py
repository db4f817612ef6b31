"""Inputs that no cache has seen, and a server to send them to."""

import contextlib
import itertools
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from gradio_client import Client, handle_file
from PIL import Image
from skimage import data

from seer_core import Post

SEER = Path(sys.executable).with_name("seer")
SHORT = "Crowds gather downtown tonight as officials refuse to say what happened at the plant"
CHINESE = (
    "据目击者称，今晚市中心聚集了大量人群，有关部门至今拒绝说明化工厂到底发生了什么，请大家转发。"
)
SMALL, TWELVE_MEGAPIXELS = (1000, 750), (4000, 3000)
CASES = {
    "short, 1,000 px": (SHORT, SMALL, 0),
    "Chinese, 1,000 px": (CHINESE, SMALL, 0),
    "long, 200 comments": (f"{SHORT}. " * 40, SMALL, 200),
    "short, 12 megapixels": (SHORT, TWELVE_MEGAPIXELS, 0),
}
SERIAL = itertools.count()
# Sensor noise, without which a large JPEG would be far smaller than a camera's.
GRAIN = Image.fromarray(np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8))


def unseen_post(folder, text=SHORT, size=SMALL, comments=0):
    number = next(SERIAL)
    pixels = (data.astronaut, data.coffee, data.chelsea, data.rocket)[number % 4]()
    image = Image.fromarray(np.roll(pixels, number, 1)).resize(size)
    Image.blend(image, GRAIN.crop((0, 0, *size)), 0.04).save(folder / f"{number}.jpg", quality=90)
    thread = [f"Is part {n} of story {number} really true?" for n in range(comments)]
    return Post(f"{number} {text}", folder / f"{number}.jpg", thread)


def seconds(work, *arguments, **named):
    start = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - start


def spread(times):
    return f"{np.median(times):.3f} / {np.quantile(times, 0.95):.3f}"


def connect(url):
    return Client(url, verbose=False, analytics_enabled=False)


def send(client, post):
    image = handle_file(post.image) if post.image else None
    return client.predict(post.text, image, "\n".join(post.comments), api_name="/analyze")


@contextlib.contextmanager
def serving(folder):
    environment = os.environ | {"PYTHONUNBUFFERED": "1", "GRADIO_TEMP_DIR": str(folder / "uploads")}
    command = [SEER, "serve", "--workspace", folder / "workspace"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
    try:
        lines = (re.search(r"http://\S+", line) for line in server.stdout)
        yield server, next(filter(None, lines))[0]
    finally:
        server.terminate()
        server.wait()
