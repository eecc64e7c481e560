"""Following a program's references into the functions and classes of installed TF1-era libraries."""

import ast
import functools
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path

from tf1compat.launcher.check import names
from tf1compat.launcher.check.diagnostics import CompatibilityChecker, ProgramNames
from tf1compat.launcher.check.sources import Problem, parse_file
from tf1compat.launcher.translation.origins import Origin, get_origin
from tf1compat.launcher.translation.scopes import get_dotted_name


@functools.cache
def _check_module(path: str) -> tuple[dict[str, ast.stmt], list[Problem]]:
    """Return the top-level definitions in a library's file, and its problems."""
    file, own_names = parse_file(Path(path)), ProgramNames()
    definitions: dict[str, ast.stmt] = {}
    for tree in file.trees.values():
        own_names.add_tree(tree)
        definitions |= {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return definitions, CompatibilityChecker(file, own_names).find_problems()


def _list_referenced_values(definition: ast.stmt, namespace: dict[str, object]) -> Iterator[object]:
    for node in ast.walk(definition):
        identifier, *attributes = get_dotted_name(node).split(".")
        value = namespace.get(identifier)
        for attribute in attributes:
            value = vars(value).get(attribute) if inspect.ismodule(value) else None
        yield value


class LibraryChecker:
    """Checks each library definition that the program reaches, once."""

    def __init__(self) -> None:
        self._visited: set[tuple[str, str]] = set()

    def find_problems(self, path: str, reference: Problem) -> Iterator[Problem]:
        """Yield the problems in the code that the dotted name `path` leads to, located at `reference`."""
        worklist = [names.resolve_name(path).value]
        for value in worklist:
            module = sys.modules.get(value.__module__) if inspect.isfunction(value) or inspect.isclass(value) else None
            filename = vars(module).get("__file__") if module else None
            if not filename or get_origin(filename) is not Origin.OLD_LIBRARY:
                continue
            definitions, problems = _check_module(filename)
            if (definition := definitions.get(value.__name__)) and (filename, value.__name__) not in self._visited:
                self._visited.add((filename, value.__name__))
                worklist += _list_referenced_values(definition, vars(module))
                for problem in problems:
                    if definition.lineno <= problem.line <= (definition.end_lineno or 0):
                        yield reference._replace(message=f"{path} uses {problem}")
