"""A node's attributes to and from AttrValue messages."""

import numbers
from typing import Any

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.tensor_proto import shape_from_proto, tensor_from_proto, tensor_to_proto
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.shapes import TensorShape

# The name of the "function" that stands for a Python object, which no file can hold.
PYTHON_OBJECT = "tf1compat_python_object"

_FIELD_BY_KIND = {"string": "s", "int": "i", "float": "f", "bool": "b"}
_FIELD_BY_CLASS: list[tuple[Any, str]] = [
    (str | bytes, "s"),
    (bool | np.bool_, "b"),
    (numbers.Integral, "i"),
    (numbers.Real, "f"),
    (DType, "type"),
    (TensorShape, "shape"),
    (np.ndarray, "tensor"),
]


class Function(dict):
    """An attribute that names a function of a graph's library; its items are that function's attributes."""

    def __init__(self, name: str, attrs: dict[str, Any]) -> None:
        super().__init__(attrs)
        self.name = name


def _field_of(value: Any) -> str:
    return next((field for cls, field in _FIELD_BY_CLASS if isinstance(value, cls)), "func")


def _encode(value: Any, field: str) -> Any:
    if field == "s":
        return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value
    if field == "type":
        return as_dtype(value).as_datatype_enum
    if field == "shape":
        return TensorShape(value).as_proto()
    if field == "tensor":
        return tensor_to_proto(np.asarray(value))
    if field != "func":
        return {"i": int, "f": float, "b": bool}[field](value)
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        return {"name": PYTHON_OBJECT}
    return {"name": getattr(value, "name", ""), "attr": {k: attribute_to_proto(v) for k, v in value.items()}}


def attribute_to_proto(value: Any, kind: str | None = None) -> Any:
    """Return an AttrValue. `kind` is as in an op's signature; without it the value's class decides."""
    if value is None and kind != "shape":
        return messages.AttrValue()
    element = kind and kind.removeprefix("list(").removesuffix(")")
    field = element and _FIELD_BY_KIND.get(element, element)
    if kind.startswith("list") if kind else isinstance(value, list | tuple):
        fields = {field} if field else set(map(_field_of, value))
        field = fields.pop() if len(fields) == 1 else "func"
        return messages.AttrValue(list={field: [_encode(item, field) for item in value]})
    field = field or _field_of(value)
    return messages.AttrValue(**{field: _encode(value, field)})


def _decode(value: Any, field: str) -> Any:
    if field == "s":
        return value.decode("utf-8", "surrogateescape")
    if field == "type":
        return as_dtype(value)
    if field == "shape":
        return TensorShape(shape_from_proto(value))
    if field == "tensor":
        array = tensor_from_proto(value)
        array.flags.writeable = False
        return array
    if field == "func":
        return Function(value.name, {key: attribute_from_proto(item) for key, item in value.attr.items()})
    return value


def attribute_from_proto(proto: Any, kind: str | None = None) -> Any:
    """Return the value in an AttrValue. If it is not of the `kind` that a signature wants, raise ValueError."""
    field, is_list = proto.WhichOneof("value"), bool(kind and kind.startswith("list"))
    listed = proto.list.ListFields()
    if kind:
        element = kind[5:-1] if is_list else kind
        wanted = _FIELD_BY_KIND.get(element, element)
        fits = field in ("list", None) and all(f.name == wanted for f, _ in listed) if is_list else field == wanted
        if not fits:
            raise ValueError(f"an attribute of kind {kind} holds another kind of value")
    if is_list or field == "list":
        return [_decode(item, descriptor.name) for descriptor, items in listed for item in items]
    return field and _decode(getattr(proto, field), field)


def holds_python_object(value: Any) -> bool:
    """Tell whether an imported attribute had, anywhere in it, an object that could not be exported."""
    if isinstance(value, Function):
        return value.name == PYTHON_OBJECT or holds_python_object(list(value.values()))
    return isinstance(value, list) and any(map(holds_python_object, value))
