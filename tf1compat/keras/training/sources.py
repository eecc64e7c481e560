"""Where batches come from: arrays, generators, `Sequence`s, data sets and tensors."""

import contextlib
import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tf1compat import data, ops
from tf1compat.data.eager_iterators import EagerIterator
from tf1compat.graph import errors, nest
from tf1compat.graph.defaults import executing_eagerly, get_default_graph
from tf1compat.keras.engine import state
from tf1compat.keras.training.arrays import count_samples
from tf1compat.keras.utils.enqueuers import GeneratorEnqueuer, OrderedEnqueuer, is_sequence

Feed = list[Any]  # an array, or None, for each input of a model's function
Prepare = Callable[[Any, Any, Any], Feed]  # from x, y and sample_weight


class WorkerOptions(NamedTuple):
    """How a generator or `Sequence` is read ahead."""

    max_queue_size: int = 10
    workers: int = 1
    use_multiprocessing: bool = False


class BatchSource:
    """The batches of each epoch. A count is None where it is unknown."""

    sample_count: int | None = None
    step_count: int | None = None
    batch_size: int | None = None
    reports_sizes = True  # False where Keras counts each batch as one sample

    def iterate_epoch(self) -> Iterator[tuple[Feed, int]]:
        """Yield the feed and the size of each batch."""
        raise NotImplementedError

    def rewind(self) -> None:
        """Make the next epoch start with the first batch, if the source can do so."""

    def close(self) -> None:
        """Stop any workers."""


class ArraySource(BatchSource):
    """Slices of arrays. With `step_count`, the slices continue from one epoch to the next."""

    compounds_shuffles = False  # Standalone Keras shuffles the previous epoch's order, and tf.keras a fresh one.
    _previous_order: np.ndarray | None = None

    def __init__(self, arrays: Feed, batch_size: int | None, step_count: int | None, shuffle: bool | str) -> None:
        self.arrays, self.shuffle, self.step_count = arrays, shuffle, step_count
        self._length = count_samples(arrays)
        if step_count is None:
            if self._length is None:
                raise ValueError("The model's inputs are tensors, so the number of steps must be given.")
            self.sample_count = self._length
        self.batch_size = batch_size or (32 if step_count is None else None)
        self._endless = (batch for _ in itertools.count() for batch in self._iterate_once())

    def _shuffle_indices(self, length: int, batch_size: int) -> np.ndarray:
        indices = (
            self._previous_order if self.compounds_shuffles and self._previous_order is not None else np.arange(length)
        )
        self._previous_order = indices
        # HDF5 needs ascending indices, so "batch" shuffles whole batches and leaves the remainder last.
        np.random.shuffle(
            indices[: length - length % batch_size].reshape(-1, batch_size) if self.shuffle == "batch" else indices
        )
        return indices

    def _iterate_once(self) -> Iterator[tuple[Feed, int]]:
        length, size = self._length, self.batch_size
        if not length or size is None:
            yield self.arrays, 1 if length is None else length
            return
        indices = self._shuffle_indices(length, size) if self.shuffle else None
        for start in range(0, length, size):
            rows = slice(start, start + size) if indices is None or size >= length else indices[start : start + size]
            yield [_take_rows(array, rows) for array in self.arrays], min(size, length - start)

    def iterate_epoch(self) -> Iterator[tuple[Feed, int]]:
        return self._iterate_once() if self.step_count is None else itertools.islice(self._endless, self.step_count)


def split_source(source: BatchSource, fraction: float) -> tuple[ArraySource, ArraySource]:
    """Return a source for training, and one for validation on the last `fraction` of the samples."""
    if not isinstance(source, ArraySource):
        raise ValueError("`validation_split` needs arrays: it is not supported for data sets, generators or tensors.")
    boundary = int((count_samples(source.arrays) or 0) * (1.0 - fraction))
    first, last = ([_take_rows(a, rows) for a in source.arrays] for rows in (slice(boundary), slice(boundary, None)))
    size = source.batch_size
    return ArraySource(first, size, source.step_count, source.shuffle), ArraySource(last, size, None, False)


def _take_rows(array: Any, rows: slice | np.ndarray) -> Any:
    if array is None:
        return None
    if isinstance(rows, slice):
        return array[rows]
    return array.take(rows, 0) if type(array) is np.ndarray and array.flags.c_contiguous else array[rows]


def unpack_batch(batch: Any, is_prediction: bool) -> tuple[Any, Any, Any]:
    """Return the inputs, targets and sample weights in what a generator or data set gave."""
    if isinstance(batch, tuple) or (isinstance(batch, list) and not is_prediction):
        if not 1 <= len(batch) <= 3:
            raise ValueError(f"A batch must be (x,), (x, y) or (x, y, sample_weight), got {len(batch)} items.")
        padded = [*batch, None, None]
        return padded[0], padded[1], padded[2]
    return batch, None, None


