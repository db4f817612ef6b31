import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from seer_core.runtime.lru import LruCache


def test_a_second_asker_waits_for_the_first_ones_work():
    cache, begun, finish = LruCache(2), threading.Event(), threading.Event()

    def slow():
        begun.set()
        finish.wait()
        return "first"

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cache.get, "key", slow)
        begun.wait()
        second = pool.submit(cache.get, "key", lambda: "second")
        ready = cache.has("key")
        finish.set()
    assert (ready, first.result(), second.result(), cache.has("key")) == (
        False,
        "first",
        "first",
        True,
    )


def test_a_failure_is_not_remembered():
    cache = LruCache(2)
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0)
    assert cache.get("key", lambda: 1) == 1


def test_an_idle_cache_lets_go_of_what_is_too_old(monkeypatch):
    clock = [0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    cache = LruCache(2, seconds=600)
    held = weakref.ref(cache.get("key", set))
    for clock[0], kept in ((599, True), (601, False)):
        cache.expire()
        assert (held() is not None) == kept
