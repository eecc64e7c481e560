"""Runs a stream on a thread, so that it overlaps the training step and an interrupted run loses nothing."""

import collections
import threading
from typing import Any

from tf1compat.graph import errors
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.datasets.blocks import BLOCK_BYTES, Block, Stream
from tf1compat.kernels.io.handles import background_work, exiting, idle, wait

_AUTOTUNED = 2
_MOST_EAGER_ITEMS = 64
_IDLE_SECONDS = 0.5  # An idle thread ends, so that it keeps no dropped session alive.


class Worker:
    """Keeps `ahead` elements ready, from the first request on. An `eager` one may keep a block's worth more."""

    def __init__(self, stream: Stream, ahead: int, eager: bool) -> None:
        self._stream: Stream | None = stream
        self._ahead, self._eager = _AUTOTUNED if ahead < 0 else ahead, eager
        self._changed = threading.Condition(threading.Lock())
        self._items: collections.deque[tuple[Any, int]] = collections.deque()  # each with its bytes
        self._held = self._bytes = self._requests = 0
        self._block, self._position = Block((), 0), 0
        self._running = False
        self._fatal: Any = None
        self.given = 0  # elements and errors, by `next_element`

    def _wanted(self) -> bool:
        if (asked := bool(self._requests and not self._items)) or exiting.is_set():
            return asked
        if self._held < self._ahead:
            return True
        return self._eager and self._bytes < BLOCK_BYTES and len(self._items) < _MOST_EAGER_ITEMS

    def _produce(self, stream: Stream) -> Any:
        try:
            return next(stream, None)
        except errors.OpError as error:
            self._fatal = error
        except BaseException as error:
            cls = errors.ResourceExhaustedError if isinstance(error, MemoryError) else errors.InternalError
            self._fatal = cls(None, None, f"The input pipeline failed with {error!r}")
            self._fatal.__cause__ = error
        return None

    def _check_ending(self) -> None:
        """Keep a stream that broke off from passing for one that ended."""
        if self._fatal is not None:
            raise self._fatal.with_traceback(None)

    def _work(self) -> None:
        # Letting go of a stopped stream frees its executables, which is work inside XLA too.
        with background_work():
            self._keep_ready()

    def _keep_ready(self) -> None:
        while True:
            with idle(), self._changed:
                self._changed.wait_for(lambda: self._stream is None or self._wanted(), _IDLE_SECONDS)
                if (stream := self._stream) is None or not self._wanted():
                    self._running = False
                    return
            item = self._produce(stream)
            del stream
            size = item.size * item.element_bytes() if isinstance(item, Block) else BLOCK_BYTES
            with self._changed:
                if item is None:
                    self._stream = None
                elif self._stream is not None:
                    self._items.append((item, size))
                    self._held, self._bytes = self._held + getattr(item, "size", 1), self._bytes + size
                if self._requests:
                    self._changed.notify_all()

    def _rouse(self) -> None:
        if self._running:
            self._changed.notify_all()
        elif self._stream is not None:
            self._running = True
            threading.Thread(target=self._work, name="tf.data worker", daemon=True).start()

    def _await_item(self, run: KernelContext | None) -> None:
        self._requests += 1
        try:
            self._rouse()
            if run is None:
                with idle():
                    self._changed.wait()
            else:
                wait(self._changed, run)
        finally:
            self._requests -= 1

    def _pop(self) -> Any:
        item, size = self._items.popleft()
        self._held, self._bytes = self._held - getattr(item, "size", 1), self._bytes - size
        if self._held < self._ahead or (self._eager and not self._items):
            self._rouse()
        return item

    def start(self) -> None:
        """Begin to read ahead before the first request."""
        with self._changed:
            self._rouse()

    def next_item(self) -> Any:
        """Return the next block or error, or None at the end."""
        with self._changed:
            while not self._items and self._stream is not None:
                self._await_item(None)
            if self._items:
                return self._pop()
            self._check_ending()
            return None

    def next_element(self, run: KernelContext) -> list[Any] | None:
        """Return the next element, or None at the end. An error is raised."""
        with self._changed:
            while self._position == self._block.size:
                if self._items:
                    if not isinstance(item := self._pop(), Block):
                        self.given += 1
                        raise item
                    self._block, self._position = item, 0
                elif self._stream is None:
                    self._check_ending()
                    return None
                else:
                    self._await_item(run)
            self._position += 1
            self.given += 1
            return self._block.row(self._position - 1)

    def stop(self) -> None:
        """End the stream, and wake whoever waits for it."""
        with self._changed:
            stream, self._stream = self._stream, None
            self._items.clear()
            self._changed.notify_all()
        del stream  # Its clean-up, which may be a user's, runs outside the lock.


def prefetch_stream(stream: Stream, buffer_size: int, start: bool = False) -> Stream:
    """Return `stream`, read ahead on a thread from the first request on, or with `start` at once."""
    worker = Worker(stream, buffer_size, eager=False)
    if start:
        worker.start()
    return _drain(worker)


def _drain(worker: Worker) -> Stream:
    try:
        yield from iter(worker.next_item, None)
    finally:
        worker.stop()
