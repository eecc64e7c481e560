"""Selecting rows and elements of ragged tensors."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ragged.conversion import to_uniform_ragged
from tf1compat.ragged.partitions import count_rows, lengths_to_splits, make_uniform_splits
from tf1compat.ragged.tensor import DenseOrRagged, RaggedTensor, convert_to_tensor_or_ragged_tensor, make_ragged

_RANGE_DTYPES = [dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]  # narrowest first


def range(
    starts: Any,
    limits: Any = None,
    deltas: Any = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> RaggedTensor:
    """Return one row `tf.range(start, limit, delta)` for each entry of the broadcast arguments."""
    with name_scope(name, "RaggedRange"):
        bounds = [
            ops.convert_to_tensor(x, dtype)
            for x in ((0, starts, deltas) if limits is None else (starts, limits, deltas))
        ]
        dtype = max((x.dtype.base_dtype for x in bounds), key=_RANGE_DTYPES.index)
        for bound in bounds:
            bound.shape.with_rank_at_most(1)
        starts, limits, deltas = (ops.reshape(ops.cast(x, dtype), [-1]) for x in bounds)
        with control_dependencies(
            [ops.assert_none_equal(deltas, ops.zeros([], dtype), message="deltas must not be 0")]
        ):
            lengths = ops.maximum(ops.cast(-((starts - limits) // deltas), row_splits_dtype), 0)
        rows = make_ragged(ops.zeros([ops.reduce_sum(lengths)], dtype), lengths_to_splits(lengths))
        starts, deltas = (
            ops.gather(ops.broadcast_to(x, ops.shape(lengths)), rows.value_rowids()) for x in (starts, deltas)
        )
        return rows.with_values(starts + deltas * ops.cast(rows._get_column_ids(), dtype))


def gather(params: Any, indices: Any) -> DenseOrRagged:
    """Return the rows of `params` at `indices`. Either may be ragged."""
    params, indices = convert_to_tensor_or_ragged_tensor(params), convert_to_tensor_or_ragged_tensor(indices)
    if isinstance(indices, RaggedTensor):
        return make_ragged(gather(params, indices.values), indices.row_splits)
    if not isinstance(params, RaggedTensor):
        return ops.gather(params, indices)
    if indices.shape.rank is None:
        raise ValueError("The rank of indices must be known to gather from a ragged tensor.")
    if indices.shape.rank == 0:
        return gather(params, ops.expand_dims(indices, 0)).values
    if indices.shape.rank > 1:
        return gather(params, to_uniform_ragged(indices, params.row_splits.dtype))
    starts, limits = ops.gather(params.row_starts(), indices), ops.gather(params.row_limits(), indices)
    return gather(params.values, range(starts, limits, row_splits_dtype=starts.dtype))


def _check_in_rows(rows: RaggedTensor, row_ids: Tensor, columns: Tensor) -> Tensor:
    """Return the offset in `rows.values` of each (row, column) pair."""
    columns, lengths = ops.cast(columns, rows.row_splits.dtype), ops.gather(rows.row_lengths(), row_ids)
    is_valid = ops.reduce_all(ops.logical_and(columns >= 0, columns < lengths))
    with control_dependencies([ops.Assert(is_valid, ["An index is out of bounds for its row:", columns])]):
        return ops.gather(rows.row_starts(), row_ids) + columns


def gather_nd(params: Any, indices: Any) -> DenseOrRagged:
    """Return the slices of `params` at the index tuples in the last dimension of `indices`."""
    params, indices = convert_to_tensor_or_ragged_tensor(params), convert_to_tensor_or_ragged_tensor(indices)
    if not indices.shape.rank or (width := indices.shape[-1].value) is None:
        raise ValueError("indices must have a known rank, and a uniform last dimension of known size.")
    if isinstance(indices, RaggedTensor):
        return make_ragged(gather_nd(params, indices.values), indices.row_splits)
    if not isinstance(params, RaggedTensor):
        return ops.gather_nd(params, indices)
    if indices.shape.rank == 1:
        return get_item(gather_nd(params, ops.expand_dims(indices, 0)), [0])
    if indices.shape.rank > 2:
        return gather_nd(params, to_uniform_ragged(indices))
    if width == 0:
        return gather(get_item(params, [None]), ops.zeros([count_rows(indices)], dtypes.int32))
    if width == 1:
        return gather(params, indices[:, 0])
    offsets = _check_in_rows(params, indices[:, 0], indices[:, 1])
    return gather_nd(params.values, ops.concat([offsets[:, None], ops.cast(indices[:, 2:], offsets.dtype)], 1))


def batch_gather(params: Any, indices: Any) -> DenseOrRagged:
    """Gather from each row of `params` with the same row of `indices`."""
    params, indices = convert_to_tensor_or_ragged_tensor(params), convert_to_tensor_or_ragged_tensor(indices)
    if not indices.shape.rank:
        raise ValueError("indices must have a known rank of at least 1.")
    if indices.shape.rank == 1:
        return gather(params, indices)
    params, indices = to_uniform_ragged(params), to_uniform_ragged(indices)
    if indices.shape.rank == 2:
        return indices.with_values(
            gather(params.values, _check_in_rows(params, indices.value_rowids(), indices.values))
        )
    with control_dependencies([ops.assert_equal(params.row_splits, indices.row_splits, message="batch shapes differ")]):
        return make_ragged(batch_gather(params.values, indices.values), ops.identity(indices.row_splits))


def _slice_columns(rows: RaggedTensor, key: slice) -> RaggedTensor:
    """Return `row[key]` for each row."""
    lengths = rows.row_lengths()
    step = ops.cast(1 if key.step is None else key.step, lengths.dtype)
    lowest = ops.minimum(ops.sign(step), 0)  # A backward slice runs from length - 1 down to -1.

    def resolve_bound(bound: Any, is_start: bool) -> Tensor:
        if bound is None:
            return lowest + lengths * ops.cast(ops.equal(step < 0, is_start), lengths.dtype)
        bound = ops.cast(bound, lengths.dtype)
        return ops.minimum(ops.maximum(bound + lengths * ops.cast(bound < 0, lengths.dtype), lowest), lengths + lowest)

    starts, stops = (rows.row_starts() + resolve_bound(*bound) for bound in ((key.start, True), (key.stop, False)))
    return gather(rows.values, range(starts, stops, step, row_splits_dtype=lengths.dtype))


def _is_full_slice(key: Any) -> bool:
    return isinstance(key, slice) and key.start is None and key.stop is None and key.step is None


def _get_inner_item(tensor: DenseOrRagged, keys: list[Any]) -> DenseOrRagged:
    """Return `tensor[:, *keys]`."""
    if not keys:
        return tensor
    if not isinstance(tensor, RaggedTensor):
        return tensor[slice(None), *keys]
    key, *inner_keys = keys
    if key is None:
        return make_ragged(_get_inner_item(tensor, inner_keys), ops.range(tensor.nrows() + 1))
    if not isinstance(key, slice):
        raise ValueError("Cannot index into an inner ragged dimension: some rows may lack that index.")
    tensor = tensor if _is_full_slice(key) else _slice_columns(tensor, key)
    return tensor.with_values(_get_inner_item(tensor.values, inner_keys))


def _expand_ellipsis(keys: list[Any], rank: int | None) -> list[Any]:
    index = next((index for index, key in enumerate(keys) if key is Ellipsis), None)
    if index is None:
        return keys
    if rank is None:
        raise ValueError("An ellipsis needs a ragged tensor of known rank.")
    missing_count = rank - sum(key is not None and key is not Ellipsis for key in keys)
    if missing_count < 0:
        raise IndexError(f"Too many indices for a ragged tensor of rank {rank}.")
    return [*keys[:index], *[slice(None)] * missing_count, *keys[index + 1 :]]


def get_item(tensor: DenseOrRagged, keys: list[Any]) -> DenseOrRagged:
    """Return `tensor[*keys]`."""
    if not keys or not isinstance(tensor, RaggedTensor):
        return tensor[tuple(keys)] if keys else tensor
    key, *inner_keys = _expand_ellipsis(keys, tensor.shape.rank)
    if key is None:
        inner = get_item(tensor, inner_keys)
        return make_ragged(inner, make_uniform_splits(ops.constant(1, tensor.row_splits.dtype), count_rows(inner)))
    if isinstance(key, slice):
        rows = tensor if _is_full_slice(key) else gather(tensor, ops.range(tensor.nrows())[key])
        return _get_inner_item(rows, inner_keys)
    # IndexError ends Python's iteration over the rows.
    index, row_count = constant_value(key), tensor.shape[0].value
    if tensor.row_splits.is_eager and isinstance(index, int) and not -row_count <= index < row_count:
        raise IndexError(f"Row index {index} is out of bounds for {row_count} rows.")
    return get_item(tensor.values[tensor.row_starts()[key] : tensor.row_limits()[key]], inner_keys)
