"""`tf.sets`: the last axis of a dense or sparse tensor, read as a set."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import SparseTensor, as_sparse, convert_to_tensor_or_sparse_tensor, is_sparse


def _combine(a: Any, b: Any, operation: str, validate_indices: bool) -> SparseTensor:
    a, b = convert_to_tensor_or_sparse_tensor(a, name="a"), convert_to_tensor_or_sparse_tensor(b, name="b")
    if is_sparse(a) and not is_sparse(b):
        a, b, operation = b, a, {"a-b": "b-a", "b-a": "a-b"}.get(operation, operation)
    op_type = "To".join("Sparse" if is_sparse(x) else "Dense" for x in (a, b)) + "SetOperation"
    parts = [part for x in (a, b) for part in (x.components() if is_sparse(x) else [x])]
    return SparseTensor(*getattr(raw, op_type)(*parts, set_operation=operation, validate_indices=validate_indices))


def intersection(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """Return the values that both sets hold, sorted."""
    return _combine(a, b, "intersection", validate_indices)


def union(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    """Return the values that either set holds, sorted."""
    return _combine(a, b, "union", validate_indices)


def difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> SparseTensor:
    """Return the values of `a` that `b` lacks, or the other way round, sorted."""
    return _combine(a, b, "a-b" if aminusb else "b-a", validate_indices)


def size(a: Any, validate_indices: bool = True) -> Tensor:
    """Count the distinct values of each set of a sparse tensor."""
    return raw.SetSize(*as_sparse(a).components(), validate_indices=validate_indices)
