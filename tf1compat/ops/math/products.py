"""Matrix and tensor products."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply matrices, or batches of them. The `is_sparse` arguments are hints that change no result."""
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("A matrix can be transposed or adjointed, but not both.")
    with name_scope(name, "MatMul", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        flip_a, flip_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
        if any(x.static_shape is None or len(x.static_shape) > 2 for x in (a, b)):
            # The batch op can only take adjoints, and the plain one only transposes.
            a, b = ops.conj(a) if transpose_a else a, ops.conj(b) if transpose_b else b
            return raw.BatchMatMulV2(a, b, adj_x=flip_a, adj_y=flip_b, name=scope)
        a, b = ops.conj(a) if adjoint_a else a, ops.conj(b) if adjoint_b else b
        types = {a.dtype.base_dtype, b.dtype.base_dtype}
        if types <= {dtypes.float32, dtypes.bfloat16} and (a_is_sparse or b_is_sparse or len(types) > 1):
            product = sparse_matmul(a, b, flip_a, flip_b, a_is_sparse, b_is_sparse, scope)
            return ops.cast(product, dtypes.bfloat16) if types == {dtypes.bfloat16} else product
        return raw.MatMul(a, b, transpose_a=flip_a, transpose_b=flip_b, name=scope)


def sparse_matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply dense matrices that may hold many zeros."""
    return raw.SparseMatMul(a, b, transpose_a, transpose_b, a_is_sparse, b_is_sparse, name=name)


def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply each matrix by a vector."""
    with name_scope(name, "MatVec", [a, b]):
        column = ops.expand_dims(b, -1)
        return ops.squeeze(matmul(a, column, transpose_a, False, adjoint_a, False, a_is_sparse, b_is_sparse), -1)


def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    """Return the cross product of each pair of 3-vectors."""
    return raw.Cross(a, b, name=name)
