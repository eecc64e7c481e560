"""Slots: variables that accompany another, named after it, such as an optimizer's accumulators."""

import contextlib
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import colocate_with
from tf1compat.train.saving.variable_sums import get_variable_sum


def is_resource(value: Any) -> bool:
    """Tell whether `value` is a resource variable."""
    return isinstance(value, ops.Variable) and value.op.outputs[0].dtype is dtypes.resource


def _make(primary: Any, name: str, colocate: bool, **request: Any) -> Any:
    is_variable = isinstance(primary, ops.Variable)
    with ops.variable_scope(None, f"{primary.op.name}/{name}") as scope:
        scope.set_partitioner(None)
        with colocate_with(primary) if colocate else contextlib.nullcontext():
            use_resource = is_resource(primary) if is_variable else None
            slot = ops.get_variable("", trainable=False, use_resource=use_resource, **request)
    if variable_sum := get_variable_sum(primary):
        variable_sum.add_slot(primary, slot)
    part = getattr(primary, "_save_slice_info", None)
    if part:  # The slot of one part of a partitioned variable is saved as a part too.
        whole = f"{part.full_name}/{slot.op.name[len(primary.op.name) + 1 :]}"
        rank = slot.shape.ndims
        full, offset, own = (list(each[:rank]) for each in (part.full_shape, part.var_offset, part.var_shape))
        slot._set_save_slice_info(ops.Variable.SaveSliceInfo(whole, full, offset, own))
    return slot


def create_slot(primary: Any, val: Any, name: str, colocate_with_primary: bool = True) -> Any:
    """Make a slot that starts at the tensor `val`."""
    known = val.get_shape().is_fully_defined()
    return _make(primary, name, colocate_with_primary, initializer=val, validate_shape=known)


def create_slot_with_initializer(
    primary: Any, initializer: Any, shape: Any, dtype: Any, name: str, colocate_with_primary: bool = True
) -> Any:
    """Make a slot whose first value comes from an initialiser."""
    request = {"initializer": initializer, "shape": shape if callable(initializer) else None, "dtype": dtype}
    return _make(primary, name, colocate_with_primary, validate_shape=shape.is_fully_defined(), **request)


def filled_like(primary: Any, value: Any, dtype: Any) -> Any:
    """Return a tensor of `value` in the shape that `primary` will have, for when it is not known yet."""
    first = primary.initialized_value() if isinstance(primary, ops.Variable) else primary
    return ops.fill(ops.shape(first), ops.constant(value, dtype))


def create_zeros_slot(primary: Any, name: str, dtype: Any = None, colocate_with_primary: bool = True) -> Any:
    """Make a slot of zeros in the shape of `primary`."""
    dtype, shape = dtypes.as_dtype(primary.dtype if dtype is None else dtype).base_dtype, primary.get_shape()
    if shape.is_fully_defined():
        return create_slot_with_initializer(primary, ops.zeros_initializer(), shape, dtype, name, colocate_with_primary)
    return create_slot(primary, filled_like(primary, 0, dtype), name, colocate_with_primary)
