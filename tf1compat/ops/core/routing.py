"""Placeholders, and the nodes that pass values on or only order others."""

import contextlib
from collections.abc import Sequence
from typing import Any

from tf1compat.graph import nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import colocate_with, control_dependencies, device, executing_eagerly, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.core.constants import convert_to_tensor, convert_to_tensor_or_indexed_slices, is_tensor
from tf1compat.ops.raw_ops import raw


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """Make a tensor that each run must be fed."""
    return raw.Placeholder(dtype=dtype, shape=TensorShape(shape), name=name)


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Make a tensor that is `input` unless it is fed."""
    return raw.PlaceholderWithDefault(input, shape=TensorShape(shape), name=name)


def identity(input: Any, name: str | None = None) -> Any:
    """Return a new tensor with the same value."""
    if isinstance(input, Composite) and not hasattr(input, "name"):
        return input.with_components([raw.Identity(part) for part in input.components()])
    return raw.Identity(input, name=name)


def identity_n(input: Sequence[Any], name: str | None = None) -> list[Tensor]:
    """Return new tensors with the same values, from one node."""
    return raw.IdentityN(input, name=name)


def stop_gradient(input: Any, name: str | None = None) -> Tensor:
    """Return the same value, which gradients treat as a constant."""
    return raw.StopGradient(input, name=name)


def guarantee_const(input: Any, name: str | None = None) -> Tensor:
    """Return the same value."""
    return raw.GuaranteeConst(input, name=name)


def no_op(name: str | None = None) -> Operation:
    """Make a node that does nothing but wait for its control dependencies."""
    return raw.NoOp(name=name)


def group(*inputs: Any, **kwargs: Any) -> Operation:
    """Make a node that finishes when all of `inputs` have."""
    name = kwargs.pop("name", None)
    if kwargs:
        raise ValueError("Unknown keyword arguments: " + ", ".join(kwargs))
    if executing_eagerly():
        return no_op()
    flat = nest.flatten(inputs, expand_composites=True)
    by_device: dict[str, list[Any]] = {}
    for item in flat:
        if not hasattr(item, "device"):
            raise TypeError(f"Expected tf.group() expected Tensor arguments not '{item}' with type '{type(item)}'")
        by_device.setdefault(item.device, []).append(item)

    def joined(place: str, items: Sequence[Any], node_name: str | None) -> Operation:
        with control_dependencies(items), device(place):
            return no_op(node_name)

    with name_scope(name, "group_deps", flat) as scope:
        if len(by_device) == 1:
            return joined(*by_device.popitem(), scope)
        return joined("", [joined(place, by_device[place], None) for place in sorted(by_device)], scope)


def with_dependencies(dependencies: Sequence[Any], output_tensor: Any, name: str | None = None) -> Any:
    """Return `output_tensor`'s value once `dependencies` have run."""
    with name_scope(name, "control_dependency", [*dependencies, output_tensor]) as scope:
        colocation = colocate_with(output_tensor) if hasattr(output_tensor, "op") else contextlib.nullcontext()
        with colocation, control_dependencies(dependencies):
            value = convert_to_tensor_or_indexed_slices(output_tensor)
            if isinstance(value, Composite):
                first, *rest = value.components()
                return value.with_components([identity(first, scope), *rest])
            return (raw.RefIdentity if value.dtype._is_ref_dtype else raw.Identity)(value, name=scope)


def tuple(tensors: Sequence[Any], name: str | None = None, control_inputs: Any = None) -> list[Any]:
    """Return the same tensors, none of which is ready before all are."""
    if executing_eagerly():
        return list(tensors)
    with name_scope(name, "tuple", tensors):
        items = [t if t is None or isinstance(t, Operation) or is_tensor(t) else convert_to_tensor(t) for t in tensors]
        present = [item for item in (*items, *(control_inputs or ())) if item is not None]
        if not present:
            raise ValueError(f"Must have at least one Tensor: {tensors}")
        gates = {item if isinstance(item, Operation) else item.op for item in present}
        gate = group(*sorted(gates, key=lambda op: op._id))

        def gated(item: Any) -> Any:
            if not isinstance(item, Operation):
                return with_dependencies([gate], item)
            with control_dependencies([gate]):
                return group(item)

        return [None if item is None else gated(item) for item in items]
