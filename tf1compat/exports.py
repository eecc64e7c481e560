"""Lazy re-exports: a package lists its names once, as imports under `if TYPE_CHECKING:`.

Editors and mypy read that block as it stands. At run time `lazy` reads it too, and imports each
name's module when the name is first asked for.
"""

import ast
import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

_PRIVATE_ROOTS = ("python", "datasets")
NOT_PROVIDED = "tf1compat does not provide it"
Source = tuple[str, str]  # module, and the name inside it


@functools.cache
def declared(package: str) -> dict[str, Source]:
    """Return where each name that `package` re-exports is defined."""
    loader: Any = importlib.import_module(package).__loader__
    names: dict[str, Source] = {}
    for block in ast.parse(loader.get_source(package)).body:
        if not (isinstance(block, ast.If) and getattr(block.test, "id", "") == "TYPE_CHECKING"):
            continue
        for statement in block.body:
            if isinstance(statement, ast.ImportFrom) and statement.module:
                for alias in statement.names:
                    if alias.name == "*":
                        names = declared(statement.module) | names
                    else:
                        names[alias.asname or alias.name] = (statement.module, alias.name)
    return names


def _load(module: str, name: str) -> Any:
    owner = importlib.import_module(module)
    if name in vars(owner):
        return vars(owner)[name]
    if "__path__" in vars(owner) and declared(module).get(name) == (module, name):
        return importlib.import_module(f"{module}.{name}")
    return getattr(__import__(module, fromlist=[name]), name)


def no_attribute(module: str, name: str) -> AttributeError:
    """Return the error for a name that one of our modules lacks."""
    public = module.replace("tf1compat", "tf", 1)
    return AttributeError(f"module '{public}' has no attribute '{name}': {NOT_PROVIDED}")


def lazy(package: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return the module-level `__getattr__` and `__dir__` that serve `package`'s names."""
    module = sys.modules[package]
    vars(module).setdefault("__path__", [])  # A namespace in one file is still a package to `import a.b.c`.

    def resolve(name: str) -> Any:
        if name == "__all__":
            return [n for n in declared(package) if not n.startswith("_")]
        if name in _PRIVATE_ROOTS:
            importlib.import_module("tf1compat.python")  # lets the import system find TF's private paths
        source = None if name.startswith("__") else declared(package).get(name)
        if source:
            value = _load(*source)
        elif name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            value = importlib.import_module(f"{package}.{name}")
        else:
            raise no_attribute(package, name)
        setattr(module, name, value)
        return value

    return resolve, lambda: sorted({*declared(package), *vars(module)})
