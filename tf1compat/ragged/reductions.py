"""Reductions and segment reductions of ragged tensors."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.ragged.partitions import lengths_to_splits
from tf1compat.ragged.tensor import (
    DenseOrRagged,
    RaggedTensor,
    convert_to_tensor_or_ragged_tensor,
    make_ragged,
    normalize_axis,
)

type SegmentFunction = Callable[[Tensor, Tensor, Tensor], Tensor]


def reduce_segments(function: SegmentFunction, data: Any, segment_ids: Any, num_segments: Any) -> DenseOrRagged:
    """Apply an unsorted segment reduction. An output row is as long as the longest row in its segment."""
    data, segment_ids = convert_to_tensor_or_ragged_tensor(data), convert_to_tensor_or_ragged_tensor(segment_ids)
    if isinstance(segment_ids, RaggedTensor):
        if not isinstance(data, RaggedTensor):
            raise ValueError("segment_ids is ragged, so data must be too.")
        message = "segment_ids.shape must be a prefix of data.shape"
        with control_dependencies([ops.assert_equal(segment_ids.row_splits, data.row_splits, message=message)]):
            return reduce_segments(function, data.values, segment_ids.values, num_segments)
    if not isinstance(data, RaggedTensor):
        return function(data, segment_ids, num_segments)
    lengths = ops.maximum(ops.unsorted_segment_max(data.row_lengths(), segment_ids, num_segments), 0)
    splits, value_segments = lengths_to_splits(lengths), ops.gather(segment_ids, data.value_rowids())
    offsets = ops.gather(splits, ops.maximum(value_segments, 0)) + data._get_column_ids()
    offsets = ops.where(value_segments < 0, -ops.ones_like(offsets), offsets)
    return make_ragged(reduce_segments(function, data.values, offsets, splits[-1]), splits)


def _reduce_axis(dense: Callable[..., Tensor], segments: SegmentFunction, tensor: DenseOrRagged, axis: int) -> Any:
    if not isinstance(tensor, RaggedTensor):
        return dense(tensor, axis)
    if axis == 0:
        width = ops.maximum(ops.reduce_max(tensor.row_lengths()), 0)
        return reduce_segments(segments, tensor.values, tensor._get_column_ids(), width)
    if axis == 1:
        return reduce_segments(segments, tensor.values, tensor.value_rowids(), tensor.nrows())
    return tensor.with_values(_reduce_axis(dense, segments, tensor.values, axis - 1))


def reduce_axes(
    dense: Callable[..., Tensor], segments: SegmentFunction, input_tensor: Any, axis: Any, keepdims: bool | None
) -> DenseOrRagged:
    """Reduce a ragged tensor with a pair of a dense reduction and its segment form."""
    if keepdims:
        raise ValueError("keepdims=True is not supported for ragged tensors.")
    tensor = convert_to_tensor_or_ragged_tensor(input_tensor)
    if axis is None:
        return dense(tensor.flat_values, None)
    if isinstance(axis, Tensor):
        if (axis := constant_value(axis)) is None:
            raise ValueError("axis must be known while the graph is built.")
        axis = axis.tolist()
    axes = {normalize_axis(index, tensor.shape.rank) for index in (axis if isinstance(axis, list | tuple) else [axis])}
    for index in sorted(axes, reverse=True):
        tensor = _reduce_axis(dense, segments, tensor, index)
    return tensor


def reduce_mean(input_tensor: Any, axis: Any, keepdims: bool | None) -> DenseOrRagged:
    """Return the mean of the values that exist along `axis`."""
    totals = ops.reduce_sum(input_tensor, axis, keepdims)
    return totals / ops.reduce_sum(ops.ones_like(input_tensor), axis, keepdims)


def reduce_truth(reduce_counts: Callable[..., Any], input_tensor: Any, axis: Any, keepdims: bool | None) -> Any:
    """Reduce booleans as integers, with `tf.reduce_prod` for "all" or `tf.reduce_sum` for "any"."""
    return ops.cast(reduce_counts(ops.cast(input_tensor, dtypes.int32), axis, keepdims), dtypes.bool)
