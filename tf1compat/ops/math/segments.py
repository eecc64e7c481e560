"""Reductions over groups of rows."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def segment_sum(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Add the rows of each segment; the ids must be sorted."""
    return raw.SegmentSum(data, segment_ids, name=name)


def segment_mean(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Average the rows of each segment; the ids must be sorted."""
    return raw.SegmentMean(data, segment_ids, name=name)


def segment_prod(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Multiply the rows of each segment; the ids must be sorted."""
    return raw.SegmentProd(data, segment_ids, name=name)


def segment_max(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Return each segment's maximum, or 0 if it is empty; the ids must be sorted."""
    return raw.SegmentMax(data, segment_ids, name=name)


def segment_min(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Return each segment's minimum, or 0 if it is empty; the ids must be sorted."""
    return raw.SegmentMin(data, segment_ids, name=name)


@dispatch_composites
def unsorted_segment_sum(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Add the rows of each segment, leaving out those with a negative id."""
    return raw.UnsortedSegmentSum(data, segment_ids, num_segments, name=name)


@dispatch_composites
def unsorted_segment_prod(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Multiply the rows of each segment, leaving out those with a negative id."""
    return raw.UnsortedSegmentProd(data, segment_ids, num_segments, name=name)


@dispatch_composites
def unsorted_segment_max(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Return each segment's maximum, or the type's lowest value if it is empty."""
    return raw.UnsortedSegmentMax(data, segment_ids, num_segments, name=name)


@dispatch_composites
def unsorted_segment_min(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Return each segment's minimum, or the type's highest value if it is empty."""
    return raw.UnsortedSegmentMin(data, segment_ids, num_segments, name=name)


def _sums_and_sizes(data: Any, segment_ids: Any, num_segments: Any) -> tuple[Tensor, Tensor]:
    data, segment_ids = convert_to_tensor(data), convert_to_tensor(segment_ids)
    ones = ops.ones(ops.shape(segment_ids), data.dtype)
    sizes = unsorted_segment_sum(ones, segment_ids, num_segments)
    if data.static_shape is None or segment_ids.static_shape is None:
        shape: Any = ops.concat([[-1], ops.ones([ops.rank(data) - ops.rank(segment_ids)], "int32")], 0)
    else:
        shape = [num_segments] + [1] * (len(data.static_shape) - len(segment_ids.static_shape))
    sizes = ops.maximum(ops.reshape(sizes, shape), 1)
    return unsorted_segment_sum(data, segment_ids, num_segments), sizes


@dispatch_composites
def unsorted_segment_mean(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Average the rows of each segment; an empty one gives 0."""
    with name_scope(name, "UnsortedSegmentMean"):
        sums, sizes = _sums_and_sizes(data, segment_ids, num_segments)
        return sums / sizes


@dispatch_composites
def unsorted_segment_sqrt_n(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Add the rows of each segment, and divide by the square root of their number."""
    with name_scope(name, "UnsortedSegmentSqrtN"):
        sums, sizes = _sums_and_sizes(data, segment_ids, num_segments)
        return sums / ops.sqrt(sizes)


def _sparse(op_type: str, inputs: tuple[Any, Any, Any], num_segments: Any, name: str | None) -> Tensor:
    if num_segments is None:
        return getattr(raw, op_type)(*inputs, name=name)
    return getattr(raw, f"{op_type}WithNumSegments")(*inputs, num_segments, name=name)


def sparse_segment_sum(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    """Add the rows `data[indices]` by segment."""
    return _sparse("SparseSegmentSum", (data, indices, segment_ids), num_segments, name)


def sparse_segment_mean(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    """Average the rows `data[indices]` by segment."""
    return _sparse("SparseSegmentMean", (data, indices, segment_ids), num_segments, name)


def sparse_segment_sqrt_n(
    data: Any, indices: Any, segment_ids: Any, name: str | None = None, num_segments: Any = None
) -> Tensor:
    """Add the rows `data[indices]` by segment, and divide by the square root of their number."""
    return _sparse("SparseSegmentSqrtN", (data, indices, segment_ids), num_segments, name)
