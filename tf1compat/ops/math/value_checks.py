"""Assertions on values. Where the values are known while building, a failure is raised at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import errors
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import colocate_with, control_dependencies, get_default_graph, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.math.reductions import either
from tf1compat.ops.raw_ops import raw

# By the function's name: its symbol, and the comparison as NumPy and `ops` both call it.
_RELATIONS = {
    "assert_equal": ("==", "equal"),
    "assert_none_equal": ("!=", "not_equal"),
    "assert_less": ("<", "less"),
    "assert_less_equal": ("<=", "less_equal"),
    "assert_greater": (">", "greater"),
    "assert_greater_equal": (">=", "greater_equal"),
}


def _shown(item: Any) -> str:
    value = constant_value(item) if isinstance(item, Tensor) else None
    return str(item if value is None else value)


def _compare(kind: str, x: Any, y: Any, data: Any, summarize: Any, message: Any, name: str | None) -> Operation:
    symbol, comparison = _RELATIONS[kind]
    with name_scope(name, kind, [x, y]):
        x, y = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
        if data is None:
            data = [f"Condition x {symbol} y did not hold:", f"x ({x.name}) = ", x, f"y ({y.name}) = ", y]
        data = list(data) if message is None else [message, *data]
        holds = ops.reduce_all(getattr(ops, comparison)(x, y))
        left, right = constant_value(x), constant_value(y)
        if left is not None and right is not None and not np.all(getattr(np, comparison)(left, right)):
            raise errors.InvalidArgumentError(None, None, "\n".join(map(_shown, data)))
        return ops.Assert(holds, data, summarize=summarize)


def _compare_with_zero(
    kind: str, symbol: str, x: Any, data: Any, summarize: Any, message: Any, name: str | None
) -> Operation:
    with name_scope(name, kind, [x]):
        x = convert_to_tensor(x, name="x")
        if data is None:
            words = [f"Condition x {symbol} 0 did not hold:", f"x ({x.name}) = "]
            # Each string is a node, and TF makes one fewer for this comparison.
            data = [message or "", *([" ".join(words)] if symbol == "<=" else words), x]
        zero = convert_to_tensor(0, x.dtype)
        lower, upper = (x, zero) if symbol.startswith("<") else (zero, x)
        return (assert_less_equal if symbol.endswith("=") else assert_less)(lower, upper, data, summarize)


def assert_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x == y` everywhere."""
    with name_scope(name, "assert_equal", [x, y]):
        if x is y:
            return ops.no_op()
    return _compare("assert_equal", x, y, data, summarize, message, name)


def assert_none_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x != y` everywhere."""
    return _compare("assert_none_equal", x, y, data, summarize, message, name)


def assert_less(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x < y` everywhere."""
    return _compare("assert_less", x, y, data, summarize, message, name)


def assert_less_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x <= y` everywhere."""
    return _compare("assert_less_equal", x, y, data, summarize, message, name)


def assert_greater(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x > y` everywhere."""
    return _compare("assert_greater", x, y, data, summarize, message, name)


def assert_greater_equal(
    x: Any,
    y: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x >= y` everywhere."""
    return _compare("assert_greater_equal", x, y, data, summarize, message, name)


def assert_positive(
    x: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Operation:
    """Return an op that fails unless `x > 0` everywhere."""
    return _compare_with_zero("assert_positive", ">", x, data, summarize, message, name)


def assert_negative(
    x: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Operation:
    """Return an op that fails unless `x < 0` everywhere."""
    return _compare_with_zero("assert_negative", "<", x, data, summarize, message, name)


def assert_non_negative(
    x: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Operation:
    """Return an op that fails unless `x >= 0` everywhere."""
    return _compare_with_zero("assert_non_negative", ">=", x, data, summarize, message, name)


def assert_non_positive(
    x: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Operation:
    """Return an op that fails unless `x <= 0` everywhere."""
    return _compare_with_zero("assert_non_positive", "<=", x, data, summarize, message, name)


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `|x - y| < atol + rtol * |y|`. Both default to ten rounding errors."""
    with name_scope(name, "assert_near", [x, y, rtol, atol]):
        x = convert_to_tensor(x, name="x")
        y = convert_to_tensor(y, x.dtype, "y")
        default = 10 * np.finfo(x.dtype.numpy).eps
        rtol = convert_to_tensor(default if rtol is None else rtol, x.dtype.real_dtype, "rtol")
        atol = convert_to_tensor(default if atol is None else atol, x.dtype.real_dtype, "atol")
        if data is None:
            complaint = f"x and y differ by more than rtol ({rtol.name}) and atol ({atol.name}) allow:"
            data = [message or "", complaint, f"x ({x.name}) = ", x, f"y ({y.name}) = ", y]
        allowed = atol + rtol * ops.abs(y)
        return ops.Assert(ops.reduce_all(ops.abs(x - y) < allowed), data, summarize=summarize)


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """Return `tensor`, failing with `message` if it or its gradient holds a NaN or an infinity."""
    return raw.CheckNumerics(tensor, message=message, name=name)


def assert_all_finite(
    t: Any = None, msg: str | None = None, name: str | None = None, x: Any = None, message: str | None = None
) -> Tensor:
    """Return the tensor, failing with the message if it holds a NaN or an infinity."""
    x, message = either("x", x, "t", t), either("message", message, "msg", msg)
    with name_scope(name, "VerifyFinite", [x]):
        x = convert_to_tensor(x, name="x")
        with colocate_with(x):
            return after([check_numerics(x, message)], x)


def after(checks: list[Any], x: Tensor) -> Tensor:
    """Return `x`, once `checks` have passed."""
    with control_dependencies(checks):
        return ops.identity(x, name="control_dependency")


def add_check_numerics_ops() -> Operation:
    """Return an op that checks every float tensor now in the graph, in the order in which they were made."""
    last: list[Tensor] = []
    for op in get_default_graph().get_operations():
        for output in op.outputs:
            if output.dtype.name not in ("float16", "float32", "float64"):
                continue
            if op.context is not None:
                raise ValueError("tf.add_check_numerics_ops cannot reach inside tf.cond or tf.while_loop.")
            with control_dependencies(last):
                last = [check_numerics(output, output.name)]
    return ops.group(*last)


def _is_monotonic(x: Any, compare: Callable[..., Tensor]) -> Tensor:
    flat = ops.reshape(x, [-1])
    if not ops.is_numeric_tensor(flat):
        raise TypeError(f"Expected numbers, but got {flat}")
    return ops.reduce_all(compare(flat[:-1], flat[1:]))


def is_non_decreasing(x: Any, name: str | None = None) -> Tensor:
    """Tell whether no element is less than the one before it, in row-major order."""
    with name_scope(name, "is_non_decreasing", [x]):
        return _is_monotonic(x, ops.less_equal)


def is_strictly_increasing(x: Any, name: str | None = None) -> Tensor:
    """Tell whether each element is greater than the one before it, in row-major order."""
    with name_scope(name, "is_strictly_increasing", [x]):
        return _is_monotonic(x, ops.less)
