"""Sums and zeros of gradients, which may be tensors, IndexedSlices, or the flows of TensorArrays."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.ops.raw_ops import raw

_ROUTING = (OpKind.IDENTITY, OpKind.SWITCH, OpKind.MERGE, OpKind.ENTER, OpKind.EXIT, OpKind.NEXT_ITERATION)


def source_of(tensor: Tensor) -> Tensor:
    """Return a tensor from which this one's value may have come unchanged."""
    while (kernel := tensor.op.kernel) and kernel.kind in _ROUTING:
        tensor = tensor.op.inputs[tensor.value_index if kernel.kind is OpKind.IDENTITY else 0]
    return tensor


def is_flow(tensor: Tensor) -> bool:
    """Tell whether a tensor stands for a TensorArray."""
    if tensor.dtype is not dtypes.float32 or tensor.static_shape:
        return False
    source = source_of(tensor)
    return source.op.type.startswith("TensorArray") and source.op.type[11:-2] not in ("Read", "Gather", "Concat")


def value_dtype(tensor: Tensor) -> DType:
    """Return the dtype of a tensor's gradient; a resource variable's handle has its variable's."""
    if tensor.dtype is dtypes.resource:
        return source_of(tensor).op.attrs.get("dtype", dtypes.resource)
    return tensor.dtype.base_dtype


def own_node(op_type: str, inputs: Sequence[Tensor], dtype: DType, **attrs: Any) -> Tensor:
    """Add a node of one of our own types, which have one output."""
    return get_default_graph().create_op(op_type, inputs, [dtype], attrs=attrs).outputs[0]


def zeros_for(tensor: Tensor) -> Tensor:
    """Return a zero gradient for a tensor."""
    if is_flow(tensor):
        return own_node("FlowZeros", [tensor], dtypes.float32)
    if tensor.dtype is dtypes.resource:
        tensor = raw.ReadVariableOp(tensor, dtype=value_dtype(tensor))
    return ops.zeros_like(tensor)


def as_slices(gradient: Any) -> IndexedSlices:
    """Return a gradient as IndexedSlices with int32 or int64 indices."""
    if isinstance(gradient, IndexedSlices):
        return gradient
    shape = ops.shape(gradient)
    return IndexedSlices(gradient, ops.range(shape[0]), shape)


def with_common_indices(slices: Sequence[IndexedSlices]) -> list[IndexedSlices]:
    """Return IndexedSlices whose indices and shapes have the same dtypes."""
    wide = dtypes.int64 if any(s.indices.dtype.base_dtype is dtypes.int64 for s in slices) else dtypes.int32
    return [IndexedSlices(s.values, ops.cast(s.indices, wide), ops.cast(s.dense_shape, dtypes.int32)) for s in slices]


def _concatenate_slices(terms: Sequence[IndexedSlices]) -> IndexedSlices:
    terms = with_common_indices(terms)
    values, indices = (ops.concat([getattr(term, part) for term in terms], 0) for part in ("values", "indices"))
    return IndexedSlices(values, indices, terms[0].dense_shape)


def total(tensor: Tensor, terms: Sequence[Any]) -> Any:
    """Return the sum of the gradients that reached a tensor, or None if none did."""
    if len(terms) <= 1:
        return terms[0] if terms else None
    if is_flow(tensor):
        return own_node("FlowSum", terms, dtypes.float32)
    if not all(isinstance(term, IndexedSlices) for term in terms):
        return raw.AddN([ops.convert_to_tensor(term) for term in terms])
    result = _concatenate_slices(terms)
    if any(term.padded for term in terms):
        result.padded = _concatenate_slices([term.padded or term for term in terms])
    return result
