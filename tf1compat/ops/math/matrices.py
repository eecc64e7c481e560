"""Norms, decompositions, solvers and functions of matrices. All take batches in the leading axes."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.math.reductions import either
from tf1compat.ops.raw_ops import raw


def _spectral_norm(x: Tensor, axes: tuple[int, int]) -> Tensor:
    """Return the largest singular values, with both axes kept."""
    if x.static_shape is None:
        last = ops.mod(list(axes), ops.rank(x))
        order: Any = ops.concat([ops.setdiff1d(ops.range(ops.rank(x)), last)[0], last], 0)
    else:
        ends = [axis % len(x.static_shape) for axis in axes]
        order = [i for i in range(len(x.static_shape)) if i not in ends] + ends
    largest = ops.reduce_max(svd(ops.transpose(x, order), compute_uv=False), -1)
    return ops.transpose(ops.cast(largest, x.dtype)[..., None, None], ops.invert_permutation(order))


def _kept_norm(x: Tensor, order: Any, axes: Any) -> Tensor:
    of_matrices = axes is not None and len(axes) == 2
    if order == 2 and of_matrices:
        return _spectral_norm(x, axes)
    if order in ("fro", "euclidean", 2):
        return ops.sqrt(ops.reduce_sum(x * ops.conj(x), axes, keepdims=True))
    sizes = ops.abs(x)
    if of_matrices:
        summed, compared = axes if order == 1 else axes[::-1]
        return ops.reduce_max(ops.reduce_sum(sizes, summed, keepdims=True), compared, keepdims=True)
    if order in (1, np.inf):
        return (ops.reduce_sum if order == 1 else ops.reduce_max)(sizes, axes, keepdims=True)
    return ops.pow(ops.reduce_sum(ops.pow(sizes, order), axes, keepdims=True), 1.0 / order)


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Return a vector norm along one axis or of all elements, or a matrix norm over a pair of axes."""
    keepdims = either("keepdims", keepdims, "keep_dims", keep_dims)
    axes: Any
    if isinstance(axis, tuple | list) and len(axis) == 2 and axis[0] != axis[1]:
        axes, valid = tuple(axis), ord in ("euclidean", "fro", 1, 2, np.inf)
    elif axis is None or isinstance(axis, int | np.integer):
        axes = None if axis is None else (axis,)
        valid = ord == "euclidean" if isinstance(ord, str) else ord > 0
    else:
        raise ValueError(f"'axis' must be None, an integer or two different integers, not {axis!r}")
    if not valid:
        raise ValueError(f"There is no norm of order {ord!r} over the axes {axis}")
    with name_scope(name, "norm", [tensor]):
        result = _kept_norm(convert_to_tensor(tensor), ord, axes)
        return result if keepdims else ops.squeeze(result, axes)


