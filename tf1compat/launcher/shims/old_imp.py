"""The `imp` module, on importlib."""

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import IO

PY_SOURCE, PY_COMPILED, C_EXTENSION, PKG_DIRECTORY, C_BUILTIN, PY_FROZEN = 1, 2, 3, 5, 6, 7

type Description = tuple[str, str, int]
"""A suffix, a file mode and a module type."""

new_module = ModuleType
reload = importlib.reload


def get_suffixes() -> list[Description]:
    """Return a description of each kind of module file."""
    extensions = [(suffix, "rb", C_EXTENSION) for suffix in importlib.machinery.EXTENSION_SUFFIXES]
    return [*extensions, (".py", "r", PY_SOURCE), (".pyc", "rb", PY_COMPILED)]


def _execute_module(name: str, path: str, loader: importlib.abc.Loader | None = None) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path!r} is not a module", name=name)
    is_new = name not in sys.modules
    module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    module.__spec__, module.__file__, module.__loader__ = spec, spec.origin, spec.loader
    try:
        spec.loader.exec_module(module)
    except BaseException:
        if is_new:
            del sys.modules[name]
        raise
    return sys.modules[name]


def load_source(name: str, pathname: str, file: IO[str] | None = None) -> ModuleType:
    """Execute the source file `pathname`, whatever its suffix, as the module `name`."""
    return _execute_module(name, pathname, importlib.machinery.SourceFileLoader(name, os.fspath(pathname)))


def load_dynamic(name: str, path: str, file: IO[bytes] | None = None) -> ModuleType:
    """Load an extension module."""
    return _execute_module(name, path)


def find_module(name: str, path: Sequence[str] | None = None) -> tuple[IO | None, str | None, Description]:
    """Return the open file, the path and the description of a top-level module."""
    spec = importlib.util.find_spec(name) if path is None else importlib.machinery.PathFinder.find_spec(name, path)
    if spec is None:
        raise ImportError(f"No module named {name!r}", name=name)
    if spec.submodule_search_locations is not None:
        return None, next(iter(spec.submodule_search_locations), None), ("", "", PKG_DIRECTORY)
    for description in get_suffixes() if spec.has_location and spec.origin else ():
        if spec.origin and spec.origin.endswith(description[0]):
            return open(spec.origin, description[1]), spec.origin, description
    return None, None, ("", "", C_BUILTIN)


def load_module(name: str, file: IO | None, filename: str | None, details: Description) -> ModuleType:
    """Load what `find_module` returned."""
    if filename is None:
        return importlib.import_module(name)
    if details[2] == PKG_DIRECTORY:
        return load_source(name, os.path.join(filename, "__init__.py"))
    return load_source(name, filename) if details[2] == PY_SOURCE else _execute_module(name, filename)


def find_loader(fullname: str) -> importlib.abc.Loader | None:
    """`pkgutil.find_loader`: return the loader of a module, or None if there is no such module."""
    spec = importlib.util.find_spec(fullname)
    return spec.loader if spec else None
