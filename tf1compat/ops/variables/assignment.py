"""Writing to variables, and asking whether they have values."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def assign(
    ref: Any,
    value: Any,
    validate_shape: bool | None = None,
    use_locking: bool | None = None,
    name: str | None = None,
) -> Any:
    """Make a node that sets a variable and returns its new value."""
    if ref.dtype._is_ref_dtype:
        return raw.Assign(ref, value, validate_shape=validate_shape, use_locking=use_locking, name=name)
    return ref.assign(value, name=name)


def assign_add(ref: Any, value: Any, use_locking: bool | None = None, name: str | None = None) -> Any:
    """Make a node that adds to a variable and returns its new value."""
    return (
        raw.AssignAdd(ref, value, use_locking=use_locking, name=name)
        if ref.dtype._is_ref_dtype
        else ref.assign_add(value)
    )


def assign_sub(ref: Any, value: Any, use_locking: bool | None = None, name: str | None = None) -> Any:
    """Make a node that subtracts from a variable and returns its new value."""
    return (
        raw.AssignSub(ref, value, use_locking=use_locking, name=name)
        if ref.dtype._is_ref_dtype
        else ref.assign_sub(value)
    )


def count_up_to(ref: Any, limit: int, name: str | None = None) -> Tensor:
    """Make a node that returns a counter and adds one to it, and raises OutOfRangeError at `limit`."""
    if ref.dtype._is_ref_dtype:
        return raw.CountUpTo(ref, limit=limit, name=name)
    return raw.ResourceCountUpTo(ref.handle, limit=limit, T=ref.dtype, name=name)


def is_variable_initialized(variable: Any) -> Tensor:
    """Return whether a variable has a value."""
    return raw.IsVariableInitialized(variable) if variable.dtype._is_ref_dtype else variable.is_initialized()
