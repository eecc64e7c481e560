"""Blocking queues of tuples of tensors."""

import collections
import contextlib
import heapq
import itertools
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import kernel
from tf1compat.graph.shapes import compatible
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import EFFECT, box, invalid, shared_resource, snapshot, unbox, wait
from tf1compat.kernels.io.stacking import stack_padded, zero_of
from tf1compat.kernels.random.philox import Stream
from tf1compat.kernels.shape_rules import scalar_shapes

Element = tuple[Any, ...]


class _Line:
    """The threads at one end of a queue. They are served in order of arrival, each to its end."""

    def __init__(self, lock: threading.Lock) -> None:
        self.changed = threading.Condition(lock)
        self._waiting: collections.deque[object] = collections.deque()

    @contextlib.contextmanager
    def turn(self, run: KernelContext) -> Iterator[None]:
        ticket = object()
        with self.changed:
            self._waiting.append(ticket)
            try:
                while self._waiting[0] is not ticket:
                    wait(self.changed, run)
                yield
            finally:
                self._waiting.remove(ticket)
                if self._waiting:
                    self.changed.notify_all()


class Queue:
    """A first-in, first-out queue. Subclasses choose another order."""

    reserve = 0  # how many elements stay until the queue is closed

    def __init__(self, name: str, attrs: dict[str, Any]) -> None:
        self.name, self.attrs = name, attrs
        self.dtypes = [dtype.numpy for dtype in attrs["component_types"]]
        self.shapes = [shape.static_shape for shape in attrs["shapes"]]
        self.capacity = sys.maxsize if attrs["capacity"] < 0 else attrs["capacity"]
        self.closed = False
        self.failure: Exception | None = None  # why its runner stopped; raised once the queue is drained
        self._items: Any = collections.deque()
        # In TF a waiting dequeue takes elements as they come. Here they stay, and count as gone.
        self._promised = 0
        self._coming = 0  # how many elements the enqueue that waits for room has left
        lock = threading.Lock()
        self._writers, self._readers = _Line(lock), _Line(lock)

    def _push(self, elements: Sequence[Element]) -> None:
        self._items.extend(elements)

    def _pop(self, count: int) -> list[Element]:
        return [self._items.popleft() for _ in range(count)]

    def _join(self, index: int, rows: Sequence[Any]) -> np.ndarray:
        return np.array(rows, self.dtypes[index]).reshape(len(rows), *self.shapes[index])

    def size(self) -> int:
        """Return how many elements no dequeue has claimed."""
        count = len(self._items)
        unclaimed = max(count - self._promised, min(count, self.reserve))
        # In TF a dequeue moves the elements of a waiting enqueue in before it returns.
        return unclaimed if self.closed else max(unclaimed, min(unclaimed + self._coming, self.capacity))

    def check_shapes(self, shapes: Sequence[tuple[int, ...]]) -> None:
        """Refuse an element with these shapes unless it fits."""
        if len(shapes) != len(self.dtypes):
            raise invalid(f"Queue '{self.name}' holds {len(self.dtypes)} components, not {len(shapes)}.")
        for index, (given, wanted) in enumerate(zip(shapes, self.shapes)):
            if given != wanted and not compatible(given, wanted):
                raise invalid(f"Component {index} has shape {given}, but queue '{self.name}' holds {wanted}.")

    def put(self, columns: Sequence[Any], run: KernelContext, on_credit: bool = False) -> None:
        """Add the elements whose components are the rows of `columns`, waiting for room.

        `on_credit` says that the same run will go on to make room. It may then overfill a queue that is not overfull.
        """
        done, count = 0, len(columns[0])
        with self._writers.turn(run):
            while True:
                if self.closed:
                    raise errors.CancelledError(None, None, f"Queue '{self.name}' is closed.")
                room = min(self.capacity + self._promised - len(self._items), count - done)
                if on_credit and len(self._items) <= self.capacity:
                    room = count - done
                if room > 0:
                    parts = [column[done : done + room] for column in columns]
                    self._push(list(zip(*(p if getattr(p, "ndim", 0) == 1 else map(snapshot, p) for p in parts))))
                    done += room
                    if self._promised and len(self._items) - self.reserve >= self._promised:
                        self._readers.changed.notify_all()
                if done == count:
                    return
                self._coming = count - done
                try:
                    wait(self._writers.changed, run)
                finally:
                    self._coming = 0

    def take(self, least: int, most: int, run: KernelContext, or_rest: bool = False) -> list[Element]:
        """Wait for `least` elements and remove up to `most`. With `or_rest`, a closed queue may give fewer."""
        with self._readers.turn(run):
            try:
                while not self.closed and len(self._items) - self.reserve < max(least, min(most, self.on_offer())):
                    self._promised = max(least, min(most, self.on_offer()))
                    self._writers.changed.notify_all()
                    wait(self._readers.changed, run)
            finally:
                self._promised = 0
            ready = len(self._items) - (0 if self.closed else self.reserve)
            if ready < (1 if or_rest else least):
                message = f"Queue '{self.name}' is closed and has insufficient elements"
                message += f" (requested {least}, current size {ready})"
                raise self.failure or errors.OutOfRangeError(None, None, message)
            elements = self._pop(min(ready, most))
            self._writers.changed.notify_all()
            return elements

    def on_offer(self) -> int:
        """Return how many elements can be taken without a new enqueue."""
        return len(self._items) + self._coming - (0 if self.closed else self.reserve)

    def take_batch(self, count: int, run: KernelContext, or_rest: bool) -> list[np.ndarray]:
        """Remove `count` elements and stack each component."""
        if count < 0:
            raise invalid(f"Cannot dequeue {count} elements.")
        if not self.shapes:
            raise invalid(f"Queue '{self.name}' needs `shapes` to dequeue several elements at once.")
        columns = zip(*self.take(count, count, run, or_rest)) if count else [()] * len(self.dtypes)
        return [self._join(index, rows) for index, rows in enumerate(columns)]

    def close(self, cancel: bool, run: KernelContext) -> None:
        """Refuse further elements: at once with `cancel`, or else after those that already wait."""
        with self._writers.changed if cancel else self._writers.turn(run):
            self._mark_closed()

    def _mark_closed(self) -> None:
        self.closed = True
        self._writers.changed.notify_all()
        self._readers.changed.notify_all()

    def release(self) -> None:
        """Wake every blocked thread."""
        with self._writers.changed:
            self._mark_closed()


