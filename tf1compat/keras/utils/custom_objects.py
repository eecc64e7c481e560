"""The program's own classes and functions, by name."""

from typing import Any

from tf1compat.keras.engine import naming


def get_custom_objects() -> dict[str, Any]:
    """Return the dictionary in which names of activations, initialisers, layers and the like are looked up first."""
    return naming.registered


CustomObjectScope = custom_object_scope = naming.custom_object_scope


def serialize_keras_object(instance: Any) -> Any:
    """Return an object's name or configuration."""
    return naming.serialize(instance)


def deserialize_keras_object(
    identifier: Any, module_objects: Any = None, custom_objects: Any = None, printable_module_name: str = "object"
) -> Any:
    """Return the object that a name or configuration stands for."""
    with custom_object_scope(custom_objects or {}):
        return naming.resolve(identifier, module_objects or {}, printable_module_name)
