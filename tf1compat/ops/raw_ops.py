"""Adds a node of any of TF's op types from its signature: `raw.MatMul(a, b, transpose_a=True, name=name)`."""

import collections
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.attribute_binding import unread_attributes
from tf1compat.graph.defaults import executing_eagerly, get_default_graph, graph_of, name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.registry import find_kernel
from tf1compat.graph.shapes import TensorShape, unwrap_scalar
from tf1compat.graph.signatures import Argument, Attribute, Signature, get_op_signature
from tf1compat.ops.core.constants import internal_convert_to_tensor


def _attribute_value(op_type: str, attr: Attribute, value: Any, kind: str) -> Any:
    def wrong(wanted: str) -> TypeError:
        return TypeError(f"Expected {wanted} for argument '{attr.name}' of '{op_type}', not {value!r}.")

    if kind.startswith("list"):
        if not isinstance(value, list | tuple):
            raise wrong("list")
        return [_attribute_value(op_type, attr, item, kind[5:-1]) for item in value]
    if kind in ("int", "float"):
        is_symbolic = isinstance(value, Operators) and not getattr(value, "is_eager", False)
        if is_symbolic or isinstance(value, str | bytes) or not hasattr(value, "__int__"):
            raise wrong(kind)
        value = unwrap_scalar(value)
        return int(value) if kind == "int" else float(np.float32(value))
    if kind == "bool":
        if not isinstance(value, bool | np.bool_):
            raise wrong(kind)
        return bool(value)
    if kind == "shape":
        return TensorShape(value)
    if kind == "type":
        value = as_dtype(value).base_dtype
    elif kind == "string":
        if not isinstance(value, str | bytes):
            raise wrong(kind)
        value = value if isinstance(value, str) else value.decode("utf-8", "surrogateescape")
    if attr.choices and value not in attr.choices:
        listed = ", ".join(getattr(choice, "name", choice) for choice in attr.choices)
        error = TypeError if kind == "type" else ValueError
        raise error(f"'{attr.name}' of '{op_type}' is {getattr(value, 'name', value)}, which is not one of: {listed}")
    return value


def _convert_input(op_type: str, arg: Argument, value: Any, dtype: DType | None, hint: Any, name: str) -> Tensor:
    if not isinstance(value, Tensor):
        wanted = None if isinstance(value, Operators) else dtype
        value = internal_convert_to_tensor(value, wanted, name, arg.is_ref, hint)
    if dtype is not None and value.dtype.base_dtype is not dtype:
        message = f"Input '{arg.name}' of '{op_type}' Op has type {value.dtype.name} that does not match type"
        if executing_eagerly():
            raise errors.InvalidArgumentError(None, None, f"{message} {dtype.name}.")
        raise TypeError(f"{message} {dtype.name}.")
    if arg.is_ref and not value.dtype._is_ref_dtype:
        raise TypeError(f"Input '{arg.name}' of '{op_type}' Op must be a mutable tensor, such as a tf.Variable.")
    return value


def _convert_inputs(op_type: str, known: Signature, values: list[Any], attrs: dict[str, Any]) -> list[Tensor]:
    """Convert each argument, and fill in the attributes that follow from it."""
    inputs: list[Tensor] = []
    for arg, value in zip(known.inputs, values):
        key = arg.type_attr
        if arg.is_list and not isinstance(value, list | tuple):
            raise TypeError(f"Expected list for '{arg.name}' argument to '{op_type}' Op, not {value!r}.")
        if arg.mixed and key:
            types = attrs.get(key) or [None] * len(value)
            made = [
                _convert_input(op_type, arg, v, t, None, f"{arg.name}_{i}")
                for i, (v, t) in enumerate(zip(value, types))
            ]
            attrs[key] = [tensor.dtype.base_dtype for tensor in made]
            inputs += made
            continue
        dtype, hint = (attrs.get(key), known.defaults.get(key)) if key else (arg.dtype, None)
        if arg.count_attr:
            attrs[arg.count_attr] = len(value)
            dtype = dtype or next((v.dtype.base_dtype for v in value if isinstance(v, Tensor)), None)
        for index, item in enumerate(value if arg.count_attr else [value]):
            label = f"{arg.name}_{index}" if arg.count_attr else arg.name
            inputs.append(_convert_input(op_type, arg, item, dtype, hint, label))
            dtype = inputs[-1].dtype.base_dtype
        if key and dtype and key not in attrs:
            attrs[key] = _attribute_value(op_type, known.attrs[key], dtype, "type")
    return inputs


