"""Layers to and from their configurations."""

from collections.abc import Callable, Mapping
from typing import Any

from tf1compat.keras import layers, models
from tf1compat.keras.engine import naming, op_layer


def serialize(layer: Any) -> dict[str, Any]:
    """Return a layer's class name and arguments."""
    return naming.serialize(layer)


def deserialize_layer(
    config: dict[str, Any], custom_objects: Mapping[str, Any] | None, adapt_class: Callable[[type], type]
) -> Any:
    """Return a new layer, of the class that `adapt_class` gives for a built-in one."""
    name = str(config.get("class_name"))
    canonical = {"BatchNormalizationV1": "BatchNormalization", "Functional": "Model", "Network": "Model"}.get(
        name, name
    )
    builtin = next((getattr(m, canonical) for m in (layers, models, op_layer) if hasattr(m, canonical)), None)
    is_layer = isinstance(builtin, type) and issubclass(builtin, layers.Layer)
    with naming.custom_object_scope(custom_objects or {}):
        return naming.resolve(config, {name: adapt_class(builtin)} if builtin and is_layer else {}, "layer")


def deserialize(config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Any:
    """Return a new layer from what `serialize` gave."""
    return deserialize_layer(config, custom_objects, layers.Layer._adapt_class)
