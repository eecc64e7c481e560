"""Input functions over arrays and data frames. As in TF, a queue runner feeds them through a queue."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat import ops, summary
from tf1compat.graph import dtypes, errors
from tf1compat.graph.defaults import name_scope
from tf1compat.train.feeding.runners import FeedingQueueRunner, add_queue_runner

# Each feeding run takes the interpreter from the training, so it brings many batches.
_FEED_BATCHES, _FEED_BYTES = 64, 4 << 20


class _ArrayRunner(FeedingQueueRunner):
    def to_proto(self, export_scope: str | None = None) -> None:
        """Stay out of meta graphs, without a warning at every checkpoint."""


def _row_numbers(rows: int, epochs: Any, rng: Any, size: int, count: int) -> Iterator[np.ndarray]:
    """Yield matrices with the row numbers of up to `count` batches. A last, short batch comes alone."""
    pending, held = [np.arange(0)], 0
    for _ in itertools.repeat(None) if epochs is None and rows else range(epochs or 0):
        pending.append(rng.permutation(rows) if rng else np.arange(rows))
        held += rows
        if held >= size * count:
            order, held = np.concatenate(pending), held % (size * count)
            yield from order[: len(order) - held].reshape(-1, count, size)
            pending = [order[len(order) - held :]]
    full, short = np.split(np.concatenate(pending), [held - held % size])
    yield from (part for part in (full.reshape(-1, size), short[None]) if part.size)


def _batches(arrays: list[Any], size: int, epochs: Any, shuffle: bool, capacity: int, threads: int) -> list[Any]:
    """Return a batch of each array.

    The queue holds whole batches, where TF's holds rows. There are as many nodes, since seeded numbers depend on that.
    """
    lengths = {len(array) for array in arrays}
    if len(lengths) > 1:
        raise ValueError(f"The features and labels must be of one length, not of {sorted(lengths)}.")
    if size < 1:
        raise ValueError(f"batch_size must be positive, not {size}.")
    rows, lock = lengths.pop(), threading.Lock()
    arrays = [np.arange(rows), *arrays]
    types = [dtypes.string if array.dtype.kind in "OSU" else dtypes.as_dtype(array.dtype) for array in arrays]
    count = int(np.clip(_FEED_BYTES // (size * sum(array[:1].nbytes for array in arrays) + 1), 1, _FEED_BATCHES))
    # No seed applies, as TF starts at a random row: short trainings must not all see the same batches.
    rng = np.random.default_rng() if shuffle else None
    # In TF each thread reads all the epochs.
    numbers = _row_numbers(rows, epochs and epochs * threads, rng, size, count)

    def feed(sources: list[Any]) -> dict[Any, Any]:
        with lock:
            index = next(numbers, None)
        if index is None:
            raise errors.OutOfRangeError(None, None, f"All {epochs} epochs have been read.")
        return {source: array[index] for source, array in zip(sources, arrays)}

    with name_scope("enqueue_input"):
        queue = ops.FIFOQueue(2 * count, types, name="random_shuffle_queue" if shuffle else "fifo_queue")
        sources = [[ops.placeholder(dtype) for dtype in types] for _ in range(threads)]
        feeders = [functools.partial(feed, each) for each in sources]
        add_queue_runner(_ArrayRunner(queue, [queue.enqueue_many(each) for each in sources], feed_fns=feeders))
        fill = ops.cast(ops.maximum(0, queue.size() - 0), dtypes.float32) * (1 / (2 * count))
        reserve = capacity // 4 if shuffle else 0
        summary.scalar(f"queue/{queue.name}fraction_over_{reserve}_of_{capacity - reserve}_full", fill)
        ops.no_op("batch_size")
    batch = queue.dequeue()
    for tensor, array in zip(batch, arrays):
        tensor.set_shape([size if epochs is None else None, *array.shape[1:]])
    return list(batch)[1:]


def _input_fn(x: Any, y: Any, size: int, epochs: Any, shuffle: Any, capacity: int, threads: int) -> Callable[[], Any]:
    if not isinstance(shuffle, bool):
        raise ValueError(f"shuffle must be given, as True for training or False for prediction, not as {shuffle!r}.")

    def input_fn() -> Any:
        if not isinstance(x, dict | np.ndarray):
            raise TypeError(f"x must be an array or a dict of arrays, not a {type(x).__name__}.")
        groups = [x] if y is None else [x, y]
        keys = [sorted(group) if isinstance(group, dict) else None for group in groups]
        if [] in keys:
            raise ValueError("A dict of features or labels cannot be empty.")
        if len(keys) == 2 and (twice := set(keys[0] or ()) & set(keys[1] or ())):
            raise ValueError(f"{sorted(twice)} are both features and labels.")
        arrays = [
            np.asarray(array)
            for group, names in zip(groups, keys)
            for array in ([group[name] for name in names] if names else [group])
        ]
        batches = iter(_batches(arrays, size, epochs, shuffle, capacity, threads))
        parts = tuple({name: next(batches) for name in names} if names else next(batches) for names in keys)
        return parts[0] if y is None else parts

    return input_fn


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    """Return an input_fn that gives batches of `x` and `y`, each an array or a dict of arrays."""
    return _input_fn(x, y, batch_size, num_epochs, shuffle, queue_capacity, num_threads)


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int | None = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> Callable[[], Any]:
    """Return an input_fn that gives batches of the columns of a DataFrame `x`, and of a Series or DataFrame `y`."""

    def columns(frame: Any) -> Any:
        if hasattr(frame, "columns"):
            return {name: np.array(frame[name]) for name in frame.columns}
        return np.array(frame)

    if y is not None:
        if target_column in x:
            raise ValueError(f"x has a column named '{target_column}': pass another target_column.")
        if not np.array_equal(x.index, y.index):
            raise ValueError("x and y must have the same index.")
    capacity = (4 if shuffle else 1) * len(x) if queue_capacity is None else queue_capacity
    return _input_fn(
        columns(x), None if y is None else columns(y), batch_size, num_epochs, shuffle, capacity, num_threads
    )
