"""`tf.profiler.profile`: a graph's parameters and floating-point operations, counted from its static shapes."""

import dataclasses
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tf1compat.graph.defaults import GraphKeys, get_default_graph
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import OpKind
from tf1compat.profiler.options import DEFAULTS, ProfileOptionBuilder

# These are TF's counts, which leave out many op types, AddV2 and Relu among them.
_PER_OUTPUT = dict.fromkeys(
    [
        "Add",
        "Sub",
        "Mul",
        "RealDiv",
        "Maximum",
        "Minimum",
        "Pow",
        "Greater",
        "GreaterEqual",
        "Less",
        "LessEqual",
        "Equal",
        "NotEqual",
        "Reciprocal",
        "Square",
        "Neg",
        "Log",
        "AssignAdd",
        "AssignSub",
        "BiasAdd",
    ],
    1,
) | {"Rsqrt": 2, "SquaredDifference": 2, "Softmax": 5}
_STATIC_COLUMNS = {"params": "parameters", "float_ops": "float_ops"}


def _float_ops(op: Operation) -> int:
    """Return a node's count. An unknown size or rank that it needs raises TypeError."""
    shapes: list[Any] = op.shapes
    outputs = math.prod(op.outputs[0].static_shape) if op.outputs else 0  # type: ignore[arg-type]
    match op.type:
        case "MatMul":
            return 2 * outputs * shapes[0][0 if op.attrs["transpose_a"] else 1]
        case "BatchMatMul":
            return 2 * outputs * shapes[0][-2 if op.attrs["adj_x"] else -1]
        case "Conv2D" | "Conv3D":
            return 2 * outputs * math.prod(shapes[1][:-1])
        case "DepthwiseConv2dNative" | "Dilation2D":
            return 2 * outputs * math.prod(shapes[1][:2])
        case "Conv2DBackpropInput":
            return 2 * outputs * math.prod(shapes[1]) // (shapes[1][2] * math.prod(op.attrs["strides"]))
        case "MaxPool" | "AvgPool":
            return outputs * math.prod(op.attrs["ksize"])
        case "Sum" | "ArgMax" | "ArgMin":
            return math.prod(shapes[0]) - outputs
        case "Mean":
            return math.prod(shapes[0])
        case "L2Loss":
            return 3 * math.prod(shapes[0]) - 1
        case "AddN":
            return outputs * (len(shapes) - 1)
    return outputs * _PER_OUTPUT.get(op.type, 0)


@dataclasses.dataclass
class GraphNodeProto:
    """A name scope or op type, with its own counts and those of everything under it."""

    name: str
    parameters: int = 0
    float_ops: int = 0
    total_parameters: int = 0
    total_float_ops: int = 0
    children: list[GraphNodeProto] = dataclasses.field(default_factory=list)


def _matches(patterns: list[str], *texts: str) -> bool:
    return any(re.fullmatch(pattern, text) for pattern in patterns for text in texts)


def _counted(graph: Any, options: dict[str, Any]) -> Iterator[tuple[Operation, int, int]]:
    """Yield each chosen node with its parameters and operations."""
    trainable = {variable.op for variable in graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)}
    for op in graph.get_operations():
        parts = op.name.split("/")
        path = ["_TFProfRoot", *("/".join(parts[: depth + 1]) for depth in range(len(parts)))]
        shown = (
            _matches(options["start_name_regexes"], *path)
            and _matches(options["show_name_regexes"], op.name)
            and not _matches(options["hide_name_regexes"], op.name)
            and not _matches(options["trim_name_regexes"], *path)
            and len(parts) <= options["max_depth"]
        )
        types = [op.type, *["_trainable_variables"] * (op in trainable)]
        if _matches(options["account_type_regexes"], *types) and (shown or not options["account_displayed_op_only"]):
            is_variable = op.kind is OpKind.VARIABLE
            parameters = (op.attrs["shape"].num_elements() or 0) if is_variable else 0
            try:
                operations = _float_ops(op)
            except TypeError:
                operations = 0
            if parameters >= options["min_params"] and operations >= options["min_float_ops"]:
                yield op, parameters, operations


def _lines(node: GraphNodeProto, columns: list[str], depth: int) -> Iterator[str]:
    counts = ", ".join(f"{getattr(node, 'total_' + _STATIC_COLUMNS[column]):,} {column}" for column in columns)
    yield f"{'  ' * depth}{node.name} ({counts})"
    for child in node.children:
        yield from _lines(child, columns, depth + 1)


def profile(
    graph: Any = None, run_meta: Any = None, op_log: Any = None, cmd: str = "scope", options: Any = 0
) -> GraphNodeProto:
    """Report the counts by name scope, or by op type if `cmd` is "op", and return their tree."""
    options = DEFAULTS | (options or ProfileOptionBuilder.trainable_variables_parameter())
    if measured := [column for column in options["select"] if column not in _STATIC_COLUMNS]:
        raise NotImplementedError(
            f"tf.profiler counts only params and float_ops here, not {', '.join(measured)}: "
            "`tf1compat --report script.py` shows where the time goes."
        )
    nodes = {"": (root := GraphNodeProto("_TFProfRoot"))}
    counted = {row[0].name: row for row in _counted(graph or get_default_graph(), options) if any(row[1:])}
    # A scope has no count of its own, so any minimum hides it.
    hides_scopes = cmd != "op" and (options["min_params"] or options["min_float_ops"])
    for op, parameters, operations in counted.values():
        path, parts = [root], [op.type] if cmd == "op" else op.name.split("/")
        for name in ("/".join(parts[: depth + 1]) for depth in range(len(parts))):
            if hides_scopes and name not in counted:
                continue
            if name not in nodes:
                nodes[name] = GraphNodeProto(name)
                path[-1].children.append(nodes[name])
            path.append(nodes[name])
        path[-1].parameters += parameters
        path[-1].float_ops += operations
        for node in path:
            node.total_parameters += parameters
            node.total_float_ops += operations
    field = _STATIC_COLUMNS.get(options["order_by"])
    for node in nodes.values():
        node.children.sort(key=lambda child: (-getattr(child, f"total_{field}") if field else 0, child.name))
    report = "\n".join(_lines(root, options["select"], 0))
    kind, _, file = options["output"].partition(":outfile=")
    if kind == "file":
        Path(file).write_text(report + "\n", encoding="utf-8")
    elif kind.startswith("stdout"):
        print(report)
    elif kind != "none":
        raise NotImplementedError(f"tf.profiler writes to stdout or a text file here, not to {kind}.")
    return root
