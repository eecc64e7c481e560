"""`tf.contrib.summary`: summary nodes that write to the default writer themselves when they run."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops, train
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import (
    add_to_collection,
    control_dependencies,
    get_collection,
    get_default_session,
)
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.summary.builders import summary_scope

_SUMMARY_OPS = "_SUMMARY_V2"
_INITIALIZERS = "_SUMMARY_WRITER_V2"


class _Current(threading.local):
    writer: Any = None
    condition: Any = False  # a bool, or a function that builds a tensor


_current = _Current()


@contextlib.contextmanager
def _setting(name: str, value: Any) -> Iterator[Any]:
    earlier = getattr(_current, name)
    setattr(_current, name, value)
    try:
        yield value
    finally:
        setattr(_current, name, earlier)


class SummaryWriter:
    """A session's event file. `create_file_writer` makes one; without a `resource` it discards everything."""

    def __init__(self, resource: Tensor | None = None, initializer: Operation | None = None) -> None:
        self._resource, self._initializer = resource, initializer

    def init(self) -> Operation | None:
        """Return the node that opens the file."""
        return self._initializer

    def set_as_default(self) -> None:
        """Send this thread's later summaries here."""
        _current.writer = None if self._resource is None else self

    @contextlib.contextmanager
    def as_default(self) -> Iterator[SummaryWriter]:
        """Send the summaries built in a block here."""
        with _setting("writer", None if self._resource is None else self):
            yield self

    def flush(self) -> Operation:
        """Return a node after which all events are in the file."""
        return ops.no_op() if self._resource is None else raw.FlushSummaryWriter(self._resource)

    def close(self) -> Operation:
        """Return a node that closes the file."""
        return ops.no_op() if self._resource is None else raw.CloseSummaryWriter(self._resource)


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
) -> SummaryWriter:
    """Return a writer for a directory."""
    if logdir is None:
        return SummaryWriter()
    logdir = os.fsdecode(logdir)
    resource = raw.SummaryWriter(shared_name=name or "logdir:" + logdir)
    suffix = ".v2" if filename_suffix is None else filename_suffix
    initializer = raw.CreateSummaryFileWriter(resource, logdir, max_queue or 10, flush_millis or 120_000, suffix)
    add_to_collection(_INITIALIZERS, initializer)
    return SummaryWriter(resource, initializer)


create_summary_file_writer = create_file_writer


def always_record_summaries() -> contextlib.AbstractContextManager[Any]:
    """Make the summaries built in a block write whenever they run."""
    return _setting("condition", True)


def never_record_summaries() -> contextlib.AbstractContextManager[Any]:
    """Make the summaries built in a block write nothing."""
    return _setting("condition", False)


def record_summaries_every_n_global_steps(n: Any, global_step: Any = None) -> contextlib.AbstractContextManager[Any]:
    """Make the summaries built in a block write only when `n` divides the step."""
    step = _step(global_step)
    return _setting("condition", lambda: ops.equal(step % n, 0))


def should_record_summaries() -> Any:
    """Return whether a summary built now would write: a bool, or a tensor."""
    return _current.condition() if callable(_current.condition) else _current.condition


def all_summary_ops() -> list[Tensor]:
    """Return the summary nodes of the default graph."""
    return get_collection(_SUMMARY_OPS)


def summary_writer_initializer_op() -> list[Operation]:
    """Return the nodes that open the default graph's writers."""
    return get_collection(_INITIALIZERS)


def initialize(graph: Any = None, session: Any = None) -> None:
    """Open the writers in a session, and write `graph` to the default one."""
    if ops.executing_eagerly():
        return  # Writers open their files when they are created.
    session = session or get_default_session()
    if _current.writer is None or session is None:
        raise RuntimeError("initialize needs a default summary writer, and a session")
    session.run(summary_writer_initializer_op())
    if graph is not None:
        data = ops.placeholder(dtypes.string)
        session.run(_write_graph(data, 0), {data: _serialized(graph)})


