"""One NodeDef as the parts of an Operation, checked against its op type's signature."""

import dataclasses
import itertools
from typing import Any

from tf1compat.formats.attr_values import attribute_from_proto, holds_python_object
from tf1compat.formats.tensor_proto import shape_from_proto
from tf1compat.graph import dtypes
from tf1compat.graph.attribute_binding import unread_attributes
from tf1compat.graph.dtypes import DType
from tf1compat.graph.registry import find_kernel
from tf1compat.graph.shapes import Shape, TensorShape
from tf1compat.graph.signatures import Signature, get_op_signature
from tf1compat.ops.serialization.node_names import colocation_names
from tf1compat.ops.serialization.private_ops import decode_private_op, is_disguised

MAX_OUTPUTS = 100_000
# Up to this version of GraphDef, a placeholder's empty shape meant that it was unknown.
_LAST_VERSION_WITHOUT_SCALAR_SHAPES = 21


@dataclasses.dataclass
class ParsedNode:
    """A node that is yet to join a graph."""

    name: str
    type: str
    device: str
    inputs: list[tuple[str, int]]
    controls: list[str]
    colocated_with: list[str]
    shapes: list[Shape]
    attrs: dict[str, Any] = dataclasses.field(default_factory=dict)
    input_types: list[DType] | None = None
    output_types: list[DType] | None = None  # None for an op type that we know nothing of
    lacks: str = ""  # why it can't run here


def parse_reference(reference: str) -> tuple[str, int]:
    """Return the node and output that `node` or `node:1` names; the output of `^node` is -1."""
    if reference.startswith("^"):
        return reference[1:], -1
    name, colon, index = reference.partition(":")
    if colon and not (index.isascii() and index.isdigit() and len(index) < 7 and int(index) < MAX_OUTPUTS):
        raise ValueError(f"'{reference}' is not the name of a tensor")
    return name, int(index or 0)


def _apply_signature(parsed: ParsedNode, known: Signature, producer: int) -> None:
    attrs = known.defaults | parsed.attrs
    if missing := [name for name in known.attrs if name not in attrs]:
        raise ValueError(f"it lacks the attributes {missing}")
    # Later TensorFlows have added attributes, whose empty value keeps the earlier meaning.
    for name, value in parsed.attrs.items():
        if name not in known.attrs and (name == "debug_name" or not (hasattr(value, "ndim") or value)):
            del attrs[name]
    if in_use := sorted(attrs.keys() - known.attrs.keys()):
        parsed.lacks = f"{parsed.type} with {', '.join(in_use)}"
    for argument in known.inputs + known.outputs:
        if argument.count_attr and not 0 <= attrs[argument.count_attr] <= MAX_OUTPUTS:
            raise ValueError(f"{argument.count_attr} must be from 0 to {MAX_OUTPUTS}")
    for name, attribute in known.attrs.items():
        if attribute.kind == "string" and attribute.choices and attrs[name] not in attribute.choices:
            parsed.lacks = f"{parsed.type} with {name}={attrs[name]!r}"
    unshaped = parsed.type == "Placeholder" and producer <= _LAST_VERSION_WITHOUT_SCALAR_SHAPES
    if (unshaped or parsed.type == "Variable") and attrs["shape"].static_shape == ():
        attrs["shape"] = TensorShape(None)
    if parsed.type == "Const" and attrs["value"].dtype != attrs["dtype"].numpy:
        raise ValueError(f"its value is not of its type, {attrs['dtype'].name}")
    parsed.attrs, parsed.output_types = attrs, known.output_dtypes(attrs)
    parsed.input_types = [dtype for argument in known.inputs for dtype in argument.dtypes(attrs)]
    if len(parsed.input_types) != len(parsed.inputs):
        raise ValueError(f"it has {len(parsed.inputs)} inputs, where {len(parsed.input_types)} are needed")


def _parse(node: Any, producer: int) -> ParsedNode:
    node, output_types = decode_private_op(node) if is_disguised(node) else (node, None)
    known = get_op_signature(node.op) if output_types is None else None
    references = [parse_reference(reference) for reference in node.input]
    shapes = node.attr["_output_shapes"].list.shape if "_output_shapes" in node.attr else ()
    parsed = ParsedNode(
        node.name,
        node.op,
        node.device,
        [reference for reference in references if reference[1] >= 0],
        [name for name, index in references if index < 0],
        colocation_names(node),
        list(map(shape_from_proto, shapes)),
        output_types=output_types,
    )
    for name, value in node.attr.items():
        if not name.startswith("_"):
            kind = known.attrs[name].kind if known and name in known.attrs else None
            parsed.attrs[name] = attribute_from_proto(value, kind)
    if known is not None:
        _apply_signature(parsed, known, producer)
    if holds_python_object(list(parsed.attrs.values())):
        parsed.lacks = f"{parsed.type} (its Python part is not in the file)"
    elif parsed.output_types is None or (kernel := find_kernel(parsed.type)) is None:
        parsed.lacks = parsed.type
    elif known and (unread := unread_attributes(parsed.type, kernel, parsed.attrs)):
        parsed.lacks = f"{parsed.type} with {', '.join(unread)}"
    return parsed


def parse_node(node: Any, producer: int) -> ParsedNode:
    """Return a NodeDef's parts. One that breaks its signature raises ValueError."""
    try:
        return _parse(node, producer)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Node '{node.name}' ({node.op}) can't be imported: {error}") from None


def guess_output_types(nodes: list[ParsedNode], wanted: list[tuple[str, int]]) -> None:
    """Give each node of an unknown type the outputs that its consumers, or the caller, expect."""
    found: dict[str, dict[int, DType | None]] = {n.name: {} for n in nodes if n.output_types is None}
    if not found:
        return
    uses = [use for node in nodes for use in itertools.zip_longest(node.inputs, node.input_types or ())]
    for (name, index), dtype in [*uses, *((reference, None) for reference in wanted)]:
        if name in found:
            found[name][index] = found[name].get(index) or dtype
    unknown = [node for node in nodes if node.name in found]
    counts = [max(max(found[n.name], default=0) + 1, len(n.shapes)) for n in unknown]
    for node, count in zip(unknown, counts):
        stated = [node.attrs[key] for key in ("dtype", "T") if isinstance(node.attrs.get(key), DType)]
        node.output_types = [found[node.name].get(i) or [*stated, dtypes.float32][0] for i in range(count)]
