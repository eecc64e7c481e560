"""`slim.parallel_reader`: several readers that fill one queue."""

from typing import Any

from tf1compat import gfile, ops, summary, train
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dtypes import float32, string


class ParallelReader:
    """A reader made of `num_readers` others, each with a thread, whose records meet in `common_queue`."""

    def __init__(self, reader_class: Any, common_queue: Any, num_readers: int = 4, reader_kwargs: Any = None) -> None:
        if list(common_queue.dtypes) != [string, string]:
            raise TypeError("common_queue must hold two strings: a key and a value.")
        self._readers = [reader_class(**(reader_kwargs or {})) for _ in range(num_readers)]
        self.common_queue, self.num_readers = common_queue, num_readers

    def _start(self, queue: Any) -> None:
        enqueues = [self.common_queue.enqueue(reader.read(queue)) for reader in self._readers]
        train.add_queue_runner(train.QueueRunner(self.common_queue, enqueues))

    def read(self, queue: Any, name: str | None = None) -> Any:
        """Return the next key and value from the files that `queue` names."""
        self._start(queue)
        return self.common_queue.dequeue(name=name)

    def read_up_to(self, queue: Any, num_records: Any, name: str | None = None) -> Any:
        """Return up to `num_records` keys and values."""
        self._start(queue)
        return self.common_queue.dequeue_up_to(num_records, name)

    def num_records_produced(self, name: str | None = None) -> Any:
        """Return how many records the readers have read."""
        return ops.add_n([reader.num_records_produced() for reader in self._readers], name=name)

    def num_work_units_completed(self, name: str | None = None) -> Any:
        """Return how many files the readers have finished."""
        return ops.add_n([reader.num_work_units_completed() for reader in self._readers], name=name)


def get_data_files(data_sources: Any) -> list[str]:
    """Return the files for a name or pattern, or for a list of them."""
    if isinstance(data_sources, list | tuple):
        found = [name for source in data_sources for name in get_data_files(source)]
    else:
        found = gfile.Glob(data_sources) if set(data_sources) & set("*?[") else [data_sources]
    if not found:
        raise ValueError(f"No file matches {data_sources!r}")
    return found


def parallel_read(
    data_sources: Any,
    reader_class: Any,
    num_epochs: int | None = None,
    num_readers: int = 4,
    reader_kwargs: Any = None,
    shuffle: bool = True,
    dtypes: Any = None,
    capacity: int = 256,
    min_after_dequeue: int = 128,
    seed: int | None = None,
    scope: str | None = None,
) -> Any:
    """Return the next key and value that several readers find in some files."""
    files, dtypes = get_data_files(data_sources), dtypes or [string, string]
    with name_scope(scope, "parallel_read"):
        names = train.string_input_producer(files, num_epochs, shuffle, seed, name="filenames")
        queue: Any
        if shuffle:
            queue = ops.RandomShuffleQueue(capacity, min_after_dequeue, dtypes, seed=seed, name="common_queue")
        else:
            queue = ops.FIFOQueue(capacity, dtypes, name="common_queue")
        summary.scalar(f"fraction_of_{capacity}_full", ops.cast(queue.size(), float32) * (1 / capacity))
        return ParallelReader(reader_class, queue, num_readers, reader_kwargs).read(names)


def single_pass_read(data_sources: Any, reader_class: Any, reader_kwargs: Any = None, scope: str | None = None) -> Any:
    """Return the next key and value of one pass through some files, in order."""
    files = get_data_files(data_sources)
    with name_scope(scope, "single_pass_read"):
        names = train.string_input_producer(files, 1, shuffle=False, capacity=1, name="filenames")
        return reader_class(**(reader_kwargs or {})).read(names)
