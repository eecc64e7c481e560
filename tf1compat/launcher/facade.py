"""Modules that hold nothing themselves and serve the names of others, on first use."""

import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tf1compat.exports import no_attribute

MISSING: Any = object()


def member(owner: Any, name: str) -> Any:
    """Return an attribute or submodule of `owner`, or MISSING."""
    value = getattr(owner, name, MISSING)
    if value is MISSING and isinstance(owner, ModuleType) and hasattr(owner, "__path__"):
        return submodule(owner, name)
    return value


def submodule(package: ModuleType, name: str) -> Any:
    """Import and return a submodule of `package`, or MISSING."""
    path = f"{package.__name__}.{name}"
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        if error.name != path:
            raise
        return MISSING


def lookup(path: str) -> Any:
    """Return the object at a dotted path, importing on the way, or MISSING. `tf` is tf1compat."""
    root, *names = path.split(".")
    value = importlib.import_module("tf1compat" if root == "tf" else root)
    for name in names:
        if (value := member(value, name)) is MISSING:
            break
    return value


def find(path: str) -> Any:
    """Return the object at a dotted path that must exist."""
    if (value := lookup(path)) is MISSING:
        raise AttributeError(f"{path} does not exist")
    return value


class Facade(ModuleType):
    """A package whose names are `renames`, and then those of each of `sources` in turn."""

    def __init__(self, name: str, sources: Sequence[str], renames: Mapping[str, str]) -> None:
        super().__init__(name)
        self.__path__ = []
        self.__spec__ = ModuleSpec(name, None, is_package=True)
        self.__sources, self.__renames = sources, renames

    def _namespaces(self) -> Iterator[Any]:
        return (namespace for namespace in map(lookup, self.__sources) if namespace is not MISSING)

    def _resolve(self, name: str) -> Any:
        if name in self.__renames and (value := lookup(self.__renames[name])) is not MISSING:
            return value
        values = (getattr(namespace, name, MISSING) for namespace in self._namespaces())
        return next((value for value in values if value is not MISSING), MISSING)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [n for n in dir(self) if not n.startswith("_") and hasattr(self, n)]
        if name.startswith("__") or (value := self._resolve(name)) is MISSING:
            raise no_attribute(self.__name__, name)
        vars(self)[name] = value
        return value

    def __dir__(self) -> list[str]:
        listed = (getattr(namespace, "__all__", None) or dir(namespace) for namespace in self._namespaces())
        return sorted(set(self.__renames).union(*listed))


class _Substitute:
    """A loader that answers an import with an object made elsewhere, leaving its name and spec alone."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        sys.modules[placeholder.__name__] = self._make()


def spec_serving(name: str, make: Callable[[], Any]) -> ModuleSpec:
    """Return a spec under which importing `name` gives `make()`."""
    loader: Any = _Substitute(make)
    return ModuleSpec(name, loader, is_package=True)
