"""Rewriting old Python 3 code, including the source that it passes to `compile`, `exec` and `eval`."""

import ast
import builtins
import copy
from typing import Any

from tf1compat.launcher.translation.numpy1 import execution
from tf1compat.launcher.translation.numpy_rewriter import NumpyRewriter
from tf1compat.launcher.translation.scopes import get_dotted_name

_COMPILE_NAMES = {"compile", "builtins.compile"}
_EXECUTION_NAMES = {"eval", "exec", "builtins.eval", "builtins.exec", "exec_", "six.exec_"}


class Python3Rewriter(NumpyRewriter):
    """Adds the calls that compile source at run time. Their helpers check that the callee is the built-in."""

    def visit_Call(self, node: ast.Call) -> Any:
        name = get_dotted_name(node.func)
        if name in _COMPILE_NAMES:
            self.generic_visit(node)
            node.func = self.call(execution.adapt_compile, node.func)
        elif name in _EXECUTION_NAMES and not node.keywords:
            self.generic_visit(node)
            node.args = [ast.Starred(self.call(execution.translate_arguments, copy.copy(node.func), *node.args))]
        else:
            return super().visit_Call(node)
        return node


class FragmentRewriter(Python3Rewriter):
    """Rewrites source that runs in a namespace of the program's, to which it must add no names.

    An expression cannot import its helpers either, so they are stored in the `builtins` module.
    """

    def __init__(self, tree: ast.Module) -> None:
        super().__init__(tree, is_fragment=True)
        self.allows_walrus = False

    def refer_to(self, helper: Any) -> ast.Name:
        reference = super().refer_to(helper)
        setattr(builtins, reference.id, helper)
        return reference

    def rewrite_module(self) -> ast.Module:
        self.generic_visit(self.tree)
        return ast.fix_missing_locations(self.tree)
