"""How many reposted pictures "seen before" finds, and how many unrelated ones it mistakes."""

import io
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from tqdm.auto import tqdm

from seer_core.analyzer import Analyzer
from seer_core.desk.workspace import Workspace, entry_for
from seer_core.evidence.signature import signature_of
from seer_core.inputs.post import Post
from seer_core.runtime.threads import in_order
from training.features import open_image

STORED, COPIED, UNRELATED = 100, 20, 100
Edit = Callable[[Image.Image, random.Random], Image.Image]


def resaved(image: Image.Image, scale: float, quality: int) -> Image.Image:
    file = io.BytesIO()
    image.resize((round(image.width * scale), round(image.height * scale))).save(
        file, "JPEG", quality=quality
    )
    return Image.open(file)


def _cropped(image: Image.Image, chance: random.Random) -> Image.Image:
    """10% off each dimension, anywhere, or 10% off every edge."""
    left, top, kept = (
        (0.1, 0.1, 0.8)
        if chance.random() < 0.3
        else (chance.uniform(0, 0.1), chance.uniform(0, 0.1), 0.9)
    )
    box = np.array([left, top, left + kept, top + kept]) * np.tile(image.size, 2)
    return image.crop(tuple(box.round()))


def _captioned(image: Image.Image, chance: random.Random) -> Image.Image:
    """A bar above or below the picture, or laid over its edge."""
    bar, above = round(image.height * chance.uniform(0.1, 0.22)), chance.random() < 0.5
    added = bar * (chance.random() < 0.6)
    result = ImageOps.expand(image, (0, added, 0, 0) if above else (0, 0, 0, added))
    top, (paper, ink) = 0 if above else result.height - bar, chance.sample(["white", "black"], 2)
    draw = ImageDraw.Draw(result)
    draw.rectangle((0, top, result.width, top + bar), paper)
    draw.text(
        (4, top + bar // 5),
        "THEY DO NOT WANT YOU TO SEE THIS",
        ink,
        ImageFont.load_default(max(1, bar // 2)),
    )
    return result


EDITS: dict[str, Edit] = {
    "resized": lambda image, chance: resaved(image, chance.choice([0.5, 0.7, 2]), 90),
    "recompressed": lambda image, chance: resaved(image, 1, chance.randint(20, 60)),
    "mirrored": lambda image, _: ImageOps.mirror(image),
    "cropped": _cropped,
    "caption bar": _captioned,
}
BLANKS = ("white", "black", "grey", "navy")


def copies(analyzer: Analyzer, pictures: Sequence[Path]) -> dict[str, Any]:
    """`pictures` must all be different photographs."""
    chance, workspace = random.Random(0), Workspace(None)
    shuffled = chance.sample(pictures, len(pictures))
    stored = shuffled[: min(STORED, len(shuffled) // 2)]
    unrelated = shuffled[len(stored) :][:UNRELATED]

    def blanks(size: tuple[int, int]) -> list[Image.Image]:
        return [Image.new("RGB", size, colour) for colour in BLANKS]

    def matched(image: Image.Image | Path) -> list[str]:
        found = workspace.look_up(signature_of(analyzer.inspect(Post(image=image))))
        return [match.case.id for match in found]

    posts = [Post(image=path) for path in stored] + [
        Post(image=each) for each in blanks((300, 200))
    ]
    entries = in_order(lambda p: entry_for(p, analyzer.inspect(p), "fake", str(p.image)), posts)
    workspace.save(list(tqdm(entries, total=len(posts), desc="cases")))
    found = {}
    for name, edit in tqdm(EDITS.items(), desc="copies"):
        paths = chance.sample(stored, min(COPIED, len(stored)))
        answers = in_order(matched, (edit(open_image(path), chance) for path in paths))
        found[name] = mean(str(path) in ids for path, ids in zip(paths, answers, strict=True))
    strangers: list[Image.Image | Path] = [*unrelated, *blanks((240, 240))]
    return {
        "cases": len(posts),
        "copies_each": min(COPIED, len(stored)),
        "found": found,
        "unrelated": len(strangers),
        "false_matches": sum(map(bool, in_order(matched, strangers))),
    }