class PaddingQueue(Queue):
    """Pads the elements of a batch to the longest."""

    def _join(self, index: int, rows: Sequence[Any]) -> np.ndarray:
        return stack_padded(rows, self.shapes[index], zero_of(self.dtypes[index]), self.dtypes[index])


class ShufflingQueue(Queue):
    """Gives its elements in TF's random order."""

    def __init__(self, name: str, attrs: dict[str, Any]) -> None:
        super().__init__(name, attrs)
        self.reserve = attrs["min_after_dequeue"]
        if not 0 <= self.reserve < self.capacity:
            raise invalid(f"min_after_dequeue {self.reserve} must be at least 0 and below capacity {self.capacity}.")
        self._items = []
        self._bits = Stream(attrs["seed"], attrs["seed2"])

    def _pop(self, count: int) -> list[Element]:
        items, taken = self._items, []
        for word in itertools.islice(self._bits, count):
            index = word % len(items)
            taken.append(items[index])
            items[index] = items[-1]
            items.pop()
        return taken


class PriorityQueue(Queue):
    """Gives the element with the lowest first component, and among equals the oldest."""

    def __init__(self, name: str, attrs: dict[str, Any]) -> None:
        super().__init__(name, attrs)
        self.dtypes.insert(0, np.dtype(np.int64))
        self.shapes = self.shapes and [(), *self.shapes]
        self._items = []
        self._arrivals = itertools.count()

    def _push(self, elements: Sequence[Element]) -> None:
        for element in elements:
            heapq.heappush(self._items, (element[0].item(), next(self._arrivals), element))

    def _pop(self, count: int) -> list[Element]:
        return [heapq.heappop(self._items)[2] for _ in range(count)]


