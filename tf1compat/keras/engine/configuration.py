"""A layer's constructor arguments: from names to objects, and back into the dictionary that model files hold."""

import inspect
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tf1compat.keras import activations, constraints, initializers, regularizers
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.state import checked_data_format

if TYPE_CHECKING:
    from tf1compat.keras.engine.base_layer import Layer

# The last word of a parameter's name tells what it holds.
_MODULES: dict[str, ModuleType] = {
    "activation": activations,
    "initializer": initializers,
    "regularizer": regularizers,
    "constraint": constraints,
}
_BASE_PARAMETERS = ("self", "args", "kwargs", "name", "trainable", "dtype", "dynamic")
_MISSING = object()


def resolve_argument(name: str, value: Any) -> Any:
    """Return the object that the argument `name` stands for."""
    kind = name.rpartition("_")[2]
    if kind == "format":
        return checked_data_format(value)
    return _MODULES[kind].get(value) if kind in _MODULES else value


def is_builtin(cls: type) -> bool:
    """Tell whether a class is ours, rather than the program's."""
    return cls.__module__.startswith("tf1compat.")


def find_builtin_class(layer_class: type) -> type:
    """Return the nearest of our classes among the ancestors, passing over standalone Keras's adapters."""
    return next(cls for cls in layer_class.__mro__ if is_builtin(cls) and not vars(cls).get("_is_adapter"))


def list_parameters(cls: type) -> list[str]:
    """Return the constructor parameters of `cls` that the base layer does not have."""
    return [name for name in inspect.signature(cls.__init__).parameters if name not in _BASE_PARAMETERS]  # type: ignore[misc]


def get_layer_config(layer: Layer) -> dict[str, Any]:
    """Return the base layer's arguments, and the current values of those of the nearest built-in class."""
    config = {"name": layer.name, "trainable": layer.trainable}
    if layer._batch_input_shape is not None:
        config["batch_input_shape"] = layer._batch_input_shape
    config["dtype"] = layer.dtype
    for name in (*list_parameters(find_builtin_class(type(layer))), *layer._extra_config_keys):
        if name in layer._omitted_config_keys:
            continue
        value = getattr(layer, name, getattr(layer, f"_{name}", _MISSING))  # tf.nn's cells keep `_num_units`.
        if value is not _MISSING:
            is_object = name.rpartition("_")[2] in _MODULES or hasattr(value, "get_config")
            config[name] = naming.serialize(value) if is_object else value
    return config
