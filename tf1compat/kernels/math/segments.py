"""Reductions over groups of rows, and counts of values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.gathering import check_indices
from tf1compat.kernels.backend import Array, Namespace, check_condition, scatter
from tf1compat.kernels.math._numbers import extreme, is_integer, quotient, truncated_quotient
from tf1compat.kernels.shape_rules import same_shape, with_rank, with_rank_at_least


def _per_row(values: Array, data: Array) -> Array:
    """Return `values` with trailing axes added, so that it broadcasts over the rows of `data`."""
    return values.reshape(values.shape + (1,) * (data.ndim - values.ndim))


def _start(how: str, dtype: np.dtype) -> Any:
    if how in ("add", "multiply"):
        return int(how == "multiply")
    # An empty segment keeps this, and TF's is the largest finite value.
    bound = extreme(dtype, highest=how == "min")
    return bound if dtype.kind in "iu" else np.nextafter(bound, dtype.type(0))


def _combine(xp: Namespace, how: str, data: Array, ids: Array, count: int) -> Array:
    """Reduce the rows that share an id. Rows with a negative id are left out."""
    row_shape = data.shape[ids.ndim :]
    rows, ids = data.reshape(ids.size, *row_shape), ids.reshape(-1)
    if xp is not np:
        ids = xp.where(ids < 0, count, ids)
    elif ids.size and ids.min() < 0:
        rows, ids = rows[ids >= 0], ids[ids >= 0]
    base = xp.full((count, *row_shape), _start(how, data.dtype), data.dtype)
    return scatter(xp, base, ids, rows, how) if base.size else base


def _spread(xp: Namespace, per_segment: Array, ids: Array) -> Array:
    """Give each row its segment's value, or zero if its id is negative."""
    if per_segment.shape[0] == 0:
        return xp.zeros(ids.shape + per_segment.shape[1:], per_segment.dtype)
    rows = xp.take(per_segment, ids, axis=0, mode="clip")
    return rows if xp is np and (ids >= 0).all() else xp.where(_per_row(ids >= 0, rows), rows, 0)


def _sizes(xp: Namespace, ids: Array, like: Array) -> Array:
    """Return how many rows each segment of `like` has, shaped to divide it. An empty one counts 1."""
    counts = _combine(xp, "add", xp.ones(ids.shape, np.int32), ids, like.shape[0])
    return _per_row(xp.maximum(counts, 1).astype(like.dtype), like)


def _sum_slope(xp: Namespace, g: Array, _data: Array, ids: Array, *_count: Array) -> Array:
    return _spread(xp, g, ids)


def _extreme_slope(xp: Namespace, g: Array, data: Array, ids: Array, *_count: Array, y: Array) -> Array:
    chosen = (data == _spread(xp, y, ids)) & _per_row(ids >= 0, data)
    ties = _combine(xp, "add", chosen.astype(g.dtype), ids, g.shape[0])
    return xp.where(chosen, _spread(xp, g / xp.maximum(ties, 1), ids), 0)


def _product_slope(xp: Namespace, g: Array, data: Array, ids: Array, *_count: Array) -> Array:
    zero = data == 0
    factors = xp.where(zero, 1, data)
    other_zeros = _spread(xp, _combine(xp, "add", zero.astype(np.int32), ids, g.shape[0]), ids) - zero
    products = _spread(xp, g * _combine(xp, "multiply", factors, ids, g.shape[0]), ids)
    return xp.where(other_zeros > 0, 0, products / factors)


def _count_from(node: Node, index: int) -> int | None:
    with_rank(node.shapes[index], 0)
    count = node.value(index)
    if count is not None and count < 0:
        raise ValueError(f"The number of segments or bins must not be negative, but is {count}")
    return None if count is None else int(count)


def _unsorted_shape(node: Node) -> Shape:
    data, ids = node.shapes[:2]
    count = _count_from(node, 2)
    if data is None or ids is None:
        return None
    merge_shapes(data[: len(ids)], ids)
    return (count, *data[len(ids) :])


