"""Keeps a long-running server's memory flat under glibc."""

import ctypes
import platform

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """By default each thread gets a heap of its own, and each keeps its largest use for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
