"""Turning sparse tensors into dense ones, indicators and strings."""

import numbers
from collections.abc import Iterable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.layout import sparse_reorder
from tf1compat.ops.sparse.sparse_tensor import SparseTensor, as_sparse, is_sparse


def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Make a tensor with values at the given positions and a default elsewhere."""
    return raw.SparseToDense(
        sparse_indices, output_shape, sparse_values, default_value, validate_indices=validate_indices, name=name
    )


def sparse_tensor_to_dense(
    sp_input: Any, default_value: Any = None, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """Return a sparse tensor as a dense one."""
    x = as_sparse(sp_input)
    default_value = ops.zeros([], x.dtype) if default_value is None else default_value
    return sparse_to_dense(x.indices, x.dense_shape, x.values, default_value, validate_indices, name)


def sparse_merge(
    sp_ids: Any, sp_values: Any, vocab_size: Any, name: str | None = None, already_sorted: bool = False
) -> SparseTensor:
    """Move each of `sp_values` along the last axis, to the position that `sp_ids` holds for it."""
    if is_sparse(sp_ids):
        sp_ids, vocab_size = [sp_ids], [vocab_size]
    if not isinstance(vocab_size, Iterable) or not all(isinstance(n, Tensor | numbers.Integral) for n in vocab_size):
        raise TypeError(f"vocab_size must hold an integer or a tensor for each tensor of ids, not {vocab_size}.")
    ids, sizes = [as_sparse(x) for x in sp_ids], list(vocab_size)
    if len(ids) != len(sizes):
        raise ValueError("sp_ids and vocab_size must have the same length.")
    with name_scope(name, "SparseMerge", [*ids, sp_values]):
        columns = [ops.expand_dims(ops.cast(x.values, dtypes.int64), 1) for x in ids]
        sizes = [ops.cast(size, dtypes.int64) for size in sizes]
        indices = ops.concat([ids[0].indices[:, :-1], *columns], 1)
        shape = ops.concat([ids[0].dense_shape[:-1], sizes], 0)
        merged = SparseTensor(indices, as_sparse(sp_values).values, shape)
        if already_sorted:
            return merged
        merged = sparse_reorder(merged)
        return SparseTensor(merged.indices, merged.values, shape)


def sparse_to_indicator(sp_input: Any, vocab_size: Any, name: str | None = None) -> Tensor:
    """Replace the last axis of a sparse tensor of ids by one that is true at each id."""
    x = as_sparse(sp_input)
    with name_scope(name, "SparseToIndicator", [x]) as scope:
        marks = ops.fill(ops.expand_dims(ops.shape(x.indices)[0], 0), True)
        merged = sparse_merge(x, SparseTensor(x.indices, marks, x.dense_shape), vocab_size, scope)
        return sparse_tensor_to_dense(merged, False, False, scope)


def serialize_sparse(sp_input: Any, name: str | None = None, out_type: Any = dtypes.string) -> Tensor:
    """Pack a sparse tensor into a vector of three strings."""
    return raw.SerializeSparse(*as_sparse(sp_input).components(), out_type=out_type, name=name)


def serialize_many_sparse(sp_input: Any, name: str | None = None, out_type: Any = dtypes.string) -> Tensor:
    """Pack each row of a sparse tensor into three strings."""
    return raw.SerializeManySparse(*as_sparse(sp_input).components(), out_type=out_type, name=name)


def deserialize_many_sparse(
    serialized_sparse: Any, dtype: Any, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Stack packed sparse tensors along a new first axis."""
    indices, values, shape = raw.DeserializeManySparse(serialized_sparse, dtype=dtype, name=name)
    indices.set_shape([None, rank])
    shape.set_shape([rank])
    return SparseTensor(indices, values, shape)
