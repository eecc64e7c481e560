"""`Sequence`, and the workers that read batches ahead of a training loop."""

import contextlib
import functools
import itertools
import multiprocessing
import multiprocessing.pool
import os
import queue
import random
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_POLL_SECONDS = 0.05
_END = object()
_inherited_source: Any = None  # in a worker process, its copy of the generator or Sequence


class Sequence:
    """Batches by number. Subclasses define `__getitem__` and `__len__`."""

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__.")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__.")

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def on_epoch_end(self) -> None:
        """Do whatever is due between passes."""


def is_sequence(value: object) -> bool:
    """Tell whether a value is a `Sequence`, of this Keras or of another."""
    return all(hasattr(value, name) for name in ("__getitem__", "__len__", "on_epoch_end"))


def _initialize_process(source: Any, seed: int | None) -> None:
    global _inherited_source
    _inherited_source = source
    # Otherwise every worker would draw the same augmentations.
    np.random.seed(None if seed is None else (seed + os.getpid()) % 2**32)


def _read_inherited(index: int | None) -> Any:
    return next(_inherited_source) if index is None else _inherited_source[index]


class _Completed:
    """A result that the producer thread computed itself, with the interface of a pool's."""

    def __init__(self, compute: Callable[[], Any]) -> None:
        self._error: BaseException | None = None
        try:
            self._value = compute()
        except BaseException as error:  # The consumer raises it.
            self._error = error

    def get(self) -> Any:
        if self._error is not None:
            raise self._error
        return self._value

    def wait(self, timeout: float) -> None:
        pass

    def ready(self) -> bool:
        return True


class SequenceEnqueuer:
    """Fills a bounded queue from a thread. Subclasses define `_produce`."""

    random_seed: int | None = None

    def __init__(self, sequence: Any, use_multiprocessing: bool = False) -> None:
        self.sequence, self.use_multiprocessing = sequence, use_multiprocessing
        self.workers = 0
        self.queue: queue.Queue[Any] = queue.Queue()
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def is_running(self) -> bool:
        """Tell whether `start` was called, and `stop` was not."""
        return self._thread is not None and not self._stopped.is_set()

    def start(self, workers: int = 1, max_queue_size: int = 10) -> None:
        """Start reading ahead by at most `max_queue_size` batches."""
        self.workers, self.queue, self._stopped = workers, queue.Queue(max_queue_size), threading.Event()
        self._thread = threading.Thread(target=self._run, name="keras-enqueuer", daemon=True)
        self._thread.start()

    def stop(self, timeout: float | None = None) -> None:
        """Stop the workers, and wait for the batch that is being read."""
        self._stopped.set()
        with contextlib.suppress(queue.Empty):
            self.queue.get_nowait()  # This wakes a producer that waits for space.
        if self._thread is not None:
            self._thread.join(timeout)

    def get(self) -> Iterator[Any]:
        """Yield the batches in order, raising what the source raised."""
        while self.is_running() and (result := self.queue.get()) is not _END:
            try:
                batch = result.get()
            except StopIteration:
                return
            if batch is not None:
                yield batch

    def _run(self) -> None:
        self._put(_Completed(self._produce))  # The consumer skips None, and raises an error.
        self._put(_END)

    def _produce(self) -> None:
        raise NotImplementedError

    def _put(self, result: Any) -> bool:
        """Wait for space in the queue. Return False if the enqueuer was stopped meanwhile."""
        while not self._stopped.is_set():
            try:
                self.queue.put(result, timeout=_POLL_SECONDS)
                return True
            except queue.Full:
                continue
        return False

    def _enqueue(self, indices: Any, read: Callable[[Any], Any]) -> None:
        """Read each of `indices`, and return once all have been read."""
        if self.workers == 1 and not self.use_multiprocessing:
            for index in indices:
                result: Any = _Completed(functools.partial(read, index))
                if not self._put(result) or result._error:
                    return
            return
        with self._create_pool() as pool:
            unfinished: list[Any] = []
            for index in indices:
                result = pool.apply_async(_read_inherited if self.use_multiprocessing else read, (index,))
                unfinished = [other for other in unfinished if not other.ready()] + [result]
                if not self._put(result):
                    return
            for result in unfinished:
                while not (result.ready() or self._stopped.is_set()):
                    result.wait(_POLL_SECONDS)

    def _create_pool(self) -> multiprocessing.pool.Pool:
        if not self.use_multiprocessing or "fork" not in multiprocessing.get_all_start_methods():
            self.use_multiprocessing = False
            return multiprocessing.pool.ThreadPool(self.workers)
        # A generator cannot be pickled, so the workers inherit it. They run only the program's own reading code.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=r".*fork\(\)")
            context = multiprocessing.get_context("fork")
            return context.Pool(self.workers, _initialize_process, (self.sequence, self.random_seed))


class OrderedEnqueuer(SequenceEnqueuer):
    """Reads a `Sequence` again and again, calling its `on_epoch_end` between passes."""

    def __init__(self, sequence: Any, use_multiprocessing: bool = False, shuffle: bool = False) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.shuffle = shuffle

    def _produce(self) -> None:
        indices = list(range(len(self.sequence)))
        while indices and not self._stopped.is_set():
            if self.shuffle:
                random.shuffle(indices)
            self._enqueue(indices, self.sequence.__getitem__)
            while not self.queue.empty() and not self._stopped.wait(0.001):
                pass
            if not self._stopped.is_set():
                self.sequence.on_epoch_end()
                if len(self.sequence) != len(indices):
                    indices = list(range(len(self.sequence)))


class GeneratorEnqueuer(SequenceEnqueuer):
    """Reads a generator until it ends. Each worker process has a copy of its own."""

    def __init__(self, sequence: Any, use_multiprocessing: bool = False, random_seed: int | None = None) -> None:
        super().__init__(sequence, use_multiprocessing)
        self.random_seed = random_seed
        self._lock = threading.Lock()

    def _read_next(self, _: None) -> Any:
        with self._lock:  # A generator cannot be advanced by two threads at once.
            return next(self.sequence)

    def _produce(self) -> None:
        self._enqueue(itertools.repeat(None), self._read_next)
