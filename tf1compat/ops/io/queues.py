"""`tf.FIFOQueue` and the other queues."""

import functools
import hashlib
from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes as types
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape, common_shape
from tf1compat.ops.raw_ops import add_node, raw


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


class Components:
    """The types, shapes and names of what a queue or staging area holds."""

    def __init__(self, dtypes: Any, shapes: Any, names: Any) -> None:
        self._dtypes = [types.as_dtype(dtype) for dtype in _listed(dtypes)]
        self._shapes = [TensorShape(s) for s in ([None] * len(self._dtypes) if shapes is None else shapes)]
        self._names = None if names is None else _listed(names)
        for label, given in (("shapes", self._shapes), ("names", self._names or self._dtypes)):
            if len(given) != len(self._dtypes):
                raise ValueError(f"There are {len(self._dtypes)} dtypes, but {len(given)} {label}.")

    @property
    def dtypes(self) -> list[types.DType]:
        return self._dtypes

    @property
    def shapes(self) -> list[TensorShape]:
        return self._shapes

    @property
    def names(self) -> list[str] | None:
        return self._names

    def _ordered(self, values: Any) -> list[Any]:
        if isinstance(values, dict) != bool(self._names):
            raise ValueError("Values come in a dictionary if, and only if, `names` were given.")
        if not self._names:
            return _listed(values)
        if set(values) != set(self._names):
            raise ValueError(f"The keys {sorted(values)} are not the names {sorted(self._names)}.")
        return [values[name] for name in self._names]

    def _convert(self, values: Sequence[Any]) -> list[Tensor]:
        return [
            ops.convert_to_tensor(value, dtype, f"component_{index}")
            for index, (value, dtype) in enumerate(zip(values, self._dtypes))
        ]

    def _results(self, op: Operation, *lead: Any) -> Any:
        for tensor, shape in zip(op.outputs, self._shapes):
            tensor.set_shape(TensorShape(lead).concatenate(shape))
        if self._names:
            return dict(zip(self._names, op.outputs))
        return op.outputs[0] if len(op.outputs) == 1 else list(op.outputs)


class QueueBase(Components):
    """A queue of tuples of tensors, which lives in a session."""

    def __init__(self, dtypes: Any, shapes: Any, names: Any, queue_ref: Tensor) -> None:
        super().__init__(dtypes, shapes, names)
        self._queue_ref = queue_ref
        self._name = queue_ref.op.name.rpartition("/")[2]

    @staticmethod
    def from_list(index: Any, queues: Any) -> QueueBase:
        """Return the queue that `index` selects at run time."""
        if not (queues and isinstance(queues, list) and all(isinstance(q, QueueBase) for q in queues)):
            raise TypeError("A list of queues expected")
        first = queues[0]
        if any((q.dtypes, q.names) != (first.dtypes, first.names) for q in queues):
            raise TypeError("The queues differ in the types or names of their components.")
        shapes = [
            functools.reduce(common_shape, [s.static_shape for s in each]) for each in zip(*(q.shapes for q in queues))
        ]
        handle = ops.gather(ops.stack([queue.queue_ref for queue in queues]), index)
        return QueueBase(first.dtypes, shapes, first.names, handle)

    @property
    def queue_ref(self) -> Tensor:
        return self._queue_ref

    @property
    def name(self) -> str:
        return self._queue_ref.op.name

    def _node(self, op_type: str, name: str | None, label: str, *inputs: Any, **attrs: Any) -> Operation:
        version = "V2" if self._queue_ref.dtype is types.resource else ""
        return add_node(op_type + version, self._queue_ref, *inputs, name=name or f"{self._name}_{label}", **attrs)

    def _enqueue(self, op_type: str, label: str, vals: Any, name: str | None, many: bool) -> Operation:
        values = self._ordered(vals)
        with name_scope(name, f"{self._name}_{label}", values) as scope:
            tensors = self._convert(values)
            count = TensorShape([None] * many)
            for tensor, shape in zip(tensors, self._shapes):
                count = count.merge_with(tensor.shape.with_rank_at_least(many)[:many])
                tensor.shape[int(many) :].assert_is_compatible_with(shape)
            return self._node(op_type, scope, label, tensors)

    def enqueue(self, vals: Any, name: str | None = None) -> Operation:
        """Add one element, waiting for room."""
        return self._enqueue("QueueEnqueue", "enqueue", vals, name, many=False)

    def enqueue_many(self, vals: Any, name: str | None = None) -> Operation:
        """Add each row of `vals` as an element."""
        return self._enqueue("QueueEnqueueMany", "EnqueueMany", vals, name, many=True)

    def dequeue(self, name: str | None = None) -> Any:
        """Remove one element, waiting for it."""
        return self._results(self._node("QueueDequeue", name, "Dequeue", component_types=self._dtypes))

    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        """Remove `n` elements and stack them."""
        op = self._node("QueueDequeueMany", name, "DequeueMany", n, component_types=self._dtypes)
        return self._results(op, constant_value(op.inputs[1]))

    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        """Remove `n` elements, or all that are left in a closed queue."""
        return self._results(self._node("QueueDequeueUpTo", name, "DequeueUpTo", n, component_types=self._dtypes), None)

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Operation:
        """Refuse further elements. Dequeues then drain the queue, and fail with OutOfRangeError."""
        return self._node("QueueClose", name, "Close", cancel_pending_enqueues=cancel_pending_enqueues)

    def is_closed(self, name: str | None = None) -> Tensor:
        """Tell whether the queue is closed."""
        return self._node("QueueIsClosed", name, "Is_Closed").outputs[0]

    def size(self, name: str | None = None) -> Tensor:
        """Count the elements."""
        return self._node("QueueSize", name, "Size").outputs[0]


