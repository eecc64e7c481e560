"""Kernels that read elements by index."""

import functools
import math
import operator
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, check_condition, is_concrete, lax, scatter
from tf1compat.kernels.shape_rules import canonical_axis, with_rank_at_least

# An executable copies out what an error message would show on every run, so of more indices it shows one.
_MOST_SHOWN = 4096


def _bad_index(size: int, indices: Array) -> str:
    place = np.argwhere((indices < 0) | (indices >= size))[0].tolist()
    return f"indices{place or ''} = {indices[tuple(place)]} is not in [0, {size})"


def check_indices(indices: Array, size: int) -> Array:
    """Require every index to lie in [0, size), and return whether all do."""
    # Read as unsigned, a negative index is too large, so that one comparison does.
    unsigned = np.dtype(f"u{indices.dtype.itemsize}")
    if indices.size == 0:
        return True
    if is_concrete(indices):
        ok = int(indices.view(unsigned).max()) < size
    else:
        largest = lax.bitcast_convert_type(indices, unsigned).max()
        ok = largest < unsigned.type(size)
        if indices.size > _MOST_SHOWN:
            indices = lax.bitcast_convert_type(largest, indices.dtype)
    if ok is not True:
        check_condition(ok, functools.partial(_bad_index, size), indices)
    return ok


def _bad_position(sizes: tuple[int, ...], indices: Array) -> str:
    place = np.argwhere(((indices < 0) | (indices >= sizes)).any(-1))[0].tolist()
    return f"indices{place or ''} = {indices[tuple(place)].tolist()} does not index into shape {list(sizes)}"


def check_positions(indices: Array, shape: tuple[int, ...]) -> Array:
    """Require every last-axis vector of `indices` to lie within `shape`, and return whether all do."""
    sizes = tuple(shape[: indices.shape[-1]])
    if indices.size > _MOST_SHOWN:
        return functools.reduce(operator.and_, (check_indices(indices[..., i], n) for i, n in enumerate(sizes)))
    ok = ((indices >= 0) & (indices < np.array(sizes, np.int64))).all()
    check_condition(ok, functools.partial(_bad_position, sizes), indices)
    return ok


def flat_positions(xp: Namespace, indices: Array, shape: tuple[int, ...]) -> Array:
    """Return the row-major offset of each last-axis vector of `indices` among the leading axes of `shape`."""
    depth = indices.shape[-1]
    if depth == 0:
        return np.zeros(indices.shape[:-1], np.int64)
    flat = indices[..., 0] if math.prod(shape[:depth]) < 1 << 31 else indices[..., 0].astype(np.int64)
    for axis in range(1, depth):
        flat = flat * shape[axis] + indices[..., axis]
    return flat


def as_rows(shape: tuple[int, ...], depth: int) -> tuple[int, ...]:
    """Return `shape` with its first `depth` axes merged into one."""
    return (math.prod(shape[:depth]), *shape[depth:])


def take(xp: Namespace, x: Array, indices: Array, axis: int = 0) -> Array:
    """Gather along an axis by indices whose range has been checked."""
    if x.shape[axis] == 0:
        return xp.zeros(x.shape[:axis] + indices.shape + x.shape[axis + 1 :], x.dtype)
    # Under tracing a failed check does not stop the kernel, even one that is folded on NumPy.
    return x.take(indices, axis, mode="clip") if xp is np else xp.take(x, indices, axis, mode="clip")


def _axes(rank: int, index_rank: int, axis: Any, batch_dims: int) -> tuple[int, int]:
    batch_dims += index_rank if batch_dims < 0 else 0
    axis = batch_dims if axis is None else canonical_axis(axis, rank)
    if not 0 <= batch_dims <= min(index_rank, axis) or axis >= rank:
        raise ValueError(f"batch_dims is {batch_dims}, but may not exceed the axis or the rank of indices")
    return axis, batch_dims


