"""Serves `import keras` where no Keras for TensorFlow 1 is installed, and the two packages that came with TF 1.15."""

import functools
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from tf1compat.launcher.facade import Facade, spec_serving, submodule
from tf1compat.launcher.import_hook import put_first, spec_through_parent
from tf1compat.launcher.keras_paths import ModuleTable, list_keras_modules

_COMPANIONS = {"keras_applications": "applications", "keras_preprocessing": "preprocessing"}


@functools.cache
def _load_table() -> ModuleTable:
    modules = list_keras_modules(is_standalone=True)
    table = {f"keras.{path}".rstrip("."): entry for path, entry in modules.items()}
    for package, prefix in _COMPANIONS.items():
        table |= {
            package + path.removeprefix(prefix): entry for path, entry in modules.items() if path.startswith(prefix)
        }
    return table


class _KerasModule(Facade):
    """One row of the table of Keras's paths."""

    def __init__(self, name: str) -> None:
        super().__init__(name, *_load_table()[name])
        if "." not in name:
            from tf1compat import standalone_keras

            self.__version__ = standalone_keras.__version__

    def _resolve(self, name: str) -> Any:
        is_submodule = f"{self.__name__}.{name}" in _load_table()
        return submodule(self, name) if is_submodule else super()._resolve(name)

    def __dir__(self) -> list[str]:
        children = (path.rpartition(".") for path in _load_table())
        return sorted({*super().__dir__(), *(name for parent, _, name in children if parent == self.__name__)})


class _MergeModule(_KerasModule):
    """Until Keras 2.1, `keras.layers.merge` was a function as well."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.merge_inputs(*args, **kwargs)


def _is_installed(name: str) -> bool:
    """Tell whether the search path has a package of this name that can run on TensorFlow 1."""
    spec = PathFinder.find_spec(name)
    if spec is None or spec.origin is None:  # A directory without __init__.py is no package.
        return False
    directory = Path(spec.origin).parent
    is_keras_release = name == "keras" and any((directory / part).is_dir() for part in ("src", "layers"))
    return (
        not (spec.submodule_search_locations and is_keras_release)
        or (directory / "backend/tensorflow_backend.py").exists()
    )


class _KerasFinder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package != "keras" and package not in _COMPANIONS:
            return None
        if _is_installed(name) if name == package else not isinstance(sys.modules.get(package), _KerasModule):
            return None
        if name not in _load_table():
            return spec_through_parent(name)
        return spec_serving(name, lambda: (_MergeModule if name == "keras.layers.merge" else _KerasModule)(name))


def serve_keras() -> None:
    """Answer a later `import keras` with our own, unless Keras 2.3 or earlier is installed."""
    put_first(_KerasFinder)
