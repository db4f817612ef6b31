"""Where the encoders run, and at what precision."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Literal

import torch

from seer_core.errors import SeerError

# "fast" is an int8 graph where one has been built. Only "exact", plain torch, has gradients.
Precision = Literal["fast", "exact"]


def best_device() -> torch.device:
    """CUDA or the CPU, unless SEER_DEVICE names one. MPS is reported to abort under two threads."""
    present = {"cuda": torch.cuda.is_available, "cpu": lambda: True, "mps": torch.mps.is_available}
    choice = os.environ.get("SEER_DEVICE") or next(name for name in present if present[name]())
    if choice not in present or not present[choice]():
        raise SeerError(f"SEER_DEVICE is {choice!r}, which this machine does not have.")
    return torch.device(choice)


def mixed_precision(device: torch.device) -> AbstractContextManager[None]:
    """For training: bfloat16 where the hardware has it. Elsewhere it is far slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16) if native else nullcontext()
