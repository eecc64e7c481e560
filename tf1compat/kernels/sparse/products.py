"""Kernels that combine a sparse tensor with a dense one."""

from collections.abc import Callable, Sequence

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes, merge_sizes
from tf1compat.kernels.arrays.gathering import check_positions, scatter_into_zeros, take, take_positions
from tf1compat.kernels.arrays.shaping import integers
from tf1compat.kernels.backend import Array, LazyModule, Namespace, jax, lax, scatter
from tf1compat.kernels.math._numbers import is_integer, quotient, truncated_quotient
from tf1compat.kernels.shape_rules import broadcast, with_rank
from tf1compat.kernels.sparse.positions import count_and_rank

_scipy_sparse = LazyModule("scipy.sparse")
_WORTH_SCIPY = 1 << 15  # multiplications; with fewer, making SciPy's matrix costs more than it saves
_CHUNK = 1 << 17  # multiplications


def _conjugate(x: Array) -> Array:
    return x.conj() if x.dtype.kind == "c" else x


def _product(xp: Namespace, rows: Array, columns: Array, values: Array, height: int, dense: Array) -> Array:
    """Multiply the matrix with `values` at (`rows`, `columns`) by `dense`."""
    if xp is np and len(values) * dense.shape[1] >= _WORTH_SCIPY and dense.dtype.char in "fdFD":
        return _scipy_sparse.coo_array((values, (rows, columns)), (height, len(dense))) @ dense
    if xp is not np:
        narrow = np.int32 if max(height, len(dense)) < 1 << 31 else np.int64
        # Without the barrier, XLA computes a row of `dense` again for every entry that reads it.
        dense, rows, columns = lax.optimization_barrier((dense, rows.astype(narrow), columns.astype(narrow)))

    def add(total: Array, part: Sequence[Array]) -> tuple[Array, None]:
        return scatter(xp, total, part[0], take(xp, dense, part[1]) * part[2][:, None], "add"), None

    total, entries = xp.zeros((height, dense.shape[1]), dense.dtype), [rows, columns, values]
    if xp is not np and len(values) * dense.shape[1] >= 8 * _CHUNK and jax.default_backend() == "cpu":
        # XLA writes all the terms out before it adds any, so give it only as many as the cache holds.
        step = max(_CHUNK // dense.shape[1], 1)
        whole = len(values) // step * step
        total = lax.scan(add, total, [x[:whole].reshape(-1, step) for x in entries])[0]
        entries = [x[whole:] for x in entries]
    return add(total, entries)[0]


def _product_shape(node: Node) -> Shape:
    merge_sizes(count_and_rank(node.shapes)[1], 2)
    a, b = with_rank(node.value_as_shape(2), 2), with_rank(node.shapes[3], 2)
    a, b = a[::-1] if node.attrs["adjoint_a"] else a, b[::-1] if node.attrs["adjoint_b"] else b
    merge_sizes(a[1], b[0])
    return a[0], b[1]


def _to_values(
    xp: Namespace,
    g: Array,
    indices: Array,
    _values: Array,
    _shape: Array,
    b: Array,
    *,
    adjoint_a: bool,
    adjoint_b: bool,
) -> Array:
    rows, columns = indices[:, int(adjoint_a)], indices[:, 1 - adjoint_a]
    slope = (take(xp, g, rows) * take(xp, b.T if adjoint_b else _conjugate(b), columns)).sum(1)
    return _conjugate(slope) if adjoint_a else slope


def _to_dense(
    xp: Namespace, g: Array, indices: Array, values: Array, _shape: Array, b: Array, *, adjoint_a: bool, adjoint_b: bool
) -> Array:
    rows, columns = indices[:, int(adjoint_a)], indices[:, 1 - adjoint_a]
    slope = _product(xp, columns, rows, values if adjoint_a else _conjugate(values), b.shape[adjoint_b], g)
    return _conjugate(slope).T if adjoint_b else slope


@kernel(
    "SparseTensorDenseMatMul",
    infer_shape=_product_shape,
    static_inputs=(2,),
    pullback=(None, _to_values, None, _to_dense),
    flops=lambda indices, values, shape, b, *, adjoint_b: 2 * indices[0] * b[not adjoint_b],
)
def sparse_dense_matmul(
    xp: Namespace, indices: Array, values: Array, shape: Array, b: Array, *, adjoint_a: bool, adjoint_b: bool
) -> Array:
    sizes = tuple(integers(shape))
    check_positions(indices, sizes)
    rows, columns = indices[:, int(adjoint_a)], indices[:, 1 - adjoint_a]
    values, b = _conjugate(values) if adjoint_a else values, _conjugate(b).T if adjoint_b else b
    return _product(xp, rows, columns, values, sizes[adjoint_a], b)


def _sum_shape(node: Node) -> Shape:
    count_and_rank(node.shapes)
    return node.shapes[3]


@kernel(
    "SparseTensorDenseAdd",
    infer_shape=_sum_shape,
    static_inputs=(2,),
    linear=True,
    pullback=(None, lambda xp, g, indices, *_: take_positions(xp, g, indices), None, lambda xp, g, *_: g),
)
def sparse_dense_add(xp: Namespace, indices: Array, values: Array, shape: Array, dense: Array) -> Array:
    merge_shapes(tuple(integers(shape)), dense.shape)
    check_positions(indices, dense.shape)
    return dense + scatter_into_zeros(xp, values, indices, dense.shape)


def _in_dense(indices: Array, dense: Array) -> Array:
    """Return the position in a broadcast dense operand that meets each sparse element."""
    return indices[:, indices.shape[1] - dense.ndim :] * (np.array(dense.shape, np.int64) != 1)


def _values_shape(node: Node) -> Shape:
    count_and_rank(node.shapes)
    return with_rank(node.shapes[0], 2)[:1]


def _elementwise(name: str, combine: Callable[..., Array], *slopes: Callable[..., Array]) -> None:
    """Register an op from its formula and its derivatives by the sparse and the dense operand."""

    def pullback(xp: Namespace, g: Array, indices: Array, values: Array, _shape: Array, dense: Array) -> list[Array]:
        places = _in_dense(indices, dense)
        to_values, to_dense = (slope(g, values, take_positions(xp, dense, places)) for slope in slopes)
        return [None, to_values, None, scatter_into_zeros(xp, to_dense, places, dense.shape)]

    @kernel(
        f"SparseDenseCwise{name}",
        infer_shape=_values_shape,
        static_inputs=(2,),
        pullback=pullback,
    )
    def compute(xp: Namespace, indices: Array, values: Array, shape: Array, dense: Array) -> Array:
        sizes = tuple(integers(shape))
        if broadcast(sizes, dense.shape) != sizes:
            raise ValueError(f"Only the dense operand may be broadcast, but its shape is {dense.shape} against {sizes}")
        if not dense.ndim:
            return combine(xp, values, dense)
        check_positions(indices, sizes)
        return combine(xp, values, take_positions(xp, dense, _in_dense(indices, dense)))


def _divide(xp: Namespace, x: Array, y: Array) -> Array:
    return truncated_quotient(xp, x, y) if is_integer(x) else quotient(xp, x, y)


_elementwise("Add", lambda xp, x, y: x + y, lambda g, x, y: g, lambda g, x, y: g)
_elementwise("Mul", lambda xp, x, y: x * y, lambda g, x, y: g * y, lambda g, x, y: g * x)
_elementwise("Div", _divide, lambda g, x, y: g / y, lambda g, x, y: -g * x / (y * y))
