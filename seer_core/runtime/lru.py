"""Remembers the last few results of slow work."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from math import inf
from typing import Generic, TypeVar

from cachetools import TTLCache

Value = TypeVar("Value")


class LruCache(Generic[Value]):
    """A bounded cache that threads can share. A second asker waits for the first one's work."""

    def __init__(self, size: int, seconds: float = inf) -> None:
        self._values: TTLCache[Hashable, Future[Value]] = TTLCache(size, seconds, time.monotonic)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        ours = Future[Value]()
        with self._lock:
            result = self._values.setdefault(key, ours)
        if result is ours:
            try:
                ours.set_result(make())
            except BaseException as error:
                self.forget(key)
                ours.set_exception(error)
        return result.result()

    def has(self, key: Hashable) -> bool:
        """Whether `get` would answer at once."""
        with self._lock:
            found = self._values.get(key)
        return found is not None and found.done()

    def expire(self) -> None:
        """Old values are otherwise held until the next new one."""
        with self._lock:
            self._values.expire()

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._values.pop(key, None)
