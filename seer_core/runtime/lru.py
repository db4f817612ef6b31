"""Remembers the last few results of slow work."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")


class LruCache(Generic[Value]):
    """A bounded cache that threads can share. A second asker waits for the first one's work."""

    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, Future[Value]] = LRUCache(size)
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
            return key in self._values and self._values[key].done()

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._values.pop(key, None)
