"""Keeps each finished trial on disk, so that an interrupted study resumes."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from seer_core.pipeline.checkpoint import fingerprint
from seer_core.runtime.files import replacing
from training.run import Run
from training.studies.trial import Figures, over_seeds


class Memory:
    def __init__(self, run: Run, checkpoint: Path, seeds: int) -> None:
        """Trials are kept apart by checkpoint and by the posts that they ran on."""
        inputs = f"{fingerprint(checkpoint)} {run.data.posts}".encode()
        self.folder = run.features.folder / f"trials-{hashlib.sha256(inputs).hexdigest()[:16]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.seeds = range(seeds)

    def once(self, name: str, work: Callable[[], Any]) -> Any:
        file = self.folder / hashlib.sha256(name.encode()).hexdigest()[:16]
        if not file.exists():
            with replacing(file) as unfinished:
                unfinished.write_text(json.dumps(work()), encoding="utf-8")
        return json.loads(file.read_bytes())

    def seeded(self, name: str, trial: Callable[[int], Figures]) -> dict[str, Any]:
        return over_seeds([self.once(f"{name} {s}", partial(trial, s)) for s in self.seeds])
