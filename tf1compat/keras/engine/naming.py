"""Turning the names and configurations that Keras accepts into objects."""

import contextlib
import inspect
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

registered: dict[str, Any] = {}  # users' own classes and functions, which go before ours


class ModuleNames:
    """The attributes of a module whose exports load on first use, as the table that `resolve` takes."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def get(self, name: str) -> Any:
        """Return the attribute, or None."""
        return getattr(self._module, name, None)


@contextlib.contextmanager
def custom_object_scope(*args: Mapping[str, Any]) -> Iterator[None]:
    """Add to `get_custom_objects()` for a block."""
    previous = registered.copy()
    try:
        for objects in args:
            registered.update(objects)
        yield
    finally:
        registered.clear()
        registered.update(previous)


def resolve(identifier: Any, known: Mapping[str, Any] | ModuleNames, kind: str, factories: bool = False) -> Any:
    """Return the `kind` of object that a name, a configuration, a callable or None stands for."""
    if identifier is None or callable(identifier):
        return identifier
    name, config = identifier, None
    if isinstance(identifier, dict):
        if not {"class_name", "config"} <= identifier.keys():
            raise ValueError(f"Improper config format for a {kind}: expected 'class_name' and 'config' in {identifier}")
        name, config = identifier["class_name"], identifier["config"]
    target = registered.get(name, known.get(name)) if isinstance(name, str) else None
    if not callable(target):
        raise ValueError(f"Unknown {kind}: {name}")
    if config is not None and hasattr(target, "from_config"):
        if "custom_objects" in inspect.signature(target.from_config).parameters:
            return target.from_config(config, custom_objects=registered.copy())
        return target.from_config(config)
    if config is None and name in registered and not inspect.isclass(target):
        return target
    return target(**config or {}) if factories or inspect.isclass(target) else target


def serialize(instance: Any) -> Any:
    """Return the name or configuration that `resolve` turns back into `instance`."""
    if hasattr(instance, "get_config") and not inspect.isclass(instance):
        return {"class_name": type(instance).__name__, "config": instance.get_config()}
    if instance is None or isinstance(instance, str):
        return instance
    if not hasattr(instance, "__name__"):
        raise ValueError(f"Cannot serialize {instance!r}: it has neither get_config nor __name__.")
    return instance.__name__


def custom(identifier: Any, custom_objects: Mapping[str, Any] | None) -> Any:
    """Return the user's own object that a name or configuration stands for, or None."""
    name = identifier["class_name"] if isinstance(identifier, dict) else identifier
    if not custom_objects or name not in custom_objects:
        return None
    with custom_object_scope(custom_objects):
        return resolve(identifier, {}, "object")
