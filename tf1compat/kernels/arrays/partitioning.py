"""Kernels that group, part and interleave elements by their values."""

import functools
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.gathering import check_indices, take
from tf1compat.kernels.arrays.shaping import blank
from tf1compat.kernels.backend import Array, Namespace, Untraceable, is_concrete, scatter
from tf1compat.kernels.shape_rules import canonical_axis, with_rank, with_rank_at_least


def _first_seen(x: Array) -> tuple[Array, Array]:
    """Return where each distinct slice of `x` first occurs, in that order, and each slice's number."""
    if x.dtype.hasobject or x.ndim > 1:
        seen: dict[Any, int] = {}
        keys = x.tolist() if x.ndim == 1 else [tuple(row.reshape(-1).tolist()) for row in x]
        x = np.array([seen.setdefault(key, len(seen)) for key in keys], np.int64)
    _, first, inverse = np.unique(x, return_index=True, return_inverse=True, equal_nan=False)
    order = np.argsort(first)
    return first[order], np.argsort(order)[inverse]


def _unique_shapes(node: Node) -> list[Shape]:
    shape = node.shapes[0]
    if len(node.shapes) == 1 or shape is None or len(shape) == 1:
        found = [(None,) if len(node.shapes) == 1 or shape else None, with_rank(shape, 1), (None,)]
    else:
        found = [(None,) * len(shape), (None,), (None,)]
    return found[: node.num_outputs]


@kernel("UniqueWithCounts UniqueWithCountsV2", infer_shape=_unique_shapes, host_only=True, pullback=NO_GRADIENT)
def unique_with_counts(xp: Namespace, x: Array, axis: Array = None) -> list[Array]:
    axis = 0 if axis is None or not axis.size else canonical_axis(axis, x.ndim)
    first, numbers = _first_seen(np.moveaxis(x, axis, 0))
    return [x.take(first, axis), numbers, np.bincount(numbers)]


@kernel("Unique UniqueV2", infer_shape=_unique_shapes, host_only=True, pullback=NO_GRADIENT)
def unique(xp: Namespace, x: Array, axis: Array = None) -> list[Array]:
    return unique_with_counts(xp, x, axis)[:2]


def _list_diff_shapes(node: Node) -> list[Shape]:
    for shape in node.shapes:
        with_rank(shape, 1)
    return [(None,), (None,)]


@kernel("ListDiff", infer_shape=_list_diff_shapes, host_only=True, pullback=NO_GRADIENT)
def list_diff(xp: Namespace, x: Array, y: Array) -> list[Array]:
    unwanted = set(y.tolist())
    kept = np.flatnonzero([item not in unwanted for item in x.tolist()])
    return [x[kept], kept]


def _slice_shape(data: Shape, indices: Shape) -> Shape:
    """Return the shape of the slice of `data` that each index stands for."""
    if data is None or indices is None:
        return None
    with_rank_at_least(data, len(indices))
    merge_shapes(data[: len(indices)], indices)
    return data[len(indices) :]


def _partition_shapes(node: Node) -> list[Shape]:
    rest = _slice_shape(*node.shapes)
    return [None if rest is None else (None, *rest)] * node.num_outputs


def _partition_back(xp: Namespace, g: list[Array], data: Array, partitions: Array) -> Array:
    result = np.zeros(data.shape, data.dtype)
    for number, part in enumerate(g):
        if part is not None:
            result[partitions == number] = part
    return result


@kernel(
    "DynamicPartition", infer_shape=_partition_shapes, host_only=True, linear=True, pullback=(_partition_back, None)
)
def dynamic_partition(xp: Namespace, data: Array, partitions: Array, *, num_partitions: int) -> list[Array]:
    check_indices(partitions, num_partitions)
    return [np.asarray(data)[partitions == number] for number in range(num_partitions)]


def _stitched_length(indices: Any) -> int:
    return max((int(part.max()) + 1 for part in indices if part.size), default=0)


def _stitched(node: Node) -> Shape:
    count = len(node.shapes) // 2
    rest = functools.reduce(merge_shapes, map(_slice_shape, node.shapes[count:], node.shapes[:count]))
    indices = [node.value(i) for i in range(count)]
    length = None if any(part is None for part in indices) else max(_stitched_length(indices), 0)
    return None if rest is None else (length, *rest)


def _stitch_back(xp: Namespace, g: Array, *inputs: Array) -> list[Array]:
    indices = inputs[: len(inputs) // 2]
    return [None] * len(indices) + [take(xp, g, part) for part in indices]


@kernel("DynamicStitch ParallelDynamicStitch", infer_shape=_stitched, linear=True, pullback=_stitch_back)
def dynamic_stitch(xp: Namespace, *inputs: Array) -> Array:
    indices, data = inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]
    if not all(map(is_concrete, indices)):
        raise Untraceable("the length of a stitched tensor depends on its indices")
    rest, length = data[0].shape[indices[0].ndim :], _stitched_length(indices)
    rows = np.concatenate([part.reshape(-1) for part in indices])
    check_indices(rows, max(length, 0))
    values = xp.concatenate([x.reshape((part.size, *rest)) for part, x in zip(indices, data)])
    return scatter(xp, blank(xp, (length, *rest), values.dtype), rows, values)
