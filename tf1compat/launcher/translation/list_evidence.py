"""Finding code that treats as a list what was one only in Python 2, such as the result of `map` or `keys`."""

import ast
from collections.abc import Iterator

from tf1compat.launcher.translation.scopes import get_bound_names, get_dotted_name

_MUTATING_METHODS = {"append", "extend", "insert", "pop", "remove", "reverse", "sort"}
# For each function, the uses of its result that fail in Python 3. A TensorFlow operation's `values()` can be indexed.
_FAILING_USES = {
    **dict.fromkeys(("filter", "map", "zip"), ("concatenate", "index", "len", "mutate")),
    **dict.fromkeys((".items", ".keys"), ("concatenate", "index", "mutate")),
    "range": ("concatenate", "mutate"),
    ".values": ("mutate",),
}


def _get_producer(node: ast.AST) -> str | None:
    """Return the key of _FAILING_USES that `node` calls."""
    match node:
        case ast.Call(func=ast.Name(id=name)) if name in _FAILING_USES:
            return name
        case ast.Call(func=ast.Attribute(attr=name), args=[]) if f".{name}" in _FAILING_USES:
            return f".{name}"
    return None


def _get_use(node: ast.AST) -> tuple[str, ast.expr] | None:
    """Return how `node` uses an operand as a list, and the operand."""
    match node:
        case ast.Subscript(value=operand, ctx=context):
            return "index" if isinstance(context, ast.Load) else "mutate", operand
        case ast.Call(func=ast.Name(id="len"), args=[operand]):
            return "len", operand
        case ast.Call(func=ast.Attribute(value=operand, attr=name)) if name in _MUTATING_METHODS:
            return "mutate", operand
        case ast.Call(func=function, args=[operand]) if get_dotted_name(function).endswith("random.shuffle"):
            return "mutate", operand
        case ast.BinOp(left=left, op=ast.Add(), right=right):  # beside an array, a range would do
            if isinstance(right, ast.List) or _get_producer(right):
                return ("concatenate", left) if not isinstance(left, ast.List) else ("concatenate", right)
    return None


def _find_variable_producers(scope_nodes: list[ast.AST]) -> dict[str, str | None]:
    """Map each variable to the producer of its value, or to None if it has other values too."""
    assigned = {
        node.targets[0]: _get_producer(node.value)
        for node in scope_nodes
        if isinstance(node, ast.Assign) and len(node.targets) == 1
    }
    producers: dict[str, str | None] = {}
    for node in scope_nodes:
        for name in get_bound_names(node):
            producer = assigned.get(node)  # type: ignore[call-overload]
            producers[name] = producer if producers.get(name, producer) == producer else None
    return producers


def _split_scopes(tree: ast.Module) -> Iterator[list[ast.AST]]:
    """Yield the nodes of the module's own code, and those of each function."""
    scopes: list[ast.AST] = [tree]
    for scope in scopes:
        nodes = list(ast.iter_child_nodes(scope))
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.Lambda):
                scopes.append(node)
            else:
                nodes.extend(ast.iter_child_nodes(node))
        yield nodes


def find_list_uses(tree: ast.Module) -> dict[ast.AST, str]:
    """Map each node that would fail in Python 3 to the name of the function whose result it uses as a list."""
    uses = {}
    for nodes in _split_scopes(tree):
        variables = _find_variable_producers(nodes)
        for node in nodes:
            if use := _get_use(node):
                kind, operand = use
                producer = variables.get(operand.id) if isinstance(operand, ast.Name) else _get_producer(operand)
                if producer and kind in _FAILING_USES[producer]:
                    uses[node] = producer
    return uses
