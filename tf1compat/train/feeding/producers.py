"""Queues that hand out file names, numbers or rows, epoch after epoch."""

from typing import Any

from tf1compat import ops, summary
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.io.queues import FIFOQueue
from tf1compat.train.feeding.runners import QueueRunner, add_queue_runner


def _local_variable(value: Any, name: str, **options: Any) -> Any:
    return ops.Variable(value, name=name, trainable=False, collections=[GraphKeys.LOCAL_VARIABLES], **options)


def summarize_fullness(name: str, count: Tensor, capacity: int) -> None:
    """Add the summary that shows how full a queue is."""
    summary.scalar(name, ops.cast(count, dtypes.float32) * (1.0 / capacity))


def match_filenames_once(pattern: Any, name: str | None = None) -> Any:
    """Return a local variable that is initialised with the paths that match `pattern`."""
    with name_scope(name, "matching_filenames", [pattern]) as scope:
        return _local_variable(ops.matching_files(pattern), scope, validate_shape=False)


def limit_epochs(tensor: Any, num_epochs: int | None = None, name: str | None = None) -> Any:
    """Return `tensor` `num_epochs` times, and then raise OutOfRangeError. The count is a local variable."""
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(f"num_epochs must be positive, not {num_epochs}.")
    with name_scope(name, "limit_epochs", [tensor]) as scope:
        epochs = _local_variable(ops.constant(0, dtypes.int64), "epochs")
        with epochs.graph.control_dependencies([epochs.count_up_to(num_epochs)]):
            return ops.identity(tensor, name=scope)


def input_producer(
    input_tensor: Any,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """Return a queue of the rows of `input_tensor`, and list a runner that fills it."""
    with name_scope(name, "input_producer", [input_tensor]):
        rows = ops.convert_to_tensor(input_tensor, name="input_tensor")
        shape = rows.shape[1:].merge_with(element_shape)
        if not shape.is_fully_defined():
            raise ValueError("The rows of `input_tensor` must have a known shape: pass `element_shape`.")
        rows = limit_epochs(ops.random_shuffle(rows, seed=seed) if shuffle else rows, num_epochs)
        queue = FIFOQueue(capacity, [rows.dtype.base_dtype], [shape], shared_name=shared_name, name=name)
        add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])], cancel_op=cancel_op))
        if summary_name is not None:
            summarize_fullness(summary_name, queue.size(), capacity)
        return queue


def string_input_producer(
    string_tensor: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """Return a queue of strings, most often file names."""
    complaint = "string_input_producer needs at least one string"
    if isinstance(string_tensor, list | tuple | str | None) and not string_tensor:
        raise ValueError(complaint)
    with name_scope(name, "input_producer", [string_tensor]) as scope:
        strings = ops.convert_to_tensor(string_tensor, dtypes.string)
        with strings.graph.control_dependencies([ops.Assert(ops.greater(ops.size(strings), 0), [complaint])]):
            strings = ops.identity(strings)
        label = f"fraction_of_{int(capacity)}_full"
        return input_producer(strings, [], num_epochs, shuffle, seed, capacity, shared_name, label, scope, cancel_op)


def range_input_producer(
    limit: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """Return a queue of the integers below `limit`."""
    with name_scope(name, "input_producer", [limit]) as scope:
        label = f"fraction_of_{int(capacity)}_full"
        return input_producer(ops.range(limit), [], num_epochs, shuffle, seed, capacity, shared_name, label, scope)


def slice_input_producer(
    tensor_list: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """Return one row of each tensor, another at every run."""
    with name_scope(name, "input_producer", tensor_list):
        tensors = [ops.convert_to_tensor_or_indexed_slices(tensor) for tensor in tensor_list]
        if not tensors:
            raise ValueError("slice_input_producer needs at least one tensor.")
        index = range_input_producer(
            ops.shape(tensors[0])[0], num_epochs, shuffle, seed, capacity, shared_name
        ).dequeue()
        return [ops.gather(tensor, index) for tensor in tensors]