def _step(step: Any) -> Any:
    return train.get_or_create_global_step() if step is None else step


def _record(
    op_type: str, name: str, family: Any, tensor: Any, step: Any, rest: Callable[..., Any], **attrs: Any
) -> Any:
    """Add a node that writes a summary if it should. `rest(tag, value)` gives its inputs after the step."""
    if _current.writer is None:
        return ops.no_op()
    resource, step = _current.writer._resource, ops.cast(_step(step), dtypes.int64)

    def write() -> Tensor:
        with summary_scope(name, family, values=[tensor]) as (tag, scope):
            written = getattr(raw, op_type)(resource, step, *rest(tag, ops.identity(tensor)), name=scope, **attrs)
            with control_dependencies([written]):
                return ops.constant(True)

    def skip() -> Tensor:
        return ops.constant(False)

    condition = should_record_summaries()
    result = (
        (write if condition else skip)() if isinstance(condition, bool) else ops.cond(condition, write, skip, name="")
    )
    add_to_collection(_SUMMARY_OPS, result)
    return result


def scalar(name: str, tensor: Any, family: str | None = None, step: Any = None) -> Any:
    """Write one number."""
    return _record("WriteScalarSummary", name, family, tensor, step, lambda *given: given)


def histogram(name: str, tensor: Any, family: str | None = None, step: Any = None) -> Any:
    """Write how a tensor's values are spread."""
    return _record("WriteHistogramSummary", name, family, tensor, step, lambda *given: given)


def image(
    name: str, tensor: Any, bad_color: Any = None, max_images: int = 3, family: str | None = None, step: Any = None
) -> Any:
    """Write the first images of a batch."""
    color = [255, 0, 0, 255] if bad_color is None else bad_color
    return _record(
        "WriteImageSummary", name, family, tensor, step, lambda *given: (*given, color), max_images=max_images
    )


def audio(
    name: str, tensor: Any, sample_rate: Any, max_outputs: int, family: str | None = None, step: Any = None
) -> Any:
    """Write the first sound clips of a batch."""
    return _record(
        "WriteAudioSummary", name, family, tensor, step, lambda *given: (*given, sample_rate), max_outputs=max_outputs
    )


def generic(name: str, tensor: Any, metadata: Any = None, family: str | None = None, step: Any = None) -> Any:
    """Write a whole tensor, for a TensorBoard plugin to show."""
    serialized = metadata.SerializeToString() if hasattr(metadata, "SerializeToString") else metadata
    serialized = b"" if serialized is None else serialized
    return _record("WriteSummary", name, family, tensor, step, lambda tag, value: (value, tag, serialized))


def _serialized(graph: Any) -> bytes:
    return (graph.as_graph_def(add_shapes=True) if isinstance(graph, Graph) else graph).SerializeToString()


def _write_graph(param: Any, step: Any = None, name: str | None = None) -> Operation:
    """Write a Graph, a GraphDef, or a tensor that holds a serialised one."""
    if _current.writer is None:
        return ops.no_op()
    data = param if isinstance(param, Tensor) else _serialized(param)
    return raw.WriteGraphSummary(_current.writer._resource, ops.cast(_step(step), dtypes.int64), data, name=name)


graph = _write_graph  # `initialize` has a parameter of this name


def import_event(tensor: Any, name: str | None = None) -> Operation:
    """Write a serialised Event."""
    return raw.ImportEvent(_current.writer._resource, tensor, name=name)


def flush(writer: Any = None, name: str | None = None) -> Operation:
    """Return a node after which all of a writer's events are in its file."""
    writer = writer or _current.writer
    return ops.no_op() if writer is None else raw.FlushSummaryWriter(getattr(writer, "_resource", writer), name=name)


def eval_dir(model_dir: Any, name: str | None = None) -> str:
    """Return the directory for the summaries of an evaluation."""
    return os.path.join(model_dir, f"eval_{name}" if name else "eval")