def add_node(op_type: str, *args: Any, name: str | None = None, **kwargs: Any) -> Operation:
    """Add a node of one of TF's op types. An attribute of None takes its default."""
    known, kernel = get_op_signature(op_type), find_kernel(op_type)
    if known is None or kernel is None:
        raise NotImplementedError(f"tf1compat has no kernel for the op type '{op_type}'.")
    try:
        values = [*args[: len(known.inputs)], *(kwargs.pop(arg.name) for arg in known.inputs[len(args) :])]
        if len(args) > len(known.inputs):
            # Attributes by position come as in TF's generated functions: the required ones first.
            inferred = {attr for arg in known.inputs for attr in (arg.type_attr, arg.count_attr)}
            order = sorted((a for a in known.attrs if a not in inferred), key=lambda a: a in known.defaults)
            kwargs.update(zip([*order, "name"], args[len(known.inputs) :]))
            name = kwargs.pop("name", name)
        attrs = {
            k: _attribute_value(op_type, known.attrs[k], v, known.attrs[k].kind)
            for k, v in kwargs.items()
            if v is not None
        }
    except KeyError as error:
        raise TypeError(f"'{op_type}' lacks, or does not take, the argument {error}.") from None
    if attrs and (unread := unread_attributes(op_type, kernel, attrs)):
        raise NotImplementedError(f"tf1compat's '{op_type}' supports only the default of: {', '.join(unread)}.")
    flat = [
        v for arg, value in zip(known.inputs, values) for v in (value if isinstance(value, list | tuple) else [value])
    ]
    with name_scope(name or None, op_type, flat) as scope:
        inputs = _convert_inputs(op_type, known, values, attrs)
        attrs = known.defaults | attrs
        if len(attrs) < len(known.attrs):
            raise TypeError(f"'{op_type}' needs a value for: {', '.join(a for a in known.attrs if a not in attrs)}.")
        return graph_of(()).create_op(op_type, inputs, known.output_dtypes(attrs), name=scope, attrs=attrs)


@functools.cache
def _result_type(op_type: str, known_outputs: tuple[Argument, ...]) -> Any:
    return collections.namedtuple(op_type, [arg.name for arg in known_outputs], rename=True)


def results(op: Operation) -> Any:
    """Return what TF's function for this node would: a tensor, a list, a named tuple, or else the node."""
    known = get_op_signature(op.type)
    assert known is not None
    if len(known.outputs) == 1 and not known.outputs[0].is_list:
        return op.outputs[0]
    grouped, remaining = [], iter(op.outputs)
    for arg in known.outputs:
        grouped.append([next(remaining) for _ in arg.dtypes(op.attrs)] if arg.is_list else next(remaining))
    if len(grouped) > 1:
        return _result_type(op.type, known.outputs)(*grouped)
    return grouped[0] if op.outputs else None if op.graph.executes_eagerly else op


class _RawOps:
    """`tf.raw_ops`: one function per op type."""

    def __getattr__(self, op_type: str) -> Callable[..., Any]:
        if get_op_signature(op_type) is None or find_kernel(op_type) is None:
            raise AttributeError(f"tf1compat has no kernel for the op type '{op_type}'.")

        def build(*args: Any, **kwargs: Any) -> Any:
            graph: Any = get_default_graph()
            if not graph.executes_eagerly:
                return results(add_node(op_type, *args, **kwargs))
            return results(graph.raw_calls.run(op_type, args, kwargs, add_node))

        build.__name__ = op_type
        setattr(self, op_type, dispatch_composites(build))
        return getattr(self, op_type)


raw = _RawOps()
