"""What every caller of a kernel needs: shape checks on actual values, result dtypes, and TF's error classes."""

from collections.abc import Callable, Sequence

import numpy as np

from tf1compat.graph import dtypes, errors
from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.nodes import Operation
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, is_concrete

# What NumPy and JAX raise for values that do not fit an op.
ARGUMENT_ERRORS = (ValueError, TypeError, IndexError, ArithmeticError)


def convert_to_op_error(error: BaseException, op: Operation) -> BaseException:
    """Return a kernel's error as TF's, naming the node."""
    if isinstance(error, errors.OpError):
        error.op = error.op or op
        return error
    error_class = errors.ResourceExhaustedError if isinstance(error, MemoryError) else errors.InvalidArgumentError
    return error_class(None, op, f"{op.type}: {error}")


def cast_result(value: Array, dtype: np.dtype | None) -> Array:
    """Return a kernel's result with its node's `dtype`, which is None for a resource or variant."""
    if dtype is None or value is None or (hasattr(value, "dtype") and value.dtype == dtype):
        return value
    if dtype.hasobject:
        return np.array(value, object) if isinstance(value, bytes) else value
    return value.astype(dtype) if hasattr(value, "astype") else np.asarray(value, dtype)


class ConcreteNode:
    """The `registry.Node` that a shape rule gets for the values that a node is about to run on."""

    def __init__(self, op: Operation, values: Sequence[Array]) -> None:
        self.attrs, self.num_outputs, self._values = op.attrs, len(op.outputs), values
        self.shapes = [
            t.static_shape
            if t.dtype in (dtypes.resource, dtypes.variant) and not hasattr(v, "ndim")
            else getattr(v, "shape", t.static_shape)
            for t, v in zip(op.inputs, values)
        ]

    def value(self, index: int) -> Array:
        return np.asarray(self._values[index]) if is_concrete(self._values[index]) else None

    def value_as_shape(self, index: int) -> Shape:
        value = self.value(index)
        return None if value is None else tuple(d if d >= 0 else None for d in value.reshape(-1).tolist())


def bind_kernel(op: Operation) -> Callable[..., Array]:
    """Return the kernel of `op` as a function of the namespace and the inputs."""
    assert op.kernel is not None
    return bind_attributes(op.kernel.compute, op.attrs, op=op, attrs=op.attrs)


def check_shapes(op: Operation, arguments: Sequence[Array]) -> None:
    """Apply the shape rule of `op` to its actual inputs, unless it has seen their shapes when the node was built."""
    node = ConcreteNode(op, arguments)
    if op.kernel and op.kernel.infer_shape and node.shapes != op.shapes:
        op.kernel.infer_shape(node)
