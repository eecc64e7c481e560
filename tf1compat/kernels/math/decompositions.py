"""Cholesky, eigenvalue, singular value, QR and LU decompositions."""

from collections.abc import Callable, Sequence

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, check_condition, lax
from tf1compat.kernels.math._matrices import cubic_flops, diagonal, matrix_shape, square_shape
from tf1compat.kernels.math._numbers import adjoint, widened

_NOT_POSITIVE = "Cholesky decomposition failed: the matrix is not positive definite."


def _lower_half(xp: Namespace, x: Array) -> Array:
    """Return the lower triangle, with the diagonal halved."""
    return xp.tril(x) * (1 - xp.eye(x.shape[-1], dtype=x.dtype) / 2)


def _decompose_finite(xp: Namespace, decompose: Callable[[Array], Sequence[Array]], a: Array) -> list[Array]:
    """Return `decompose(a)`, with NaN for each matrix that is not finite. LAPACK may fail on those, or not."""
    is_finite = xp.isfinite(a).all((-2, -1))
    parts = decompose(xp.where(is_finite[..., None, None], a, xp.eye(*a.shape[-2:], dtype=a.dtype)))
    return [xp.where(xp.expand_dims(is_finite, tuple(range(is_finite.ndim, p.ndim))), p, np.nan) for p in parts]


@kernel("CholeskyGrad", infer_shape=square_shape)
def cholesky_gradient(xp: Namespace, root: Array, g: Array) -> Array:
    if root.size == 0:
        return root
    root = xp.tril(widened(root))
    if xp is np:
        undo = np.linalg.inv(root)
    else:
        identity = xp.broadcast_to(xp.eye(root.shape[-1], dtype=root.dtype), root.shape)
        undo = lax.linalg.triangular_solve(root, identity, left_side=True, lower=True)
    slope = adjoint(undo) @ _lower_half(xp, adjoint(root) @ g) @ undo
    # Only the lower triangle is read, yet TF shares the gradient between both.
    return (slope + adjoint(slope)) / 2


@kernel(
    "Cholesky",
    infer_shape=square_shape,
    pullback=(lambda xp, g, _a, *, y: cholesky_gradient(xp, y, g),),
    flops=cubic_flops,
)
def cholesky(xp: Namespace, a: Array) -> Array:
    def decompose(matrices: Array) -> list[Array]:
        if xp is np:
            try:
                return [np.linalg.cholesky(matrices)]
            except np.linalg.LinAlgError:
                raise ValueError(_NOT_POSITIVE) from None
        root = lax.linalg.cholesky(matrices, symmetrize_input=False)
        check_condition(~xp.isnan(diagonal(root)), _NOT_POSITIVE)
        return [root]

    return _decompose_finite(xp, decompose, xp.tril(widened(a)))[0]


def _eigen_shapes(node: Node) -> list[Shape]:
    shape = square_shape(node)
    return [shape and shape[:-1], shape if node.attrs["compute_v"] else (0,)]


def _eigen_slope(xp: Namespace, g: list[Array], a: Array, *, y: list[Array], compute_v: bool) -> Array:
    values, vectors = y if compute_v else self_adjoint_eig(xp, a, compute_v=True)
    identity = xp.eye(a.shape[-1], dtype=a.dtype)
    middle = xp.zeros_like(vectors) if g[0] is None else g[0][..., None] * identity
    if compute_v and g[1] is not None:
        gaps = values[..., None, :] - values[..., None] + identity
        middle = middle + (1 - identity) / gaps * (adjoint(vectors) @ g[1])
    slope = vectors @ middle @ adjoint(vectors)
    return _lower_half(xp, slope + adjoint(slope))


@kernel("SelfAdjointEigV2", infer_shape=_eigen_shapes, pullback=(_eigen_slope,), flops=cubic_flops)
def self_adjoint_eig(xp: Namespace, a: Array, *, compute_v: bool) -> list[Array]:
    # Mirroring the lower triangle, which alone is read, keeps higher derivatives true to that.
    a = xp.tril(widened(a)) + adjoint(xp.tril(widened(a), -1))
    if compute_v:
        return _decompose_finite(xp, xp.linalg.eigh, a)
    return [*_decompose_finite(xp, lambda matrices: [xp.linalg.eigvalsh(matrices)], a), np.zeros(0, a.dtype)]


def _factor_sizes(node: Node) -> tuple[tuple[int | None, ...], int | None, int | None, int | None] | None:
    shape = matrix_shape(node.shapes[0])
    if shape is None:
        return None
    rows, columns = shape[-2:]
    return shape[:-2], rows, columns, None if rows is None or columns is None else min(rows, columns)


def _svd_shapes(node: Node) -> list[Shape]:
    sizes, full = _factor_sizes(node), node.attrs["full_matrices"]
    shapes: list[Shape] = [None] * 3
    if sizes:
        batch, rows, columns, least = sizes
        shapes = [(*batch, least), *((*batch, n, n if full else least) for n in (rows, columns))]
    return shapes if node.attrs["compute_uv"] else [shapes[0], (0,), (0,)]


@kernel("Svd", infer_shape=_svd_shapes, flops=cubic_flops)
def svd(xp: Namespace, a: Array, *, compute_uv: bool, full_matrices: bool) -> list[Array]:
    if not compute_uv:
        (s,) = _decompose_finite(xp, lambda matrices: [xp.linalg.svd(matrices, compute_uv=False)], widened(a))
        return [s, np.zeros(0, a.dtype), np.zeros(0, a.dtype)]
    is_full = full_matrices and a.shape[-1] != a.shape[-2]
    u, s, v = _decompose_finite(xp, lambda matrices: xp.linalg.svd(matrices, full_matrices=is_full), widened(a))
    return [s, u, adjoint(v)]


def _qr_shapes(node: Node) -> list[Shape]:
    sizes = _factor_sizes(node)
    if sizes is None:
        return [None, None]
    batch, rows, columns, least = sizes
    inner = rows if node.attrs["full_matrices"] else least
    return [(*batch, rows, inner), (*batch, inner, columns)]


@kernel("Qr", infer_shape=_qr_shapes, flops=cubic_flops)
def qr(xp: Namespace, a: Array, *, full_matrices: bool) -> list[Array]:
    return list(xp.linalg.qr(widened(a), "complete" if full_matrices and a.shape[-2] > a.shape[-1] else "reduced"))


def _lu_shapes(node: Node) -> list[Shape]:
    shape = square_shape(node)
    return [shape, shape and shape[:-1]]


@kernel("Lu", infer_shape=_lu_shapes, jax_only=True, flops=cubic_flops)
def lu(xp: Namespace, a: Array) -> list[Array]:
    factors, _, rows = lax.linalg.lu(widened(a))
    check_condition(diagonal(factors) != 0, "Input is not invertible.")
    return [factors, rows]
