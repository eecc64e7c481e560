"""Importing JAX and SciPy on first use, which is in the middle of a user's program."""

import contextlib
import importlib
import logging
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from tf1compat.graph.signals import defer_signals

_import_lock = threading.RLock()


@contextlib.contextmanager
def _isolate_global_generator() -> Iterator[None]:
    """Give this thread its own `np.random.rand`, which importing JAX calls.

    Restoring the global state afterwards would make other threads draw the same numbers twice.
    """
    shared_rand, private_rand, thread_id = np.random.rand, np.random.RandomState().rand, threading.get_ident()

    def draw_uniform(*shape: int) -> Any:
        return (private_rand if threading.get_ident() == thread_id else shared_rand)(*shape)

    vars(np.random)["rand"] = draw_uniform
    try:
        yield
    finally:
        vars(np.random)["rand"] = shared_rand


def import_library(name: str) -> ModuleType:
    """Import a module without drawing from NumPy's generator. Ctrl-C waits: a partial import cannot be retried."""
    if name in sys.modules:
        return importlib.import_module(name)
    with defer_signals(), _import_lock, _isolate_global_generator():
        module = importlib.import_module(name)
    # Programs set the root logger to DEBUG for their own messages, and JAX logs pages of them for each compile.
    if (logger := logging.getLogger("jax")).level == logging.NOTSET:
        logger.setLevel(logging.WARNING)
    return module