def _layout(dtypes: Any, shapes: Any, padded: bool = False) -> dict[str, Any]:
    """Return a queue's `component_types` and `shapes`. One shape may stand for a list of one."""
    if shapes is None and not padded:
        return {"component_types": _listed(dtypes), "shapes": None}
    if padded and not (isinstance(shapes, Sequence) and shapes and not any(isinstance(s, int | None) for s in shapes)):
        raise ValueError("A padding queue needs a list with the shape of each component.")
    if isinstance(shapes, TensorShape) or all(isinstance(size, int | None) for size in shapes):
        shapes = [shapes]
    shapes = [TensorShape(shape) for shape in shapes]
    if any(shape.rank is None if padded else not shape.is_fully_defined() for shape in shapes):
        raise ValueError(f"All shapes must be {'of known rank' if padded else 'fully defined'}: {shapes}")
    return {"component_types": _listed(dtypes), "shapes": shapes}


class FIFOQueue(QueueBase):
    """A first-in, first-out queue."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "fifo_queue",
    ) -> None:
        layout = _layout(dtypes, shapes)
        handle = raw.FIFOQueueV2(**layout, capacity=capacity, shared_name=shared_name, name=name)
        super().__init__(dtypes, layout["shapes"], names, handle)


class PaddingFIFOQueue(QueueBase):
    """A first-in, first-out queue that pads each batch where a shape has None."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "padding_fifo_queue",
    ) -> None:
        layout = _layout(dtypes, shapes, padded=True)
        handle = raw.PaddingFIFOQueueV2(**layout, capacity=capacity, shared_name=shared_name, name=name)
        super().__init__(dtypes, layout["shapes"], names, handle)


class RandomShuffleQueue(QueueBase):
    """A queue that gives its elements in random order, and until it is closed keeps `min_after_dequeue`."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str | None = "random_shuffle_queue",
    ) -> None:
        layout, (seed1, seed2) = _layout(dtypes, shapes), ops.get_seed(seed)
        if seed is None and seed1 is not None and shared_name is not None:
            # Every graph that shares the queue must arrive at the same seeds.
            digest = hashlib.md5(f"{seed1}{shared_name}".encode(), usedforsecurity=False).hexdigest()
            seed2 = int(digest[:8], 16) & 0x7FFFFFFF
        handle = raw.RandomShuffleQueueV2(
            **layout,
            capacity=capacity,
            min_after_dequeue=min_after_dequeue,
            seed=seed1,
            seed2=seed2,
            shared_name=shared_name,
            name=name,
        )
        super().__init__(dtypes, layout["shapes"], names, handle)


class PriorityQueue(QueueBase):
    """A queue whose elements start with an int64 priority. The lowest leaves first."""

    def __init__(
        self,
        capacity: int,
        types: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str | None = "priority_queue",
    ) -> None:
        layout = _layout(types, shapes)
        shapes = layout.pop("shapes")
        handle = raw.PriorityQueueV2(
            **layout, shapes=shapes or [], capacity=capacity, shared_name=shared_name, name=name
        )
        super().__init__(["int64", *_listed(types)], shapes and [(), *shapes], names, handle)
