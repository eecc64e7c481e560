"""Assertions, printing and calls into Python."""

import itertools
import pprint
import sys
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import executing_eagerly, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.kernels.core.effects import python_functions
from tf1compat.ops.core.constants import convert_n_to_tensor, convert_to_tensor, is_tensor
from tf1compat.ops.raw_ops import add_node, raw

_tokens = itertools.count()


def py_func(func: Callable[..., Any], inp: Any, Tout: Any, stateful: bool = True, name: str | None = None) -> Any:
    """Make a node that calls `func` on NumPy arrays."""
    if not callable(func):
        raise ValueError(f"Expected func to be callable, got func of type {type(func)}")
    several = isinstance(Tout, list | tuple)
    token = f"pyfunc_{next(_tokens)}"
    python_functions[token] = call = lambda *arrays: func(*arrays)
    op_type = "PyFunc" if stateful else "PyFuncStateless"
    op = add_node(op_type, inp, token=token, Tout=Tout if several else [Tout], name=name)
    op.python_function = call  # type: ignore[attr-defined]
    return op if not op.outputs else list(op.outputs) if several else op.outputs[0]


def numpy_function(func: Callable[..., Any], inp: Any, Tout: Any, name: str | None = None) -> Any:
    """Make a node that calls `func` on NumPy arrays."""
    return py_func(func, inp, Tout, name=name)


def Assert(condition: Any, data: Sequence[Any], summarize: int | None = None, name: str | None = None) -> Operation:
    """Make a node that fails, showing `data`, unless `condition` holds."""
    with name_scope(name, "Assert", [condition, data]):
        if executing_eagerly() or all(t.dtype in (dtypes.int32, dtypes.string) for t in convert_n_to_tensor(data)):
            return raw.Assert(condition, data, summarize=summarize, name="Assert")
        condition = convert_to_tensor(condition, name="Condition")

        def fail() -> Operation:
            return raw.Assert(condition, data, summarize=summarize, name="Assert")

        return ops.cond(condition, ops.no_op, fail, name="AssertGuard").op


def Print(
    input_: Any,
    data: Sequence[Any],
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Return `input_`, and print `data` to standard error whenever it is computed."""
    return raw.Print(input_, data, message=message, first_n=first_n, summarize=summarize, name=name)


def _stream_name(stream: Any) -> str:
    if isinstance(stream, str) and stream.startswith("file://"):
        return stream
    if stream is sys.stdout or stream is sys.__stdout__:
        return "stdout"
    if stream is sys.stderr or stream is sys.__stderr__ or callable(stream):
        return "stderr"
    raise ValueError(
        f"Unsupported output stream {stream!r}: give sys.stdout, sys.stderr, a logging function or 'file://path'."
    )


def print(*inputs: Any, **kwargs: Any) -> Operation:
    """Make a node that prints tensors and Python values."""
    stream = _stream_name(kwargs.pop("output_stream", sys.stderr))
    name, summarize = kwargs.pop("name", None), kwargs.pop("summarize", 3)
    separator, end = kwargs.pop("sep", " "), kwargs.pop("end", "\n")
    if kwargs:
        raise ValueError(f"Unrecognized keyword arguments for tf.print: {kwargs}")
    if (
        len(inputs) == 1
        and isinstance(inputs[0], Tensor)
        and (inputs[0].dtype, inputs[0].static_shape) == (dtypes.string, ())
    ):
        return raw.PrintV2(inputs[0], output_stream=stream, end=end, name=name)
    hole = "{}"
    while hole in "".join(str(leaf) for leaf in nest.flatten(inputs) if not is_tensor(leaf)):
        hole = f"{{{hole}}}"
    tensors: list[Any] = []

    def stand_in(leaf: Any) -> Any:
        if isinstance(leaf, ops.SparseTensor):
            tensors.extend(leaf.components())
            return f"SparseTensor(indices={hole}, values={hole}, shape={hole})"
        if isinstance(leaf, Composite):
            tensors.extend(leaf.components())
            return f"{type(leaf).__name__}({', '.join(hole for _ in leaf.components())})"
        tensors.extend([leaf] * is_tensor(leaf))
        return hole if is_tensor(leaf) else leaf

    templates = [x if isinstance(x, str) else pprint.pformat(nest.map_structure(stand_in, x)) for x in inputs]
    template = separator.join(templates).replace(f"'{hole}'", hole)
    text = raw.StringFormat(
        tensors, template=template, placeholder=hole, summarize=summarize, name=name and f"{name}_format"
    )
    return raw.PrintV2(text, output_stream=stream, end=end, name=name)


def timestamp(name: str | None = None) -> Tensor:
    """Return the seconds since the Unix epoch at the time that the node runs."""
    return raw.Timestamp(name=name)
