"""`tf.train.batch` and its kin: a queue, a runner that fills it with examples, and batches taken from it."""

import functools
from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.io.queues import FIFOQueue, PaddingFIFOQueue, QueueBase, RandomShuffleQueue
from tf1compat.ops.raw_ops import raw
from tf1compat.train.feeding.producers import summarize_fullness
from tf1compat.train.feeding.runners import QueueRunner, add_queue_runner


def listed(tensors: Any) -> list[Any]:
    """Return an example's tensors; those of a dictionary in the order of its keys."""
    return [tensors[key] for key in sorted(tensors, key=str)] if isinstance(tensors, dict) else list(tensors)


def arranged_like(original: Any, tensors: Sequence[Any]) -> Any:
    """Undo `listed`, except that a list of one becomes its tensor."""
    if isinstance(original, dict):
        return dict(zip(sorted(original, key=str), tensors))
    return tensors[0] if len(tensors) == 1 else list(tensors)


def run_if(keep: Tensor, action: Any) -> Any:
    """Return the op that `action` builds, to be run only where `keep` holds."""
    known = constant_value(keep)
    if known is None:
        return ops.cond(keep, action, ops.no_op)
    return action() if known else ops.no_op()


class Examples:
    """Lists of tensors that go into one queue. A sparse tensor waits in a table, and its number is queued."""

    def __init__(self, sources: Sequence[Any], keep_input: Any, many: bool) -> None:
        rows = [[ops.convert_to_tensor_or_indexed_slices(t) for t in listed(source)] for source in sources]
        if not rows or not rows[0]:
            raise ValueError("Expected at least one tensor to batch.")
        self.keep, self._many = ops.convert_to_tensor(keep_input), many
        if self.keep.shape.ndims is None or self.keep.shape.ndims > many:
            raise ValueError("`keep_input` must be a scalar, or with enqueue_many=True a vector.")
        self._tables: dict[int, tuple[Any, Any, Any]] = {}
        self.rows = [[self._dense(index, tensor) for index, tensor in enumerate(row)] for row in rows]
        self.dtypes = [tensor.dtype.base_dtype for tensor in self.rows[0]]
        if any([tensor.dtype.base_dtype for tensor in row] != self.dtypes for row in self.rows):
            raise TypeError(f"Every list of tensors must have the types of the first, {self.dtypes}.")

    def _dense(self, index: int, tensor: Any) -> Tensor:
        if not isinstance(tensor, ops.SparseTensor):
            return tensor
        table = self._tables.get(index, [None])[0]

        def store(part: Any) -> Tensor:
            nonlocal table
            add = raw.AddManySparseToTensorsMap if self._many else raw.AddSparseToTensorsMap
            numbers = add(part.indices, part.values, part.dense_shape, shared_name=table)
            table = table or numbers.op.name
            return numbers

        if constant_value(self.keep) is not None and constant_value(self.keep).all():
            numbers = store(tensor)
        elif self.keep.shape.ndims:
            kept = ops.sparse_retain(tensor, ops.gather(self.keep, tensor.indices[:, 0]))
            numbers = store(kept)
        else:
            unused = ops.fill(tensor.dense_shape[: int(self._many)], ops.constant(-1, dtypes.int64))
            numbers = ops.cond(self.keep, lambda: store(tensor), lambda: unused)
            numbers.set_shape([None] * self._many)
        rank = tensor.shape.ndims
        self._tables[index] = table, tensor.dtype, rank and rank + (not self._many)
        return ops.expand_dims(numbers, -1)

    def shapes(self, given: Any, dynamic_pad: bool = False) -> Any:
        """Return the shapes of one example, unless they are `given`."""
        if given is not None:
            return given
        if self._many and any(tensor.shape.ndims is None for row in self.rows for tensor in row):
            raise ValueError("With enqueue_many=True, the rank of every tensor must be known.")
        each = ([tensor.shape[int(self._many) :] for tensor in column] for column in zip(*self.rows))
        pairs = [(shapes[0], functools.reduce(TensorShape.merge_with, shapes)) for shapes in each]
        # TF pads to the first source's shape, and only checks the others against it.
        return [first if dynamic_pad and first.rank is not None else merged for first, merged in pairs]

    def enqueue(self, queue: QueueBase, row: list[Tensor]) -> Any:
        """Return the op that puts one list's kept examples into `queue`."""
        add = queue.enqueue_many if self._many else queue.enqueue
        if self.keep.shape.ndims:
            sides = ops.cast(self.keep, dtypes.int32)
            return add([ops.dynamic_partition(tensor, sides, 2)[1] for tensor in row])
        return run_if(self.keep, lambda: add(row))

    def restore(self, dequeued: Any) -> list[Any]:
        """Return a batch's tensors, with the sparse ones taken from their tables."""
        batch = list(dequeued) if isinstance(dequeued, list | tuple) else [dequeued]
        for index, (table, dtype, rank) in self._tables.items():
            parts = raw.TakeManySparseFromTensorsMap(ops.squeeze(batch[index], [1]), dtype=dtype, shared_name=table)
            parts[0].set_shape([None, rank])
            parts[2].set_shape([rank])
            batch[index] = ops.SparseTensor(*parts)
        # Fetching any part of a batch takes its sparse tensors out of their tables.
        taken = [batch[index].indices.op for index in self._tables]

        def after(tensor: Tensor) -> Tensor:
            with tensor.graph.control_dependencies(taken):
                return ops.identity(tensor, name="control_dependency")

        return [
            ops.SparseTensor(*map(after, t.components()))
            if isinstance(t, ops.SparseTensor)
            else after(t)
            if taken
            else t
            for t in batch
        ]


