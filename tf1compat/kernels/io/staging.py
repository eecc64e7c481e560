"""Staging areas, and accumulators that add up gradients until enough have come."""

import collections
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import kernel
from tf1compat.graph.shapes import compatible
from tf1compat.kernels.backend import Array, Namespace, scatter
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import EFFECT, box, invalid, shared_resource, unbox, wait
from tf1compat.kernels.shape_rules import scalar_shapes


class _Shared:
    """Items that threads wait for."""

    def __init__(self, attrs: dict[str, Any]) -> None:
        self.attrs = attrs
        self.items: collections.deque[Any] = collections.deque()
        self.changed = threading.Condition()

    def wait_until(self, ready: Callable[[], bool], run: KernelContext) -> None:
        """Wait, with `changed` held. Others are woken once the caller has made its change."""
        while not ready():
            wait(self.changed, run)
        self.changed.notify_all()

    def release(self) -> None:
        with self.changed:
            self.changed.notify_all()


def _area(op: Any, run: KernelContext) -> _Shared:
    return shared_resource(op, run, "staging area", lambda: _Shared(op.attrs))


@kernel("Stage", **EFFECT)
def stage(xp: Namespace, *values: Array, op: Any, run: KernelContext, capacity: int, memory_limit: int) -> tuple[()]:
    area, item = _area(op, run), [np.array(value) for value in values]
    if 0 < memory_limit < sum(value.nbytes for value in item):
        raise errors.ResourceExhaustedError(None, None, f"These tensors exceed the limit of {memory_limit} bytes.")

    # A get of this run comes after the put, so the room that it will make counts already.
    leaving = any(taker.type == "Unstage" and _area(taker, run) is area for taker in run.blocking_ops)

    def fits() -> bool:
        held = memory_limit and sum(value.nbytes for values in [*area.items, item][leaving:] for value in values)
        return held <= memory_limit and not 0 < capacity <= len(area.items) - leaving

    with area.changed:
        area.wait_until(fits, run)
        area.items.append(item)
    return ()


@kernel("Unstage StagePeek", is_blocking=True, **EFFECT)
def unstage(xp: Namespace, *peeked: Array, op: Any, run: KernelContext) -> list[Array]:
    area, index = _area(op, run), int(peeked[0]) if peeked else 0
    with area.changed:
        area.wait_until(lambda: index < len(area.items), run)
        return [value.copy() for value in area.items[index]] if peeked else area.items.popleft()


@kernel("StageSize", infer_shape=scalar_shapes, **EFFECT)
def stage_size(xp: Namespace, *, op: Any, run: KernelContext) -> Array:
    return np.int32(len(_area(op, run).items))


@kernel("StageClear", **EFFECT)
def stage_clear(xp: Namespace, *, op: Any, run: KernelContext) -> tuple[()]:
    area = _area(op, run)
    with area.changed:
        area.items.clear()
        area.changed.notify_all()
    return ()


class _Accumulator(_Shared):
    """Holds one running sum, or for sparse gradients all of them."""

    step = count = 0

    def take(self, required: int, run: KernelContext) -> tuple[list[Any], int]:
        """Wait for enough gradients, and return them with their number."""
        if required <= 0:
            raise invalid(f"num_required must be positive, not {required}.")
        with self.changed:
            self.wait_until(lambda: self.count >= required, run)
            taken, count = list(self.items), self.count
            self.items.clear()
            self.step, self.count = self.step + 1, 0
            return taken, count

    def check_shape(self, shape: tuple[Any, ...], earlier: tuple[Any, ...] | None) -> None:
        for wanted in (self.attrs["shape"].static_shape, earlier):
            if not compatible(shape, wanted):
                raise invalid(f"A gradient of shape {shape} does not fit an accumulator of shape {wanted}.")

    def scaled(self, total: np.ndarray, count: Any) -> np.ndarray:
        return (total / count).astype(total.dtype) if self.attrs["reduction_type"] == "MEAN" else total


def _with_resource_twin(op_type: str) -> str:
    return f"{op_type} Resource{op_type}"


@kernel(
    _with_resource_twin("ConditionalAccumulator") + " SparseConditionalAccumulator", infer_shape=scalar_shapes, **EFFECT
)
def accumulator(xp: Namespace, *, op: Any, run: KernelContext) -> Array:
    return box(shared_resource(op, run, "accumulator", lambda: _Accumulator(op.attrs)))


@kernel(_with_resource_twin("AccumulatorApplyGradient"), **EFFECT)
def apply_gradient(xp: Namespace, handle: Array, step: Array, gradient: Array) -> tuple[()]:
    sums = unbox(handle)
    with sums.changed:
        if step >= sums.step:
            sums.check_shape(gradient.shape, sums.items[0].shape if sums.items else None)
            sums.items.append(gradient + sums.items.pop() if sums.items else np.array(gradient))
            sums.count += 1
            sums.changed.notify_all()
    return ()


@kernel(_with_resource_twin("AccumulatorTakeGradient"), is_blocking=True, **EFFECT)
def take_gradient(xp: Namespace, handle: Array, required: Array, *, run: KernelContext) -> Array:
    (total,), count = unbox(handle).take(int(required), run)
    return unbox(handle).scaled(total, count)


@kernel("SparseAccumulatorApplyGradient", **EFFECT)
def apply_sparse_gradient(
    xp: Namespace, handle: Array, step: Array, indices: Array, values: Array, shape: Array, *, has_known_shape: bool
) -> tuple[()]:
    sums = unbox(handle)
    if indices.shape != values.shape[:1]:
        raise invalid(f"Indices of shape {indices.shape} don't go with values of shape {values.shape}.")
    with sums.changed:
        if step >= sums.step:
            rows = int(shape[0]) if has_known_shape else None
            sums.check_shape((rows, *values.shape[1:]), (None, *sums.items[0][1].shape[1:]) if sums.items else None)
            sums.items.append((np.array(indices), np.array(values)))
            sums.count += 1
            sums.changed.notify_all()
    return ()


@kernel("SparseAccumulatorTakeGradient", is_blocking=True, **EFFECT)
def take_sparse_gradient(xp: Namespace, handle: Array, required: Array, *, run: KernelContext) -> list[Array]:
    sums = unbox(handle)
    indices, values = map(np.concatenate, zip(*sums.take(int(required), run)[0]))
    rows, places, counts = np.unique(indices, return_inverse=True, return_counts=True)
    total = scatter(np, np.zeros((len(rows), *values.shape[1:]), values.dtype), places, values, "add")
    first = (sums.attrs["shape"].static_shape or [None])[0]
    shape = np.array([-1 if first is None else first, *values.shape[1:]], np.int64)
    # TF divides each row by the number of gradients that had it.
    return [rows, sums.scaled(total, counts.reshape(-1, *[1] * (values.ndim - 1))), shape]


@kernel(_with_resource_twin("AccumulatorNumAccumulated"), infer_shape=scalar_shapes, **EFFECT)
def num_accumulated(xp: Namespace, handle: Array) -> Array:
    return np.int32(unbox(handle).count)


@kernel(_with_resource_twin("AccumulatorSetGlobalStep"), **EFFECT)
def set_global_step(xp: Namespace, handle: Array, step: Array) -> tuple[()]:
    unbox(handle).step = int(step)
    return ()