_CLASSES = {
    "FIFOQueue": Queue,
    "PaddingFIFOQueue": PaddingQueue,
    "RandomShuffleQueue": ShufflingQueue,
    "PriorityQueue": PriorityQueue,
}


def both_versions(op_types: str) -> str:
    """Add to each op type, whose handle is a string reference, its twin that has a resource."""
    return " ".join(f"{op_type} {op_type}V2" for op_type in op_types.split())


def _check_same_layout(shared: Queue, queue_class: type[Queue], attrs: dict[str, Any]) -> None:
    """Refuse a node whose `shared_name` is that of a queue with another class or other attributes."""
    if type(shared) is not queue_class:
        raise invalid(f"Shared queue '{shared.name}' is a {type(shared).__name__}, not a {queue_class.__name__}.")
    for name in ("capacity", "component_types", "shapes", "min_after_dequeue"):
        if repr(shared.attrs.get(name)) != repr(attrs.get(name)):
            raise invalid(f"Shared queue '{shared.name}' has {name} {shared.attrs[name]}, not {attrs[name]}.")


@kernel(both_versions(" ".join(_CLASSES)), infer_shape=scalar_shapes, **EFFECT)
def queue(xp: Namespace, *, op: Any, run: KernelContext) -> Array:
    queue_class = _CLASSES[op.type.removesuffix("V2")]
    shared = shared_resource(op, run, "queue", lambda: queue_class(op.name, op.attrs))
    if shared.attrs is not op.attrs:
        _check_same_layout(shared, queue_class, op.attrs)
    return box(shared)


def _also_dequeues(op: Any, run: KernelContext) -> bool:
    return any(op.inputs[0] is handle for taker in run.blocking_ops for handle in taker.inputs[:1])


@kernel(both_versions("QueueEnqueue"), **EFFECT)
def enqueue(xp: Namespace, handle: Array, *components: Array, op: Any, run: KernelContext) -> tuple[()]:
    unbox(handle).check_shapes([getattr(component, "shape", ()) for component in components])
    unbox(handle).put([[component] for component in components], run, _also_dequeues(op, run))
    return ()


@kernel(both_versions("QueueEnqueueMany"), **EFFECT)
def enqueue_many(xp: Namespace, handle: Array, *columns: Array, op: Any, run: KernelContext) -> tuple[()]:
    if len({column.shape[:1] for column in columns}) != 1 or not columns[0].ndim:
        raise invalid(f"Components must share their first dimension, not {[c.shape for c in columns]}.")
    unbox(handle).check_shapes([column.shape[1:] for column in columns])
    if len(columns[0]):
        unbox(handle).put(columns, run, _also_dequeues(op, run))
    return ()


@kernel(both_versions("QueueDequeue"), is_blocking=True, **EFFECT)
def dequeue(xp: Namespace, handle: Array, *, run: KernelContext) -> list[Array]:
    source = unbox(handle)
    return list(map(np.asarray, source.take(1, 1, run)[0], source.dtypes))


@kernel(both_versions("QueueDequeueMany QueueDequeueUpTo"), is_blocking=True, **EFFECT)
def dequeue_many(xp: Namespace, handle: Array, count: Array, *, op: Any, run: KernelContext) -> list[Array]:
    return unbox(handle).take_batch(int(count), run, or_rest="UpTo" in op.type)


@kernel(both_versions("QueueClose"), **EFFECT)
def close(xp: Namespace, handle: Array, *, cancel_pending_enqueues: bool, run: KernelContext) -> tuple[()]:
    unbox(handle).close(cancel_pending_enqueues, run)
    return ()


@kernel(both_versions("QueueSize"), infer_shape=scalar_shapes, **EFFECT)
def size(xp: Namespace, handle: Array) -> Array:
    return np.int32(unbox(handle).size())


@kernel(both_versions("QueueIsClosed"), infer_shape=scalar_shapes, **EFFECT)
def is_closed(xp: Namespace, handle: Array) -> Array:
    return np.bool_(unbox(handle).closed)
