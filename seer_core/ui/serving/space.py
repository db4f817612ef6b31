"""Upload the app to a Hugging Face Space."""

import re
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi

from seer_core.errors import InputError, SeerError

# A list of what is sent, so that no data, workspace or secret in the clone can go along.
PATTERNS = (
    "README.md",
    "app.py",
    "requirements.txt",
    "seer_core/**/*.py",
    "seer_core/ui/assets/*",
    "checkpoints/README.md",
    "checkpoints/compact/*.json",
    "checkpoints/compact/*.safetensors",
    "docs/*.md",
    "docs/*.png",
)
CLONE = Path(__file__).parents[3]


def space_files() -> dict[str, Path]:
    """By their path in the Space."""
    if not (CLONE / "app.py").is_file():
        raise InputError("Run this from a clone of SEER, in the environment that `make run` makes.")
    found = sorted(path for pattern in PATTERNS for path in CLONE.glob(pattern))
    return {path.relative_to(CLONE).as_posix(): path for path in found}


def upload(space: str, hardware: str, public: bool) -> str:
    """One commit, which also removes source files that SEER no longer has. Returns the address."""
    files, hub = space_files(), HfApi()
    try:
        address = hub.create_repo(
            space,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=hardware,  # type: ignore[arg-type]
            private=not public,
            exist_ok=True,
        )
        there = hub.list_repo_files(address.repo_id, repo_type="space")
        stale = [name for name in there if name.startswith("seer_core/") and name not in files]
        changes: list[CommitOperation] = [CommitOperationAdd(*each) for each in files.items()]
        changes += map(CommitOperationDelete, stale)
        hub.create_commit(address.repo_id, changes, commit_message="Upload SEER", repo_type="space")
    # The hub client raises HTTP, OS and validation errors, with no common base.
    except Exception as error:
        cause = re.sub(r"\s+", " ", str(error))[:300]
        raise SeerError(
            f"Could not upload to {space}. Try `hf auth login` first. ({cause})"
        ) from error
    return str(address)
