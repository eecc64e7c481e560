"""Solvers whose operands broadcast over their batch axes."""

import functools
from collections.abc import Sequence

from tf1compat import linalg, ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


def broadcast_matrix_batch_dims(batch_matrices: Sequence[object], name: str | None = None) -> list[Tensor]:
    """Broadcast all but the last two axes of the matrices against each other."""
    with name_scope(name, "broadcast_matrix_batch_dims"):
        matrices = [ops.convert_to_tensor(matrix) for matrix in batch_matrices]
        static_shape = functools.reduce(ops.broadcast_static_shape, [matrix.shape[:-2] for matrix in matrices])
        shape = functools.reduce(ops.broadcast_dynamic_shape, [ops.shape(matrix)[:-2] for matrix in matrices])
        results = [ops.broadcast_to(matrix, ops.concat([shape, ops.shape(matrix)[-2:]], 0)) for matrix in matrices]
        for result, matrix in zip(results, matrices):
            result.set_shape(static_shape.concatenate(matrix.shape[-2:]))
        return results


def cholesky_solve_with_broadcast(chol: object, rhs: object, name: str | None = None) -> Tensor:
    """`tf.linalg.cholesky_solve` with broadcasting."""
    chol, rhs = broadcast_matrix_batch_dims([chol, rhs])
    return linalg.cholesky_solve(chol, rhs, name)


def matrix_solve_with_broadcast(matrix: object, rhs: object, adjoint: bool = False, name: str | None = None) -> Tensor:
    """`tf.linalg.solve` with broadcasting."""
    matrix, rhs = broadcast_matrix_batch_dims([matrix, rhs])
    return linalg.solve(matrix, rhs, adjoint, name)


def matrix_triangular_solve_with_broadcast(
    matrix: object, rhs: object, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """`tf.linalg.triangular_solve` with broadcasting."""
    matrix, rhs = broadcast_matrix_batch_dims([matrix, rhs])
    return linalg.triangular_solve(matrix, rhs, lower, adjoint, name)
