"""Linear operators that are made from others."""

import functools
from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.linalg.linear_operator import Hint, LinearOperator, broadcast_batches, implied

_HINTS = ("is_non_singular", "is_self_adjoint", "is_positive_definite", "is_square")


class _Wrapper(LinearOperator):
    """An operator with the same properties as the one that it wraps."""

    def __init__(
        self,
        operator: LinearOperator,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operator = operator
        given = (is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = {key: implied(hint, getattr(operator, key), key) for key, hint in zip(_HINTS, given)}
        super().__init__(operator.dtype, operator.graph_parents, name=name, **hints)


class LinearOperatorAdjoint(_Wrapper):
    """The conjugate transpose of an operator."""

    def _to_dense(self) -> Tensor:
        return ops.matrix_transpose(self.operator.to_dense(), conjugate=True)

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator.matmul(x, not adjoint, adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator.solve(rhs, not adjoint, adjoint_arg)


class LinearOperatorInversion(_Wrapper):
    """The inverse of an operator."""

    def _shape(self) -> TensorShape:
        return self.operator.shape

    def _shape_tensor(self) -> Tensor:
        return self.operator.shape_tensor()

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator.solve(x, adjoint, adjoint_arg)

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        return self.operator.matmul(rhs, adjoint, adjoint_arg)

    def _determinant(self) -> Tensor:
        return 1 / self.operator.determinant()

    def _log_abs_determinant(self) -> Tensor:
        return -self.operator.log_abs_determinant()


class _Combination(LinearOperator):
    """An operator made of several, which has some of the properties that they all have."""

    _inherited: tuple[str, ...] = _HINTS[:3]

    def __init__(
        self,
        operators: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str | None = None,
    ) -> None:
        self.operators = list(operators)
        if not self.operators:
            raise ValueError("operators must hold at least one operator.")
        if len({part.dtype for part in self.operators}) > 1:
            raise TypeError(f"The operators must have one dtype, not {[part.dtype for part in self.operators]}.")
        hints = dict(zip(_HINTS, (is_non_singular, is_self_adjoint, is_positive_definite, is_square)))
        for key in self._inherited:
            hints[key] = implied(hints[key], all(getattr(part, key) for part in self.operators) or None, key)
        parents = [tensor for part in self.operators for tensor in part.graph_parents]
        super().__init__(self.operators[0].dtype, parents, name=name, **hints)


class LinearOperatorComposition(_Combination):
    """The product of operators; the last acts first."""

    _inherited = _HINTS[:1]

    def _to_dense(self) -> Tensor:
        return functools.reduce(ops.matmul, (part.to_dense() for part in self.operators))

    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Tensor:
        for part in self.operators[:: 1 if adjoint else -1]:
            x, adjoint_arg = part.matmul(x, adjoint, adjoint_arg), False
        return x


class LinearOperatorKronecker(_Combination):
    """The Kronecker product of operators."""

    def _to_dense(self) -> Tensor:
        def product(a: Tensor, b: Tensor) -> Tensor:
            blocks = a[..., :, None, :, None] * b[..., None, :, None, :]
            shape = ops.shape(blocks)
            return ops.reshape(blocks, ops.concat([shape[:-4], [shape[-4] * shape[-3], shape[-2] * shape[-1]]], 0))

        return functools.reduce(product, (part.to_dense() for part in self.operators))


class LinearOperatorBlockDiag(_Combination):
    """Square operators along the diagonal, and zeros elsewhere."""

    def __init__(
        self,
        operators: Any,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str | None = None,
    ) -> None:
        super().__init__(
            operators,
            is_non_singular,
            is_self_adjoint,
            is_positive_definite,
            implied(is_square, True, "is_square"),
            name,
        )
        if not all(part.is_square for part in self.operators):
            raise ValueError("The blocks must all be square.")

    def _to_dense(self) -> Tensor:
        def joined(a: Tensor, b: Tensor) -> Tensor:
            a, b = broadcast_batches(a, b)
            corner = ops.zeros_like(a[..., :1] * b[..., :1, :])
            return ops.concat([ops.concat([a, corner], -1), ops.concat([ops.matrix_transpose(corner), b], -1)], -2)

        return functools.reduce(joined, (part.to_dense() for part in self.operators))


class LinearOperatorLowRankUpdate(LinearOperator):
    """`base_operator + u @ diag(diag_update) @ adjoint(v)`; `v` defaults to `u`, and the diagonal to ones."""

    def __init__(
        self,
        base_operator: LinearOperator,
        u: Any,
        diag_update: Any = None,
        v: Any = None,
        is_diag_update_positive: Hint = None,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = None,
        name: str = "LinearOperatorLowRankUpdate",
    ) -> None:
        dtype = base_operator.dtype
        self.base_operator, self.u = base_operator, ops.convert_to_tensor(u, dtype, "u")
        self.v = self.u if v is None else ops.convert_to_tensor(v, dtype, "v")
        self.diag_update = None if diag_update is None else ops.convert_to_tensor(diag_update, dtype, "diag_update")
        self.is_diag_update_positive = diag_update is None or is_diag_update_positive
        if base_operator.is_self_adjoint and v is None and not dtype.is_complex:
            is_self_adjoint = implied(is_self_adjoint, True, "is_self_adjoint")
            if base_operator.is_positive_definite and self.is_diag_update_positive:
                is_positive_definite = implied(is_positive_definite, True, "is_positive_definite")
        super().__init__(
            dtype, [self.u, self.v], is_non_singular, is_self_adjoint, is_positive_definite, is_square, name
        )

    def _to_dense(self) -> Tensor:
        scaled = self.u if self.diag_update is None else self.u * self.diag_update[..., None, :]
        return self.base_operator.add_to_tensor(ops.matmul(scaled, self.v, adjoint_b=True))
