"""Assertions, printing and calls into Python."""

import itertools
import sys
import time
import traceback
import weakref
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.conversion import string_array
from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace, check_condition, defer_effect
from tf1compat.kernels.floating_point import default_floating_point
from tf1compat.kernels.shape_rules import same_shape, scalar_shapes

# By token. Each node keeps its own function alive, so a loaded graph can name none that this process did not build.
python_functions: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_times_printed: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


def _item(item: Any) -> str:
    if isinstance(item, bytes):
        return item.decode("utf-8", "backslashreplace")
    if isinstance(item, np.floating):
        short = f"{item:g}"
        return short if type(item)(short) == item else f"{item:.{9 if item.itemsize < 8 else 17}g}"
    return str(int(item) if isinstance(item, np.bool_) else item)


def _first_items(value: Array, count: int) -> str:
    """Return the start of a tensor, bracketed as TF's Print and Assert show it."""
    value = np.asarray(value)
    count = value.size if count < 0 else count
    text = ""
    for position, index in enumerate(itertools.islice(np.ndindex(value.shape), count)):
        inner = index[1:][::-1]
        opened = len(list(itertools.takewhile(lambda i: i == 0, inner)))
        text += ("]" * opened if position else "") + ("[" * opened or " " * bool(position)) + _item(value[index])
    return f"[{text}{'...' * (value.size > count)}{']' * (value.ndim - 1) * bool(text)}]"


@kernel("Assert", has_deferred_effects=True)
def assert_(xp: Namespace, condition: Array, *data: Array, summarize: int) -> tuple[()]:
    if condition.shape not in ((), (1,)):
        raise ValueError(f"An assertion's condition must be a scalar, but has shape {list(condition.shape)}")
    check_condition(
        condition,
        lambda *found: "assertion failed: " + " ".join(_first_items(v, summarize) for v in found),
        *data,
    )
    return ()


@kernel("Print", infer_shape=same_shape, has_deferred_effects=True, linear=True, pullback=(lambda xp, g, *_inputs: g,))
def print_v1(xp: Namespace, x: Array, *data: Array, message: str, first_n: int, summarize: int, op: Any) -> Array:
    def write(*found: Array) -> None:
        _times_printed[op] = times = _times_printed.get(op, 0) + 1
        if first_n < 0 or times <= first_n:
            print(message + "".join(_first_items(value, summarize) for value in found), file=sys.stderr)

    defer_effect(write, *data)
    return x


def _both_ends(value: Array, count: int, depth: int = 1) -> str:
    if value.ndim == 0:
        item = value[()]
        return f'"{_item(item)}"' if isinstance(item, bytes) else _item(item)
    parts = [
        _both_ends(value[i, ...], count, depth + 1)
        for i in range(len(value))
        if not 0 <= count <= i < len(value) - count
    ]
    if len(parts) < len(value):
        parts.insert(count, "...")
    return "[" + (" " if value.ndim == 1 else "\n" * (value.ndim - 1) + " " * depth).join(parts) + "]"


@kernel("StringFormat", infer_shape=scalar_shapes, host_only=True)
def string_format(xp: Namespace, *inputs: Array, template: str, placeholder: str, summarize: int) -> Array:
    texts = [_both_ends(np.asarray(value), summarize) for value in inputs]
    pieces = itertools.zip_longest(template.split(placeholder), texts, fillvalue="")
    return string_array("".join(itertools.chain.from_iterable(pieces)))


@kernel("PrintV2", host_only=True, stateful=True)
def print_v2(xp: Namespace, text: Array, *, output_stream: str, end: str) -> tuple[()]:
    line = _item(text[()]) + end
    if output_stream.startswith("file://"):
        with open(output_stream.removeprefix("file://"), "a", encoding="utf-8") as file:
            file.write(line)
    else:
        print(line, end="", file=sys.stdout if output_stream == "stdout" else sys.stderr)
    return ()


_ERROR_CLASSES = (
    ((ValueError, TypeError), errors.InvalidArgumentError),
    (StopIteration, errors.OutOfRangeError),
    (MemoryError, errors.ResourceExhaustedError),
    (NotImplementedError, errors.UnimplementedError),
    (Exception, errors.UnknownError),
)


def python_error(error: Exception) -> errors.OpError:
    """Return the error that TF raises for the one that a user's Python function has just raised."""
    cls = next(ours for theirs, ours in _ERROR_CLASSES if isinstance(error, theirs))
    return cls(None, None, f"{type(error).__name__}: {error}\n{traceback.format_exc()}")


@kernel("PyFunc PyFuncStateless", host_only=True, stateful=True)
def py_func(xp: Namespace, *inputs: Array, token: str, Tout: list[Any]) -> list[Array]:
    function = python_functions.get(token)
    if function is None:
        raise ValueError(f"The Python function '{token}' does not exist in this process: a graph file cannot hold one.")
    try:
        with default_floating_point():
            returned = function(*(np.array(value)[()] for value in inputs))
    except Exception as error:
        raise python_error(error) from None
    values = [] if returned is None else list(returned) if isinstance(returned, list | tuple) else [returned]
    if len(values) != len(Tout):
        raise ValueError(f"{token} returns {len(values)} values, but expects to see {len(Tout)} values.")
    results = [string_array(v) if np.asarray(v).dtype.kind in "SUO" else np.array(v) for v in values]
    for index, (result, dtype) in enumerate(zip(results, Tout)):
        if result.dtype != dtype.numpy:
            raise ValueError(f"Value {index} returned by {token} is {result.dtype}, but expects {dtype.name}")
    return results


@kernel("Timestamp", infer_shape=lambda node: (), host_only=True, stateful=True, pullback=NO_GRADIENT)
def timestamp(xp: Namespace) -> Array:
    return np.float64(time.time())
