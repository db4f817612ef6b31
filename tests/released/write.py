"""Has a released commit write the files in `stored.tar.xz`, and the results that it gives on them.

Run it from an empty folder, once for each format in order, with PYTHONPATH at that commit's tree.
Then pack the folder. The encoders are tiny and random, so these checkpoints serve only the tests.
"""

import json
import subprocess
import sys
import tempfile
from importlib.resources import files
from itertools import permutations
from pathlib import Path

POSTS = [
    ("shocking share dog flag cat", "chelsea.png", ["hate", "love today"]),
    ("officials confirm a French woman on a street", None, []),
    ("紧急通知 shocking 请马上转发", "rocket.jpg", []),
    (None, "coffee.png", ["hate"]),
]
CASES = {
    "cat": ("This cat survived the flood in the old town", "chelsea.png", "fake"),
    "rocket": ("", "rocket.jpg", "real"),
    "story": ("A bridge collapsed this morning and officials are hiding it", None, "fake"),
}
COMPACT = ["text=bert", "regions=swin", "objects=dino"]
PAPER = [*COMPACT, "clip=clip", "captioner=blip"]


def photo(name):
    return name and str(files("skimage.data") / name)


def call(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True)


def seer(*arguments):
    call("-c", "from seer_core.cli import run; run()", *arguments)


def save_encoders(tiny):
    from safetensors.torch import load_file, save_file

    with tempfile.TemporaryDirectory(dir=".") as folder:
        tiny.save_models(Path(folder))
        for name in ("bert", "swin", "dino", "clip", "blip"):
            (Path(folder) / name).rename(name)
    # Repeated rows pack well.
    weights = {k: v.clone() for k, v in load_file("clip/open_clip_model.safetensors").items()}
    weights["token_embedding.weight"] = weights["token_embedding.weight"][:64].repeat(772, 1)
    save_file(weights, "clip/open_clip_model.safetensors")


def train(name, data, encoders):
    changes = [f"--set=encoders.{each}" for each in [*encoders, "tuned_layers=1"]]
    arguments = "--data", data, "--cache", data / "cache", "--set=network.width=16"
    call("-m", "training", *arguments, *changes, "-o", name)


def contrary_posts(nouns):
    """Labelled the other way round from the training posts."""
    for number, words in enumerate(permutations(nouns, 3)):
        style, label = (("shocking share", "real"), ("officials confirm", "fake"))[number % 2]
        yield {"text": f"{style} {' '.join(words)}", "label": label}


def record(name):
    from seer_core import Analyzer, Post

    analyzer = Analyzer.load(name, exact=True) if FORMAT > 1 else Analyzer.load(name)
    posts = [Post(text, photo(image), comments) for text, image, comments in POSTS]
    results = [[analyzer.analyze(p).to_dict(), analyzer.explain(p).to_dict()] for p in posts]
    Path(name, "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    from seer_core.checkpoint import FORMAT_VERSION as FORMAT

    from tests import tiny

    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        tiny.save_data(data)
        if FORMAT == 1:
            save_encoders(tiny)
            train("format-1", data, COMPACT)
        else:
            train("format-2", data, [*COMPACT, "chinese=bert"])
            train("format-2-clip", data, [*PAPER, "chinese="])
            tiny.write_table(data / "ours.csv", list(contrary_posts(tiny.NOUNS)))
            seer("adapt", data / "ours.csv", "--checkpoint", "format-2", "-o", "format-2-adapted")
            rows = [
                {"id": name, "text": text, "image": photo(image), "label": label}
                for name, (text, image, label) in CASES.items()
            ]
            tiny.write_table(data / "cases.csv", rows)
            seer("cases", "import", data / "cases.csv", "--workspace", "workspace-1")
    for folder in Path().glob(f"format-{FORMAT}*"):
        record(folder.name)
