"""Inverses, determinants, linear systems and functions of matrices."""

import math
import warnings
from collections.abc import Callable

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, LazyModule, Namespace, check_condition, lax
from tf1compat.kernels.math import _numbers
from tf1compat.kernels.math._matrices import cubic_flops, diagonal, matrix_shape, square_shape
from tf1compat.kernels.math._numbers import conj, widened
from tf1compat.kernels.math.decompositions import cholesky

_scipy, _jax_scipy = LazyModule("scipy.linalg"), LazyModule("jax.scipy.linalg")
_H = _numbers.adjoint
_SINGULAR = "Input matrix is not invertible."


def _system_shape(node: Node, matrix: Shape) -> Shape:
    rhs = matrix_shape(node.shapes[1])
    batch = merge_shapes(matrix and matrix[:-2], rhs and rhs[:-2])
    merge_shapes(matrix and matrix[-2:-1], rhs and rhs[-2:-1])
    return None if batch is None else (*batch, *(shape[-1] if shape else None for shape in (matrix, rhs)))


def _solve_shape(node: Node) -> Shape:
    return _system_shape(node, square_shape(node))


def _solve_flops(a: tuple[int, ...], b: tuple[int, ...]) -> int:
    return cubic_flops(a) + 2 * math.prod(a) * b[-1]


def _solve_slopes(xp: Namespace, g: Array, a: Array, _b: Array, *, y: Array, adjoint: bool) -> list[Array]:
    to_b = solve(xp, a, g, adjoint=not adjoint)
    return [-y @ _H(to_b) if adjoint else -to_b @ _H(y), to_b]


@kernel("MatrixSolve", infer_shape=_solve_shape, pullback=_solve_slopes, flops=_solve_flops)
def solve(xp: Namespace, a: Array, b: Array, *, adjoint: bool) -> Array:
    if b.size == 0:
        return b
    a, b = widened(_H(a) if adjoint else a), widened(b)
    if xp is np:
        try:
            return np.linalg.solve(a, b)
        except np.linalg.LinAlgError:
            raise ValueError(_SINGULAR) from None
    factors, _, rows = lax.linalg.lu(a)
    check_condition(diagonal(factors) != 0, _SINGULAR)
    b = xp.take_along_axis(b, rows[..., None], -2)
    b = lax.linalg.triangular_solve(factors, b, left_side=True, lower=True, unit_diagonal=True)
    return lax.linalg.triangular_solve(factors, b, left_side=True, lower=False)


def _inverse_slope(xp: Namespace, g: Array, _a: Array, *, y: Array, adjoint: bool) -> Array:
    slope = -_H(y) @ g @ _H(y)
    return _H(slope) if adjoint else slope


@kernel("MatrixInverse", infer_shape=square_shape, pullback=(_inverse_slope,), flops=cubic_flops)
def inverse(xp: Namespace, a: Array, *, adjoint: bool) -> Array:
    return solve(xp, a, xp.broadcast_to(xp.eye(a.shape[-1], dtype=a.dtype), a.shape), adjoint=adjoint)


def _triangular_slopes(
    xp: Namespace, g: Array, a: Array, _b: Array, *, y: Array, lower: bool, adjoint: bool
) -> list[Array]:
    to_b = triangular_solve(xp, a, g, lower=lower, adjoint=not adjoint)
    return [(xp.tril if lower else xp.triu)(-y @ _H(to_b) if adjoint else -to_b @ _H(y)), to_b]


@kernel("MatrixTriangularSolve", infer_shape=_solve_shape, pullback=_triangular_slopes, flops=_solve_flops)
def triangular_solve(xp: Namespace, a: Array, b: Array, *, lower: bool, adjoint: bool) -> Array:
    if b.size == 0:
        return b
    check_condition(diagonal(a) != 0, _SINGULAR)
    a, b, lower = widened(_H(a) if adjoint else a), widened(b), lower != adjoint
    if xp is not np:
        return lax.linalg.triangular_solve(a, b, left_side=True, lower=lower)
    # NumPy has only the general solver. On an upper triangle that swaps no rows, and is back substitution.
    if lower:
        return np.linalg.solve(np.triu(a[..., ::-1, ::-1]), b[..., ::-1, :])[..., ::-1, :]
    return np.linalg.solve(np.triu(a), b)


