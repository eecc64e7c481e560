"""The functions that TF offers only under `tf.sparse`."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import SparseTensor

_DEFAULT_HASH_KEY = 0xDECAFCAFFE


def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    """Return the nonzero elements of a tensor as a sparse one."""
    with name_scope(name, "dense_to_sparse"):
        tensor = convert_to_tensor(tensor)
        indices = ops.where_v2(
            ops.not_equal(tensor, constant("" if tensor.dtype is dtypes.string else 0, tensor.dtype))
        )
        return SparseTensor(indices, ops.gather_nd(tensor, indices), ops.shape(tensor, out_type=dtypes.int64))


def eye(num_rows: Any, num_columns: Any = None, dtype: Any = dtypes.float32, name: str | None = None) -> SparseTensor:
    """Make a sparse identity matrix."""

    def as_int64(size: Any, label: str) -> Any:
        return ops.cast(convert_to_tensor(size, None, label, dtypes.int64), dtypes.int64)

    with name_scope(name, "eye", [num_rows, num_columns]):
        rows = as_int64(num_rows, "num_rows")
        columns = rows if num_columns is None else as_int64(num_columns, "num_columns")
        length = ops.minimum(rows, columns)
        along = ops.range(length, dtype=dtypes.int64)
        return SparseTensor(ops.stack([along, along], 1), ops.ones(length, dtype), [rows, columns])


def expand_dims(sp_input: Any, axis: Any = None, name: str | None = None) -> SparseTensor:
    """Insert an axis of size 1, by default the last."""
    if not isinstance(sp_input, SparseTensor):
        raise TypeError("sp_input must be a SparseTensor")
    indices, values, shape = sp_input.components()
    with name_scope(name, "expand_dims", [sp_input]):
        axis = convert_to_tensor(-1 if axis is None else axis, name="axis")
        axis = ops.where_v2(
            axis >= 0, axis, axis + (ops.size(shape) if shape.static_shape == (None,) else shape.shape[0]) + 1
        )
        zeros = ops.zeros([ops.shape(indices)[0], 1], dtypes.int64)
        indices = ops.concat(
            [ops.slice(indices, [0, 0], [-1, axis]), zeros, ops.slice(indices, [0, axis], [-1, -1])], 1
        )
        before, after = ops.slice(shape, [0], [axis]), ops.slice(shape, [axis], [-1])
        return SparseTensor(
            indices, values, ops.concat([before, constant([1], dtypes.int64, name="new_shape"), after], 0)
        )


def _cross(inputs: Any, hashed: bool, num_buckets: int, hash_key: int | None, name: str | None) -> SparseTensor:
    if not isinstance(inputs, list) or not all(ops.is_tensor(x) for x in inputs):
        raise TypeError("inputs must be a list of tensors and sparse tensors")

    def widened(values: Any) -> Any:
        return values if values.dtype is dtypes.string else ops.cast(values, dtypes.int64)

    sparse = [x for x in inputs if isinstance(x, SparseTensor)]
    values = [widened(x.values) for x in sparse]
    dense = [widened(x) for x in inputs if not isinstance(x, SparseTensor)]
    only_text = all(x.dtype is dtypes.string for x in values + dense)
    parts = raw.SparseCross(
        [x.indices for x in sparse],
        values,
        [x.dense_shape for x in sparse],
        dense,
        hashed_output=hashed,
        num_buckets=num_buckets,
        hash_key=hash_key or _DEFAULT_HASH_KEY,
        out_type=dtypes.int64 if hashed else dtypes.string,
        internal_type=dtypes.string if only_text else dtypes.int64,
        name=name,
    )
    return SparseTensor(*parts)


def cross(inputs: Any, name: str | None = None) -> SparseTensor:
    """List, for each row, every combination of one value from each input, joined by "_X_"."""
    return _cross(inputs, False, 0, None, name)


def cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """List, for each row, a hash of every combination of one value from each input."""
    return _cross(inputs, True, num_buckets, hash_key, name)
