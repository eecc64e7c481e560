"""Matrix and vector products."""

import math

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, jax, lax
from tf1compat.kernels.math._numbers import adjoint, conj, opaque, widened
from tf1compat.kernels.shape_rules import broadcast, merged_shape, with_rank, with_rank_at_least

Sizes = tuple[int, ...]


def _product_sizes(a: Shape, b: Shape, flip_a: bool, flip_b: bool) -> tuple[int | None, int | None]:
    rows, inner_a = (a or (None, None))[-2:][:: -1 if flip_a else 1]
    inner_b, columns = (b or (None, None))[-2:][:: -1 if flip_b else 1]
    if inner_a != inner_b and inner_a is not None and inner_b is not None:
        raise ValueError(f"Dimensions must be equal, but are {inner_a} and {inner_b}")
    return rows, columns


def _matmul_shape(node: Node) -> Shape:
    a, b = node.shapes
    return _product_sizes(with_rank(a, 2), with_rank(b, 2), node.attrs["transpose_a"], node.attrs["transpose_b"])


def _dot(xp: Namespace, a: Array, b: Array, flip_a: bool, flip_b: bool) -> Array:
    if xp is np:
        # BLAS has no 16-bit floats, and NumPy's own loop for them is a hundred times slower.
        return widened(a.T if flip_a else a) @ widened(b.T if flip_b else b)
    if a.dtype != b.dtype:
        a, b = widened(a), widened(b)
    if flip_a and not flip_b and 8 * b.shape[1] <= a.shape[1] and b.shape[1] < 32 and jax.default_backend() == "cpu":
        # A classifier's weight gradient is three times as fast with its long side last.
        return opaque(lax.dot(opaque(b.T), a)).T
    return lax.dot_general(a, b, (((0 if flip_a else 1,), (1 if flip_b else 0,)), ((), ())))


def _left_slope(xp: Namespace, g: Array, _a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    if transpose_a:
        return _dot(xp, conj(b), g, transpose_b, True)
    return _dot(xp, g, conj(b), False, not transpose_b)


def _right_slope(xp: Namespace, g: Array, a: Array, _b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    if transpose_b:
        return _dot(xp, g, conj(a), True, transpose_a)
    return _dot(xp, conj(a), g, not transpose_a, False)


def _matmul_flops(a: Sizes, b: Sizes, *, transpose_b: bool) -> int:
    return 2 * math.prod(a) * b[0 if transpose_b else 1]


@kernel(
    "MatMul SparseMatMul",
    infer_shape=_matmul_shape,
    broadcasts=False,
    pullback=(_left_slope, _right_slope),
    flops=_matmul_flops,
    ignored_attributes=("a_is_sparse", "b_is_sparse"),
)
def matmul(xp: Namespace, a: Array, b: Array, *, transpose_a: bool, transpose_b: bool) -> Array:
    return _dot(xp, a, b, transpose_a, transpose_b)


def _batch_matmul_shape(node: Node) -> Shape:
    a, b = (with_rank_at_least(shape, 2) for shape in node.shapes)
    sizes = _product_sizes(a, b, node.attrs["adj_x"], node.attrs["adj_y"])
    batch = None if a is None or b is None else broadcast(a[:-2], b[:-2])
    return None if batch is None else batch + sizes


def _batch_dot(xp: Namespace, a: Array, b: Array, adjoint_a: bool, adjoint_b: bool) -> Array:
    a, b = adjoint(a) if adjoint_a else a, adjoint(b) if adjoint_b else b
    if b.ndim == 2:
        rows = a.reshape(math.prod(a.shape[:-1]), a.shape[-1])
        return _dot(xp, rows, b, False, False).reshape(*a.shape[:-1], b.shape[1])
    return widened(a) @ widened(b) if xp is np else xp.matmul(a, b)


def _batch_left_slope(xp: Namespace, g: Array, _a: Array, b: Array, *, adj_x: bool, adj_y: bool) -> Array:
    return _batch_dot(xp, b, g, adj_y, True) if adj_x else _batch_dot(xp, g, b, False, not adj_y)


def _batch_right_slope(xp: Namespace, g: Array, a: Array, b: Array, *, adj_x: bool, adj_y: bool) -> Array:
    if b.ndim == 2 and not adj_x:
        # One matrix serves the whole batch: one product does it, with no gradient per example to add up.
        a, g = (x.reshape(math.prod(x.shape[:-1]), x.shape[-1]) for x in (a, g))
    return _batch_dot(xp, g, a, True, adj_x) if adj_y else _batch_dot(xp, a, g, not adj_x, False)


def _batch_matmul_flops(a: Sizes, b: Sizes, *, adj_y: bool) -> int:
    return 2 * math.prod(np.broadcast_shapes(a[:-2], b[:-2]) + a[-2:]) * b[-2 if adj_y else -1]


@kernel(
    "BatchMatMul BatchMatMulV2",
    infer_shape=_batch_matmul_shape,
    pullback=(_batch_left_slope, _batch_right_slope),
    flops=_batch_matmul_flops,
)
def batch_matmul(xp: Namespace, a: Array, b: Array, *, adj_x: bool, adj_y: bool) -> Array:
    return _batch_dot(xp, a, b, adj_x, adj_y)


def _einsum_shape(node: Node) -> Shape:
    inputs, output = node.attrs["equation"].split("->")
    if "..." in output:
        return None
    sizes: dict[str, int | None] = {}
    for term, shape in zip(inputs.split(","), node.shapes):
        if "..." not in term:
            sizes |= {label: size for label, size in zip(term, with_rank(shape, len(term))) if size is not None}
    return tuple(sizes.get(label) for label in output)


@kernel("Einsum", infer_shape=_einsum_shape)
def einsum(xp: Namespace, *operands: Array, equation: str) -> Array:
    if xp is np:
        return np.einsum(equation, *map(widened, operands), optimize=True)
    return xp.einsum(equation, *operands)


def _cross_shape(node: Node) -> Shape:
    shape = with_rank_at_least(merged_shape(node), 1)
    if shape is not None and shape[-1] not in (3, None):
        raise ValueError(f"Dimension must be 3 but is {shape[-1]}")
    return shape


@kernel(
    "Cross",
    infer_shape=_cross_shape,
    pullback=(lambda xp, g, _a, b: xp.cross(b, g), lambda xp, g, a, _b: xp.cross(g, a)),
)
def cross(xp: Namespace, a: Array, b: Array) -> Array:
    return xp.cross(a, b)