def _unsorted(op_type: str, how: str, slope: Callable[..., Array]) -> None:
    @kernel(
        op_type,
        infer_shape=_unsorted_shape,
        static_inputs=(2,),
        linear=how == "add",
        broadcasts=False,
        pullback=(slope, None, None),
    )
    def compute(xp: Namespace, data: Array, ids: Array, count: Array) -> Array:
        if ids.size:
            largest = ids.max()
            check_condition(largest < count, "The segment id {} is out of range [0, {})", largest, count)
        return _combine(xp, how, data, ids, int(count))


_unsorted("UnsortedSegmentSum", "add", _sum_slope)
_unsorted("UnsortedSegmentProd", "multiply", _product_slope)
_unsorted("UnsortedSegmentMax", "max", _extreme_slope)
_unsorted("UnsortedSegmentMin", "min", _extreme_slope)


def _sorted_shape(node: Node) -> Shape:
    data = with_rank_at_least(node.shapes[0], 1)
    with_rank(node.shapes[1], 1)
    return None if data is None else (None, *data[1:])


def _sorted_count(ids: Array, rows: int, count: Array = None) -> int:
    """Check ids that must be in order, and return the number of segments."""
    if ids.size != rows:
        raise ValueError(f"There must be one segment id for each of the {rows} rows, but there are {ids.size}")
    if ids.size:
        check_condition(ids[0] >= 0, "segment ids must be >= 0")
        check_condition(ids[1:] >= ids[:-1], "segment ids are not increasing")
        if count is not None:
            check_condition(ids[-1] < count, "segment ids must be < num_segments")
    if count is None:
        return int(ids[-1]) + 1 if ids.size else 0
    return int(count)


def _sorted(op_type: str, how: str, slope: Callable[..., Array]) -> None:
    # The last id sets the output's size. The other ids change with every batch, so `static` would compile for each.
    @kernel(
        op_type,
        infer_shape=_sorted_shape,
        host_only=True,
        linear=how == "add",
        broadcasts=False,
        pullback=(slope, None),
    )
    def compute(xp: Namespace, data: Array, ids: Array) -> Array:
        return _reduce_sorted(how, data, ids, _sorted_count(ids, len(data)))


def _reduce_sorted(how: str, data: Array, ids: Array, count: int) -> Array:
    result = np.full((count, *data.shape[1:]), how == "multiply", data.dtype)
    if ids.size:
        starts = np.flatnonzero(np.diff(ids, prepend=-1))
        ufunc = {"add": np.add, "multiply": np.multiply, "min": np.minimum, "max": np.maximum}[how]
        result[ids[starts]] = ufunc.reduceat(data, starts, dtype=data.dtype)
    return result


_sorted("SegmentSum", "add", _sum_slope)
_sorted("SegmentProd", "multiply", _product_slope)
_sorted("SegmentMax", "max", _extreme_slope)
_sorted("SegmentMin", "min", _extreme_slope)


@kernel(
    "SegmentMean",
    infer_shape=_sorted_shape,
    host_only=True,
    linear=True,
    pullback=(lambda xp, g, _data, ids: _spread(xp, g / _sizes(xp, ids, g), ids), None),
)
def segment_mean(xp: Namespace, data: Array, ids: Array) -> Array:
    total = _reduce_sorted("add", data, ids, _sorted_count(ids, len(data)))
    sizes = _sizes(np, ids, total)
    return truncated_quotient(np, total, sizes) if is_integer(data) else total / sizes


def _sparse_shape(node: Node) -> Shape:
    data = with_rank_at_least(node.shapes[0], 1)
    merge_shapes(with_rank(node.shapes[1], 1), with_rank(node.shapes[2], 1))
    count = _count_from(node, 3) if len(node.shapes) > 3 else None
    return None if data is None else (count, *data[1:])