class _StreamSource(BatchSource):
    """Batches that come one at a time, in the program's own structure."""

    def __init__(self, step_count: int | None, prepare: Prepare, is_prediction: bool) -> None:
        self.step_count = None if step_count is None else int(np.ceil(step_count))
        self._prepare, self._is_prediction = prepare, is_prediction
        self._batches: Iterator[Any] | None = None
        self._restarts = step_count is None

    def _open(self) -> Iterator[Any]:
        raise NotImplementedError

    def peek(self) -> None:
        """Prepare the first batch without consuming it, which builds and compiles a model that awaits its inputs."""
        batches = self._batches or self._open()
        first = list(itertools.islice(batches, 1))
        for batch in first:
            self._prepare(*unpack_batch(batch, self._is_prediction))
        self._batches = itertools.chain(first, batches)

    def iterate_epoch(self) -> Iterator[tuple[Feed, int]]:
        batches = self._batches or self._open()
        self._batches = None if self._restarts else batches
        for batch in itertools.islice(batches, self.step_count):
            feed = self._prepare(*unpack_batch(batch, self._is_prediction))
            first = next((array for array in feed if array is not None), None)
            yield feed, first.shape[0] if self.reports_sizes and first is not None else 1


class GeneratorSource(_StreamSource):
    """A generator or a `Sequence`, read ahead by workers."""

    def __init__(
        self,
        generator: Any,
        step_count: int | None,
        prepare: Prepare,
        is_prediction: bool,
        shuffle: bool,
        options: WorkerOptions,
    ) -> None:
        if step_count is None:
            if not is_sequence(generator):
                raise ValueError("A generator that is not a keras.utils.Sequence needs the number of steps.")
            step_count = len(generator)
        super().__init__(step_count, prepare, is_prediction)
        self._generator, self._shuffle, self._options = generator, shuffle, options
        self._cleanup = contextlib.ExitStack()

    def _open(self) -> Iterator[Any]:
        generator, options = self._generator, self._options
        if not options.workers:
            return _repeat_sequence(generator) if is_sequence(generator) else generator
        enqueuer = (
            OrderedEnqueuer(generator, options.use_multiprocessing, self._shuffle)
            if is_sequence(generator)
            else GeneratorEnqueuer(generator, options.use_multiprocessing)
        )
        enqueuer.start(options.workers, options.max_queue_size)
        self._cleanup.callback(enqueuer.stop)
        return enqueuer.get()

    def rewind(self) -> None:
        if is_sequence(self._generator):
            self.close()

    def close(self) -> None:
        self._cleanup.close()
        self._batches = None


def _repeat_sequence(sequence: Any) -> Iterator[Any]:
    while len(sequence):
        yield from sequence


class TensorSource(_StreamSource):
    """A data set, one of its iterators, or symbolic tensors."""

    reports_sizes = False

    def __init__(self, source: Any, step_count: int | None, prepare: Prepare, is_prediction: bool) -> None:
        if step_count is None and not isinstance(source, data.Dataset):
            raise ValueError("Iterators and symbolic tensors need the number of steps.")
        super().__init__(step_count, prepare, is_prediction)
        self._initializer, self._is_dataset = None, isinstance(source, data.Dataset)
        self._eager_source = source if executing_eagerly() and is_dataset(source) else None
        if self._eager_source is not None:
            return
        if isinstance(source, data.Dataset):
            source = data.make_initializable_iterator(source)
            self._initializer = source.initializer
        self._element = source.get_next() if isinstance(source, data.Iterator) else source
        self._graph = get_default_graph()

    def _open(self) -> Iterator[Any]:
        if self._eager_source is not None:
            yield from (nest.map_structure(np.asarray, batch) for batch in self._eager_source)
            return
        with self._graph.as_default():
            session = state.get_session()
        if self._initializer is not None:
            session.run(self._initializer)
        leaves = nest.flatten(self._element)
        tensors = [leaf for leaf in leaves if ops.is_tensor(leaf)]
        while True:
            try:
                values = iter(session.run(tensors))
            except errors.OutOfRangeError:
                return
            yield nest.pack_sequence_as(self._element, [next(values) if ops.is_tensor(x) else x for x in leaves])

    def rewind(self) -> None:
        if self._is_dataset:
            self._batches = None


def is_generator(value: object) -> bool:
    """Tell whether a value yields batches."""
    if isinstance(value, np.ndarray | list | tuple | dict) or is_dataset(value):
        return False
    return inspect.isgenerator(value) or is_sequence(value) or hasattr(value, "__next__")


def is_dataset(value: object) -> bool:
    """Tell whether a value is a data set or one of its iterators."""
    return isinstance(value, data.Dataset | data.Iterator | EagerIterator)


def has_symbolic_tensors(value: object) -> bool:
    """Tell whether an argument such as `x` holds tensors that have no value yet."""
    items = value.values() if isinstance(value, dict) else value[:16] if isinstance(value, list | tuple) else [value]
    return any(type(item) is not np.ndarray and state.is_symbolic(item) for item in items)
