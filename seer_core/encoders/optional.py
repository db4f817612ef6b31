"""Models that are opened only when they are first wanted: captioners, and other CLIPs."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

import torch

from seer_core.encoders.blip import Blip
from seer_core.encoders.protocols import Captioner
from seer_core.runtime.hub import load_config

Loaded = TypeVar("Loaded")


def open_captioner(name: str, device: torch.device, fast: bool) -> Captioner:
    if load_config(name).model_type != "idefics3":
        return Blip(name, device)
    # It imports transformers' Llama, which a start without captions need not wait for.
    from seer_core.encoders.smolvlm import SmolVlm

    return SmolVlm(name, device, fast and device.type == "cpu")


class OptionalModels(Generic[Loaded]):
    """Loads each model on first use and keeps it."""

    def __init__(self, load: Callable[[str], Loaded]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._loaded: dict[str, Loaded] = {}

    def get(self, name: str) -> Loaded:
        if name not in self._loaded:
            with self._lock:
                if name not in self._loaded:
                    self._loaded[name] = self._load(name)
        return self._loaded[name]
