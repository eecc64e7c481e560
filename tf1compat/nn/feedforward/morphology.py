"""Greyscale dilation and erosion."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.feedforward.arguments import either
from tf1compat.ops.raw_ops import raw


def dilation2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    rates: Any = None,
    padding: Any = None,
    name: str | None = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Return, for each window and channel, the maximum of image plus filter."""
    filter, rates = either(filters=filters, filter=filter), either(dilations=dilations, rates=rates)
    return raw.Dilation2D(input, filter, strides=strides, rates=rates, padding=padding, name=name)


def erosion2d(value: Any, kernel: Any, strides: Any, rates: Any, padding: str, name: str | None = None) -> Tensor:
    """Return, for each window and channel, the minimum of image minus reflected kernel."""
    with name_scope(name, "erosion2d", [value, kernel]) as scope:
        return ops.negative(
            dilation2d(ops.negative(value), ops.reverse(kernel, [0, 1]), strides, rates, padding, scope)
        )
