"""Cutting a GraphDef down to the nodes that inference needs."""

from collections.abc import Iterable
from typing import Any

from tf1compat.formats import messages
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.serialization.node_names import colocation_names, producer_name
from tf1compat.ops.serialization.private_ops import FAILING_FUNCTION, is_disguised

_VARIABLE_OPS = {"Assign", "AssignAdd", "AssignSub", "Queue", "ScatterAdd", "ScatterSub", "ScatterUpdate"}
_VARIABLE_OPS |= {"TruncatedNormal", "Variable", "VariableV2"}


def extract_sub_graph(graph_def: Any, dest_nodes: Iterable[str]) -> Any:
    """Return the nodes that `dest_nodes` depend on, in their old order."""
    if not isinstance(graph_def, messages.GraphDef):
        raise TypeError(f"graph_def must be a GraphDef, not {type(graph_def).__name__}")
    if isinstance(dest_nodes, str):
        raise TypeError("dest_nodes must be a list of names")
    nodes = {node.name: node for node in graph_def.node}
    pending = list(dest_nodes)
    for name in pending:
        if name not in nodes:
            raise AssertionError(f"{name} is not in graph")
    needed = set()
    while pending:
        name = pending.pop()
        if name not in needed and name in nodes:
            needed.add(name)
            pending += [*map(producer_name, nodes[name].input), *colocation_names(nodes[name])]
    kept = [node for node in graph_def.node if node.name in needed]
    result = messages.GraphDef(node=kept, library=graph_def.library, versions=graph_def.versions)
    functions = result.library.function
    names = [function.signature.name for function in functions]
    if FAILING_FUNCTION in names and not any(map(is_disguised, kept)):
        del functions[names.index(FAILING_FUNCTION)]
    return result


def _bypass(nodes: list[Any], dropped: dict[str, Any]) -> list[Any]:
    """Leave out the `dropped` nodes; what read one reads its first input instead."""
    sources: dict[str, str] = {}

    def source(name: str) -> str:
        passed: dict[str, None] = {}
        while (producer := producer_name(name)) in dropped and producer not in passed:
            passed[producer] = None
            name = sources.get(producer) or dropped[producer].input[0]
        sources.update(dict.fromkeys(passed, name))
        return name

    kept = [node for node in nodes if node.name not in dropped]
    for node in kept:
        node.input[:] = [source(name) for name in node.input if name[:1] != "^" or name[1:] not in dropped]
    return kept


def remove_training_nodes(input_graph: Any, protected_nodes: Iterable[str] | None = None) -> Any:
    """Return a GraphDef without CheckNumerics nodes, or Identity nodes that have no part in ordering."""
    protected = set(protected_nodes or ())
    nodes = list(messages.GraphDef(node=input_graph.node).node)
    nodes = _bypass(nodes, {n.name: n for n in nodes if n.op == "CheckNumerics" and n.name not in protected})
    for node in nodes:
        controls = [name[1:] for name in node.input if name.startswith("^")]
        protected.update(controls, colocation_names(node), [node.name] if controls else [])
    nodes = _bypass(nodes, {n.name: n for n in nodes if n.op == "Identity" and n.name not in protected})
    return messages.GraphDef(node=nodes, library=input_graph.library, versions=input_graph.versions)


def strip_unused(
    input_graph_def: Any, input_node_names: list[str], output_node_names: list[str], placeholder_type_enum: Any
) -> Any:
    """Return the part of a GraphDef between some inputs, which become placeholders, and some outputs."""
    if tensors := [name for name in input_node_names if ":" in name]:
        raise ValueError(f"{tensors} are names of tensors, where names of nodes are wanted")
    result = messages.GraphDef(
        node=input_graph_def.node, library=input_graph_def.library, versions=input_graph_def.versions
    )
    nodes = {node.name: node for node in result.node}
    if missing := [name for name in input_node_names if name not in nodes]:
        raise KeyError(f"These input nodes are not in the graph: {missing}")
    for number, name in enumerate(input_node_names):
        types = placeholder_type_enum
        attrs = {key: nodes[name].attr[key] for key in ("_output_shapes", "shape") if key in nodes[name].attr}
        attrs["dtype"] = messages.AttrValue(type=types[number] if isinstance(types, list) else types)
        nodes[name].CopyFrom(messages.NodeDef(name=name, op="Placeholder", attr=attrs))
    return extract_sub_graph(result, output_node_names)


def tensor_shape_from_node_def_name(graph: Any, input_name: str) -> TensorShape:
    """Return the static shape of the tensor that a NodeDef's input names."""
    return graph.get_tensor_by_name(input_name if ":" in input_name else input_name + ":0").shape


def must_run_on_cpu(node: Any, pin_variables_on_cpu: bool = False) -> bool:
    """Tell whether TensorFlow would have to keep an Operation or NodeDef off a GPU."""
    node = getattr(node, "node_def", node)
    if node.op == "Const":
        return node.attr["dtype"].type in (messages.DT_STRING, messages.DT_INT32)
    if node.op in ("DynamicStitch", "ParallelDynamicStitch", "Cast"):
        return node.attr["SrcT" if node.op == "Cast" else "T"].type == messages.DT_INT32
    return pin_variables_on_cpu and node.op in _VARIABLE_OPS