@kernel("MatrixSolveLs", infer_shape=lambda node: _system_shape(node, matrix_shape(node.shapes[0])))
def least_squares(xp: Namespace, a: Array, b: Array, penalty: Array, *, fast: bool) -> Array:
    if not fast:
        return xp.linalg.pinv(a, rtol=min(a.shape[-2:]) * np.finfo(a.dtype).eps) @ b
    tall = a.shape[-2] >= a.shape[-1]
    gram = _H(a) @ a if tall else a @ _H(a)
    root = cholesky(xp, gram + penalty.astype(a.dtype) * xp.eye(gram.shape[-1], dtype=a.dtype))
    solution = _H(a) @ b if tall else b
    for adjoint in (False, True):
        solution = triangular_solve(xp, root, solution, lower=True, adjoint=adjoint)
    return solution if tall else _H(a) @ solution


def _batch_shape(node: Node) -> Shape:
    shape = square_shape(node)
    return shape and shape[:-2]


def _determinant_slope(xp: Namespace, g: Array, a: Array, *, y: Array) -> Array:
    return (g * conj(y))[..., None, None] * inverse(xp, a, adjoint=True)


@kernel("MatrixDeterminant", infer_shape=_batch_shape, pullback=(_determinant_slope,), flops=cubic_flops)
def determinant(xp: Namespace, a: Array) -> Array:
    return xp.linalg.det(widened(a))


@kernel("LogMatrixDeterminant", infer_shape=lambda node: [_batch_shape(node)] * 2, flops=cubic_flops)
def log_determinant(xp: Namespace, a: Array) -> list[Array]:
    return list(xp.linalg.slogdet(widened(a)))


def _each_matrix(function: Callable[..., Array], *batches: Array) -> Array:
    result = np.empty_like(batches[0])
    for index in np.ndindex(result.shape[:-2]) if result.size else ():
        found = function(*(batch[index].astype(np.result_type(batch.dtype, np.float64)) for batch in batches))
        # A real matrix may have only complex roots.
        result[index] = found if result.dtype.kind == "c" else np.where(np.isreal(found), found.real, np.nan)
    return result


def _square_root_slope(xp: Namespace, g: Array, _a: Array, *, y: Array) -> Array:
    return _each_matrix(_scipy.solve_sylvester, _H(y), _H(y), g)


@kernel("MatrixSquareRoot", infer_shape=square_shape, host_only=True, pullback=(_square_root_slope,))
def square_root(xp: Namespace, a: Array) -> Array:
    return _each_matrix(_scipy.sqrtm, a)


@kernel("MatrixLogarithm", infer_shape=square_shape, host_only=True)
def logarithm(xp: Namespace, a: Array) -> Array:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # SciPy calls `np.isfortran`.
        return _each_matrix(_scipy.logm, a)


@kernel("MatrixExponential", infer_shape=square_shape, flops=cubic_flops)
def exponential(xp: Namespace, a: Array) -> Array:
    if xp is np:
        return _each_matrix(_scipy.expm, a)
    return _jax_scipy.expm(widened(a), max_squarings=32) if a.size else a


def _tridiagonal_solve_shape(node: Node) -> Shape:
    diagonals, rhs = map(matrix_shape, node.shapes)
    if diagonals and rhs:
        merge_shapes(diagonals, (*rhs[:-2], 3, rhs[-2]))
    return rhs


# Pivoting only makes the solution more accurate, so it is always done.
@kernel(
    "TridiagonalSolve", infer_shape=_tridiagonal_solve_shape, jax_only=True, ignored_attributes=("partial_pivoting",)
)
def tridiagonal_solve(xp: Namespace, diagonals: Array, b: Array) -> Array:
    if b.size == 0:
        return b
    upper, main, lower = xp.moveaxis(diagonals, -2, 0)
    solution = lax.linalg.tridiagonal_solve(lower.at[..., 0].set(0), main, upper.at[..., -1].set(0), b)
    check_condition(xp.isfinite(solution).all() | ~(xp.isfinite(diagonals).all() & xp.isfinite(b).all()), _SINGULAR)
    return solution


@kernel("TridiagonalMatMul", infer_shape=lambda node: matrix_shape(node.shapes[3]))
def tridiagonal_matmul(xp: Namespace, upper: Array, main: Array, lower: Array, b: Array) -> Array:
    upper, main, lower = (row.swapaxes(-1, -2) for row in (upper, main, lower))
    edge = xp.zeros_like(b[..., :1, :])
    from_next = xp.concatenate([upper[..., :-1, :] * b[..., 1:, :], edge], -2)
    from_previous = xp.concatenate([edge, lower[..., 1:, :] * b[..., :-1, :]], -2)
    return main * b + from_next + from_previous
