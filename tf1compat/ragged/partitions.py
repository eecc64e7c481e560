"""Conversions between the encodings of a partition into rows: splits, lengths and row ids."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Tensor


def convert_partition(value: Any, name: str, preferred_dtype: DType = dtypes.int64) -> Tensor:
    """Return an encoding of a partition as an int32 or int64 vector."""
    is_int32_array = getattr(value, "dtype", None) == "int32"
    tensor = ops.convert_to_tensor(
        value, name=name, preferred_dtype=dtypes.int32 if is_int32_array else preferred_dtype
    )
    if tensor.dtype.base_dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"{name} must be int32 or int64, not {tensor.dtype.name}.")
    tensor.shape.assert_has_rank(1)
    return tensor


def count_rows(tensor: Any, dtype: DType = dtypes.int64) -> Tensor:
    """Return the size of the first dimension of a dense or ragged tensor."""
    if not isinstance(tensor, Tensor):
        return tensor.nrows(dtype)
    size = tensor.shape[0].value
    return ops.shape(tensor, out_type=dtype)[0] if size is None else ops.constant(size, dtype)


def lengths_to_splits(lengths: Tensor) -> Tensor:
    """Return the offsets at which rows of these lengths start, followed by their total."""
    return ops.concat([ops.zeros([1], lengths.dtype), ops.cumsum(lengths)], 0)


def make_uniform_splits(row_count: Tensor, row_length: Any) -> Tensor:
    """Return the splits of `row_count` rows of equal length."""
    return ops.range(row_count + 1) * ops.cast(row_length, row_count.dtype)


def row_splits_to_segment_ids(splits: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Return the row index of each value."""
    with name_scope(name, "RaggedSplitsToSegmentIds", [splits]):
        splits = convert_partition(splits, "splits")
        if splits.static_shape == (0,):
            raise ValueError("splits must not be empty.")
        return ops.searchsorted(splits[1:], ops.range(splits[-1]), "right", out_type or splits.dtype)


def segment_ids_to_row_splits(
    segment_ids: Any, num_segments: Any = None, out_type: Any = None, name: str | None = None
) -> Tensor:
    """Return the splits of the rows that the sorted `segment_ids` describe."""
    with name_scope(name, "SegmentIdsToRaggedSplits", [segment_ids]):
        segment_ids = convert_partition(segment_ids, "segment_ids")
        dtype = segment_ids.dtype
        if num_segments is None:
            num_segments = ops.reduce_max(ops.concat([segment_ids + 1, ops.zeros([1], dtype)], 0))
        num_segments = ops.cast(num_segments, dtype)
        num_segments.shape.assert_has_rank(0)
        return ops.searchsorted(segment_ids, ops.range(num_segments + 1), "left", out_type or dtype)
