"""Work that runs side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

# Two image backbones and the text. No task here waits for another, so none can deadlock.
BESIDE = ThreadPoolExecutor(3, "seer", initializer=lambda: torch.set_grad_enabled(False))
# While one post is in the backbones, the next is being decoded.
POSTS_AT_ONCE = 2


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, and reads only a few items ahead."""
    with ThreadPoolExecutor(POSTS_AT_ONCE) as pool:
        running = deque[Future[Result]]()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > POSTS_AT_ONCE:
                yield running.popleft().result()
        yield from (future.result() for future in running)
