"""Elementwise ops on ragged tensors, with broadcasting."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.ragged.conversion import to_uniform_ragged
from tf1compat.ragged.indexing import gather, get_item
from tf1compat.ragged.partitions import count_rows
from tf1compat.ragged.tensor import (
    DenseOrRagged,
    RaggedTensor,
    convert_to_tensor_or_ragged_tensor,
    is_ragged,
    make_ragged,
)

_MISMATCH = "The ragged tensors cannot be broadcast to one shape"


def _assert_same_splits(first: Tensor, second: Tensor) -> list[Any]:
    if first is second:
        return []
    second = ops.cast(second, first.dtype)
    return [
        ops.assert_equal(x, y, message=_MISMATCH) for x, y in ((ops.size(first), ops.size(second)), (first, second))
    ]


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> DenseOrRagged:
    """Apply `op` to the flat values of the ragged arguments, which must have the same rows."""
    ragged: list[RaggedTensor] = []

    def unwrap(value: Any) -> Any:
        if not is_ragged(value):
            return value
        ragged.append(convert_to_tensor_or_ragged_tensor(value))
        return ragged[-1].flat_values

    args, kwargs = nest.map_structure(unwrap, (args, kwargs))
    if not ragged:
        return op(*args, **kwargs)
    if len({tensor.ragged_rank for tensor in ragged}) > 1:
        raise ValueError("The ragged arguments must have the same ragged_rank.")
    levels = zip(*(tensor.nested_row_splits for tensor in ragged))
    checks = [check for first, *others in levels for other in others for check in _assert_same_splits(first, other)]
    with control_dependencies(checks):
        return ragged[0].with_flat_values(op(*args, **kwargs))


def _broadcast_rows(tensor: DenseOrRagged, row_count: Tensor) -> DenseOrRagged:
    own_count = count_rows(tensor, row_count.dtype)
    is_valid = ops.logical_or(ops.equal(own_count, 1), ops.equal(own_count, row_count))
    with control_dependencies([ops.Assert(is_valid, [_MISMATCH])]):
        return gather(tensor, ops.range(row_count) * ops.cast(own_count > 1, row_count.dtype))


def _spread_over(dense: Tensor, rows: RaggedTensor) -> Tensor:
    """Return the entry of `dense` for each value of `rows`; its second dimension has size 1, or that of every row."""
    dtype = rows.row_splits.dtype
    width = ops.shape(dense, out_type=dtype)[1]
    is_valid = ops.logical_or(ops.equal(width, 1), ops.reduce_all(ops.equal(rows.row_lengths(), width)))
    with control_dependencies([ops.Assert(is_valid, [_MISMATCH])]):
        offsets = rows.value_rowids() * width + rows._get_column_ids() * ops.cast(width > 1, dtype)
    return ops.gather(to_uniform_ragged(dense, dtype).values, offsets)


def _apply_to_same_rank(function: Callable[..., Any], operands: list[DenseOrRagged]) -> DenseOrRagged:
    """Broadcast the first two dimensions of the operands that are not scalars, and recurse on the values."""
    template = next((operand for operand in operands if isinstance(operand, RaggedTensor)), None)
    if template is None:
        return function(*operands)
    shaped = [operand for operand in operands if operand.shape.rank != 0]
    if len(shaped) > 1:
        counts = ops.stack([count_rows(operand, template.row_splits.dtype) for operand in shaped])
        row_count = ops.reduce_max(counts) * ops.minimum(ops.reduce_min(counts), 1)
        operands = [operand if operand.shape.rank == 0 else _broadcast_rows(operand, row_count) for operand in operands]
    template, *others = [operand for operand in operands if isinstance(operand, RaggedTensor)]
    checks = [check for other in others for check in _assert_same_splits(template.row_splits, other.row_splits)]
    with control_dependencies(checks):
        values = [
            x.values if isinstance(x, RaggedTensor) else x if x.shape.rank == 0 else _spread_over(x, template)
            for x in operands
        ]
        return make_ragged(_apply_to_same_rank(function, values), template.row_splits)


def apply_elementwise(function: Callable[..., Any], operands: Sequence[Any]) -> DenseOrRagged:
    """Apply an elementwise `function` of dense tensors to operands of which some are ragged."""
    dtype = next(convert_to_tensor_or_ragged_tensor(operand).dtype for operand in operands if is_ragged(operand))
    tensors = [convert_to_tensor_or_ragged_tensor(operand, preferred_dtype=dtype) for operand in operands]
    ranks = [tensor.shape.rank for tensor in tensors if tensor.shape.rank != 0]
    if len(ranks) > 1:
        if None in ranks:
            raise ValueError("Broadcasting with a ragged tensor needs operands of known rank.")
        tensors = [x if x.shape.rank == 0 else get_item(x, [None] * (max(ranks) - x.shape.rank)) for x in tensors]
    return _apply_to_same_rank(function, tensors)
