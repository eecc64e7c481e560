"""Turns the dataset nodes that TensorFlow wrote into ours, which hold their functions and order inputs otherwise."""

from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.attr_values import Function
from tf1compat.graph import dtypes
from tf1compat.ops.serialization.node_import import ParsedNode

_SAME_INPUTS = """BatchDatasetV2 CSVDataset CacheDataset ConcatenateDataset DirectedInterleaveDataset FilterDataset
FlatMapDataset GroupByWindowDataset IgnoreErrorsDataset InterleaveDataset MapAndBatchDataset MapDataset ModelDataset
OneShotIterator OptimizeDataset ParallelInterleaveDataset ParallelInterleaveDatasetV2 ParallelMapDataset
PrefetchDataset RandomDataset RangeDataset RepeatDataset ScanDataset ShardDataset ShuffleAndRepeatDataset
ShuffleDataset SkipDataset TakeDataset TakeWhileDataset TensorDataset TensorSliceDataset UnbatchDataset UniqueDataset
WindowDataset ZipDataset"""
# Our inputs, from TF's less those that its functions capture.
_INPUTS: dict[str, Any] = {
    **dict.fromkeys(_SAME_INPUTS.split(), list),
    **dict.fromkeys(("TextLineDataset", "TFRecordDataset"), lambda given: given[:2]),
    "FixedLengthRecordDatasetV2": lambda given: [given[i] for i in (0, 5, 2, 1, 3) if i < len(given)],
    "PaddedBatchDatasetV2": lambda given: [*given[:2], *given[-1:], *given[2:-1]],
}


def _reachable(function: Any, functions: dict[str, Any]) -> list[Any]:
    """Return a function, and those that it names directly or through others."""
    found, seen = [function], {function.signature.name}
    for caller in found:
        for node in caller.node_def:
            for name in sorted({node.op, *(value.func.name for value in node.attr.values())} - seen):
                seen.add(name)
                found += [functions[name]] if name in functions else []
    return found


def _as_body(function: Any, functions: dict[str, Any], captured_count: int) -> dict[str, Any]:
    """Return a function as `ops.inputs.functions.as_body` reads it: a graph that calls it once."""
    arguments = function.signature.input_arg
    nodes: list[dict[str, Any]] = [
        {"name": f"argument_{number}", "op": "Placeholder", "attr": {"dtype": {"type": argument.type}}}
        for number, argument in enumerate(arguments)
    ]
    inputs = [node["name"] for node in nodes]
    nodes.append({"name": "call", "op": function.signature.name, "input": inputs})
    graph_def = messages.GraphDef(node=nodes, library={"function": _reachable(function, functions)})
    outputs = [f"call:{index}" for index in range(len(function.signature.output_arg))]
    return {
        "graph": graph_def.SerializeToString().decode("utf-8", "surrogateescape"),
        "tensors": [f"{name}:0" for name in inputs] + outputs,
        "input_count": len(inputs),
        "captured_count": captured_count,
        "pure": not any(argument.type == messages.DT_RESOURCE for argument in arguments),
    }


def adopt_datasets(nodes: list[ParsedNode], library: Any) -> None:
    """Rewrite each dataset node that we can run. The others stay marked as lacking."""
    functions = {function.signature.name: function for function in library.function}
    variables = {node.name for node in nodes if node.type == "VarHandleOp"}
    for node in nodes:
        op_type = node.type.removeprefix("Experimental")
        # Nodes of ours have known outputs already, and name no function of the library.
        called = {k: functions.get(v.name) for k, v in sorted(node.attrs.items()) if isinstance(v, Function)}
        if op_type not in _INPUTS or None in called.values() or not (called or node.output_types is None):
            continue
        # We would take a variable's value once, where TF's function reads it at each call.
        if any(name in variables for name, _ in node.inputs):
            continue
        start = end = 1 + len(node.attrs.get("Tstate", ()))
        for key, function in called.items():
            count = len(node.attrs.get(f"T{key}_other_arguments", node.attrs.get("Targuments", ())))
            node.attrs[key] = _as_body(function, functions, count)
            end += count
        if op_type == "OneShotIterator":
            node.attrs["rewrites"] = []  # TF lists them in a node of the function
        node.inputs = _INPUTS[op_type](node.inputs[:start] + node.inputs[end:]) + node.inputs[start:end]
        node.type, node.output_types, node.lacks = op_type, node.output_types or [dtypes.variant], ""
