"""Conversions between ragged, dense and sparse tensors."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ragged.partitions import lengths_to_splits, make_uniform_splits
from tf1compat.ragged.tensor import DenseOrRagged, RaggedTensor, make_ragged


def to_uniform_ragged(tensor: DenseOrRagged, dtype: DType = dtypes.int64) -> RaggedTensor:
    """Return a dense tensor as rows of equal length, and a ragged one with splits of `dtype`."""
    if isinstance(tensor, RaggedTensor):
        return tensor.with_row_splits_dtype(dtype)
    shape = ops.shape(tensor, out_type=dtype)
    values = ops.reshape(tensor, ops.concat([[shape[0] * shape[1]], shape[2:]], 0))
    values.set_shape(TensorShape([None]).concatenate(tensor.shape.with_rank_at_least(2)[2:]))
    splits = make_uniform_splits(shape[0], shape[1])
    splits.set_shape([tensor.shape[0] + 1])
    return make_ragged(values, splits)


def _measure_unpadded_rows(tensor: Tensor, padding: Any, dtype: DType) -> Tensor:
    padding = ops.convert_to_tensor(padding, tensor.dtype, "padding")
    if None not in (padding.shape.rank, tensor.shape.rank):
        padding.shape.assert_is_compatible_with(tensor.shape[2:][len(tensor.shape[2:]) - len(padding.shape) :])
    is_content = ops.reduce_any(ops.not_equal(tensor, padding), ops.range(2, ops.rank(tensor)))
    ends = ops.cast(is_content, dtype) * (ops.range(ops.shape(tensor, out_type=dtype)[1]) + 1)
    return ops.maximum(ops.reduce_max(ends, 1), 0)


def from_tensor(tensor: Any, lengths: Any, padding: Any, ragged_rank: int, dtype: DType) -> RaggedTensor:
    """Implement `RaggedTensor.from_tensor`."""
    if lengths is not None and padding is not None:
        raise ValueError("Pass lengths or padding, but not both.")
    if not isinstance(ragged_rank, int):
        raise TypeError(f"ragged_rank must be an int, not {ragged_rank!r}.")
    if ragged_rank <= 0:
        raise ValueError(f"ragged_rank must be positive, not {ragged_rank}.")
    tensor = ops.convert_to_tensor(tensor, name="tensor")
    tensor.shape.with_rank_at_least(ragged_rank + 1)
    rows = to_uniform_ragged(tensor, dtype)
    if isinstance(lengths, list | tuple) and lengths and not isinstance(lengths[0], int | float):
        outer = from_tensor(tensor, lengths[0], None, 1, dtype)
        return outer.with_values(from_tensor(outer.values, lengths[1:], None, 1, dtype)) if lengths[1:] else outer
    if ragged_rank > 1:
        return rows.with_values(from_tensor(rows.values, lengths, padding, ragged_rank - 1, dtype))
    if lengths is None and padding is None:
        return rows
    lengths = ops.cast(lengths, dtype) if padding is None else _measure_unpadded_rows(tensor, padding, dtype)
    lengths.shape.assert_has_rank(1)
    width = ops.shape(tensor, out_type=dtype)[1]
    lengths = ops.clip_by_value(lengths, ops.zeros_like(width), width)
    values = ops.boolean_mask(rows.values, ops.reshape(ops.sequence_mask(lengths, width), [-1]))
    return make_ragged(values, lengths_to_splits(lengths))


def to_tensor(ragged: RaggedTensor, default_value: Any = None) -> Tensor:
    """Implement `RaggedTensor.to_tensor`."""
    values, dtype = ragged.values, ragged.row_splits.dtype
    values = to_tensor(values, default_value) if isinstance(values, RaggedTensor) else values
    filler = (
        ops.zeros([], values.dtype) if default_value is None else ops.convert_to_tensor(default_value, values.dtype)
    )
    if None not in (filler.shape.rank, values.shape.rank) and len(filler.shape) >= len(values.shape):
        raise ValueError(f"default_value has shape {filler.shape}, but the values have shape {values.shape}.")
    filler = ops.broadcast_to(filler, ops.concat([[1], ops.shape(values)[1:]], 0))
    indices = ops.expand_dims(ragged.row_starts(), 1) + ops.range(ragged.bounding_shape(1))
    is_value = indices < ops.expand_dims(ragged.row_limits(), 1)
    dense = ops.gather(
        ops.concat([values, filler], 0), ops.where_v2(is_value, indices, ops.cast(ragged.row_splits[-1], dtype))
    )
    dense.set_shape(ragged.shape)
    return dense


def compute_coordinates(ragged: RaggedTensor) -> Tensor:
    """Return the index of each row of `flat_values` in every ragged dimension, as a matrix."""
    coordinates = ops.expand_dims(ops.range(ragged.nrows()), 1)
    for level in ragged._get_levels():
        columns = ops.expand_dims(level._get_column_ids(), 1)
        coordinates = ops.concat([ops.gather(coordinates, level.value_rowids()), columns], 1)
    return coordinates


def to_sparse(ragged: RaggedTensor) -> Any:
    """Implement `RaggedTensor.to_sparse`."""
    ragged = ragged.with_row_splits_dtype(dtypes.int64)
    dense_shape, inner_rank = ragged.bounding_shape(), (ragged.flat_values.shape.rank or 1) - 1
    if inner_rank:
        ragged = ragged.with_flat_values(from_tensor(ragged.flat_values, None, None, inner_rank, dtypes.int64))
    return ops.SparseTensor(compute_coordinates(ragged), ragged.flat_values, dense_shape)


def from_sparse(sparse: Any, dtype: DType) -> RaggedTensor:
    """Implement `RaggedTensor.from_sparse`."""
    if not isinstance(sparse, ops.SparseTensor | ops.SparseTensorValue):
        raise TypeError(f"st_input must be a SparseTensor, not {type(sparse).__name__}.")
    sparse = ops.SparseTensor.from_value(sparse) if isinstance(sparse, ops.SparseTensorValue) else sparse
    if 2 not in (sparse.dense_shape.shape[0].value, sparse.indices.shape[1].value):
        raise ValueError("st_input must have rank 2.")
    indices = ops.cast(sparse.indices, dtype)
    ragged = RaggedTensor.from_value_rowids(sparse.values, indices[:, 0], sparse.dense_shape[0])
    check = ops.assert_equal(ragged._get_column_ids(), indices[:, 1], message="st_input is not right-ragged")
    with control_dependencies([check]):
        return make_ragged(ragged.values, ops.identity(ragged.row_splits))
