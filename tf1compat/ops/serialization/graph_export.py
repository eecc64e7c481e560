"""Graphs, nodes and op signatures as GraphDef, NodeDef and OpDef messages."""

import functools
import weakref
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.attr_values import attribute_to_proto, holds_python_object
from tf1compat.formats.tensor_proto import tensor_to_proto
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import OpKind, find_kernel
from tf1compat.graph.shapes import Shape
from tf1compat.graph.signatures import REQUIRED, Argument, get_op_signature
from tf1compat.ops.serialization.private_ops import FAILING_FUNCTION, encode_private_op, failing_function
from tf1compat.version import GRAPH_DEF_VERSION

# The functions that came with imported GraphDefs, by name. An export passes them on.
libraries: weakref.WeakKeyDictionary[Graph, dict[str, Any]] = weakref.WeakKeyDictionary()


@functools.lru_cache(maxsize=4096)
def _wire_attribute(name: str, kind: str, value: Any) -> bytes:
    """Return one attribute as part of a serialised NodeDef. A graph has few distinct ones."""
    return messages.NodeDef(attr={name: attribute_to_proto(value, kind)}).SerializeToString()


def _add_attributes(node: Any, op: Operation) -> None:
    known = get_op_signature(op.type)
    parts = []
    for name, value in op.attrs.items():
        kind = known.attrs[name].kind if known and name in known.attrs else None
        if kind == "tensor" and value is not None:
            node.attr[name].tensor.CopyFrom(tensor_to_proto(value, op.attrs.get("dtype")))
        elif kind in ("type", "int", "bool", "string", "list(int)"):
            parts.append(_wire_attribute(name, kind, tuple(value) if kind == "list(int)" else value))
        elif kind != "tensor":
            node.attr[name].CopyFrom(attribute_to_proto(value, kind))
    if op.colocated_with:
        parts.append(_wire_attribute("_class", "list(string)", tuple(op.colocation_groups())))
    node.MergeFromString(b"".join(parts))


def _identity(op: Operation) -> dict[str, Any]:
    inputs = [t.name if t.value_index else t.op.name for t in op.inputs]
    inputs += ["^" + name for name in dict.fromkeys(control.name for control in op.control_inputs)]
    return {"name": op.name, "op": op.type, "input": inputs, "device": op.device}


def node_to_proto(op: Operation) -> Any:
    """Return a node as a NodeDef."""
    node = messages.NodeDef(**_identity(op))
    _add_attributes(node, op)
    return node


def _is_tensorflows(op: Operation) -> bool:
    if op.kernel is None:  # It came from a file, and its author's TensorFlow had it.
        return not holds_python_object(list(op.attrs.values()))
    known = get_op_signature(op.type)
    if known is None:
        return False
    return op.attrs.keys() == known.attrs.keys() or {k for k in op.attrs if k[0] != "_"} == set(known.attrs)


def _output_shapes(op: Operation) -> tuple[Shape, ...]:
    # To TF a handle is no array, though here it has the shape of its variable.
    handle: Shape = () if op.type == "VarHandleOp" else None
    return tuple(t.static_shape if t.dtype.is_numpy_compatible else handle for t in op.outputs)


def graph_to_proto(graph: Graph, from_version: int | None = None, add_shapes: bool = False, into: Any = None) -> Any:
    """Return the nodes made after `from_version` as a GraphDef that TensorFlow loads."""
    graph_def = messages.GraphDef() if into is None else into
    graph_def.versions.producer = GRAPH_DEF_VERSION
    functions = dict(libraries.get(graph, {}))
    for op in graph.get_operations():
        if op._id <= (from_version or 0):
            continue
        node = graph_def.node.add(**_identity(op))
        if _is_tensorflows(op):
            _add_attributes(node, op)
        else:
            encode_private_op(op, node, graph_def)
            if FAILING_FUNCTION not in functions:
                functions[FAILING_FUNCTION] = failing_function()
        if add_shapes and op.outputs:
            node.MergeFromString(_wire_attribute("_output_shapes", "list(shape)", _output_shapes(op)))
    graph_def.library.function.extend(functions.values())
    return graph_def


def _argument_proto(argument: Argument) -> dict[str, Any]:
    return {
        "name": argument.name,
        "type": argument.dtype and argument.dtype.as_datatype_enum,
        "type_list_attr" if argument.mixed else "type_attr": argument.type_attr,
        "number_attr": argument.count_attr,
        "is_ref": argument.is_ref,
    }


def op_def_proto(op_type: str) -> Any:
    """Return an op type's signature as an OpDef."""
    known, kernel = get_op_signature(op_type), find_kernel(op_type)
    stateful = kernel and (kernel.stateful or kernel.create_state is not None or kernel.kind is OpKind.VARIABLE)
    proto = messages.OpDef(name=op_type, is_stateful=bool(stateful))
    if known is not None:
        proto.MergeFrom(
            messages.OpDef(input_arg=map(_argument_proto, known.inputs), output_arg=map(_argument_proto, known.outputs))
        )
        for name, kind, choices, default in known.attrs.values():
            has_default = default is not REQUIRED and default is not None
            proto.attr.add(
                name=name,
                type=kind,
                default_value=attribute_to_proto(default, kind) if has_default else None,
                allowed_values=attribute_to_proto(choices) if choices else None,
            )
    return proto
