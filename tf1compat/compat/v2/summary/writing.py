"""The default step, the recording condition, and the op that writes one tensor."""

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops
from tf1compat.contrib import summary as _contrib
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, get_name_scope, init_scope, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


class _Settings(threading.local):
    step: Any = None
    condition: Any = True


_settings = _Settings()


def get_step() -> Any:
    """Return this thread's default step, or None."""
    return _settings.step


def set_step(step: Any) -> None:
    """Set the step of the summaries that name none."""
    _settings.step = step


@contextlib.contextmanager
def record_if(condition: Any) -> Iterator[None]:
    """Write the summaries of a block only if `condition`, a bool, a tensor or a function that returns one, holds."""
    outer_condition, _settings.condition = _settings.condition, condition
    try:
        yield
    finally:
        _settings.condition = outer_condition


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
) -> _contrib.SummaryWriter:
    """Return a writer for the directory `logdir`."""
    if logdir is None:
        raise ValueError("logdir cannot be None.")
    with init_scope():
        return _contrib.create_file_writer(logdir, max_queue, flush_millis, filename_suffix, name)


def create_noop_writer() -> _contrib.SummaryWriter:
    """Return a writer that discards everything."""
    return _contrib.SummaryWriter()


@contextlib.contextmanager
def summary_scope(name: str | None, default_name: str = "summary", values: Any = None) -> Iterator[tuple[str, str]]:
    """Open a name scope for a summary, and yield the summary's tag and the scope."""
    name = name or default_name
    tag = f"{get_name_scope()}/{name}".lstrip("/")
    with name_scope(re.sub(r"[^-_/.A-Za-z0-9]", "", name) or None, default_name, values) as scope:
        yield tag, scope


def write(tag: Any, tensor: Any, step: Any = None, metadata: Any = None, name: str | None = None) -> Tensor:
    """Write `tensor`, or the result of calling it, to the default writer. Return whether it was written."""
    if (writer := _contrib._current.writer) is None:
        return ops.constant(False)
    if (step := get_step() if step is None else step) is None:
        raise ValueError("A summary needs a step: pass `step`, or call tf.summary.experimental.set_step.")
    serialized = metadata.SerializeToString() if hasattr(metadata, "SerializeToString") else metadata

    def record() -> Tensor:
        value = tensor() if isinstance(tensor, Callable) else tensor  # type: ignore[arg-type]
        inputs = ops.cast(step, dtypes.int64), value, tag, b"" if serialized is None else serialized
        with control_dependencies([raw.WriteSummary(writer._resource, *inputs, name=name)]):
            return ops.constant(True)

    condition = _settings.condition() if callable(_settings.condition) else _settings.condition
    if ops.is_tensor(condition):
        written = ops.cond(condition, record, lambda: ops.constant(False))
    else:
        written = record() if condition else ops.constant(False)
    written.graph.add_to_collection(_contrib._SUMMARY_OPS, written)
    return written
