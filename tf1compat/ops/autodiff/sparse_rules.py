"""The ops whose gradients are IndexedSlices, and those that pass IndexedSlices on, as in TF.

The type decides what an optimizer learns: Momentum, for one, moves only the rows that a sparse gradient names.
Each rule returns None where the gradient is dense.
"""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.constant_folding import folded_value
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.autodiff.vjp_nodes import build_vjp
from tf1compat.ops.raw_ops import raw

type Gradients = list[Any]


def _get_shape(table: Tensor) -> Tensor:
    return raw.VariableShape(table) if table.dtype is dtypes.resource else ops.shape(table)


def _resolve_axis(axis: Tensor, operand: Tensor) -> int | None:
    """Return an axis of `operand` counted from the front, or None if it is not known."""
    if (value := folded_value(axis)) is None or (value < 0 and not operand.static_shape):
        return None
    return int(value) if value >= 0 else int(value) + len(operand.static_shape or ())


def _gather(op: Operation, gradients: Gradients, wrt: list[int]) -> Gradients | None:
    table, indices, *axis = op.inputs
    if op.attrs.get("batch_dims") or (axis and _resolve_axis(axis[0], table) != 0):
        return None
    if op.graph.executes_eagerly:
        sizes, row_count = table.shape.as_list(), indices.shape.num_elements()
        rows = ops.reshape(ops.convert_to_tensor(gradients[0]), [row_count, *sizes[1:]])
        return [IndexedSlices(rows, ops.reshape(indices, [row_count]), ops.constant(sizes)), None, None][
            : len(op.inputs)
        ]
    shape, count = _get_shape(table), ops.expand_dims(ops.size(indices), 0)
    values = ops.reshape(ops.convert_to_tensor(gradients[0]), ops.concat([count, shape[1:]], 0))
    return [IndexedSlices(values, ops.reshape(indices, count), shape), None, None][: len(op.inputs)]


def _gather_nd(op: Operation, gradients: Gradients, wrt: list[int]) -> Gradients | None:
    table, indices = op.inputs
    if indices.static_shape is None or indices.static_shape[1:] != (1,):
        return None
    return [IndexedSlices(ops.convert_to_tensor(gradients[0]), ops.squeeze(indices, [1]), _get_shape(table)), None]


def _pass_to_every_input(op: Operation, gradients: Gradients, wrt: list[int]) -> Gradients | None:
    return gradients * len(op.inputs) if isinstance(gradients[0], IndexedSlices) else None


def _apply_to_values(op: Operation, gradients: Gradients, wrt: list[int]) -> Gradients | None:
    if not isinstance(slices := gradients[0], IndexedSlices):
        return None
    return [-slices if op.type == "Neg" else ops.cast(slices, op.inputs[0].dtype)]


def _bias_add(op: Operation, gradients: Gradients, wrt: list[int]) -> Gradients | None:
    if not isinstance(gradients[0], IndexedSlices):
        return None
    return [gradients[0], build_vjp(op, gradients, [1])[1] if 1 in wrt else None]


def _select_rows(slices: IndexedSlices, start: Any, shape: Tensor) -> IndexedSlices:
    """Return the part of `slices` that lies in a block of `shape` that begins at row `start`."""
    rows = slices.indices - ops.cast(start, slices.indices.dtype)
    is_inside = ops.logical_and(rows >= 0, rows < ops.cast(shape[0], rows.dtype))
    kept = ops.squeeze(ops.where(is_inside), [1])
    selected = IndexedSlices(ops.gather(slices.values, kept), ops.gather(rows, kept), shape)
    if slices.padded is None:
        selected.padded = IndexedSlices(slices.values, ops.where(is_inside, rows, -ops.ones_like(rows)), shape)
    else:
        selected.padded = _select_rows(slices.padded, start, shape).padded
    return selected


def _select_columns(slices: IndexedSlices, axis: int, start: Any, shape: Tensor) -> IndexedSlices:
    """Return the part of `slices` that lies in a block of `shape` that begins at `start` along `axis`."""
    values = slices.values[(*[slice(None)] * axis, slice(start, start + shape[axis]))]
    selected = IndexedSlices(values, slices.indices, shape)
    selected.padded = slices.padded and _select_columns(slices.padded, axis, start, shape)
    return selected


def _concat(op: Operation, gradients: Gradients, wrt: list[int]) -> Gradients | None:
    axis_index = 0 if op.type == "Concat" else len(op.inputs) - 1
    slices = gradients[0]
    if not isinstance(slices, IndexedSlices) or (axis := _resolve_axis(op.inputs[axis_index], op.outputs[0])) is None:
        return None
    results: Gradients = [None] * len(op.inputs)
    start: Any = 0
    for index, part in enumerate(op.inputs[: max(wrt) + 1]):
        if index != axis_index:
            shape = ops.shape(part)
            if index in wrt:
                results[index] = (
                    _select_columns(slices, axis, start, shape) if axis else _select_rows(slices, start, shape)
                )
            start += shape[axis]
    return results


SPARSE_RULES = {
    **dict.fromkeys(["Gather", "GatherV2", "ResourceGather"], _gather),
    **dict.fromkeys(["GatherNd", "ResourceGatherNd"], _gather_nd),
    **dict.fromkeys(["AddN", "AccumulateNV2", "Print", "Snapshot"], _pass_to_every_input),
    **dict.fromkeys(["Cast", "Neg"], _apply_to_values),
    **dict.fromkeys(["BiasAdd", "BiasAddV1"], _bias_add),
    **dict.fromkeys(["Concat", "ConcatV2"], _concat),
}
