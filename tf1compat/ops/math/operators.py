"""The nodes that Python's binary operators make."""

import contextlib
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import executing_eagerly, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.math import binary
from tf1compat.ops.math.products import matmul
from tf1compat.ops.math.unary import is_sparse
from tf1compat.ops.raw_ops import raw

_NO_SCOPE = contextlib.nullcontext("")


def _add(x: Tensor, y: Tensor, name: str) -> Tensor:
    return (raw.Add if x.dtype.base_dtype is dtypes.string else raw.AddV2)(x, y, name=name)


_BUILDERS: dict[str, Callable[..., Tensor]] = {
    "add": _add,
    "sub": binary.subtract,
    "mul": binary.multiply,
    "div": binary.div,
    "truediv": binary.truediv,
    "floordiv": binary.floordiv,
    "mod": binary.floormod,
    "pow": binary.pow,
    "matmul": matmul,
    "and": binary.logical_and,
    "or": binary.logical_or,
    "xor": binary.logical_xor,
}


def _with_sparse(name: str, sparse: Any, dense: Tensor, scope: str) -> Any:
    values = sparse.values
    if name == "truediv":
        dtype = binary.quotient_type(values.dtype)
        values, dense = ops.cast(values, dtype), ops.cast(dense, dtype)
    build = raw.SparseDenseCwiseMul if name == "mul" else raw.SparseDenseCwiseDiv
    values = build(sparse.indices, values, sparse.dense_shape, dense, name=scope)
    return ops.SparseTensor(sparse.indices, values, sparse.dense_shape)


def binary_operator(name: str, x: Any, y: Any, reflected: bool) -> Any:
    """Return `x <name> y`. The operand whose method was called is `y` if `reflected`, and otherwise `x`."""
    if is_sparse(x) and name in ("mul", "div", "truediv"):
        with name_scope(None, name, [x, y]) as scope:
            return _with_sparse(name, x, convert_to_tensor(y, x.dtype, "y"), scope)
    # A variable is read outside the operator's name scope.
    x, y = (x, convert_to_tensor(y)) if reflected else (convert_to_tensor(x), y)
    is_eager = (y if reflected else x).is_eager and executing_eagerly()
    with _NO_SCOPE if is_eager else name_scope(None, name, [x, y]) as scope:
        if reflected:
            x = convert_to_tensor(x, y.dtype, "x")
        elif name == "mul" and is_sparse(y):
            return _with_sparse(name, y, x, scope)
        elif not isinstance(y, Tensor):
            try:
                y = convert_to_tensor(y, name="y", dtype_hint=x.dtype)
            except TypeError:
                if hasattr(type(y), f"__r{name}__"):
                    return NotImplemented
                raise
        return _BUILDERS[name](x, y, name=scope)
