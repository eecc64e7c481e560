"""Sparse arithmetic that has no public name."""

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import SparseTensor


def sparse_dense_cwise_add(sp_t: SparseTensor, dense_t: Tensor) -> SparseTensor:
    """Add the broadcast `dense_t` to the stored elements of `sp_t` only."""
    return SparseTensor(sp_t.indices, raw.SparseDenseCwiseAdd(*sp_t.components(), dense_t), sp_t.dense_shape)
