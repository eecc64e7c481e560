"""What the graph alone tells of a tensor's value, for shape rules and builders."""

from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.graph.shapes import Shape, is_known

_MAX_VISITED_NODES = 200
_MAX_FOLDED_ELEMENTS = 1 << 16
# TF's builders look through these only, and the nodes that they make depend on it.
_SEEN_BY_BUILDERS = {
    "Shape",
    "Size",
    "Rank",
    "Range",
    "Cast",
    "Concat",
    "ConcatV2",
    "Pack",
    "Fill",
    "Equal",
    "NotEqual",
}


def _fold(tensor: Tensor, types: set[str] | None, seen: dict[Tensor, Any]) -> Any:
    op, kernel = tensor.op, tensor.op.kernel
    if op.type == "Const":
        return op.attrs["value"]
    if tensor in seen or len(seen) >= _MAX_VISITED_NODES:
        return seen.get(tensor)
    seen[tensor] = None
    if kernel is None or not kernel.pure or kernel.jax_only or (types and op.type not in types):
        return None
    if op.type == "Enter" and op.attrs["is_constant"]:
        return _fold(op.inputs[0], types, seen)
    if (
        kernel.kind not in (OpKind.COMPUTE, OpKind.IDENTITY)
        or np.prod([d or 1 for d in tensor.static_shape or ()]) > _MAX_FOLDED_ELEMENTS
    ):
        return None
    if op.type == "Rank" and op.inputs[0].static_shape is not None:
        return np.array(len(op.inputs[0].static_shape), np.int32)
    values = []
    for position, source in enumerate(op.inputs):
        if position in kernel.shape_only_inputs:
            sizes: Any = source.static_shape
            value = np.broadcast_to(np.zeros((), source.dtype.numpy), sizes) if is_known(sizes) else None
        else:
            value = _fold(source, types, seen)
        if value is None:
            return None
        values.append(value)
    try:
        with np.errstate(all="ignore"):
            result = bind_attributes(kernel.compute, op.attrs, op=op, attrs=op.attrs)(np, *values)
    except errors.OpError, ValueError, IndexError, TypeError:
        return None  # The run will report it.
    seen[tensor] = np.asarray(
        result[tensor.value_index] if isinstance(result, list | tuple) else result, tensor.dtype.numpy
    )
    return seen[tensor]


def folded_value(tensor: Tensor) -> Any:
    """Return the value of a small tensor that follows from constants and static shapes, or None."""
    return _fold(tensor, None, {})


def constant_value(tensor: Any, partial: bool = False) -> Any:
    """Return a tensor's value where TF 1.15 can tell it while building, or None."""
    if not isinstance(tensor, Tensor):
        return None if hasattr(tensor, "graph") else tensor
    if partial and tensor.op.type == "Pack" and tensor.op.attrs["axis"] == 0:
        parts = [constant_value(part, partial) for part in tensor.op.inputs]
        # An unknown row is a single None, whatever the shape of the other rows.
        return np.array(parts) if len(set(map(np.shape, parts))) == 1 else np.fromiter(parts, object)
    value = _fold(tensor, _SEEN_BY_BUILDERS, {})
    if value is None:
        return None
    # Nodes are about to be built on this value, so a feed could no longer replace it.
    tensor.graph.prevent_feeding(tensor)
    return np.array(value)[()]


def _sliced_entries(tensor: Tensor, depth: int) -> Shape:
    op = tensor.op
    if (
        op.inputs[0].static_shape is None
        or len(op.inputs[0].static_shape) != 1
        or op.attrs["ellipsis_mask"]
        or op.attrs["new_axis_mask"]
    ):
        return None
    bounds = [folded_value(t) for t in op.inputs[1:]]
    whole = None if any(b is None or b.size != 1 for b in bounds) else folded_shape(op.inputs[0], depth + 1)
    if whole is None:
        return None
    begin, end, stride = (b.item() for b in bounds)
    if op.attrs["shrink_axis_mask"]:
        return (whole[begin],) if -len(whole) <= begin < len(whole) else None
    return whole[None if op.attrs["begin_mask"] else begin : None if op.attrs["end_mask"] else end : stride]


def folded_shape(tensor: Tensor, depth: int = 0) -> Shape:
    """Return the known entries of an integer vector, such as one packed from `tf.shape(x)[0]` and numbers."""
    op = tensor.op
    value = folded_value(tensor)
    if value is not None:
        return tuple(d if d >= 0 else None for d in value.reshape(-1).tolist())
    if op.type == "Shape":
        return op.inputs[0].static_shape
    if op.type == "ShapeN":
        return op.inputs[tensor.value_index].static_shape
    # What is packed into a shape must be scalars, even where the graph does not say so.
    if op.type == "Pack" and (tensor.static_shape is None or len(tensor.static_shape) == 1):
        return tuple(None if v is None or v < 0 else int(v) for v in map(folded_value, op.inputs))
    if depth < 16 and tensor.static_shape is not None and len(tensor.static_shape) == 1:
        if op.type in ("Cast", "Identity") and op.inputs[0].dtype.is_integer:
            return folded_shape(op.inputs[0], depth + 1)
        if op.type == "ConcatV2":
            parts: list[Any] = [folded_shape(part, depth + 1) for part in op.inputs[:-1]]
            return None if None in parts else sum(parts, ())
        if op.type == "StridedSlice" and (entries := _sliced_entries(tensor, depth)) is not None:
            return entries
    length = tensor.static_shape[0] if tensor.static_shape else None
    return None if length is None else (None,) * length
