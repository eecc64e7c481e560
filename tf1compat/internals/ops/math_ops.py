"""Conversion of gradients to IndexedSlices."""

from collections.abc import Sequence

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.nodes import Tensor
from tf1compat.internals.ops.array_ops import shape_internal

mul, neg, sub = ops.multiply, ops.negative, ops.subtract


def _as_indexed_slices(x: Tensor | IndexedSlices, optimize: bool = True) -> IndexedSlices:
    """Return `x` as IndexedSlices that have every row."""
    if isinstance(x, IndexedSlices):
        return x
    shape = shape_internal(x, optimize=optimize)
    return IndexedSlices(x, ops.range(0, shape[0]), shape)


def _as_indexed_slices_list(inputs: Sequence[Tensor | IndexedSlices], optimize: bool = True) -> list[IndexedSlices]:
    """Convert each of `inputs`, with one dtype for all indices."""
    slices = [_as_indexed_slices(value, optimize) for value in inputs]
    if len({each.indices.dtype for each in slices}) == 1:
        return slices
    return [IndexedSlices(each.values, ops.cast(each.indices, dtypes.int64), each.dense_shape) for each in slices]


def reduced_shape(input_shape: Tensor | Sequence[int], axes: Tensor | Sequence[int]) -> Tensor:
    """Return `input_shape` with 1 at each of `axes`."""
    sizes, axes = ops.cast(input_shape, dtypes.int32), ops.cast(axes, dtypes.int32)
    rank = ops.size(sizes)
    return ops.dynamic_stitch([ops.range(rank), (axes + rank) % rank], [sizes, ops.ones_like(axes)])
