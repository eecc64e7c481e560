"""`Defun`: a function of tensors, built inline at each call."""

import functools
import types
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import add_node


class Defun:
    """Decorates a function of tensors, which may have a gradient of its own."""

    def __init__(
        self,
        *input_types: Any,
        func_name: str | None = None,
        grad_func: Any = None,
        python_grad_func: Any = None,
        shape_func: Any = None,
        **compiler_hints: Any,
    ) -> None:
        self._types, self._name, self._shape_func = input_types, func_name, shape_func
        self._gradient = python_grad_func or (grad_func and (lambda op, *given: grad_func(*op.inputs, *given)))

    def __call__(self, func: Callable[..., Any]) -> Callable[..., Any]:
        if not callable(func):
            raise ValueError(f"Defun decorates a function, not {func!r}.")

        @functools.wraps(func)
        def call(*args: Any, name: str | None = None) -> Any:
            if self._types and len(args) != len(self._types):
                raise ValueError(f"'{func.__name__}' takes {len(self._types)} arguments, not {len(args)}.")
            with name_scope(name, self._name or func.__name__.strip("_<>"), args):
                inputs = [ops.convert_to_tensor(*pair) for pair in zip(args, self._types or [None] * len(args))]
                returned = func(*inputs)
                if returned is None or isinstance(returned, Operation):
                    return returned or ops.no_op()
                results = returned if isinstance(returned, list | tuple) else [returned]
                outputs = self._join(inputs, [ops.convert_to_tensor(result) for result in results])
                return outputs[0] if len(outputs) == 1 else tuple(outputs)

        return call

    def _join(self, inputs: list[Tensor], results: list[Tensor]) -> list[Tensor]:
        """Return the results, with the shapes and the gradient that the user's functions give them."""
        identity = add_node("IdentityN", results + inputs) if self._gradient else None
        outputs = identity.outputs[: len(results)] if identity else results
        node = types.SimpleNamespace(inputs=inputs, outputs=outputs, name=outputs[0].op.name)
        if identity:
            identity.gradient = lambda op, *given: (
                [None] * len(results) + nest.flatten(self._gradient(node, *given[: len(results)]))
            )
        for output, shape in zip(outputs, self._shape_func(node) if self._shape_func else ()):
            output.set_shape(shape)
        return outputs
