"""The dual emotion paper's tables III and IV: each detector without and with the feature."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from seer_core.network.batch import Widths, hide
from training.rows import PostRow, by_source
from training.run import Run
from training.studies.detectors import Detector
from training.studies.memory import Memory
from training.studies.trial import BRIEF, SMALL, Bench, Figures, Network
from training.studies.variants import Variant
from training.tables import read_posts

FEATURES = ("no emotion", "dual emotion", "multimodal dual emotion")
EPOCHS = {"BiLSTM + image": 8, "emotion-only MLP": 30, "SEER": 5}


def build(detector: str, feature: str, widths: Widths) -> Network:
    emotion = feature != "no emotion"
    network: Network
    if detector == "SEER":
        network = Variant(SMALL, widths, dual_emotion=emotion)
    else:
        network = Detector(widths, content=detector == "BiLSTM + image", emotion=emotion)
    if feature == "dual emotion":
        # Zhang et al.'s feature is the same one for a post whose picture is not looked at.
        plug_in = network.dual_emotion if isinstance(network, Variant) else network.emotion
        assert plug_in is not None
        plug_in.register_forward_pre_hook(lambda _, inputs: (hide(inputs[0], "image"),))
    return network


def comparison(run: Run, memory: Memory, folder: Path) -> dict[str, Any]:
    sources, chosen = by_source(run.data.posts), {}
    if "pheme" in sources:
        # The paper detects rumours, and few of PHEME's proven fakes have a picture.
        rumours = read_posts(
            folder / "posts/pheme.csv",
            lambda row: "real" if row["source_label"] == "non-rumour" else "fake",
        )
        chosen["pheme"] = [row for row in rumours if row.image and row.comments]
    if "ced" in sources:
        chosen["ced"] = [row for row in sources["ced"] if row.comments]
    return {source: _compare(run, memory, source, rows) for source, rows in chosen.items()}


def _compare(run: Run, memory: Memory, source: str, rows: Sequence[PostRow]) -> dict[str, Any]:
    bench = cache(lambda: Bench(run, rows, **BRIEF))
    features = FEATURES if any(row.image for row in rows) else FEATURES[:2]

    def trial(detector: str, feature: str) -> Callable[[int], Figures]:
        network = partial(build, detector, feature)
        return lambda seed: bench().trial(network, seed, EPOCHS[detector])

    return {
        "posts": sum(row.split == "test" for row in rows),
        "detectors": {
            detector: {
                feature: memory.seeded(f"{source} {detector} {feature}", trial(detector, feature))
                for feature in features
                if (detector, feature) != ("emotion-only MLP", "no emotion")
            }
            for detector in EPOCHS
        },
    }
