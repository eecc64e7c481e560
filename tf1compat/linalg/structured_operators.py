"""Linear operators that are given by a matrix, or by the few numbers that fix one."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.linalg.linear_operator import Hint, LinearOperator, broadcast_batches, implied
from tf1compat.ops.math.matrices import adjoint as adjoint_of


def _of_rank(value: Any, rank: int, name: str) -> Tensor:
    tensor = ops.convert_to_tensor(value, name=name)
    tensor.shape.with_rank_at_least(rank)
    return tensor


def _batch_and(batch_shape: Any, *sizes: Any) -> Tensor:
    """Return a shape from an optional batch shape and the sizes that follow it."""
    parts = [sizes] if batch_shape is None else [ops.to_int32(batch_shape), sizes]
    return ops.concat([ops.to_int32(part) for part in parts], 0)


class LinearOperatorFullMatrix(LinearOperator):
    """Any batch of matrices."""

    def __init__(
        self,
        matrix: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorFullMatrix",
    ) -> None:
        self._matrix = _of_rank(matrix, 2, "matrix")
        super().__init__(
            self._matrix.dtype, [self._matrix], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _to_dense(self) -> Tensor:
        return self._matrix


class _Triangular(LinearOperator):
    """An operator whose eigenvalues are on its diagonal."""

    def _determinant(self) -> Tensor:
        return ops.reduce_prod(self._diag_part(), -1)

    def _log_abs_determinant(self) -> Tensor:
        return ops.cast(ops.reduce_sum(ops.log(ops.abs(self._diag_part())), -1), self.dtype)

    def _assert_non_singular(self) -> Operation:
        return ops.assert_positive(ops.abs(self._diag_part()), message=f"{self.name} is singular.")


class LinearOperatorLowerTriangular(_Triangular):
    """The lower triangle of a batch of square matrices."""

    def __init__(
        self,
        tril: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowerTriangular",
    ) -> None:
        self._tril = _of_rank(tril, 2, "tril")
        super().__init__(
            self._tril.dtype,
            [self._tril],
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            implied(is_square, True, "is_square"),
            name,
        )

    def _shape(self) -> TensorShape:
        return self._tril.shape

    def _to_dense(self) -> Tensor:
        return ops.matrix_band_part(self._tril, -1, 0)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        matrix, rhs = broadcast_batches(self._tril, adjoint_of(rhs) if adjoint_arg else rhs)
        return ops.matrix_triangular_solve(matrix, rhs, adjoint=adjoint)


class LinearOperatorDiag(_Triangular):
    """Diagonal matrices."""

    def __init__(
        self,
        diag: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorDiag",
    ) -> None:
        self.diag = _of_rank(diag, 1, "diag")
        if not self.diag.dtype.is_complex:
            is_self_adjoint = implied(is_self_adjoint, True, "is_self_adjoint")
        super().__init__(
            self.diag.dtype,
            [self.diag],
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            implied(is_square, True, "is_square"),
            name,
        )

    def _shape(self) -> TensorShape:
        return self.diag.shape.concatenate(self.diag.shape[-1:])

    def _shape_tensor(self) -> Tensor:
        shape = ops.shape(self.diag)
        return ops.concat([shape, shape[-1:]], 0)

    def _to_dense(self) -> Tensor:
        return ops.matrix_diag(self.diag)

    def _diag_part(self) -> Tensor:
        return self.diag

    def _column(self, adjoint: bool) -> Tensor:
        return (ops.conj(self.diag) if adjoint else self.diag)[..., None]

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self._column(adjoint) * (adjoint_of(x) if adjoint_arg else x)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return (adjoint_of(rhs) if adjoint_arg else rhs) / self._column(adjoint)


class LinearOperatorScaledIdentity(LinearOperatorDiag):
    """Multiples of the identity. Shapes are checked with or without `assert_proper_shapes`."""

    def __init__(
        self,
        num_rows: Any,
        multiplier: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorScaledIdentity",
    ) -> None:
        self.multiplier = ops.convert_to_tensor(multiplier, name="multiplier")
        diag = self.multiplier[..., None] * ops.ones([num_rows], self.multiplier.dtype)
        super().__init__(diag, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name)


class LinearOperatorIdentity(LinearOperatorDiag):
    """Identity matrices. Shapes are checked with or without `assert_proper_shapes`."""

    def __init__(
        self,
        num_rows: Any,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: Hint = True,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = True,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorIdentity",
    ) -> None:
        if not (is_non_singular and is_self_adjoint and is_positive_definite and is_square):
            raise ValueError("The identity is non-singular, self-adjoint, positive definite and square.")
        super().__init__(
            ops.ones(_batch_and(batch_shape, num_rows), dtype or dtypes.float32), True, True, True, True, name
        )


class LinearOperatorZeros(LinearOperator):
    """Matrices of zeros. Shapes are checked with or without `assert_proper_shapes`."""

    def __init__(
        self,
        num_rows: Any,
        num_columns: Any = None,
        batch_shape: Any = None,
        dtype: Any = None,
        is_non_singular: Hint = False,
        is_self_adjoint: Hint = True,
        is_positive_definite: Hint = False,
        is_square: Hint = True,
        assert_proper_shapes: bool = False,
        name: str = "LinearOperatorZeros",
    ) -> None:
        if is_non_singular or is_positive_definite:
            raise ValueError("A matrix of zeros is singular, and not positive definite.")
        self._sizes = _batch_and(batch_shape, num_rows, num_rows if num_columns is None else num_columns)
        super().__init__(
            dtype or dtypes.float32, None, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _to_dense(self) -> Tensor:
        return ops.zeros(self._sizes, self.dtype)


class LinearOperatorHouseholder(LinearOperator):
    """The reflection in the plane at right angles to a vector."""

    def __init__(
        self,
        reflection_axis: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorHouseholder",
    ) -> None:
        if is_self_adjoint is False or is_positive_definite or is_square is False:
            raise ValueError("A reflection is self-adjoint and square, and not positive definite.")
        self.reflection_axis = axis = _of_rank(reflection_axis, 1, "reflection_axis")
        super().__init__(axis.dtype, [axis], is_non_singular, True, False, True, name)

    def _to_dense(self) -> Tensor:
        unit = (self.reflection_axis / ops.norm(self.reflection_axis, axis=-1, keepdims=True))[..., None]
        return ops.matrix_diag(ops.ones_like(self.reflection_axis)) - 2 * ops.matmul(unit, unit, adjoint_b=True)


def _offsets(size: Any) -> Tensor:
    """Return row minus column, for each element of a square matrix."""
    return ops.range(size)[:, None] - ops.range(size)


class LinearOperatorToeplitz(LinearOperator):
    """Matrices that are constant along each diagonal, given by their first column and row."""

    def __init__(
        self,
        col: Any,
        row: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorToeplitz",
    ) -> None:
        self.col, self.row = _of_rank(col, 1, "col"), _of_rank(row, 1, "row")
        self.col.shape[-1].assert_is_compatible_with(self.row.shape[-1])
        super().__init__(
            self.col.dtype,
            [self.col, self.row],
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            implied(is_square, True, "is_square"),
            name,
        )

    def _to_dense(self) -> Tensor:
        offsets = _offsets(ops.shape(self.col)[-1])
        below, above = (ops.gather(edge, ops.abs(offsets), axis=-1) for edge in (self.col, self.row))
        return ops.where_v2(offsets >= 0, below, above)


class _Circulant(LinearOperator):
    block_depth: int

    def __init__(
        self,
        spectrum: Any,
        dtype: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "",
    ) -> None:
        self.spectrum = _of_rank(spectrum, self.block_depth, "spectrum")
        if not self.spectrum.dtype.is_complex:
            is_self_adjoint = implied(is_self_adjoint, True, "is_self_adjoint")
        super().__init__(
            dtype,
            [self.spectrum],
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            implied(is_square, True, "is_square"),
            name,
        )

    @property
    def block_shape(self) -> TensorShape:
        return self.spectrum.shape[-self.block_depth :]

    def block_shape_tensor(self) -> Tensor:
        """Return the kernel's shape at run time."""
        return ops.shape(self.spectrum)[-self.block_depth :]

    def convolution_kernel(self, name: str = "convolution_kernel") -> Tensor:
        """Return the kernel: the inverse Fourier transform of the spectrum."""
        with self._name_scope(name):
            spectrum = ops.cast(self.spectrum, np.result_type(self.dtype.numpy, np.complex64))
            return ops.cast((ops.ifft, ops.ifft2d, ops.ifft3d)[self.block_depth - 1](spectrum), self.dtype)

    def _to_dense(self) -> Tensor:
        sizes = ops.unstack(self.block_shape_tensor(), self.block_depth)
        places, count = ops.zeros([1, 1], dtypes.int32), 1
        for size in sizes:
            count *= size
            places = places[:, None, :, None] * size + (_offsets(size) % size)[None, :, None, :]
            places = ops.reshape(places, [count, count])
        flat = ops.concat([ops.shape(self.spectrum)[: -self.block_depth], [count]], 0)
        return ops.gather(ops.reshape(self.convolution_kernel(), flat), places, axis=-1)


class LinearOperatorCirculant(_Circulant):
    """Circular convolution in one dimension, given by its kernel's Fourier transform."""

    block_depth = 1

    def __init__(
        self,
        spectrum: Any,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str = "LinearOperatorCirculant",
    ) -> None:
        super().__init__(
            spectrum, input_output_dtype, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )


class LinearOperatorCirculant2D(_Circulant):
    """Circular convolution in two dimensions, given by its kernel's Fourier transform."""

    block_depth = 2

    def __init__(
        self,
        spectrum: Any,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str = "LinearOperatorCirculant2D",
    ) -> None:
        super().__init__(
            spectrum, input_output_dtype, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )


class LinearOperatorCirculant3D(_Circulant):
    """Circular convolution in three dimensions, given by its kernel's Fourier transform."""

    block_depth = 3

    def __init__(
        self,
        spectrum: Any,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str = "LinearOperatorCirculant3D",
    ) -> None:
        super().__init__(
            spectrum, input_output_dtype, is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )
