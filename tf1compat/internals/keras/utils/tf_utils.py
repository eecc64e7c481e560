"""Helpers for the tensors and shapes that layers handle."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import init_scope
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.base_layer import is_shape_list
from tf1compat.keras.engine.calls import find_dependent_ops, flatten_tensors
from tf1compat.keras.engine.phases import known_flag as constant_value
from tf1compat.keras.engine.phases import smart_cond
from tf1compat.keras.engine.state import is_symbolic

_registered_types: set[type] = set()


def register_symbolic_tensor_type(cls: type) -> None:
    """Make `is_symbolic_tensor` convert instances of `cls` to tensors."""
    _registered_types.add(cls)


def is_symbolic_tensor(tensor: Any) -> bool:
    """Tell whether a tensor has no value yet."""
    return is_symbolic(ops.convert_to_tensor(tensor) if isinstance(tensor, tuple(_registered_types)) else tensor)


def are_all_symbolic_tensors(tensors: Any) -> bool:
    """Tell whether none of the tensors has a value yet."""
    return all(map(is_symbolic_tensor, tensors))


def get_reachable_from_inputs(inputs: Any, targets: Any = None) -> set[Any]:
    """Return `inputs`, and the ops and tensors that depend on them. `targets` only lets TF stop early."""
    dependents = find_dependent_ops(flatten_tensors(inputs))
    return {*nest.flatten(inputs), *dependents, *(tensor for op in dependents for tensor in op.outputs)}


def is_tensor_or_tensor_list(v: Any) -> bool:
    """Tell whether a structure starts with a tensor."""
    return any(map(ops.is_tensor, nest.flatten(v)[:1]))


def maybe_init_scope(layer: Any) -> contextlib.AbstractContextManager[None]:
    """Return the scope in which a layer makes its variables."""
    return init_scope()


def convert_shapes(input_shape: Any, to_tuples: bool = True) -> Any:
    """Return a shape, or each of several, as a tuple or as a TensorShape."""
    if is_shape_list(input_shape):
        return [convert_shapes(shape, to_tuples) for shape in input_shape]
    return tuple(TensorShape(input_shape).as_list()) if to_tuples else TensorShape(input_shape)


def shape_type_conversion(fn: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Decorate `build` or `compute_output_shape` so that it works with tuples."""

    @functools.wraps(fn)
    def call_with_tuples(instance: Any, input_shape: Any) -> Any:
        result = fn(instance, None if input_shape is None else convert_shapes(input_shape))
        return None if result is None else convert_shapes(result, to_tuples=False)

    return call_with_tuples
