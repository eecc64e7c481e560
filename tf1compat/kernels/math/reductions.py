"""Reductions, scans and ranges."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, convert_mask, lax
from tf1compat.kernels.math._numbers import conj, extreme, is_integer, quotient, truncated_quotient, widened
from tf1compat.kernels.shape_rules import canonical_axis, same_shape, with_rank

# NumPy adds along an outer axis one row after another, so float32 drifts over more terms than this.
_LONGEST_FLOAT32_SUM = 4096


def _axes(indices: Array, rank: int) -> tuple[int, ...]:
    if indices.ndim == 0:
        return (canonical_axis(indices, rank),)
    return tuple(sorted({canonical_axis(axis, rank) for axis in indices.ravel().tolist()}))


def _kept_shape(shape: tuple[Any, ...], axes: tuple[int, ...]) -> tuple[Any, ...]:
    return tuple([1 if i in axes else size for i, size in enumerate(shape)])


def _reduced_shape(node: Node) -> Shape:
    shape, indices_shape = node.shapes
    if indices_shape is not None and len(indices_shape) > 1:
        raise ValueError(f"The axes must be a scalar or a vector, but have rank {len(indices_shape)}")
    indices = node.value(1)
    if shape is None or indices is None:
        return (None,) * len(shape) if shape is not None and node.attrs["keep_dims"] else None
    axes = _axes(indices, len(shape))
    if node.attrs["keep_dims"]:
        return _kept_shape(shape, axes)
    return tuple([size for i, size in enumerate(shape) if i not in axes])


def _reduction(op_type: str, slope: Callable[..., Array] | None = None, **traits: Any) -> Callable[..., Any]:
    """Register `reduce(xp, x, axes, keep_dims)`. `slope` gets its gradient with the reduced axes kept."""

    def pullback(xp: Namespace, g: Array, x: Array, indices: Array) -> Array:
        axes = _axes(indices, x.ndim)
        assert slope is not None
        return slope(xp, g.reshape(_kept_shape(x.shape, axes)), x, axes)

    def register(reduce: Callable[..., Array]) -> Callable[..., Array]:
        def compute(xp: Namespace, x: Array, indices: Array, *, keep_dims: bool) -> Array:
            return reduce(xp, x, _axes(indices, x.ndim), keep_dims)

        rules = (pullback, None) if slope else NO_GRADIENT
        kernel(op_type, infer_shape=_reduced_shape, static_inputs=(1,), pullback=rules, **traits)(compute)
        return reduce

    return register


def _count(x: Array, axes: tuple[int, ...]) -> int:
    return math.prod([x.shape[axis] for axis in axes])


@_reduction("Sum", lambda xp, g, x, axes: xp.broadcast_to(g, x.shape), linear=True)
def _sum(xp: Namespace, x: Array, axes: tuple[int, ...], keep_dims: bool) -> Array:
    x = widened(x)
    if xp is not np:
        return xp.sum(x, axes, x.dtype, keepdims=keep_dims)
    drifts = x.dtype == np.float32 and x.size > _LONGEST_FLOAT32_SUM and len(axes) < x.ndim
    if drifts and _count(x, axes) > _LONGEST_FLOAT32_SUM:
        return x.sum(axes, np.float64, keepdims=keep_dims).astype(x.dtype)
    return x.sum(axes, x.dtype, keepdims=keep_dims)


def _mean_slope(xp: Namespace, g: Array, x: Array, axes: tuple[int, ...]) -> Array:
    return xp.broadcast_to((widened(g) / max(_count(x, axes), 1)).astype(g.dtype), x.shape)


@_reduction("Mean", _mean_slope, linear=True)
def _mean(xp: Namespace, x: Array, axes: tuple[int, ...], keep_dims: bool) -> Array:
    if is_integer(x):
        # In TF both the sum and the count wrap around in the input's type.
        count = np.array(_count(x, axes)).astype(x.dtype)
        return truncated_quotient(xp, _sum(xp, x, axes, keep_dims), count if count else x.dtype.type(1))
    total = _sum(xp, x, axes, keep_dims)
    return quotient(xp, total, total.dtype.type(_count(x, axes)))


@kernel("ShiftedMean", infer_shape=_reduced_shape, static_inputs=(1,))
def shifted_mean(xp: Namespace, x: Array, indices: Array, *, keep_dims: bool) -> Array:
    """A mean whose rounding error is relative to the spread of `x`, rather than to its magnitude."""
    axes = _axes(indices, x.ndim)
    if not x.size:
        return _mean(xp, x, axes, keep_dims)
    sample = x[tuple(slice(1 if axis in axes else None) for axis in range(x.ndim))]
    sample = xp.where(xp.isfinite(sample), sample, 0)
    mean = sample + _mean(xp, x - sample, axes, True)
    return mean if keep_dims else mean.squeeze(axes)


def _product_slope(xp: Namespace, g: Array, x: Array, axes: tuple[int, ...]) -> Array:
    # The product of the other factors, found without dividing, since some may be zero.
    front = tuple(range(len(axes)))
    moved = xp.moveaxis(x, axes, front)
    rows = moved.reshape(_count(x, axes), math.prod(moved.shape[len(axes) :]))
    others = _scan(xp, "cumprod", rows, 0, True, False) * _scan(xp, "cumprod", rows, 0, True, True)
    return g * conj(xp.moveaxis(others.reshape(moved.shape), front, axes))


@_reduction("Prod", _product_slope)
def _product(xp: Namespace, x: Array, axes: tuple[int, ...], keep_dims: bool) -> Array:
    return xp.prod(x, axes, x.dtype, keepdims=keep_dims)


def _shared_among_ties(xp: Namespace, g: Array, x: Array, best: Array, axes: tuple[int, ...]) -> Array:
    chosen = convert_mask(xp, x == best, g.dtype)
    return chosen * (g / chosen.sum(axes, keepdims=True))


def _max(xp: Namespace, x: Array, axes: tuple[int, ...], keep_dims: bool) -> Array:
    return xp.max(x, axes, keepdims=keep_dims, initial=None if x.size else extreme(x.dtype, highest=False))


_reduction("Max", lambda xp, g, x, axes: _shared_among_ties(xp, g, x, _max(xp, x, axes, True), axes))(_max)


def _min(xp: Namespace, x: Array, axes: tuple[int, ...], keep_dims: bool) -> Array:
    return xp.min(x, axes, keepdims=keep_dims, initial=None if x.size else extreme(x.dtype, highest=True))


_reduction("Min", lambda xp, g, x, axes: _shared_among_ties(xp, g, x, _min(xp, x, axes, True), axes))(_min)


@_reduction("EuclideanNorm")
def _euclidean_norm(xp: Namespace, x: Array, axes: tuple[int, ...], keep_dims: bool) -> Array:
    # TF returns the input of a reduction over no axes, with its signs.
    return xp.sqrt(_sum(xp, x * conj(x), axes, keep_dims)) if axes else x


_reduction("All")(lambda xp, x, axes, keep_dims: xp.all(x, axes, keepdims=keep_dims))
_reduction("Any")(lambda xp, x, axes, keep_dims: xp.any(x, axes, keepdims=keep_dims))


def _arg_shape(node: Node) -> Shape:
    shape, axis = node.shapes[0], node.value(1)
    with_rank(node.shapes[1], 0)
    if shape is None or len(shape) <= 1:
        return None if shape is None else ()
    if axis is None:
        return (None,) * (len(shape) - 1)
    axis = canonical_axis(axis, len(shape))
    return shape[:axis] + shape[axis + 1 :]


def _position_of_extreme(xp: Namespace, x: Array, axis: Array, highest: bool) -> Array:
    axis = canonical_axis(axis, x.ndim)
    if x.shape[axis] == 0:
        raise ValueError(f"Reduction axis {axis} is empty in shape {list(x.shape)}")
    if not is_integer(x):
        # A NaN wins in NumPy and JAX, and never in TF.
        x = (xp.fmax if highest else xp.fmin)(x, extreme(x.dtype, not highest))
    return (xp.argmax if highest else xp.argmin)(x, axis)


@kernel("ArgMax", infer_shape=_arg_shape, static_inputs=(1,), pullback=NO_GRADIENT)
def argmax(xp: Namespace, x: Array, axis: Array) -> Array:
    return _position_of_extreme(xp, x, axis, highest=True)


@kernel("ArgMin", infer_shape=_arg_shape, static_inputs=(1,), pullback=NO_GRADIENT)
def argmin(xp: Namespace, x: Array, axis: Array) -> Array:
    return _position_of_extreme(xp, x, axis, highest=False)


_SCAN_STARTS = {"cumsum": 0, "cumprod": 1, "cumlogsumexp": -np.inf}


def _scan(xp: Namespace, kind: str, x: Array, axis: Any, exclusive: bool, reverse: bool) -> Array:
    axis = canonical_axis(axis, x.ndim)
    if x.size == 0:
        return x
    if reverse:
        return xp.flip(_scan(xp, kind, xp.flip(x, axis), axis, exclusive, False), axis)
    if exclusive:
        start = xp.full(_kept_shape(x.shape, (axis,)), _SCAN_STARTS[kind], x.dtype)
        x = xp.concatenate([start, x[(slice(None),) * axis + (slice(-1),)]], axis)
    if xp is not np:
        return getattr(lax, kind)(x, axis)
    return {"cumsum": np.add, "cumprod": np.multiply, "cumlogsumexp": np.logaddexp}[kind].accumulate(x, axis, x.dtype)


def _cumsum_slope(xp: Namespace, g: Array, _x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
    return _scan(xp, "cumsum", g, axis, exclusive, not reverse)


@kernel("Cumsum", infer_shape=same_shape, static_inputs=(1,), linear=True, pullback=(_cumsum_slope, None))
def cumsum(xp: Namespace, x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
    return _scan(xp, "cumsum", x, axis, exclusive, reverse)


def _cumprod_slope(
    xp: Namespace, g: Array, x: Array, axis: Array, *, y: Array, exclusive: bool, reverse: bool
) -> Array:
    # As in TF, this is NaN where a factor is zero.
    return _scan(xp, "cumsum", g * y, axis, exclusive, not reverse) / x


@kernel("Cumprod", infer_shape=same_shape, static_inputs=(1,), pullback=(_cumprod_slope, None))
def cumprod(xp: Namespace, x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
    return _scan(xp, "cumprod", x, axis, exclusive, reverse)


def _cumulative_logsumexp_slope(
    xp: Namespace, g: Array, x: Array, axis: Array, *, y: Array, exclusive: bool, reverse: bool
) -> Array:
    def from_positive(part: Array) -> Array:
        logs = xp.where(part > 0, xp.log(xp.where(part > 0, part, 1)) - y, -np.inf)
        return xp.exp(_scan(xp, "cumlogsumexp", logs, axis, exclusive, not reverse) + x)

    return from_positive(g) - from_positive(-g)


@kernel("CumulativeLogsumexp", infer_shape=same_shape, static_inputs=(1,), pullback=(_cumulative_logsumexp_slope, None))
def cumulative_logsumexp(xp: Namespace, x: Array, axis: Array, *, exclusive: bool, reverse: bool) -> Array:
    return _scan(xp, "cumlogsumexp", x, axis, exclusive, reverse)


def _range_length(start: Array, limit: Array, delta: Array) -> int:
    if delta == 0 or not np.isfinite([start, limit, delta]).all():
        raise ValueError(f"A range needs finite ends and a step other than 0, not {start}, {limit} and {delta}")
    if (start > limit and delta > 0) or (start < limit and delta < 0):
        raise ValueError(f"A range with step {delta} cannot get from {start} to {limit}")
    if is_integer(delta):
        return len(range(int(start), int(limit), int(delta)))
    return math.ceil(abs((limit - start) / delta))


def _range_shape(node: Node) -> Shape:
    for shape in node.shapes:
        with_rank(shape, 0)
    bounds = [node.value(i) for i in range(3)]
    return (None if any(bound is None for bound in bounds) else _range_length(*bounds),)


@kernel("Range", infer_shape=_range_shape, static_inputs=(0, 1, 2), pullback=NO_GRADIENT)
def arange(xp: Namespace, start: Array, limit: Array, delta: Array) -> Array:
    length = _range_length(start, limit, delta)
    if is_integer(delta):
        return np.arange(int(start), int(limit), int(delta), dtype=delta.dtype)
    # TF adds the step again and again, and its rounding shows.
    steps = np.full(length, delta)
    steps[:1] = start
    return np.cumsum(steps, dtype=steps.dtype)


def _linspace_shape(node: Node) -> Shape:
    for shape in node.shapes:
        with_rank(shape, 0)
    count = node.value(2)
    if count is not None and count <= 0:
        raise ValueError(f"The number of points must be positive, not {count}")
    return (None if count is None else int(count),)


@kernel("LinSpace", infer_shape=_linspace_shape, static_inputs=(2,), pullback=NO_GRADIENT)
def linspace(xp: Namespace, start: Array, stop: Array, count: Array) -> Array:
    last = int(count) - 1
    if last == 0:
        return start.reshape(1)
    points = start + (stop - start) / last * xp.arange(last, dtype=start.dtype)
    return xp.concatenate([points, stop.reshape(1)])