def _sparse(op_type: str, exponent: float) -> None:
    """Register the ops that add chosen rows by segment, and divide by a power of each segment's size."""

    def scaled(xp: Namespace, total: Array, ids: Array) -> Array:
        return total / _sizes(xp, ids, total) ** exponent if exponent else total

    def compute(xp: Namespace, data: Array, indices: Array, ids: Array, count: Array = None) -> Array:
        segments = _sorted_count(ids, indices.size, count)
        check_condition((indices >= 0) & (indices < len(data)), f"An index is out of range [0, {len(data)})")
        rows = _spread(xp, data, indices)
        total = _reduce_sorted("add", rows, ids, segments) if xp is np else _combine(xp, "add", rows, ids, segments)
        return scaled(xp, total, ids)

    def gradient(xp: Namespace, g: Array, indices: Array, ids: Array, rows: Array) -> Array:
        return _combine(xp, "add", _spread(xp, scaled(xp, g, ids), ids), indices, int(rows))

    def checked_gradient(xp: Namespace, g: Array, indices: Array, ids: Array, rows: Array) -> Array:
        check_indices(indices, int(rows))
        check_indices(ids, len(g))
        return gradient(xp, g, indices, ids, rows)

    def slope(xp: Namespace, g: Array, data: Array, indices: Array, ids: Array, *_count: Array) -> Array:
        return gradient(xp, g, indices, ids, data.shape[0])

    traits: dict[str, Any] = {"infer_shape": _sparse_shape, "linear": True}
    kernel(op_type, host_only=True, pullback=(slope, None, None), **traits)(compute)
    kernel(f"{op_type}WithNumSegments", static_inputs=(3,), pullback=(slope, None, None, None), **traits)(compute)
    if exponent:
        kernel(f"{op_type}Grad", static_inputs=(3,), **traits)(checked_gradient)


_sparse("SparseSegmentSum", 0)
_sparse("SparseSegmentMean", 1)
_sparse("SparseSegmentSqrtN", 0.5)


@kernel("Bincount", infer_shape=lambda node: (_count_from(node, 1),), static_inputs=(1,), pullback=NO_GRADIENT)
def bincount(xp: Namespace, values: Array, size: Array, weights: Array) -> Array:
    check_condition(values >= 0, "bincount takes no negative values")
    if weights.size == 0:
        weights = xp.ones(values.shape, weights.dtype)
    elif weights.size != values.size:
        raise ValueError(f"There are {weights.size} weights for {values.size} values")
    return _combine(xp, "add", weights.reshape(-1), xp.where(values < size, values, -1).reshape(-1), int(size))


def _histogram_shape(node: Node) -> Shape:
    merge_shapes(node.shapes[1], (2,))
    bins = _count_from(node, 2)
    if bins == 0:
        raise ValueError("A histogram needs at least one bin")
    return (bins,)


@kernel("HistogramFixedWidth", infer_shape=_histogram_shape, static_inputs=(2,), pullback=NO_GRADIENT)
def histogram_fixed_width(xp: Namespace, values: Array, bounds: Array, bins: Array) -> Array:
    low, high = bounds[0], bounds[1]
    check_condition(low < high, "value_range must be increasing, but is [{}, {}]", low, high)
    width = quotient(xp, (high - low).astype(np.float64), np.float64(bins))
    places = xp.minimum(quotient(xp, (xp.fmax(values, low) - low).astype(np.float64), width), int(bins) - 1)
    return _combine(xp, "add", xp.ones(values.shape, np.int64), places.astype(np.int32), int(bins))


@kernel("Bucketize", infer_shape=same_shape, pullback=NO_GRADIENT)
def bucketize(xp: Namespace, x: Array, *, boundaries: list[float]) -> Array:
    if boundaries != sorted(boundaries):
        raise ValueError("The boundaries must be sorted")
    edges = np.array(boundaries, np.float64 if x.dtype == np.float64 else np.float32)
    return xp.searchsorted(edges, x.astype(edges.dtype), side="right")
