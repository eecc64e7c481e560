"""Kernels that choose between values by a condition."""

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import broadcast_shape, canonical_axis, with_rank


def _selected(node: Node) -> Shape:
    condition, shape = node.shapes[0], merge_shapes(node.shapes[1], node.shapes[2])
    if not condition or shape is None:
        return shape
    if len(condition) == 1 and shape:
        merge_shapes(condition, shape[:1])
        return shape
    return merge_shapes(shape, condition)


def _by_rows(condition: Array, rank: int) -> Array:
    return condition.reshape(condition.shape + (1,) * (rank - 1)) if condition.ndim == 1 < rank else condition


def _where_true(xp: Namespace, g: Array, condition: Array, *_: Array) -> Array:
    return xp.where(condition, g, np.zeros((), g.dtype))


def _where_false(xp: Namespace, g: Array, condition: Array, *_: Array) -> Array:
    return xp.where(condition, np.zeros((), g.dtype), g)


@kernel(
    "Select",
    infer_shape=_selected,
    linear=True,
    pullback=(
        None,
        lambda xp, g, condition, _x, _y: _where_true(xp, g, _by_rows(condition, g.ndim)),
        lambda xp, g, condition, _x, _y: _where_false(xp, g, _by_rows(condition, g.ndim)),
    ),
)
def select(xp: Namespace, condition: Array, x: Array, y: Array) -> Array:
    return xp.where(_by_rows(condition, x.ndim), x, y)


@kernel("SelectV2", infer_shape=broadcast_shape, linear=True, pullback=(None, _where_true, _where_false))
def select_v2(xp: Namespace, condition: Array, x: Array, y: Array) -> Array:
    return xp.where(condition, x, y)


@kernel(
    "Where",
    infer_shape=lambda node: (None, None if node.shapes[0] is None else len(node.shapes[0])),
    host_only=True,
    pullback=NO_GRADIENT,
)
def where(xp: Namespace, condition: Array) -> Array:
    return np.argwhere(condition)


def _one_hot_shape(node: Node) -> Shape:
    shape, depth = node.shapes[0], node.value(1)
    for scalar in node.shapes[1:]:
        with_rank(scalar, 0)
    if depth is not None and depth < 0:
        raise ValueError(f"depth must be non-negative, but is {depth}")
    if node.attrs["axis"] < -1:
        raise ValueError("axis must be >= -1")
    if shape is None:
        return None
    axis = canonical_axis(node.attrs["axis"], len(shape) + 1)
    return (*shape[:axis], None if depth is None else int(depth), *shape[axis:])


@kernel("OneHot", infer_shape=_one_hot_shape, static_inputs=(1,), pullback=NO_GRADIENT)
def one_hot(xp: Namespace, indices: Array, depth: Array, on: Array, off: Array, *, axis: int) -> Array:
    axis %= indices.ndim + 1
    classes = xp.arange(int(depth), dtype=np.int32).reshape((int(depth),) + (1,) * (indices.ndim - axis))
    return xp.where(indices.reshape((*indices.shape[:axis], 1, *indices.shape[axis:])) == classes, on, off)
