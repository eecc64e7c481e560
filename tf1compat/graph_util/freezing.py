"""Freezing: a GraphDef with constants in place of its variables."""

import collections
from collections.abc import Collection
from typing import Any

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.tensor_proto import tensor_to_proto
from tf1compat.graph.dtypes import as_dtype
from tf1compat.graph_util.pruning import extract_sub_graph
from tf1compat.ops.serialization.node_names import producer_name

# A variable's reference or handle passes through these on its way into branches and loops.
_CARRIERS = {"Identity": "Identity", "Switch": "Switch", "Enter": "Enter"}
_CARRIERS |= {"RefIdentity": "Identity", "RefSwitch": "Switch", "RefEnter": "Enter"}
_HANDLE_READERS = {"ReadVariableOp": "Identity", "ResourceGather": "GatherV2", "ResourceGatherNd": "GatherNd"}


def _constant(name: str, value: Any, type_enum: int) -> Any:
    dtype = as_dtype(type_enum)
    tensor = tensor_to_proto(np.asarray(value, dtype.numpy), dtype)
    return messages.NodeDef(name=name, op="Const", attr={"dtype": {"type": type_enum}, "value": {"tensor": tensor}})


def _read_directly(node: Any, type_enum: int, graph_def: Any) -> None:
    """Turn a node that reads through a handle into its counterpart for a plain tensor."""
    kept = {key: node.attr[key] for key in ("_class", "Tindices", "batch_dims") if key in node.attr}
    plain = messages.NodeDef(name=node.name, op=_HANDLE_READERS[node.op], input=node.input, attr=kept)
    plain.attr["T" if plain.op == "Identity" else "Tparams"].type = type_enum
    if plain.op == "GatherV2":
        axis = _constant(f"{node.name}/axis", plain.attr["batch_dims"].i, messages.DT_INT32)
        graph_def.node.append(axis)
        plain.input.insert(2, axis.name)
        plain.attr["Taxis"].type = messages.DT_INT32
    node.CopyFrom(plain)


def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: list[str],
    variable_names_whitelist: Collection[str] | None = None,
    variable_names_blacklist: Collection[str] | None = None,
) -> Any:
    """Return the nodes that the outputs need, with each variable a constant of its value in `sess`."""
    result = extract_sub_graph(input_graph_def, output_node_names)
    variables = [
        node
        for node in result.node
        if node.op in ("Variable", "VariableV2", "VarHandleOp")
        and (variable_names_whitelist is None or node.name in variable_names_whitelist)
        and node.name not in (variable_names_blacklist or ())
    ]
    consumers = collections.defaultdict(list)
    for node in result.node:
        if node.input and not node.input[0].startswith("^"):
            consumers[producer_name(node.input[0])].append(node)
    reads = [v.name + ("/Read/ReadVariableOp:0" if v.op == "VarHandleOp" else ":0") for v in variables]
    for variable, value in zip(variables, sess.run(reads) if reads else []):
        type_enum = variable.attr["dtype"].type
        variable.CopyFrom(_constant(variable.name, value, type_enum))
        pending = consumers.pop(variable.name, [])
        for node in pending:
            if node.op in _CARRIERS:
                node.op, node.attr["T"].type = _CARRIERS[node.op], type_enum
                pending += consumers.pop(node.name, [])
            elif node.op in _HANDLE_READERS:
                _read_directly(node, type_enum, result)
    return result