def normalize(tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Return `tensor` divided by its norm, and that norm."""
    with name_scope(name, "normalize", [tensor]):
        tensor = convert_to_tensor(tensor)
        length = ops.cast(norm(tensor, ord, axis, keepdims=True), tensor.dtype)
        return tensor / length, length


def trace(x: Any, name: str | None = None) -> Tensor:
    """Add up the diagonal of each matrix."""
    with name_scope(name, "Trace", [x]) as scope:
        return ops.reduce_sum(ops.matrix_diag_part(convert_to_tensor(x, name="x")), [-1], name=scope)


def adjoint(matrix: Any, name: str | None = None) -> Tensor:
    """Return the conjugate transpose of each matrix."""
    with name_scope(name, "adjoint", [matrix]):
        return ops.matrix_transpose(convert_to_tensor(matrix, name="matrix"), conjugate=True)


def cholesky(input: Any, name: str | None = None) -> Tensor:
    """Return the lower triangular `L` with `L @ adjoint(L) == input`, reading only the lower triangle."""
    return raw.Cholesky(input, name=name)


def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    """Solve `A @ x == rhs`, given the Cholesky factor of `A`."""
    with name_scope(name, "cholesky_solve", [chol, rhs]):
        return matrix_triangular_solve(chol, matrix_triangular_solve(chol, rhs), adjoint=True)


def matrix_determinant(input: Any, name: str | None = None) -> Tensor:
    """Return the determinant of each matrix."""
    return raw.MatrixDeterminant(input, name=name)


def slogdet(input: Any, name: str | None = None) -> Any:
    """Return the sign of each determinant, and the logarithm of its magnitude."""
    return raw.LogMatrixDeterminant(input, name=name)


def logdet(matrix: Any, name: str | None = None) -> Tensor:
    """Return the logarithm of the determinant of each positive definite matrix."""
    with name_scope(name, "logdet", [matrix]):
        return 2.0 * ops.reduce_sum(ops.log(ops.real(ops.matrix_diag_part(cholesky(matrix)))), [-1])


def matrix_inverse(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Return the inverse of each matrix, or of its adjoint."""
    return raw.MatrixInverse(input, adjoint=adjoint, name=name)


def matrix_solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Solve `matrix @ x == rhs`."""
    return raw.MatrixSolve(matrix, rhs, adjoint=adjoint, name=name)


def matrix_triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """Solve `matrix @ x == rhs`, reading only one triangle of the matrix."""
    return raw.MatrixTriangularSolve(matrix, rhs, lower=lower, adjoint=adjoint, name=name)


def matrix_solve_ls(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """Return the least-squares solution. Without `fast` it copes with low rank, and takes no regulariser."""
    if ops.is_tensor(l2_regularizer):
        l2_regularizer = ops.cast(l2_regularizer, dtypes.float64)
    return raw.MatrixSolveLs(matrix, rhs, l2_regularizer, fast=fast, name=name)


def self_adjoint_eig(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Return the eigenvalues in rising order and the eigenvectors as columns, from the lower triangle."""
    values, vectors = raw.SelfAdjointEigV2(tensor, compute_v=True, name=name)
    return values, vectors


def self_adjoint_eigvals(tensor: Any, name: str | None = None) -> Tensor:
    """Return the eigenvalues in rising order, from the lower triangle."""
    return raw.SelfAdjointEigV2(tensor, compute_v=False, name=name)[0]


def svd(tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None) -> Any:
    """Return `s, u, v` with `u @ diag(s) @ adjoint(v) == tensor`, or only `s`."""
    s, u, v = raw.Svd(tensor, compute_uv=compute_uv, full_matrices=full_matrices, name=name)
    return (ops.real(s), u, v) if compute_uv else ops.real(s)


def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> Any:
    """Return an orthonormal `q` and an upper triangular `r` with `q @ r == input`."""
    return raw.Qr(input, full_matrices=full_matrices, name=name)


def lu(input: Any, output_idx_type: Any = dtypes.int32, name: str | None = None) -> Any:
    """Return both triangular factors in one matrix, and the order of the rows."""
    return raw.Lu(input, output_idx_type=output_idx_type, name=name)


def matrix_square_root(input: Any, name: str | None = None) -> Tensor:
    """Return the principal square root of each matrix."""
    return raw.MatrixSquareRoot(input, name=name)


def logm(input: Any, name: str | None = None) -> Tensor:
    """Return the principal logarithm of each complex matrix."""
    return raw.MatrixLogarithm(input, name=name)


def expm(input: Any, name: str | None = None) -> Tensor:
    """Return the exponential of each matrix."""
    return raw.MatrixExponential(input, name=name or "matrix_exponential")


def _real_matrices(a: Any) -> Tensor:
    a = convert_to_tensor(a, name="a", dtype_hint=dtypes.float32)
    if not a.dtype.is_floating:
        raise TypeError(f"{a.name} must hold floats, not {a.dtype.name}.")
    return a


def _rounding_error(a: Tensor) -> Tensor:
    """Return the relative size below which a singular value of `a` is noise."""
    return np.finfo(a.dtype.numpy).eps * ops.cast(ops.reduce_max(ops.shape(a)[-2:]), a.dtype)


def matrix_rank(a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """Count the singular values above `tol`. The input's rank is checked with or without `validate_args`."""
    with name_scope(name, "matrix_rank", [a]):
        a = _real_matrices(a)
        values = svd(a, compute_uv=False)
        if tol is None:
            tol = _rounding_error(a) * ops.reduce_max(values, -1, keepdims=True)
        return ops.reduce_sum(ops.cast(values > tol, dtypes.int32), -1)


def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """Return the pseudo-inverse. The input's rank is checked with or without `validate_args`."""
    with name_scope(name, "pinv", [a]):
        a = _real_matrices(a)
        values, u, v = svd(a)
        cutoff = (10 * _rounding_error(a) if rcond is None else rcond) * ops.reduce_max(values, -1)
        values = ops.where_v2(values > cutoff[..., None], values, np.array(np.inf, a.dtype.numpy))
        return ops.matmul(v / values[..., None, :], u, adjoint_b=True)


def _compact(diagonals: Any, layout: str) -> Tensor:
    """Return the upper, main and lower diagonals as the three rows of a matrix."""
    if layout == "compact":
        return convert_to_tensor(diagonals)
    if layout == "matrix":
        matrix = convert_to_tensor(diagonals)
        parts = [ops.matrix_diag_part(m) for m in (matrix[..., :-1, 1:], matrix, matrix[..., 1:, :-1])]
    elif layout == "sequence" and isinstance(diagonals, list | tuple) and len(diagonals) == 3:
        parts = [convert_to_tensor(part) for part in diagonals]
    else:
        raise ValueError(f"Expected 'compact', 'matrix', or 'sequence' with three diagonals; got {layout!r}")
    upper, main, lower = parts
    # The outer diagonals may come with or without their one unused element.
    edge, length = ops.zeros_like(main[..., :1]), ops.shape(main)[-1]
    upper = ops.concat([upper, edge], -1)[..., :length]
    return ops.stack([upper, main, ops.concat([edge, lower], -1)[..., -length:]], -2)


def tridiagonal_solve(
    diagonals: Any,
    rhs: Any,
    diagonals_format: str = "compact",
    transpose_rhs: bool = False,
    conjugate_rhs: bool = False,
    name: str | None = None,
    partial_pivoting: bool = True,
) -> Tensor:
    """Solve tridiagonal systems, each for a vector or a matrix."""
    diagonals = _compact(diagonals, diagonals_format)
    rhs = convert_to_tensor(rhs, diagonals.dtype)
    rhs = ops.conj(rhs) if conjugate_rhs else rhs
    is_vector = rhs.static_shape and diagonals.static_shape and len(rhs.static_shape) == len(diagonals.static_shape) - 1
    rhs = ops.expand_dims(rhs, -1) if is_vector else ops.matrix_transpose(rhs) if transpose_rhs else rhs
    solution = raw.TridiagonalSolve(diagonals, rhs, partial_pivoting=partial_pivoting, name=name)
    return ops.squeeze(solution, -1) if is_vector else ops.matrix_transpose(solution) if transpose_rhs else solution


def tridiagonal_matmul(diagonals: Any, rhs: Any, diagonals_format: str = "compact", name: str | None = None) -> Tensor:
    """Multiply tridiagonal matrices by `rhs`."""
    return raw.TridiagonalMatMul(*ops.split(_compact(diagonals, diagonals_format), 3, -2), rhs, name=name)
