"""Translating the cells of an IPython shell."""

import ast
from typing import Any

from tf1compat.launcher.translation import compiler, parsing


class CellTranslator:
    """IPython's hooks for parsing a cell and for rewriting its tree."""

    def __init__(self, python_version: int) -> None:
        self._python_version = python_version
        self._future_features: set[str] = set()  # they last for the rest of the session

    def parse_python2(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> ast.Module:
        """Parse a cell of Python 2."""
        from tf1compat.launcher.translation.python2_rewriter import get_future_features

        tree = parsing.parse_python2(source, filename, " ".join(self._future_features))
        self._future_features |= get_future_features(tree)
        return tree

    def visit(self, tree: ast.Module) -> ast.Module:
        """Rewrite a cell."""
        return compiler.translate_module(tree, self._python_version, True, " ".join(self._future_features))


def translate_cells(shell: Any, python_version: int) -> None:
    """Translate every later cell of `shell`."""
    if not any(isinstance(transformer, CellTranslator) for transformer in shell.ast_transformers):
        translator = CellTranslator(python_version)
        shell.ast_transformers.append(translator)
        if python_version == 2:
            shell.compile.ast_parse = translator.parse_python2
