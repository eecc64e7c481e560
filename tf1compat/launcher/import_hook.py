"""The meta-path finders that serve `tensorflow.a.b` as `tf1compat.a.b`, and the private paths."""

import functools
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import tf1compat
from tf1compat.exports import NOT_PROVIDED
from tf1compat.launcher.facade import MISSING, Facade, spec_serving, submodule

_WITH_GENERATED_OPS = (
    "array_ops",
    "data_flow_ops",
    "io_ops",
    "math_ops",
    "nn_ops",
    "resource_variable_ops",
    "state_ops",
)


@functools.cache
def _table() -> dict[str, Any]:
    from tf1compat.launcher.private_paths import load_private_modules

    return load_private_modules()


class _PrivateModule(Facade):
    """One row of the table of private paths."""

    def __init__(self, name: str) -> None:
        super().__init__(name, _table()[name].sources, _table()[name].renames)
        if name.endswith("_pb2"):
            from tf1compat.formats.messages import register_schema_alias

            path = name.removeprefix("tf1compat.").removesuffix("_pb2").replace(".", "/")
            self.DESCRIPTOR = register_schema_alias(f"tensorflow/{path}.proto")

    def _resolve(self, name: str) -> Any:
        value = super()._resolve(name)
        # In TF a function often hides the module that defines it, as arg_scope does.
        if f"{self.__name__}.{name}" in _table() and (value is MISSING or isinstance(value, ModuleType)):
            return submodule(self, name)
        module = self.__name__.rpartition(".")[2]
        if module.startswith(("gen_", "training_ops")) or (value is MISSING and module in _WITH_GENERATED_OPS):
            op_type = _op_types().get(name.replace("_", ""))
            return getattr(tf1compat.raw_ops, op_type, value) if op_type else value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing a submodule binds it here, which must not hide that function.
        if not isinstance(value, _PrivateModule):
            super().__setattr__(name, value)


@functools.cache
def _op_types() -> dict[str, str]:
    """Map each op type's letters, in lower case, to the type. Snake case only adds underscores to them."""
    from tf1compat.graph.signatures import load_signature_table

    return {op_type.lower(): op_type for op_type in load_signature_table()}


def spec_through_parent(name: str) -> ModuleSpec | None:
    """Serve `a.b` as the module that `a`, under its real name, knows as `b`."""
    parent_name, _, child = name.rpartition(".")
    parent = sys.modules[parent_name]
    module = getattr(parent, child, MISSING)
    if not isinstance(module, ModuleType):
        module = submodule(parent, child)
    if module is MISSING:
        # Not None: the finders after this one would search the real package's folder.
        raise ModuleNotFoundError(f"No module named '{name}': {NOT_PROVIDED}", name=name)
    return spec_serving(name, lambda: module)


class _OwnPathFinder:
    """Serves the paths under `tf1compat` that have no file: private ones, and those through an alias."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("tf1compat."):
            return None
        parent = name.rpartition(".")[0]
        if getattr(sys.modules.get(parent), "__name__", parent) != parent:
            return spec_through_parent(name)
        # Loading the table would slow every program's start, so the name is checked first.
        parts = name.split(".")
        may_be_private = parts[1] == "core" or not {"python", "learn", "graph_editor", "lookup_ops"}.isdisjoint(parts)
        if not may_be_private or name not in _table():
            return None
        return spec_serving(name, lambda: _PrivateModule(name))


class _TensorFlowFinder:
    """Serves `tensorflow` and everything under it."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name == "tensorflow":
            return spec_serving(name, lambda: tf1compat)
        return spec_through_parent(name) if name.startswith("tensorflow.") else None


def put_first(finder: Any) -> None:
    """Put a finder ahead of Python's own, once."""
    if finder not in sys.meta_path:
        sys.meta_path.insert(0, finder)


def serve_own_paths() -> None:
    """Make `tf1compat.python.ops` and `tf1compat.compat.v1.train` importable. No other package is touched."""
    put_first(_OwnPathFinder)


def replace_with_private_module(name: str) -> None:
    """Make the module now being imported as `name` the table's row of that name."""
    serve_own_paths()
    sys.modules[name] = _PrivateModule(name)


def serve_tensorflow() -> None:
    """Answer every later `import tensorflow` with tf1compat."""
    if sys.modules.get("tensorflow", tf1compat) is not tf1compat:
        raise RuntimeError(
            "TensorFlow is imported already: call tf1compat.install() first, after restarting the interpreter"
        )
    serve_own_paths()
    put_first(_TensorFlowFinder)
