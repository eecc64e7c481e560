"""The inputs, outputs and attributes of each of TF's op types, read from `op_signatures.tsv`.

A row holds, between tabs: the op type, its inputs, its outputs, then one attribute per column.
An argument is `name:T` (`T` is a dtype or a type attribute), `name:N*T` (a list of N) or `name:&T`
(a variable's reference). An attribute is `name:kind`, then perhaps `{its,choices}` and `=default`.
"""

import ast
import functools
import os
import re
from typing import Any, NamedTuple

from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.shapes import TensorShape

REQUIRED: Any = object()


class Argument(NamedTuple):
    name: str
    dtype: DType | None
    type_attr: str | None  # names one dtype, or with `mixed` a list of them
    count_attr: str | None
    mixed: bool
    is_ref: bool

    @property
    def is_list(self) -> bool:
        return self.mixed or self.count_attr is not None

    def dtypes(self, attrs: dict[str, Any]) -> list[DType]:
        """Return the dtype of each tensor that this argument stands for."""
        found: Any = attrs[self.type_attr] if self.type_attr else self.dtype
        if self.mixed:
            return list(found)
        return [found._as_ref if self.is_ref else found] * (attrs[self.count_attr] if self.count_attr else 1)


class Attribute(NamedTuple):
    name: str
    kind: str  # "int", "type", "list(shape)"...
    choices: tuple[Any, ...]
    default: Any


class Signature(NamedTuple):
    inputs: tuple[Argument, ...]
    outputs: tuple[Argument, ...]
    attrs: dict[str, Attribute]
    defaults: dict[str, Any]

    def output_dtypes(self, attrs: dict[str, Any]) -> list[DType]:
        """Return the dtype of each output of a node with these attributes."""
        return [dtype for output in self.outputs for dtype in output.dtypes(attrs)]


@functools.cache
def load_signature_table() -> dict[str, str]:
    """Return each op type's unparsed row."""
    with open(os.path.join(os.path.dirname(__file__), "op_signatures.tsv"), encoding="utf-8") as file:
        return {name: rest for name, _, rest in (line.rstrip("\n").partition("\t") for line in file)}


def _attribute(text: str) -> Attribute:
    match = re.fullmatch(r"(\w+):([\w()]+)(?:\{(.*?)\})?(?:=(.*))?", text)
    assert match, text
    name, kind, listed, literal = match.groups()
    choices: list[Any] = listed.split(",") if listed else []
    default = REQUIRED if literal is None else ast.literal_eval(literal)
    if "type" in kind:
        choices = [as_dtype(choice) for choice in choices]
        if literal is not None:
            default = as_dtype(default) if kind == "type" else [as_dtype(d) for d in default]
    elif kind == "shape" and literal is not None:
        default = TensorShape(default and [None if d < 0 else d for d in default])
    return Attribute(name, kind, tuple(choices), default)


def _argument(text: str, attrs: dict[str, Attribute]) -> Argument:
    name, kind = text.split(":")
    count, _, element = kind.lstrip("&").rpartition("*")
    if element in attrs:
        return Argument(name, None, element, count or None, attrs[element].kind != "type", kind[0] == "&")
    return Argument(name, as_dtype(element), None, count or None, False, kind[0] == "&")


@functools.cache
def get_op_signature(op_type: str) -> Signature | None:
    """Return the signature of one of TF's op types, or None for any other name."""
    if op_type not in load_signature_table():
        return None
    inputs, outputs, *columns = load_signature_table()[op_type].split("\t")
    attrs = {attr.name: attr for attr in map(_attribute, columns)}
    return Signature(
        tuple(_argument(text, attrs) for text in inputs.split()),
        tuple(_argument(text, attrs) for text in outputs.split()),
        attrs,
        {name: attr.default for name, attr in attrs.items() if attr.default is not REQUIRED},
    )
