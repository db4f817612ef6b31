"""Holds the BLIP or CLIP models that have been switched on beside a checkpoint."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

import torch

from seer_core.runtime.catalogue import BUILT_IN, Listing

Loaded = TypeVar("Loaded")


class OptionalModels(Generic[Loaded]):
    """Loads each model on first use and keeps it."""

    def __init__(
        self,
        load: Callable[[str, torch.device], Loaded],
        offers: dict[str, Listing],
        device: torch.device,
    ) -> None:
        self._load, self._offers, self._device = load, offers, device
        self._lock = threading.Lock()
        self._loaded: dict[str, Loaded] = {}

    def get(self, choice: str) -> Loaded | None:
        """`choice` is a short name, hub id or folder. The built-in model needs no extra."""
        if choice != BUILT_IN and choice not in self._loaded:
            name = self._offers[choice].model if choice in self._offers else choice
            with self._lock:
                self._loaded[choice] = self._loaded.get(choice) or self._load(name, self._device)
        return self._loaded.get(choice)
