"""Compiling old source: parse it, rewrite what changed meaning, and compile the tree."""

import ast
import contextlib
import copy
import sys
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

from tf1compat.launcher.translation import parsing
from tf1compat.launcher.translation.protobuf_rewriter import rewrite_generated_module
from tf1compat.launcher.translation.python3_rewriter import FragmentRewriter, Python3Rewriter
from tf1compat.launcher.translation.stdlib_rewriter import rewrite_removed_calls

# The rewriters recurse a few frames for each level of an expression, and Python accepts thousands of levels.
_MIN_RECURSION_LIMIT = 50_000


@contextlib.contextmanager
def _allow_deep_trees(filename: str) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _MIN_RECURSION_LIMIT))
    try:
        with warnings.catch_warnings(action="ignore"):  # such as `is` with a literal, which Python 3.7 accepted
            yield
    except RecursionError:
        raise SyntaxError("an expression is nested too deeply to compile", (filename, 1, None, None)) from None
    finally:
        sys.setrecursionlimit(limit)


def translate_module(
    tree: ast.Module, python_version: int, is_fragment: bool = False, features: str = ""
) -> ast.Module:
    """Rewrite `tree`. A fragment, such as a notebook's cell, shares its namespace with code that we don't see."""
    rewrite_generated_module(tree, python_version)
    rewrite_removed_calls(tree, python_version)
    if python_version == 3:
        return Python3Rewriter(tree, is_fragment).rewrite_module()
    from tf1compat.launcher.translation.python2_rewriter import Python2Rewriter

    return Python2Rewriter(tree, is_fragment, features).rewrite_module()


def compile_module(source: str | bytes, filename: str, python_version: int) -> CodeType:
    """Compile a whole file with the semantics of NumPy 1 and of `python_version`."""
    parse = parsing.parse_python2 if python_version == 2 else parsing.parse_python3
    with _allow_deep_trees(filename):
        return compile(translate_module(parse(source, filename), python_version), filename, "exec", dont_inherit=True)


def compile_python3_fragment(source: Any, filename: str, mode: str, flags: int, **options: Any) -> CodeType:
    """Do what the built-in `compile` does, with the semantics of NumPy 1. `source` is text or a tree."""
    with _allow_deep_trees(filename):
        tree = compile(source, filename, mode, flags | ast.PyCF_ONLY_AST)
        if isinstance(source, ast.AST):
            tree = copy.deepcopy(tree)
        is_expression = isinstance(tree, ast.Expression)
        module = ast.Module([ast.copy_location(ast.Expr(tree.body), tree.body)] if is_expression else tree.body)
        rewrite_generated_module(module, 3)
        rewrite_removed_calls(module, 3)
        statements: list[Any] = FragmentRewriter(module).rewrite_module().body
        tree.body = statements[0].value if is_expression else statements
        return compile(tree, filename, mode, flags, **options)


def compile_fragment(source: str | bytes, filename: str, features: str, is_expression: bool) -> list[CodeType]:
    """Compile the Python 2 source of `exec` or `eval`, into code that imports its helpers and code that runs it."""
    with _allow_deep_trees(filename):
        tree = parsing.parse_python2(source, filename, features)
        if is_expression and (len(tree.body) != 1 or not isinstance(tree.body[0], ast.Expr)):
            raise SyntaxError(f"eval() needs one expression, got {source!r}")
        body = translate_module(tree, 2, True, features).body
        if not is_expression:
            return [compile("", filename, "exec"), compile(tree, filename, "exec", dont_inherit=True)]
        expression = ast.Expression(body.pop().value)  # type: ignore[attr-defined]
        return [compile(tree, filename, "exec"), compile(expression, filename, "eval", dont_inherit=True)]
