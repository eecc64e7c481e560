"""Batches of examples that share a bucket, through queues."""

import itertools
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, errors
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.io.queues import FIFOQueue, PaddingFIFOQueue
from tf1compat.train.feeding.batching import Examples, arranged_like, listed, run_if
from tf1compat.train.feeding.producers import summarize_fullness
from tf1compat.train.feeding.runners import QueueRunner, add_queue_runner

_ENDINGS = (errors.OutOfRangeError, errors.CancelledError)


def _per_bucket(value: Any, count: int, label: str) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple) else [value] * count
    if len(values) != count:
        raise ValueError(f"As a list, {label} must have an entry for each of the {count} buckets.")
    return values


def _arranged(tensors: Any, batch: list[Any]) -> Any:
    return arranged_like(tensors, batch) if isinstance(tensors, dict) else batch


def bucket(
    tensors: Any,
    which_bucket: Any,
    batch_size: Any,
    num_buckets: int,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Return the number of a bucket, and a batch of the examples that `which_bucket` sent to it."""
    sizes = _per_bucket(batch_size, num_buckets, "batch_size")
    capacities = _per_bucket(
        capacity if bucket_capacities is None else bucket_capacities, num_buckets, "bucket_capacities"
    )
    with name_scope(name, "bucket", listed(tensors)) as scope:
        examples = Examples([tensors], keep_input, many=False)
        shapes = examples.shapes(shapes)
        queue_class = PaddingFIFOQueue if dynamic_pad else FIFOQueue
        queues = [
            queue_class(
                room,
                examples.dtypes,
                shapes,
                shared_name=shared_name and f"{shared_name}_{i}",
                name=f"bucket_queue_{i}",
            )
            for i, room in enumerate(capacities)
        ]
        known = {constant_value(ops.convert_to_tensor(size)) for size in sizes}
        lead = TensorShape([None if allow_smaller_final_batch or len(known) > 1 else known.pop()])
        batches = PaddingFIFOQueue(
            capacity,
            [dtypes.int32, *examples.dtypes],
            [TensorShape([]), *(lead.concatenate(shape) for shape in shapes)],
            shared_name=shared_name,
            name="top_queue",
        )
        chosen = FIFOQueue.from_list(ops.cast(which_bucket, dtypes.int32), list(queues))
        sort = run_if(examples.keep, lambda: chosen.enqueue(examples.rows[0]))
        close, cancel = [ops.group(*(queue.close(at_once) for queue in queues)) for at_once in (False, True)]
        add_queue_runner(QueueRunner(queues[0], [sort] * num_threads, close, cancel, _ENDINGS))
        forwards = []
        for index, (queue, size) in enumerate(zip(queues, sizes)):
            batch = (queue.dequeue_up_to if allow_smaller_final_batch else queue.dequeue_many)(size)
            forwards.append(batches.enqueue([index, *(batch if isinstance(batch, list) else [batch])]))
        add_queue_runner(QueueRunner(batches, forwards, queue_closed_exception_types=_ENDINGS))
        summarize_fullness(f"bucket/top_queue/fraction_of_{int(capacity)}_full", batches.size(), capacity)
        number, *dequeued = batches.dequeue(name=scope)
        return number, _arranged(tensors, examples.restore(dequeued))


def bucket_by_sequence_length(
    input_length: Any,
    tensors: Any,
    batch_size: Any,
    bucket_boundaries: Any,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Return the lengths and the tensors of a batch of examples whose lengths lie between two boundaries."""
    if not isinstance(bucket_boundaries, list | tuple) or not all(isinstance(b, int) for b in bucket_boundaries):
        raise TypeError(f"bucket_boundaries must be a list of integers, not {bucket_boundaries}.")
    if not bucket_boundaries or any(a >= b for a, b in itertools.pairwise(bucket_boundaries)):
        raise ValueError(f"bucket_boundaries must rise, and not be empty: {bucket_boundaries}")
    with name_scope(name, "bucket_by_sequence_length", [input_length, *listed(tensors)]) as scope:
        length = ops.convert_to_tensor(input_length, dtypes.int32, "input_length")
        which = ops.reduce_sum(ops.cast(ops.less_equal(bucket_boundaries, length), dtypes.int32))
        _, (lengths, *batch) = bucket(
            [length, *listed(tensors)],
            which,
            batch_size,
            len(bucket_boundaries) + 1,
            num_threads,
            capacity,
            bucket_capacities,
            None if shapes is None else [TensorShape([]), *shapes],
            dynamic_pad,
            allow_smaller_final_batch,
            keep_input,
            shared_name,
            scope,
        )
        return lengths, _arranged(tensors, batch)
