"""Replaces each call of a function in a GraphDef's library by that function's nodes."""

from collections.abc import Iterator
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.attr_values import attribute_from_proto
from tf1compat.graph.signatures import get_op_signature

# Functions that each call the next twice would let a small file expand without end.
MAX_INLINED_NODES = 1_000_000
MAX_CALL_DEPTH = 100


def _callee(node: Any, functions: dict[str, Any]) -> Any:
    """Return the function that a node calls, unless it is none or its types depend on attributes."""
    is_call = node.op in ("PartitionedCall", "StatefulPartitionedCall") and "f" in node.attr
    function = functions.get(node.attr["f"].func.name if is_call else node.op)
    if function is None:
        return None
    arguments = [*function.signature.input_arg, *function.signature.output_arg]
    return function if all(arg.type and not arg.number_attr for arg in arguments) else None


def _output_index(node: Any, argument: str, functions: dict[str, Any]) -> int:
    """Return the position of a named output's first tensor."""
    known = get_op_signature(node.op)
    if known is None:
        outputs = functions[node.op].signature.output_arg if node.op in functions else []
        return next((index for index, output in enumerate(outputs) if output.name == argument), 0)
    index = 0
    for output in known.outputs:
        if output.name == argument:
            break
        key = output.type_attr if output.mixed else output.count_attr
        size = attribute_from_proto(node.attr[key]) if key else 1
        index += size if isinstance(size, int) else len(size or ())
    return index


def _expand(call: Any, function: Any, functions: dict[str, Any]) -> Iterator[Any]:
    prefix = f"{call.name}/called/"
    body = {node.name: node for node in function.node_def}
    data = [name for name in call.input if not name.startswith("^")]
    waits = [name for name in call.input if name.startswith("^")]
    arguments = dict(zip((arg.name for arg in function.signature.input_arg), data))
    # Nodes without inputs must still lie in the caller's branch or loop.
    anchor = waits + ["^" + name.partition(":")[0] for name in data[:1]]

    def rename(reference: str) -> str:
        name, *output = reference.removeprefix("^").split(":")
        if reference.startswith("^"):
            return "^" + (arguments[name].partition(":")[0] if name in arguments else prefix + name)
        if name in arguments:
            return arguments[name]
        if name not in body or len(output) != 2:
            raise ValueError(f"Function '{function.signature.name}' has no tensor '{reference}'")
        return f"{prefix}{name}:{_output_index(body[name], output[0], functions) + int(output[1])}"

    for name, node in body.items():
        inputs = [*map(rename, node.input), *(waits if node.input else anchor)]
        attrs = {key: value for key, value in node.attr.items() if key != "_class"}
        yield messages.NodeDef(name=prefix + name, op=node.op, input=inputs, attr=attrs)
    outputs = function.signature.output_arg
    inputs = [rename(function.ret[arg.name]) for arg in outputs]
    inputs += [rename("^" + name) for name in function.control_ret.values()]
    result = messages.NodeDef(name=call.name, op="IdentityN" if outputs else "NoOp", input=inputs + waits)
    if outputs:
        result.attr["T"].list.type.extend(arg.type for arg in outputs)
    yield result


def inlined_nodes(graph_def: Any) -> list[Any]:
    """Return a GraphDef's nodes, with each call an IdentityN of its function's results."""
    functions = {function.signature.name: function for function in graph_def.library.function}
    if not functions:
        return list(graph_def.node)
    sizes: dict[tuple[int, int], int] = {}

    def added_by(node: Any, depth: int) -> int:
        function = _callee(node, functions)
        if function is None:
            return 0
        if depth > MAX_CALL_DEPTH:
            raise ValueError(f"This graph's functions call each other more than {MAX_CALL_DEPTH} deep")
        if (key := (id(function), depth)) not in sizes:
            sizes[key] = sum(1 + added_by(inner, depth + 1) for inner in function.node_def)
        return sizes[key]

    def flatten(nodes: Any) -> Iterator[Any]:
        for node in nodes:
            function = _callee(node, functions)
            yield from [node] if function is None else flatten(_expand(node, function, functions))

    if sum(added_by(node, 1) for node in graph_def.node) > MAX_INLINED_NODES:
        raise ValueError(f"This graph's function calls expand to more than {MAX_INLINED_NODES} nodes")
    return list(flatten(graph_def.node))
