"""What Hugging Face Spaces needs."""

import os


def on_spaces() -> bool:
    return "SPACE_ID" in os.environ or os.environ.get("SYSTEM") == "spaces"


def suit_zero_gpu() -> None:
    """Run on ZeroGPU's CPUs. A verdict takes less time than being lent a GPU, and uses no quota."""
    if os.environ.get("SPACES_ZERO_GPU", "").lower() not in ("1", "t", "true"):
        return
    import spaces

    # There, torch claims a CUDA device even outside a GPU call.
    os.environ["SEER_DEVICE"] = "cpu"
    # ZeroGPU stops a Space that has registered no GPU function, so one is, and is never called.
    spaces.GPU(on_spaces)
