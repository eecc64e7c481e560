"""Applying the table of shims to each module as it is imported."""

import functools
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tf1compat.launcher.facade import MISSING, Facade, find, lookup, spec_serving
from tf1compat.launcher.import_hook import put_first
from tf1compat.launcher.shims.callers import is_legacy_frame
from tf1compat.launcher.shims.table import SHIMS, Shim
from tf1compat.launcher.translation.origins import Origin, get_origin

used_shims: set[str] = set()
"""The removed modules, names and keywords that the program has used so far."""


def _restore_names(module: ModuleType, shim: Shim) -> None:
    fallback = vars(module).get("__getattr__")

    def resolve_name(name: str) -> Any:
        path = shim.names.get(name)
        if path is None and shim.inherits_from and not name.startswith("_") and name not in dir(module):
            path = f"{shim.inherits_from}.{name}"
        if path and (value := lookup(path)) is not MISSING:
            # A library that probes or star-imports another is not the program using a name.
            if is_legacy_frame(sys._getframe().f_back):
                used_shims.add(f"{module.__name__}.{name}")
                vars(module)[name] = value
            return value
        if fallback:
            return fallback(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = resolve_name


def _apply_shim(module: ModuleType, shim: Shim) -> None:
    if shim.moved_to is not None:  # what is left of a package may be a plain module
        vars(module).setdefault("__path__", [])
    if shim.names:
        _restore_names(module, shim)
    for path, replacement in shim.methods.items():
        *owner_names, name = path.split(".")
        owner = functools.reduce(getattr, owner_names, module)
        if not hasattr(owner, name):
            setattr(owner, name, find(replacement))
    if shim.adjust:
        find(shim.adjust)(module)


class _ShimmingLoader:
    """A module's own loader, followed by the module's shim."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _apply_shim(sys.modules[name], SHIMS[name])


def _create_substitute(name: str, shim: Shim) -> Facade:
    used_shims.add(name)
    return Facade(name, (shim.moved_to or "").split(), shim.names)


class _ShimFinder:
    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        shim = SHIMS.get(name)
        if shim is None or target is not None:  # a reloaded module keeps its shim
            return None
        others = (finder for finder in sys.meta_path if finder is not cls and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if spec is None and shim.moved_to is not None:
            return spec_serving(name, lambda: _create_substitute(name, shim))
        # A program's own module may have the name of a library, as `random.py` or `yaml.py`.
        is_own_module = spec and spec.has_location and "." not in name and spec.submodule_search_locations is None
        if spec and spec.loader and not (is_own_module and get_origin(str(spec.origin)) is Origin.PROGRAM):
            spec.loader = _ShimmingLoader(spec.loader)  # type: ignore[assignment]
        return spec


def install_shims() -> None:
    """Apply the shims of the modules that are imported already, and of the others when they are."""
    if _ShimFinder in sys.meta_path:
        return
    loaded_names = [name for name in SHIMS if sys.modules.get(name)]
    put_first(_ShimFinder)
    for name in loaded_names:
        _apply_shim(sys.modules[name], SHIMS[name])
