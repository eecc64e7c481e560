"""Gradient functions by name, in TF's form `function(op, *output_gradients)`: users' own, and the built-in ones."""

from collections.abc import Callable
from typing import Any

from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import NO_GRADIENT, all_kernels, find_kernel
from tf1compat.ops.autodiff.rules import (
    build_builtin_gradients,
    find_builtin_differentiable_inputs,
    get_gradient_name,
    registered_gradients,
)

type GradientFunction = Callable[..., Any]


def find_builtin_gradient(op_type: str) -> GradientFunction | None:
    """Return the built-in gradient function of `op_type`, or None if the type has no gradient."""
    if (kernel := find_kernel(op_type)) is None:
        raise LookupError(f"gradient registry has no entry for: {op_type}")

    def compute_gradient(op: Operation, *gradients: Any) -> Any:
        wrt = find_builtin_differentiable_inputs(op, op_type)
        padded = [*gradients, *[None] * (len(op.outputs) - len(gradients))]
        results = build_builtin_gradients(op, padded, wrt, op_type) if wrt else ()
        by_input = [results[index] if index in wrt else None for index in range(len(op.inputs))]
        return by_input[0] if len(by_input) == 1 else by_input

    return None if kernel.pullback == NO_GRADIENT else compute_gradient


class GradientRegistry:
    """The interface of TF's `_gradient_registry`."""

    _registry = registered_gradients

    def register(self, candidate: GradientFunction | None, name: str | None = None) -> None:
        """Register a gradient function under `name`, by default its own."""
        name = name or getattr(candidate, "__name__", "")
        if name in self._registry:
            raise KeyError(f"Registering two gradient with name '{name}'")
        self._registry[name] = {"type": candidate}

    def lookup(self, name: str | bytes) -> GradientFunction | None:
        """Return the function that is registered under `name`, or else the built-in one of that op type."""
        name = name.decode() if isinstance(name, bytes) else name
        return self._registry[name]["type"] if name in self._registry else find_builtin_gradient(name)

    def list(self) -> list[str]:
        """Return every name that `lookup` accepts."""
        return [*all_kernels() | self._registry]


gradient_registry = GradientRegistry()


class RegisterGradient:
    """Registers the decorated `function(op, *output_gradients)` under a name for `gradient_override_map`."""

    def __init__(self, op_type: str) -> None:
        if not isinstance(op_type, str):
            raise TypeError("op_type must be a string")
        self._name = op_type

    def __call__(self, f: Any) -> Any:
        gradient_registry.register(f, self._name)
        return f


def NotDifferentiable(op_type: str) -> None:
    """Declare that an op type has no gradient."""
    RegisterGradient(op_type)(None)


def get_gradient_function(op: Operation) -> GradientFunction | None:
    """Return the function that computes the gradient of `op`, or None if it has none."""
    if not op.inputs:
        return None
    name = get_gradient_name(op)
    return name if callable(name) else gradient_registry.lookup(name)
