"""How a session's queues, readers and iterators travel through a graph, and how their kernels wait."""

import atexit
import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import NO_GRADIENT
from tf1compat.kernels.backend import Array
from tf1compat.kernels.context import KernelContext

EFFECT: dict[str, Any] = {"host_only": True, "stateful": True, "pullback": NO_GRADIENT}

exiting = threading.Event()
_EXIT_GRACE_SECONDS = 1.0
_busy: dict[int, bool] = {}


def invalid(message: str) -> errors.InvalidArgumentError:
    """Return the error for bad input."""
    return errors.InvalidArgumentError(None, None, message)


def box(value: Any) -> np.ndarray:
    """Return a scalar array that holds any Python object."""
    array = np.empty((), object)
    array[()] = value
    return array


def unbox(value: Array) -> Any:
    """Undo `box`; give a numeric scalar as a Python number."""
    return value.item() if isinstance(value, np.ndarray | np.generic) else value


def object_vector(items: Iterable[Any], count: int = -1) -> np.ndarray:
    """Return a vector of strings or other objects."""
    return np.fromiter(items, object, count)


def shared_resource(op: Any, run: KernelContext, kind: str, make: Callable[[], Any]) -> Any:
    """Return the object of a node, or of all nodes of this kind with its `shared_name`."""
    name = op.attrs.get("shared_name") or (op.attrs.get("use_node_name_sharing") and op.name)
    key = (kind, op.attrs.get("container", ""), name) if name else op
    return run.state.resource(key, make)


def wait(condition: threading.Condition, run: KernelContext) -> None:
    """Wait for a notification, unless the run is over. The waited-for resource's `release` must notify."""
    run.check_alive()
    with idle():
        condition.wait(None if run.deadline is None else max(run.deadline - time.monotonic(), 0))
    run.check_alive()


@contextlib.contextmanager
def idle() -> Iterator[None]:
    """Mark a block in which this thread only waits."""
    was_busy = _busy.pop(threading.get_ident(), False)
    try:
        yield
    finally:
        if was_busy:
            _busy[threading.get_ident()] = True


@contextlib.contextmanager
def background_work() -> Iterator[None]:
    """Mark a daemon thread as busy, except while it waits. It should stop once `exiting` is set."""
    _busy[threading.get_ident()] = True
    try:
        yield
    finally:
        _busy.pop(threading.get_ident(), None)


@atexit.register
def _let_background_work_pause() -> None:
    # A daemon thread that is inside XLA when the interpreter shuts down aborts the process.
    exiting.set()
    deadline = time.monotonic() + _EXIT_GRACE_SECONDS
    while _busy and time.monotonic() < deadline:
        time.sleep(0.002)


def snapshot(value: Array) -> Any:
    """Return a value that is safe to keep: the caller may edit a fed array after the run."""
    if not isinstance(value, np.ndarray):
        return value
    return value.copy() if value.ndim else value[()]
