"""Bijectors of vectors and matrices."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat import linalg, nn, ops
from tf1compat.contrib.distributions.bijectors.transforms import AffineScalar, Bijector, Chain, Softplus
from tf1compat.contrib.distributions.shaping import fill_triangular, fill_triangular_inverse, matrix_diag_transform
from tf1compat.distributions.family import last_size
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


class _VolumePreserving(Bijector):
    """A bijector that only rearranges elements."""

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.zeros([], x.dtype.base_dtype)


class AffineLinearOperator(Bijector):
    """scale @ x + shift, for a LinearOperator `scale`."""

    def __init__(
        self, shift: object = None, scale: Any = None, validate_args: bool = False, name: str = "affine_linear_operator"
    ) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=1, name=name)
        self.shift, self.scale = None if shift is None else ops.convert_to_tensor(shift), scale

    def _get_operator(self, x: Tensor) -> Any:
        return self.scale or linalg.LinearOperatorIdentity(last_size(x), dtype=x.dtype.base_dtype)

    def _forward(self, x: Tensor) -> Tensor:
        y = self._get_operator(x).matvec(x)
        return y if self.shift is None else y + self.shift

    def _inverse(self, y: Tensor) -> Tensor:
        return self._get_operator(y).solvevec(y if self.shift is None else y - self.shift)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self._get_operator(x).log_abs_determinant()


class Affine(AffineLinearOperator):
    """scale @ x + shift, where `scale` is the sum of a multiple of I, a diagonal, a triangular and a low-rank term."""

    def __init__(
        self,
        shift: object = None,
        scale_identity_multiplier: object = None,
        scale_diag: object = None,
        scale_tril: object = None,
        scale_perturb_factor: object = None,
        scale_perturb_diag: object = None,
        validate_args: bool = False,
        name: str = "affine",
    ) -> None:
        if scale_perturb_diag is not None and scale_perturb_factor is None:
            raise ValueError("scale_perturb_diag requires scale_perturb_factor.")
        terms = scale_identity_multiplier, scale_diag, scale_tril, scale_perturb_factor, scale_perturb_diag
        multiplier, diagonal, lower, factor, weights = (None if t is None else ops.convert_to_tensor(t) for t in terms)
        self._multiplier = multiplier
        operator: Any = None
        if (sized := next((term for term in (diagonal, lower, factor) if term is not None), None)) is not None:
            # Without any of the first three terms, the low-rank one is added to the identity.
            total = ops.zeros_like(sized if sized is diagonal else sized[..., 0])
            total += float(all(term is None for term in terms[:3])) if multiplier is None else multiplier[..., None]
            total += 0 if diagonal is None else diagonal
            if lower is None:
                operator = linalg.LinearOperatorDiag(total)
            else:
                operator = linalg.LinearOperatorLowerTriangular(lower + ops.matrix_diag(total))
            if factor is not None:
                update = ops.matmul(factor if weights is None else factor * weights[..., None, :], factor, False, True)
                operator = linalg.LinearOperatorFullMatrix(operator.to_dense() + update)
        super().__init__(shift, operator, validate_args, name)

    def _get_operator(self, x: Tensor) -> Any:
        if self.scale is None and self._multiplier is not None:
            return linalg.LinearOperatorScaledIdentity(last_size(x), self._multiplier)
        return super()._get_operator(x)


class Permute(_VolumePreserving):
    """Reorders the last axis."""

    def __init__(self, permutation: object, validate_args: bool = False, name: str | None = None) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=1, name=name)
        self.permutation = ops.convert_to_tensor(permutation)
        if not self.permutation.dtype.is_integer:
            raise TypeError(f"permutation must be integers, got {self.permutation.dtype.name}.")
        if (known := constant_value(self.permutation)) is not None and sorted(known) != list(range(len(known))):
            raise ValueError(f"permutation must hold each of 0 to {len(known) - 1} once, got {known}.")

    def _forward(self, x: Tensor) -> Tensor:
        return ops.gather(x, self.permutation, axis=-1)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.gather(y, ops.invert_permutation(self.permutation), axis=-1)


class Reshape(_VolumePreserving):
    """Gives an event another shape. Both shapes must be constant, and each may have one -1."""

    def __init__(
        self,
        event_shape_out: object,
        event_shape_in: object = (-1,),
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        shapes = [constant_value(ops.convert_to_tensor(shape)) for shape in (event_shape_in, event_shape_out)]
        if any(shape is None for shape in shapes):
            raise NotImplementedError("tf1compat's Reshape requires constant event_shape_in and event_shape_out.")
        self._input_shape, self._output_shape = (np.int32(shape).tolist() for shape in shapes)
        super().__init__(None, True, validate_args, None, len(self._input_shape), len(self._output_shape), name)

    @staticmethod
    def _replace_shape(shape: TensorShape, old: Sequence[int], new: Sequence[int]) -> TensorShape:
        if shape.ndims is None:
            return shape
        event = shape[shape.ndims - len(old) :].merge_with([None if size < 0 else size for size in old])
        inferred = event.num_elements() // abs(math.prod(new)) if event.is_fully_defined() else None
        return shape[: shape.ndims - len(old)].concatenate([inferred if size < 0 else size for size in new])

    @staticmethod
    def _replace_shape_tensor(shape: Tensor, old: Sequence[int], new: Sequence[int]) -> Tensor:
        split = ops.size(shape) - len(old)
        inferred = ops.reduce_prod(shape[split:]) // abs(math.prod(new))
        return ops.concat([shape[:split], *[[inferred if size < 0 else size] for size in new]], 0)

    def _reshape(self, x: Tensor, old: Sequence[int], new: Sequence[int]) -> Tensor:
        result = ops.reshape(x, self._replace_shape_tensor(ops.shape(x), old, new))
        result.set_shape(self._replace_shape(x.shape, old, new))
        return result

    def _forward(self, x: Tensor) -> Tensor:
        return self._reshape(x, self._input_shape, self._output_shape)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._reshape(y, self._output_shape, self._input_shape)

    def _forward_event_shape(self, shape: TensorShape) -> TensorShape:
        return self._replace_shape(shape, self._input_shape, self._output_shape)

    def _inverse_event_shape(self, shape: TensorShape) -> TensorShape:
        return self._replace_shape(shape, self._output_shape, self._input_shape)

    def _forward_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return self._replace_shape_tensor(shape, self._input_shape, self._output_shape)

    def _inverse_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return self._replace_shape_tensor(shape, self._output_shape, self._input_shape)


class SoftmaxCentered(Bijector):
    """softmax([x, 0]), onto the simplex with one more element."""

    def __init__(self, validate_args: bool = False, name: str = "softmax_centered") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=1, name=name)

    @staticmethod
    def _append_zero(x: Tensor) -> Tensor:
        return ops.concat([x, ops.zeros_like(x[..., :1])], -1)

    def _forward(self, x: Tensor) -> Tensor:
        return nn.softmax(self._append_zero(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.log(y[..., :-1]) - ops.log(y[..., -1:])

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.reduce_sum(nn.log_softmax(self._append_zero(x)), -1)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -ops.reduce_sum(ops.log(y), -1)

    def _forward_event_shape(self, shape: TensorShape) -> TensorShape:
        return shape[:-1].concatenate([shape[-1] + 1])

    def _inverse_event_shape(self, shape: TensorShape) -> TensorShape:
        return shape[:-1].concatenate([shape[-1] - 1])

    def _forward_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return ops.concat([shape[:-1], shape[-1:] + 1], 0)

    def _inverse_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return ops.concat([shape[:-1], shape[-1:] - 1], 0)


class Ordered(Bijector):
    """Maps an increasing vector to its first element and the logarithms of its differences."""

    def __init__(self, validate_args: bool = False, name: str = "ordered") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=1, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.concat([x[..., :1], ops.log(self._check_domain(x[..., 1:] - x[..., :-1], lambda d: d > 0))], -1)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.cumsum(ops.concat([y[..., :1], ops.exp(y[..., 1:])], -1), -1)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return ops.reduce_sum(y[..., 1:], -1)


class FillTriangular(_VolumePreserving):
    """Lays a vector out as a triangular matrix."""

    def __init__(self, upper: bool = False, validate_args: bool = False, name: str = "fill_triangular") -> None:
        super().__init__(None, False, validate_args, None, 1, 2, name)
        self._upper = upper

    def _forward(self, x: Tensor) -> Tensor:
        return fill_triangular(x, self._upper)

    def _inverse(self, y: Tensor) -> Tensor:
        return fill_triangular_inverse(y, self._upper)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.zeros_like(x[..., 0])

    def _forward_event_shape(self, shape: TensorShape) -> TensorShape:
        return shape[:-1].concatenate([shape[-1].value and math.isqrt(2 * shape[-1].value)] * 2)

    def _inverse_event_shape(self, shape: TensorShape) -> TensorShape:
        return shape[:-2].concatenate([shape[-1] * (shape[-1] + 1) // 2])

    def _forward_event_shape_tensor(self, shape: Tensor) -> Tensor:
        side = ops.to_int32(ops.sqrt(ops.to_double(2 * shape[-1:])))
        return ops.concat([shape[:-1], side, side], 0)

    def _inverse_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return ops.concat([shape[:-2], shape[-1:] * (shape[-1:] + 1) // 2], 0)


class TransformDiagonal(Bijector):
    """Applies `diag_bijector` to the diagonal of a matrix."""

    def __init__(self, diag_bijector: Bijector, validate_args: bool = False, name: str = "transform_diagonal") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)
        self._diag_bijector = diag_bijector

    def _forward(self, x: Tensor) -> Tensor:
        return matrix_diag_transform(x, self._diag_bijector.forward)

    def _inverse(self, y: Tensor) -> Tensor:
        return matrix_diag_transform(y, self._diag_bijector.inverse)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self._diag_bijector.forward_log_det_jacobian(ops.matrix_diag_part(x), 1)


class ScaleTriL(Chain):
    """Maps a vector to a lower triangular matrix with a positive diagonal."""

    def __init__(
        self,
        diag_bijector: Bijector | None = None,
        diag_shift: object = 1e-5,
        validate_args: bool = False,
        name: str = "scale_tril",
    ) -> None:
        diagonal = Chain([AffineScalar(diag_shift), diag_bijector or Softplus(validate_args=validate_args)])
        super().__init__([TransformDiagonal(diagonal), FillTriangular()], validate_args, name)


class CholeskyOuterProduct(Bijector):
    """x @ x.T, from lower triangular matrices with a positive diagonal onto positive definite ones."""

    def __init__(self, validate_args: bool = False, name: str = "cholesky_outer_product") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        lower = ops.matrix_band_part(x, -1, 0)
        return ops.matmul(lower, lower, adjoint_b=True)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.cholesky(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        diagonal = self._check_domain(ops.matrix_diag_part(x), lambda d: d > 0)
        exponents = ops.cast(ops.range(last_size(x), 0, -1), x.dtype.base_dtype)
        return ops.reduce_sum(exponents * ops.log(diagonal) + math.log(2), -1)


class MatrixInverseTriL(Bijector):
    """Inverts a lower triangular matrix."""

    def __init__(self, validate_args: bool = False, name: str = "matrix_inverse_tril") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.matrix_triangular_solve(x, ops.matrix_diag(ops.ones_like(ops.matrix_diag_part(x))))

    _inverse = _forward

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        size = ops.cast(last_size(x), x.dtype.base_dtype)
        # TF counts all n * n entries, although only those of the triangle are free.
        return -2 * size * ops.reduce_sum(ops.log(abs(ops.matrix_diag_part(x))), -1)