def _gathered(node: Node) -> Shape:
    shape, indices = with_rank_at_least(node.shapes[0], 1), node.shapes[1]
    if shape is None or indices is None:
        return None
    axis, batch_dims = None, node.attrs.get("batch_dims", 0)
    if len(node.shapes) > 2 and (axis := node.value(2)) is None:
        return (None,) * (len(shape) + len(indices) - 1 - batch_dims) if batch_dims >= 0 else None
    axis, batch_dims = _axes(len(shape), len(indices), axis, batch_dims)
    merge_shapes(shape[:batch_dims], indices[:batch_dims])
    return shape[:axis] + indices[batch_dims:] + shape[axis + 1 :]


def _rows_in_batches(shape: tuple[int, ...], indices: Array, axis: int, batch_dims: int) -> Array:
    """Turn indices along `axis` into indices along all the axes up to it, merged."""
    inner = indices.shape[batch_dims:]
    starts = np.arange(math.prod(shape[:axis])).reshape(shape[:axis] + (1,) * len(inner)) * shape[axis]
    return indices.reshape(shape[:batch_dims] + (1,) * (axis - batch_dims) + inner) + starts


def _gather_back(
    xp: Namespace, g: Array, x: Array, indices: Array, axis: Array = None, *, batch_dims: int = 0
) -> Array:
    axis, batch_dims = _axes(len(x.shape), indices.ndim, axis, batch_dims)
    if batch_dims:
        rows = _rows_in_batches(x.shape, indices, axis, batch_dims)
        return scatter(xp, xp.zeros(as_rows(x.shape, axis + 1), g.dtype), rows, g, "add").reshape(x.shape)
    g = xp.moveaxis(g, tuple(range(axis, axis + indices.ndim)), tuple(range(indices.ndim)))
    zeros = xp.zeros((x.shape[axis], *g.shape[indices.ndim :]), g.dtype)
    return xp.moveaxis(scatter(xp, zeros, indices, g, "add"), 0, axis)


@kernel("GatherV2", infer_shape=_gathered, static_inputs=(2,), linear=True, pullback=(_gather_back, None, None))
@kernel(
    "Gather ResourceGather",
    infer_shape=_gathered,
    linear=True,
    pullback=(_gather_back, None),
    ignored_attributes=("validate_indices",),
)
def gather(xp: Namespace, x: Array, indices: Array, axis: Array = None, *, batch_dims: int = 0) -> Array:
    axis, batch_dims = _axes(x.ndim, indices.ndim, axis, batch_dims)
    check_indices(indices, x.shape[axis])
    if batch_dims:
        rows = _rows_in_batches(x.shape, indices, axis, batch_dims)
        return take(xp, x.reshape(as_rows(x.shape, axis + 1)), rows)
    return take(xp, x, indices, axis)


def _gathered_nd(node: Node) -> Shape:
    shape, indices = node.shapes[0], with_rank_at_least(node.shapes[1], 1)
    if shape is None or indices is None or indices[-1] is None:
        return None
    if indices[-1] > len(shape):
        raise ValueError(f"indices.shape[-1] must be <= params.rank, but they are {indices[-1]} and {len(shape)}")
    return indices[:-1] + shape[indices[-1] :]


def scatter_into_zeros(xp: Namespace, updates: Array, indices: Array, shape: tuple[int, ...]) -> Array:
    """Return an array of `shape` that holds the sums of the updates at each position."""
    rows = as_rows(shape, indices.shape[-1])
    zeros = np.full(rows, b"", object) if updates.dtype == object else xp.zeros(rows, updates.dtype)
    how = "max" if updates.dtype.kind == "b" else "add"
    return scatter(xp, zeros, flat_positions(xp, indices, shape), updates, how).reshape(shape)


def take_positions(xp: Namespace, x: Array, indices: Array) -> Array:
    """Gather by last-axis vectors of indices whose range has been checked."""
    return take(xp, x.reshape(as_rows(x.shape, indices.shape[-1])), flat_positions(xp, indices, x.shape))


@kernel(
    "GatherNd ResourceGatherNd",
    infer_shape=_gathered_nd,
    linear=True,
    pullback=(lambda xp, g, x, indices: scatter_into_zeros(xp, g, indices, x.shape), None),
)
def gather_nd(xp: Namespace, x: Array, indices: Array) -> Array:
    check_positions(indices, x.shape)
    return take_positions(xp, x, indices)