def _batch(
    default_name: str,
    *,
    batch_size: Any,
    capacity: int,
    enqueue_many: bool,
    shapes: Any,
    allow_smaller_final_batch: bool,
    shared_name: str | None,
    name: str | None,
    tensors: Any = None,
    tensors_list: Any = None,
    keep_input: Any = True,
    num_threads: int = 1,
    dynamic_pad: bool = False,
    min_after_dequeue: int | None = None,
    seed: int | None = None,
) -> Any:
    sources = [tensors] if tensors_list is None else list(tensors_list)
    if len({frozenset(source) if isinstance(source, dict) else None for source in sources}) > 1:
        raise ValueError("The items of tensors_list must all be lists, or dictionaries with the same keys.")
    if min_after_dequeue is not None and capacity <= min_after_dequeue:
        raise ValueError(f"capacity {capacity} must be bigger than min_after_dequeue {min_after_dequeue}.")
    with name_scope(name, default_name, [*(t for source in sources for t in listed(source)), keep_input]) as scope:
        examples = Examples(sources, keep_input, enqueue_many)
        layout = {"dtypes": examples.dtypes, "shapes": examples.shapes(shapes, dynamic_pad), "shared_name": shared_name}
        queue: QueueBase
        if min_after_dequeue is None:
            queue = (PaddingFIFOQueue if dynamic_pad else FIFOQueue)(capacity, **layout)
        else:
            queue = RandomShuffleQueue(capacity, min_after_dequeue, seed=seed, **layout)
        add_queue_runner(QueueRunner(queue, [examples.enqueue(queue, row) for row in examples.rows] * num_threads))
        if min_after_dequeue is None:
            summarize_fullness(f"fraction_of_{int(capacity)}_full", queue.size(), capacity)
        else:
            room, spare = capacity - min_after_dequeue, ops.maximum(0, queue.size() - min_after_dequeue)
            summarize_fullness(f"fraction_over_{int(min_after_dequeue)}_of_{int(room)}_full", spare, room)
        dequeue = queue.dequeue_up_to if allow_smaller_final_batch else queue.dequeue_many
        return arranged_like(sources[0], examples.restore(dequeue(batch_size, name=scope)))


def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Return batches of `tensors`, in order."""
    return _batch("batch", **locals())


def maybe_batch(
    tensors: Any,
    keep_input: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batch the examples for which `keep_input` holds."""
    return _batch("batch", **locals())


def batch_join(
    tensors_list: Any,
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Return batches drawn from several sources, each with its own thread."""
    return _batch("batch_join", **locals())


def maybe_batch_join(
    tensors_list: Any,
    keep_input: Any,
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batch the examples of several sources for which `keep_input` holds."""
    return _batch("batch_join", **locals())


def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Return batches of `tensors`, in random order."""
    return _batch("shuffle_batch", **locals())


def maybe_shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    keep_input: Any,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Shuffle and batch the examples for which `keep_input` holds."""
    return _batch("shuffle_batch", **locals())


def shuffle_batch_join(
    tensors_list: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Return shuffled batches drawn from several sources."""
    return _batch("shuffle_batch_join", **locals())


def maybe_shuffle_batch_join(
    tensors_list: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    keep_input: Any,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Shuffle and batch the examples of several sources for which `keep_input` holds."""
    return _batch("shuffle_batch_join", **locals())
