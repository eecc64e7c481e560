"""Spreads work that mostly runs without the GIL over the processor's cores."""

import concurrent.futures
import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def _pool() -> concurrent.futures.ThreadPoolExecutor:
    return concurrent.futures.ThreadPoolExecutor(_CORES - 1, "tf.data helper")


def on_all_cores(work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """Return `work` of each item. Threads take items as they get free, since the training step slows some."""
    results: list[Any] = [None] * len(items)
    remaining = iter(range(len(items)))

    def take_part() -> None:
        for index in remaining:
            results[index] = work(items[index])

    helpers = []
    with contextlib.suppress(RuntimeError):  # The main thread has ended, and with it the pool.
        for _ in range(min(_CORES, len(items)) - 1):
            helpers.append(_pool().submit(take_part))
    try:
        take_part()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        concurrent.futures.wait(started)
    for helper in started:
        helper.result()
    return results
