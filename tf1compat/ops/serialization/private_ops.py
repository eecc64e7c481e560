"""How a node that TensorFlow lacks, such as a `Vjp`, is written so that TensorFlow still loads the graph.

`If` takes any inputs and outputs and has a kernel in every TensorFlow runtime. So such a node becomes an
`If` that calls a function which only fails, with the node's type and attributes as that call's attributes.
Its inputs stay in place, so pruning and renaming work, and only a run that needs it fails.
"""

from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.attr_values import Function, attribute_to_proto
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation

FAILING_FUNCTION = "only_tf1compat_runs_this"
PADDING_SUFFIX = "/tf1compat_padding"
_PADDED = "_tf1compat_padded"
_TYPE = "tf1compat_op"


def _constant(name: str, dtype: int, **value: Any) -> dict[str, Any]:
    tensor = {"dtype": dtype, "tensor_shape": {}, **value}
    return {"name": name, "op": "Const", "attr": {"dtype": {"type": dtype}, "value": {"tensor": tensor}}}


def failing_function() -> Any:
    """Return the FunctionDef that a graph with disguised nodes needs in its library."""
    text = b"This gradient, update or dataset node runs only in tf1compat."
    attrs = {"T": {"list": {"type": [messages.DT_STRING]}}, "summarize": {"i": 1}}
    return messages.FunctionDef(
        signature={"name": FAILING_FUNCTION, "is_stateful": True, "control_output": ["fail"]},
        node_def=[
            _constant("false", messages.DT_BOOL, bool_val=[False]),
            _constant("text", messages.DT_STRING, string_val=[text]),
            {"name": "fail", "op": "Assert", "input": ["false:output:0", "text:output:0"], "attr": attrs},
        ],
        control_ret={"fail": "fail"},
    )


def encode_private_op(op: Operation, node: Any, graph_def: Any) -> None:
    """Make `node`, which has the name and inputs of `op`, stand for it."""
    types = [tensor.dtype.base_dtype for tensor in op.inputs]
    if not types:
        # An `If` needs a condition. The control inputs put it in the node's own loop.
        padding = _constant(op.name + PADDING_SUFFIX, messages.DT_BOOL, bool_val=[False])
        node.input.insert(0, graph_def.node.add(**padding, input=node.input).name)
        node.attr[_PADDED].b = True
        types = [dtypes.bool]
    node.op = "If"
    for key, value, kind in (
        ("Tcond", types[0], "type"),
        ("Tin", types[1:], "list(type)"),
        ("Tout", [tensor.dtype for tensor in op.outputs], "list(type)"),
        ("then_branch", Function(FAILING_FUNCTION, {**op.attrs, _TYPE: op.type}), "func"),
        ("else_branch", Function(FAILING_FUNCTION, {}), "func"),
    ):
        node.attr[key].CopyFrom(attribute_to_proto(value, kind))


def is_disguised(node: Any) -> bool:
    """Tell whether a NodeDef stands for one of our own nodes."""
    return node.op == "If" and "then_branch" in node.attr and _TYPE in node.attr["then_branch"].func.attr


def decode_private_op(node: Any) -> tuple[Any, list[dtypes.DType]]:
    """Return the node that a disguised one stands for, and the types of its outputs."""
    attrs = dict(node.attr["then_branch"].func.attr.items())
    attrs |= {key: value for key, value in node.attr.items() if key.startswith("_")}
    op_type, inputs = attrs.pop(_TYPE).s, node.input[attrs.pop(_PADDED, None) is not None :]
    real = messages.NodeDef(name=node.name, op=op_type, input=inputs, device=node.device, attr=attrs)
    return real, [dtypes.as_dtype(number) for number in node.attr["Tout"].list.type]
