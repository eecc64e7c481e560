"""Joining, reshaping and masking ragged tensors."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ragged import indexing
from tf1compat.ragged.conversion import compute_coordinates, to_uniform_ragged
from tf1compat.ragged.elementwise import apply_elementwise
from tf1compat.ragged.partitions import count_rows, lengths_to_splits, segment_ids_to_row_splits
from tf1compat.ragged.tensor import (
    DenseOrRagged,
    RaggedTensor,
    convert_to_tensor_or_ragged_tensor,
    make_ragged,
    normalize_axis,
)


def _convert_all(values: Any) -> tuple[list[DenseOrRagged], int | None]:
    """Return `values` as tensors of one rank, and that rank."""
    tensors = list(map(convert_to_tensor_or_ragged_tensor, values if isinstance(values, list | tuple) else [values]))
    ranks = {tensor.shape.rank for tensor in tensors} - {None}
    if not tensors or len(ranks) > 1:
        raise ValueError("values must be one or more tensors of the same rank.")
    return tensors, next(iter(ranks), None)


def _concat(tensors: Sequence[DenseOrRagged], axis: int) -> DenseOrRagged:
    splits_dtype = next((x.row_splits.dtype for x in tensors if isinstance(x, RaggedTensor)), None)
    if splits_dtype is None:
        return ops.concat(tensors, axis)
    parts = [to_uniform_ragged(tensor, splits_dtype) for tensor in tensors]
    first = parts[0]
    if axis == 0:
        lengths = ops.concat([part.row_lengths() for part in parts], 0)
        return make_ragged(_concat([part.values for part in parts], 0), lengths_to_splits(lengths))
    message = "The tensors to concatenate differ in a dimension before axis"
    get_size = RaggedTensor.nrows if axis == 1 else RaggedTensor.row_lengths
    with control_dependencies([ops.assert_equal(get_size(first), get_size(x), message=message) for x in parts[1:]]):
        if axis > 1:
            return make_ragged(_concat([part.values for part in parts], axis - 1), ops.identity(first.row_splits))
        order = ops.transpose(ops.reshape(ops.range(first.nrows() * len(parts)), [len(parts), -1]))
        interleaved = indexing.gather(_concat(parts, 0), ops.reshape(order, [-1]))
        return make_ragged(interleaved.values, interleaved.row_splits[:: len(parts)])


def concat(values: Any, axis: int, name: str | None = None) -> DenseOrRagged:
    """Join dense or ragged tensors along `axis`."""
    with name_scope(name, "RaggedConcat"):
        tensors, rank = _convert_all(values)
        tensors = tensors if len(tensors) == 1 else [_make_ragged_to_depth(tensor, rank) for tensor in tensors]
        return _concat(tensors, normalize_axis(axis, rank))


def expand_dims(input: Any, axis: int, name: str | None = None) -> DenseOrRagged:
    """Insert a dimension of size 1."""
    tensor = convert_to_tensor_or_ragged_tensor(input)
    rank = tensor.shape.rank
    return indexing.get_item(tensor, [*[slice(None)] * normalize_axis(axis, None if rank is None else rank + 1), None])


def stack(values: Any, axis: int = 0, name: str | None = None) -> DenseOrRagged:
    """Stack tensors that may differ in shape along a new `axis`."""
    with name_scope(name, "RaggedConcat"):
        tensors, rank = _convert_all(values)
        axis = normalize_axis(axis, None if rank is None else rank + 1)
        if rank == 0:
            return ops.stack(tensors)
        parts = [expand_dims(_make_ragged_to_depth(x, rank), axis) for x in tensors]
        return _concat([to_uniform_ragged(part) for part in parts], axis)


def _make_ragged_to_depth(tensor: DenseOrRagged, rank: int | None) -> DenseOrRagged:
    """Return a dense tensor with every dimension ragged, so that it can join tensors of other sizes."""
    if isinstance(tensor, RaggedTensor) or rank == 1:
        return tensor
    return RaggedTensor.from_tensor(tensor, ragged_rank=(rank or 2) - 1)


def squeeze(input: DenseOrRagged, axis: Any = None, name: str | None = None) -> DenseOrRagged:
    """Remove dimensions of size 1."""
    if axis is None:
        raise ValueError("Squeezing a ragged tensor needs an axis.")
    tensor = convert_to_tensor_or_ragged_tensor(input)
    axes = {normalize_axis(index, tensor.shape.rank) for index in (axis if isinstance(axis, list | tuple) else [axis])}
    for index in sorted(axes, reverse=True):
        tensor = _squeeze_axis(tensor, index)
    return tensor


def _squeeze_axis(tensor: DenseOrRagged, axis: int) -> DenseOrRagged:
    if not isinstance(tensor, RaggedTensor):
        return ops.squeeze(tensor, [axis])
    if axis > 1:
        return tensor.with_values(_squeeze_axis(tensor.values, axis - 1))
    sizes = tensor.row_lengths(axis)
    with control_dependencies([ops.assert_equal(sizes, ops.ones_like(sizes), message=f"axis {axis} must have size 1")]):
        return ops.identity(tensor.values)


def tile(input: Any, multiples: Any, name: str | None = None) -> DenseOrRagged:
    """Repeat each dimension the given number of times."""
    tensor, multiples = convert_to_tensor_or_ragged_tensor(input), ops.convert_to_tensor(multiples)
    if not isinstance(tensor, RaggedTensor):
        return ops.tile(tensor, multiples)
    dtype = tensor.row_splits.dtype
    multiples = ops.cast(multiples, dtype)
    tensor = tensor.with_values(tile(tensor.values, ops.concat([ops.ones([1], dtype), multiples[2:]], 0)))
    row_ids = ops.repeat(ops.tile(ops.range(tensor.nrows()), multiples[:1]), multiples[1])
    lengths = ops.tile(tensor.row_lengths(), multiples[:1]) * multiples[1]
    return make_ragged(indexing.gather(tensor, row_ids).values, lengths_to_splits(lengths))


def boolean_mask(data: Any, mask: Any, name: str | None = None) -> DenseOrRagged:
    """Keep the slices of `data` where `mask` is true, without flattening the mask's dimensions."""
    with name_scope(name, "RaggedMask"):
        data, mask = convert_to_tensor_or_ragged_tensor(data), convert_to_tensor_or_ragged_tensor(mask, dtypes.bool)
        if not mask.shape.rank:
            raise ValueError("mask must have a known rank of at least 1.")
        if mask.shape.rank == 1:
            return indexing.gather(data, ops.boolean_mask(ops.range(count_rows(data)), mask))
        dtype = next((x.row_splits.dtype for x in (data, mask) if isinstance(x, RaggedTensor)), dtypes.int64)
        data, mask = to_uniform_ragged(data, dtype), to_uniform_ragged(mask, dtype)
        with control_dependencies([ops.assert_equal(data.row_splits, mask.row_splits, message="mask and data differ")]):
            splits = ops.identity(data.row_splits)
        if mask.shape.rank == 2:
            splits = ops.gather(lengths_to_splits(ops.cast(mask.values, dtype)), splits)
        return make_ragged(boolean_mask(data.values, mask.values), splits)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> DenseOrRagged:
    """Select from `x` or `y`; without them, return the coordinates at which `condition` is true."""
    if (x is None) != (y is None):
        raise ValueError("Pass both x and y, or neither.")
    condition = convert_to_tensor_or_ragged_tensor(condition)
    if x is None:
        inner = ops.where(condition.flat_values)
        outer = ops.gather(ops.cast(compute_coordinates(condition), dtypes.int64), inner[:, 0])
        return ops.concat([outer, inner[:, 1:]], 1)
    if isinstance(condition, RaggedTensor):
        return apply_elementwise(lambda x, y, condition: ops.where(condition, x, y), [x, y, condition])
    if condition.shape.rank != 1:
        return where(to_uniform_ragged(condition), x, y)
    indices = ops.range(count_rows(condition))
    return indexing.gather(concat([x, y], 0), ops.where(condition, indices, indices + count_rows(condition)))


