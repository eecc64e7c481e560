"""Top-level names for sparse tensors."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.sparse.arithmetic import (
        edit_distance,
        sparse_add,
        sparse_maximum,
        sparse_minimum,
        sparse_reduce_max,
        sparse_reduce_max_sparse,
        sparse_reduce_sum,
        sparse_reduce_sum_sparse,
        sparse_softmax,
        sparse_tensor_dense_matmul,
    )
    from tf1compat.ops.sparse.conversion import (
        deserialize_many_sparse,
        serialize_many_sparse,
        serialize_sparse,
        sparse_merge,
        sparse_tensor_to_dense,
        sparse_to_dense,
        sparse_to_indicator,
    )
    from tf1compat.ops.sparse.layout import (
        sparse_concat,
        sparse_fill_empty_rows,
        sparse_mask,
        sparse_reorder,
        sparse_reset_shape,
        sparse_reshape,
        sparse_retain,
        sparse_slice,
        sparse_split,
        sparse_transpose,
    )
    from tf1compat.ops.sparse.sparse_tensor import (
        SparseTensor,
        SparseTensorValue,
        convert_to_tensor_or_sparse_tensor,
        sparse_placeholder,
    )

__getattr__, __dir__ = lazy(__name__)
