"""Print measured figures, and keep them in a checkpoint's metrics file."""

import json
from pathlib import Path
from typing import Any

from seer_core.pipeline.checkpoint import fingerprint, locate
from seer_core.runtime.files import replacing


def publish(results: dict[str, Any], checkpoint: str | None, output: Path | None) -> None:
    """Sections of `output` that were measured earlier on the same checkpoint are kept."""
    measured = {"checkpoint": fingerprint(locate(checkpoint))} | results
    rounded = json.loads(json.dumps(measured), parse_float=lambda text: round(float(text), 3))
    print(json.dumps(rounded, indent=1))
    if output is None:
        return
    earlier = json.loads(output.read_bytes()) if output.exists() else {}
    if earlier.get("checkpoint") == rounded["checkpoint"]:
        rounded = earlier | rounded
    sections = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in rounded.items())
    with replacing(output) as file:
        file.write_text("{\n" + ",\n".join(sections) + "\n}\n", encoding="utf-8")
