"""Sums, products and reductions of sparse tensors."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.arrays.shaping import either_name
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import SparseTensor, as_sparse, is_sparse


def sparse_tensor_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """Multiply a sparse matrix by a dense one."""
    parts = as_sparse(sp_a).components()
    with name_scope(name, "SparseTensorDenseMatMul", [*parts, b]):
        b = convert_to_tensor(b, name="b")
        return raw.SparseTensorDenseMatMul(*parts, b, adjoint_a=adjoint_a, adjoint_b=adjoint_b)


def sparse_add(a: Any, b: Any, threshold: Any = None, thresh: Any = None) -> Any:
    """Add two tensors, at least one of them sparse. The sum is sparse if both are."""
    threshold = either_name("threshold", threshold, "thresh", thresh)
    if not (is_sparse(a) and is_sparse(b)):
        a, b = (a, b) if is_sparse(a) else (b, a)
        return raw.SparseTensorDenseAdd(*as_sparse(a).components(), b)
    a, b = as_sparse(a), as_sparse(b)
    threshold = convert_to_tensor(0 if threshold is None else threshold, a.dtype.real_dtype, "threshold")
    indices, values, shape = raw.SparseAdd(*a.components(), *b.components(), threshold)
    a.shape.assert_is_compatible_with(b.shape)
    known = b.shape if b.shape.is_fully_defined() else a.shape
    return SparseTensor(indices, values, known.as_list() if known.is_fully_defined() else shape)


def _elementwise(op_type: str, a: Any, b: Any, name: str | None) -> SparseTensor:
    parts = [*as_sparse(a).components(), *as_sparse(b).components()]
    with name_scope(name, op_type, parts) as scope:
        indices, values = getattr(raw, op_type)(*parts, name=scope)
    return SparseTensor(indices, values, parts[2])


def sparse_maximum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    """Return the larger element of two sparse tensors at each position."""
    return _elementwise("SparseSparseMaximum", sp_a, sp_b, name)


def sparse_minimum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    """Return the smaller element of two sparse tensors at each position."""
    return _elementwise("SparseSparseMinimum", sp_a, sp_b, name)


def sparse_softmax(sp_input: Any, name: str | None = None) -> SparseTensor:
    """Apply softmax to the stored elements along the last axis."""
    with name_scope(name, "SparseSoftmax", [sp_input.indices, sp_input.values]):
        values = raw.SparseSoftmax(*as_sparse(sp_input).components())
        return SparseTensor(sp_input.indices, values, sp_input.dense_shape)


def _reduce(op_type: str, x: Any, axis: Any, keepdims: Any, reduction_axes: Any, keep_dims: Any) -> Any:
    x, axis = as_sparse(x), either_name("axis", axis, "reduction_axes", reduction_axes)
    keepdims = bool(either_name("keepdims", keepdims, "keep_dims", keep_dims))
    if axis is None:
        rank = x.shape.ndims
        axis = ops.range(0, ops.rank(x)) if rank is None else constant(np.arange(rank, dtype=np.int32))
    result = getattr(raw, op_type)(*x.components(), axis, keep_dims=keepdims)
    return result if isinstance(result, Tensor) else SparseTensor(*result)


def sparse_reduce_sum(
    sp_input: Any, axis: Any = None, keepdims: Any = None, reduction_axes: Any = None, keep_dims: Any = None
) -> Tensor:
    """Sum along axes, into a dense tensor."""
    return _reduce("SparseReduceSum", sp_input, axis, keepdims, reduction_axes, keep_dims)


def sparse_reduce_max(
    sp_input: Any, axis: Any = None, keepdims: Any = None, reduction_axes: Any = None, keep_dims: Any = None
) -> Tensor:
    """Take the largest stored element along axes, into a dense tensor."""
    return _reduce("SparseReduceMax", sp_input, axis, keepdims, reduction_axes, keep_dims)


def sparse_reduce_sum_sparse(
    sp_input: Any, axis: Any = None, keepdims: Any = None, reduction_axes: Any = None, keep_dims: Any = None
) -> SparseTensor:
    """Sum along axes, into a sparse tensor."""
    return _reduce("SparseReduceSumSparse", sp_input, axis, keepdims, reduction_axes, keep_dims)


def sparse_reduce_max_sparse(
    sp_input: Any, axis: Any = None, keepdims: Any = None, reduction_axes: Any = None, keep_dims: Any = None
) -> SparseTensor:
    """Take the largest stored element along axes, into a sparse tensor."""
    return _reduce("SparseReduceMaxSparse", sp_input, axis, keepdims, reduction_axes, keep_dims)


def edit_distance(hypothesis: Any, truth: Any, normalize: bool = True, name: str | None = "edit_distance") -> Tensor:
    """Return the Levenshtein distances between sequences along the last axis of two sparse tensors."""
    parts = [*as_sparse(hypothesis).components(), *as_sparse(truth).components()]
    return raw.EditDistance(*parts, normalize=normalize, name=name)
