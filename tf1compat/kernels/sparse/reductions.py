"""Kernels that combine sparse elements that share a position, or a part of one."""

from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.arrays.gathering import check_positions, flat_positions, scatter_into_zeros, take, take_positions
from tf1compat.kernels.arrays.shaping import integers
from tf1compat.kernels.backend import Array, Namespace, scatter
from tf1compat.kernels.shape_rules import canonical_axis
from tf1compat.kernels.sparse.positions import (
    count_and_rank,
    distinct_positions,
    group_numbers,
    part_shapes,
    row_major_order,
)


def _reduced(shape: tuple[Any, ...], axes: Array, keep_dims: bool) -> tuple[list[int], tuple[Any, ...]]:
    """Return the axes that remain, and the result's shape."""
    gone = {canonical_axis(axis, len(shape)) for axis in integers(axes)}
    kept = [axis for axis in range(len(shape)) if axis not in gone]
    return kept, tuple(1 if i in gone else size for i, size in enumerate(shape) if keep_dims or i not in gone)


def _dense_result(node: Node) -> Shape:
    count_and_rank(node.shapes)
    shape, axes = node.value(2), node.value(3)
    if shape is None or axes is None:
        return None
    return _reduced(tuple(integers(shape)), axes, node.attrs["keep_dims"])[1]


def _remaining(indices: Array, shape: Array, axes: Array, keep_dims: bool) -> tuple[Array, Any, Any]:
    """Return the positions and the sizes along the axes that remain, and the result's shape."""
    sizes = tuple(integers(shape))
    check_positions(indices, sizes)
    kept, result = _reduced(sizes, axes, keep_dims)
    return indices[:, np.array(kept, np.intp)], tuple(sizes[axis] for axis in kept), result


def _sum_back(xp: Namespace, g: Array, indices: Array, _values: Array, shape: Array, axes: Array) -> Array:
    positions, sizes, _ = _remaining(indices, shape, axes, False)
    return take_positions(xp, g.reshape(sizes), positions)


@kernel(
    "SparseReduceSum",
    infer_shape=_dense_result,
    static_inputs=(2, 3),
    linear=True,
    pullback=(None, _sum_back, None, None),
)
def reduce_sum(xp: Namespace, indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool) -> Array:
    positions, sizes, result = _remaining(indices, shape, axes, keep_dims)
    return scatter_into_zeros(xp, values, positions, sizes).reshape(result)


def _combine(xp: Namespace, count: int, groups: Array, values: Array, how: str) -> Array:
    """Return the sum, maximum or minimum of each group's values; an empty group gives zero."""
    start = xp.zeros(count, values.dtype)
    return scatter(xp, start if how == "add" else scatter(xp, start, groups, values), groups, values, how)


@kernel("SparseReduceMax", infer_shape=_dense_result, static_inputs=(2, 3))
def reduce_max(xp: Namespace, indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool) -> Array:
    positions, sizes, result = _remaining(indices, shape, axes, keep_dims)
    return _combine(xp, int(np.prod(sizes)), flat_positions(xp, positions, sizes), values, "max").reshape(result)


def _sparse_reduction(name: str, how: str) -> None:
    @kernel(f"SparseReduce{name}Sparse", infer_shape=lambda node: [None] * 3, host_only=True, pullback=NO_GRADIENT)
    def reduce(
        xp: Namespace, indices: Array, values: Array, shape: Array, axes: Array, *, keep_dims: bool
    ) -> list[Array]:
        kept, result = _reduced(tuple(integers(shape)), axes, keep_dims)
        positions = indices * np.isin(np.arange(len(shape)), kept) if keep_dims else indices[:, kept]
        distinct, groups = distinct_positions(positions)
        return [distinct, _combine(np, len(distinct), groups, values, how), np.array(result, np.int64)]


_sparse_reduction("Sum", "add")
_sparse_reduction("Max", "max")


def _group_totals(xp: Namespace, groups: Array, values: Array, how: str = "add") -> Array:
    return take(xp, _combine(xp, len(values), groups, values, how), groups)


def _softmax_back(xp: Namespace, g: Array, indices: Array, *_: Array, y: Array) -> Array:
    return y * (g - _group_totals(xp, group_numbers(xp, indices[:, :-1]), g * y))


@kernel(
    "SparseSoftmax", infer_shape=lambda node: (count_and_rank(node.shapes)[0],), pullback=(None, _softmax_back, None)
)
def softmax(xp: Namespace, indices: Array, values: Array, shape: Array) -> Array:
    if len(shape) < 2:
        raise ValueError(f"A sparse softmax needs a rank of at least 2, but it is {len(shape)}")
    # TF lists the results in row-major order, whatever the order of the indices.
    order = row_major_order(xp, indices)
    rows, values = take(xp, indices, order)[:, :-1], take(xp, values, order)
    groups = xp.cumsum((rows != xp.concatenate([rows[:1], rows[:-1]])).any(1))
    powers = xp.exp(values - _group_totals(xp, groups, values, "max"))
    return powers / _group_totals(xp, groups, powers)


def _union_shapes(node: Node) -> list[Shape]:
    rank = merge_sizes(count_and_rank(node.shapes[:3])[1], count_and_rank(node.shapes[3:6])[1])
    return part_shapes(None, rank) if node.num_outputs == 3 else part_shapes(None, None)[:2]


def _union(*parts: Array) -> tuple[Array, list[Array], list[Array]]:
    """Return all positions of two sparse tensors, each one's places among them, and its values at all of them."""
    if not np.array_equal(parts[2], parts[5]):
        raise ValueError(f"The operands' shapes differ: {parts[2].tolist()} and {parts[5].tolist()}")
    distinct, numbers = distinct_positions(np.concatenate([parts[0], parts[3]]))
    places = np.split(numbers, [len(parts[0])])
    return distinct, places, [_combine(np, len(distinct), p, v, "add") for p, v in zip(places, parts[1::3])]


def _kept_sums(*inputs: Array) -> tuple[Array, list[Array], Array, Array]:
    distinct, places, (a, b) = _union(*inputs[:6])
    # The threshold applies only where both operands have an element.
    shared = np.bincount(np.concatenate(places), minlength=len(distinct)) > 1
    return distinct, places, a + b, ~(shared & (abs(a + b) < inputs[6]))


def _add_back(xp: Namespace, g: list[Array], *inputs: Array) -> list[Array]:
    _, places, sums, kept = _kept_sums(*inputs)
    slope = scatter(np, np.zeros_like(sums), kept, g[1])
    return [None, slope[places[0]], None, None, slope[places[1]], None, np.zeros_like(inputs[6])]


@kernel("SparseAdd", infer_shape=_union_shapes, host_only=True, pullback=_add_back)
def add(xp: Namespace, *inputs: Array) -> list[Array]:
    distinct, _, sums, kept = _kept_sums(*inputs)
    return [distinct[kept], sums[kept], inputs[2]]


@kernel("SparseSparseMaximum", infer_shape=_union_shapes, host_only=True, pullback=NO_GRADIENT)
def maximum(xp: Namespace, *parts: Array) -> list[Array]:
    distinct, _, values = _union(*parts)
    return [distinct, np.maximum(*values)]


@kernel("SparseSparseMinimum", infer_shape=_union_shapes, host_only=True, pullback=NO_GRADIENT)
def minimum(xp: Namespace, *parts: Array) -> list[Array]:
    distinct, _, values = _union(*parts)
    return [distinct, np.minimum(*values)]
