"""Finds a function's syntax tree, and compiles a transformed copy of it."""

import ast
import copy
import functools
import linecache
import types
import warnings

from tf1compat.autograph.exclusions import python2_paths
from tf1compat.autograph.transformer import OPERATORS_NAME, is_convertible, make_function_definition, transform_function

type FunctionNode = ast.FunctionDef | ast.Lambda


@functools.lru_cache(maxsize=32)
def _index_functions(source: str) -> dict[tuple[int, str], list[tuple[FunctionNode, str]]]:
    """Return a module's functions, each with the name of its enclosing class, by first line and name."""
    index: dict[tuple[int, str], list[tuple[FunctionNode, str]]] = {}
    with warnings.catch_warnings(action="ignore"):
        worklist: list[tuple[ast.AST, str]] = [(ast.parse(source), "")]
    for node, class_name in worklist:
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first_line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            index.setdefault((first_line, getattr(node, "name", "<lambda>")), []).append((node, class_name))
        inner_name = node.name if isinstance(node, ast.ClassDef) else class_name
        worklist += [(child, inner_name) for child in ast.iter_child_nodes(node)]
    return index


def _is_source_of(node: FunctionNode, code: types.CodeType) -> bool:
    """Return whether a lambda that shares its line with others spans exactly the instructions of `code`."""
    body = node.body
    return isinstance(body, ast.expr) and (
        (body.lineno, body.end_lineno, body.col_offset, body.end_col_offset) in code.co_positions()
    )


def transform_source(function: types.FunctionType) -> tuple[FunctionNode, str] | None:
    """Return the transformed tree of `function` and its class's name, or None if it must run unconverted."""
    code = function.__code__
    if code.co_filename in python2_paths:
        return None
    try:
        index = _index_functions("".join(linecache.getlines(code.co_filename, function.__globals__)))
    except SyntaxError:
        return None
    candidates = index.get((code.co_firstlineno, code.co_name), [])
    if len(candidates) > 1:
        candidates = [candidate for candidate in candidates if _is_source_of(candidate[0], code)]
    if len(candidates) != 1 or not is_convertible(candidates[0][0]):
        return None
    node, class_name = copy.deepcopy(candidates[0])
    # Decorators have been applied, and the new function takes its defaults from the original.
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        node.decorator_list = []
    transform_function(node, class_name)
    return ast.fix_missing_locations(node), class_name


def _find_nested_code(code: types.CodeType, name: str) -> types.CodeType:
    return next(item for item in code.co_consts if isinstance(item, types.CodeType) and item.co_name == name)


def compile_converted(function: types.FunctionType) -> types.CodeType | None:
    """Return the code of the converted function. Its free variables are the original's and the operators."""
    if (transformed := transform_source(function)) is None:
        return None
    (node, class_name), code = transformed, function.__code__
    if isinstance(node, ast.FunctionDef):
        node.name = "ag__function"  # The original name must keep referring to the enclosing scope's binding.
    parameters = dict.fromkeys([*code.co_freevars, OPERATORS_NAME])
    statement = node if isinstance(node, ast.FunctionDef) else ast.Expr(node)
    outer = make_function_definition("ag__closure", parameters, [statement])
    if class_name:
        outer = ast.ClassDef(class_name, [], [], [outer], [], [])
    with warnings.catch_warnings(action="ignore"):
        compiled = compile(ast.fix_missing_locations(ast.Module([outer], [])), code.co_filename, "exec")
    for name in filter(None, [class_name, "ag__closure", getattr(node, "name", "<lambda>")]):
        compiled = _find_nested_code(compiled, name)
    return compiled.replace(co_name=code.co_name, co_qualname=code.co_qualname)
