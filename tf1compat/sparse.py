"""`tf.sparse`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops import SparseConditionalAccumulator, SparseTensor
    from tf1compat.ops import sparse_add as add
    from tf1compat.ops import sparse_concat as concat
    from tf1compat.ops import sparse_fill_empty_rows as fill_empty_rows
    from tf1compat.ops import sparse_mask as mask
    from tf1compat.ops import sparse_maximum as maximum
    from tf1compat.ops import sparse_merge as merge
    from tf1compat.ops import sparse_minimum as minimum
    from tf1compat.ops import sparse_placeholder as placeholder
    from tf1compat.ops import sparse_reduce_max as reduce_max
    from tf1compat.ops import sparse_reduce_max_sparse as reduce_max_sparse
    from tf1compat.ops import sparse_reduce_sum as reduce_sum
    from tf1compat.ops import sparse_reduce_sum_sparse as reduce_sum_sparse
    from tf1compat.ops import sparse_reorder as reorder
    from tf1compat.ops import sparse_reset_shape as reset_shape
    from tf1compat.ops import sparse_reshape as reshape
    from tf1compat.ops import sparse_retain as retain
    from tf1compat.ops import sparse_segment_mean as segment_mean
    from tf1compat.ops import sparse_segment_sqrt_n as segment_sqrt_n
    from tf1compat.ops import sparse_segment_sum as segment_sum
    from tf1compat.ops import sparse_slice as slice
    from tf1compat.ops import sparse_softmax as softmax
    from tf1compat.ops import sparse_split as split
    from tf1compat.ops import sparse_tensor_dense_matmul as matmul
    from tf1compat.ops import sparse_tensor_dense_matmul as sparse_dense_matmul
    from tf1compat.ops import sparse_tensor_to_dense as to_dense
    from tf1compat.ops import sparse_to_indicator as to_indicator
    from tf1compat.ops import sparse_transpose as transpose
    from tf1compat.ops.sparse.namespaced import cross, cross_hashed, expand_dims, eye, from_dense

__getattr__, __dir__ = lazy(__name__)