def stack_dynamic_partitions(data: Any, partitions: Any, num_partitions: Any, name: str | None = None) -> RaggedTensor:
    """Return a row for each partition, with the slices of `data` that `partitions` assigns to it."""
    with name_scope(name, "SegmentStack"):
        data, partitions = convert_to_tensor_or_ragged_tensor(data), convert_to_tensor_or_ragged_tensor(partitions)
        if partitions.shape.rank is None:
            raise ValueError("partitions must have a known rank.")
        if partitions.shape.rank == 0:
            data, partitions = expand_dims(data, 0), ops.expand_dims(partitions, 0)
        while partitions.shape.rank > 1:
            data, partitions = to_uniform_ragged(data).values, to_uniform_ragged(partitions).values
        partitions = ops.cast(partitions, dtypes.int64)
        order = ops.argsort(partitions, stable=True)
        splits = segment_ids_to_row_splits(ops.gather(partitions, order), num_partitions)
        checks = [ops.assert_equal(count_rows(data), count_rows(partitions), message="data and partitions differ")]
        with control_dependencies(checks):
            values = indexing.gather(data, order)
        dtype = values.row_splits.dtype if isinstance(values, RaggedTensor) else dtypes.int64
        return RaggedTensor.from_row_splits(values, ops.cast(splits, dtype))


def get_rank(input: RaggedTensor, name: str | None = None) -> Tensor:
    """Return the number of dimensions."""
    return input.ragged_rank + ops.rank(input.flat_values)
