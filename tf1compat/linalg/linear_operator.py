"""`LinearOperator`, a batch of matrices known by what they do."""

import functools
from typing import Any

import numpy as np

from tf1compat import linalg, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import Dimension, TensorShape
from tf1compat.ops.math.matrices import adjoint as adjoint_of
from tf1compat.ops.math.matrices import slogdet

Hint = bool | None


def broadcast_batches(*matrices: Tensor) -> list[Tensor]:
    """Repeat batches of matrices until their batch shapes agree."""
    if all(x.static_shape is not None and len(x.static_shape) == 2 for x in matrices):
        return list(matrices)
    zeros = functools.reduce(ops.add, (ops.zeros_like(x[..., :1, :1]) for x in matrices))
    return [x + zeros for x in matrices]


def implied(hint: Hint, fact: Hint, label: str) -> Hint:
    """Return what is known of a property, from the caller's hint and the operator's structure."""
    if None not in (hint, fact) and hint != fact:
        raise ValueError(f"{label} is given as {hint}, but must be {fact} for this operator.")
    return hint if fact is None else fact


class LinearOperator:
    """A batch of matrices. A subclass defines `_shape`, `_shape_tensor` and `_matmul`, or just `_to_dense`.

    The other methods fall back on the dense matrix. The `is_*` arguments are promises, and are not checked.
    """

    def __init__(
        self,
        dtype: Any,
        graph_parents: Any = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self._dtype = dtype and dtypes.as_dtype(dtype).base_dtype
        self._graph_parents = list(graph_parents or ())
        self._is_positive_definite, self._is_self_adjoint = is_positive_definite, is_self_adjoint
        self._is_non_singular = implied(is_non_singular, is_positive_definite or None, "is_non_singular")
        self._is_square = implied(is_square, self._is_non_singular or is_self_adjoint or None, "is_square")
        self._name = name or type(self).__name__

    dtype = property(lambda self: self._dtype)
    name = property(lambda self: self._name)
    graph_parents = property(lambda self: self._graph_parents)
    is_non_singular = property(lambda self: self._is_non_singular)
    is_self_adjoint = property(lambda self: self._is_self_adjoint)
    is_positive_definite = property(lambda self: self._is_positive_definite)

    @property
    def is_square(self) -> Hint:
        rows, columns = self.range_dimension.value, self.domain_dimension.value
        return implied(self._is_square, None if None in (rows, columns) else rows == columns, "is_square")

    @property
    def shape(self) -> TensorShape:
        return self._shape()

    @property
    def batch_shape(self) -> TensorShape:
        return self.shape[:-2]

    @property
    def tensor_rank(self) -> int | None:
        return self.shape.ndims

    @property
    def domain_dimension(self) -> Dimension:
        return self.shape[-1]

    @property
    def range_dimension(self) -> Dimension:
        return self.shape[-2]

    def _name_scope(self, name: str) -> name_scope:
        return name_scope(f"{self.name}/{name}")

    def _square_scope(self, name: str) -> name_scope:
        if self.is_square is False:
            raise NotImplementedError(f"{name} needs a square operator, but {self.name} has shape {self.shape}.")
        return self._name_scope(name)

    @functools.cached_property
    def _dense_shape(self) -> TensorShape:
        return self._to_dense().shape

    def _shape(self) -> TensorShape:
        return self._dense_shape

    def _shape_tensor(self) -> Tensor:
        return ops.shape(self._to_dense())

    def _to_dense(self) -> Tensor:
        if type(self)._matmul is LinearOperator._matmul:
            raise NotImplementedError(f"{type(self).__name__} must define _matmul or _to_dense.")
        return self._matmul(self._identity(self.domain_dimension_tensor()))

    def _identity(self, size: Tensor) -> Tensor:
        return ops.matrix_diag(ops.ones(ops.concat([self.batch_shape_tensor(), [size]], 0), self.dtype))

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return ops.matmul(self._to_dense(), x, adjoint_a=adjoint, adjoint_b=adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        matrix, rhs = broadcast_batches(self._to_dense(), adjoint_of(rhs) if adjoint_arg else rhs)
        return ops.matrix_solve(matrix, rhs, adjoint)

    def _determinant(self) -> Tensor:
        return ops.matrix_determinant(self._to_dense())

    def _log_abs_determinant(self) -> Tensor:
        return slogdet(self._to_dense())[1]

    def _diag_part(self) -> Tensor:
        return ops.matrix_diag_part(self._to_dense())

    def _trace(self) -> Tensor:
        return ops.reduce_sum(self._diag_part(), -1)

    def _add_to_tensor(self, x: Tensor) -> Tensor:
        return self._to_dense() + x

    def _assert_non_singular(self) -> Operation:
        values = ops.svd(self._to_dense(), compute_uv=False)
        noise = np.finfo(self.dtype.numpy).eps * ops.cast(ops.maximum(ops.shape(values)[-1], 100), values.dtype)
        return ops.assert_less(noise * values[..., 0], values[..., -1], message=f"{self.name} is singular.")

    def _assert_positive_definite(self) -> Operation:
        dense = self._to_dense()
        values = ops.real(ops.self_adjoint_eigvals(dense + adjoint_of(dense)))
        return ops.assert_positive(values, message=f"{self.name} is not positive definite.")

    def _assert_self_adjoint(self) -> Operation:
        dense = self._to_dense()
        return ops.assert_equal(dense, adjoint_of(dense), message=f"{self.name} is not self-adjoint.")

    def _check_input_dtype(self, arg: Tensor) -> None:
        if arg.dtype.base_dtype != self.dtype:
            raise TypeError(f"Expected an argument of dtype {self.dtype.name}, got {arg.dtype.name}.")

    def _argument(self, x: Any, axis: int, size: Dimension) -> Tensor:
        x = ops.convert_to_tensor(x, name="x", dtype_hint=self.dtype)
        self._check_input_dtype(x)
        size.assert_is_compatible_with(x.shape[axis])
        return x

    def shape_tensor(self, name: str = "shape_tensor") -> Tensor:
        """Return the shape at run time."""
        with self._name_scope(name):
            return ops.constant(self.shape.as_list()) if self.shape.is_fully_defined() else self._shape_tensor()

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """Return the batch shape at run time."""
        with self._name_scope(name):
            return self.shape_tensor()[:-2]

    def tensor_rank_tensor(self, name: str = "tensor_rank_tensor") -> Tensor:
        """Return the rank at run time."""
        with self._name_scope(name):
            return ops.size(self.shape_tensor())

    def domain_dimension_tensor(self, name: str = "domain_dimension_tensor") -> Tensor:
        """Return the number of columns at run time."""
        with self._name_scope(name):
            return self.shape_tensor()[-1]

    def range_dimension_tensor(self, name: str = "range_dimension_tensor") -> Tensor:
        """Return the number of rows at run time."""
        with self._name_scope(name):
            return self.shape_tensor()[-2]

    def to_dense(self, name: str = "to_dense") -> Tensor:
        """Return the matrices."""
        with self._name_scope(name):
            dense = self._to_dense()
            dense.set_shape(self.shape)
            return dense

    def matmul(self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul") -> Any:
        """Multiply by matrices, or by another operator."""
        with self._name_scope(name):
            if isinstance(x, LinearOperator):
                return linalg.LinearOperatorComposition([self.H if adjoint else self, x.H if adjoint_arg else x])
            x = self._argument(x, -1 if adjoint_arg else -2, self.shape[-2 if adjoint else -1])
            return self._matmul(x, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def matvec(self, x: Any, adjoint: bool = False, name: str = "matvec") -> Tensor:
        """Multiply by vectors."""
        with self._name_scope(name):
            return self.matmul(ops.expand_dims(self._argument(x, -1, Dimension(None)), -1), adjoint)[..., 0]

    def solve(self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve") -> Any:
        """Solve for matrices, or for another operator."""
        with self._square_scope(name):
            if isinstance(rhs, LinearOperator):
                return self.inverse().matmul(rhs, adjoint, adjoint_arg)
            rhs = self._argument(rhs, -1 if adjoint_arg else -2, self.range_dimension)
            return self._solve(rhs, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def solvevec(self, rhs: Any, adjoint: bool = False, name: str = "solve") -> Tensor:
        """Solve for vectors."""
        with self._name_scope(name):
            return self.solve(ops.expand_dims(self._argument(rhs, -1, Dimension(None)), -1), adjoint)[..., 0]

    def determinant(self, name: str = "det") -> Tensor:
        """Return the determinants."""
        with self._square_scope(name):
            return self._determinant()

    def log_abs_determinant(self, name: str = "log_abs_det") -> Tensor:
        """Return the logarithm of each determinant's magnitude."""
        with self._square_scope(name):
            return self._log_abs_determinant()

    def diag_part(self, name: str = "diag_part") -> Tensor:
        """Return the diagonals."""
        with self._name_scope(name):
            return self._diag_part()

    def trace(self, name: str = "trace") -> Tensor:
        """Return the sum of each diagonal."""
        with self._name_scope(name):
            return self._trace()

    def add_to_tensor(self, x: Any, name: str = "add_to_tensor") -> Tensor:
        """Return the matrices plus `x`."""
        with self._name_scope(name):
            return self._add_to_tensor(self._argument(x, -1, Dimension(None)))

    def assert_non_singular(self, name: str = "assert_non_singular") -> Operation:
        """Return an op that fails unless the matrices can be inverted."""
        with self._name_scope(name):
            return self._assert_non_singular()

    def assert_positive_definite(self, name: str = "assert_positive_definite") -> Operation:
        """Return an op that fails unless the matrices are positive definite."""
        with self._name_scope(name):
            return self._assert_positive_definite()

    def assert_self_adjoint(self, name: str = "assert_self_adjoint") -> Operation:
        """Return an op that fails unless the matrices equal their adjoints."""
        with self._name_scope(name):
            return self._assert_self_adjoint()

    def adjoint(self, name: str = "adjoint") -> LinearOperator:
        """Return the conjugate transpose, as an operator."""
        return self if self.is_self_adjoint else linalg.LinearOperatorAdjoint(self)

    H = property(adjoint)

    def inverse(self, name: str = "inverse") -> LinearOperator:
        """Return the inverse, as an operator."""
        if self.is_square is False or self.is_non_singular is False:
            raise ValueError(f"{self.name} has no inverse: it is singular or not square.")
        return linalg.LinearOperatorInversion(self)

    def cholesky(self, name: str = "cholesky") -> LinearOperator:
        """Return the Cholesky factor, as an operator."""
        with self._name_scope(name):
            if not (self.is_self_adjoint and self.is_positive_definite):
                raise ValueError(f"{self.name} must be declared self-adjoint and positive definite.")
            return linalg.LinearOperatorLowerTriangular(
                ops.cholesky(self.to_dense()), is_non_singular=True, is_self_adjoint=False
            )
