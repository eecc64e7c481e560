"""The private linear map that many cells outside TF borrow."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import nest
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import input_depth


class Linear:
    """Maps matrices, side by side, through the variables `kernel` and `bias` of the scope in which it is made."""

    def __init__(
        self,
        args: Any,
        output_size: Any,
        build_bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> None:
        parts = nest.flatten(args)
        if args is None or not parts:
            raise ValueError("A linear map needs at least one input.")
        if any(part.shape.ndims != 2 for part in parts):
            raise ValueError(f"A linear map takes matrices, not the shapes {[part.shape for part in parts]}.")
        shape, dtype = [sum(input_depth(part.shape) for part in parts), output_size], parts[0].dtype
        self._biases = None
        with ops.variable_scope(ops.get_variable_scope()) as scope:
            self._weights = ops.get_variable("kernel", shape, dtype, kernel_initializer)
            if build_bias:
                with ops.variable_scope(scope) as whole:
                    whole.set_partitioner(None)
                    fill = bias_initializer or ops.constant_initializer(0.0)
                    self._biases = ops.get_variable("bias", shape[1:], dtype, fill)

    def __call__(self, args: Any) -> Tensor:
        parts = nest.flatten(args)
        product = ops.matmul(parts[0] if len(parts) == 1 else ops.concat(parts, ops.constant(1)), self._weights)
        return product if self._biases is None else nn.bias_add(product, self._biases)


def linear(
    args: Any,
    output_size: Any,
    bias: bool,
    bias_initializer: Any = None,
    kernel_initializer: Any = None,
    *,
    bias_start: float | None = None,
    scope: Any = None,
) -> Tensor:
    """Apply a new `Linear`. Before TF 1.2 it took a number to start the bias at, and a scope."""
    start = bias_initializer if isinstance(bias_initializer, int | float) else bias_start
    fill = bias_initializer if start is None else ops.constant_initializer(start)
    if scope is None:
        return Linear(args, output_size, bias, fill, kernel_initializer)(args)
    with ops.variable_scope(scope):
        return linear(args, output_size, bias, fill, kernel_initializer)
