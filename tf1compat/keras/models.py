"""`tf.keras.models`."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from tf1compat.graph import nest
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.calls import get_call
from tf1compat.keras.engine.functional import Input, InputLayer
from tf1compat.keras.engine.model import Model
from tf1compat.keras.engine.network_config import rebuild_route, serialize_route
from tf1compat.keras.engine.sequential import Sequential
from tf1compat.keras.saving import hdf5, text

CustomObjects = Mapping[str, Any] | None


class ModelLoader:
    """The functions that make a model from a description, for one family of layer classes."""

    def __init__(self, model_class: type[Model]) -> None:
        self._model_class = model_class

    def model_from_config(self, config: Any, custom_objects: CustomObjects = None) -> Any:
        """Return a new, uncompiled model from a class name and a configuration."""
        if not isinstance(config, dict):
            raise TypeError(f"model_from_config takes a dictionary, got {type(config).__name__}.")
        return self._model_class._deserialize_layer(config, custom_objects)

    def model_from_json(self, json_string: str | bytes, custom_objects: CustomObjects = None) -> Any:
        """Return a new, uncompiled model from what `to_json` returned."""
        encoded = json_string.encode() if isinstance(json_string, str) else json_string  # Bytes may start with a BOM.
        return self.model_from_config(json.loads(encoded), custom_objects)

    def model_from_yaml(self, yaml_string: Any, custom_objects: CustomObjects = None) -> Any:
        """Return a new, uncompiled model from what `to_yaml` returned."""
        return self.model_from_config(text.decode_yaml(yaml_string), custom_objects)

    def load_model(self, filepath: Any, custom_objects: CustomObjects = None, compile: bool = True) -> Any:
        """Return the model that `save` wrote, with its weights and its optimizer's state."""
        if isinstance(filepath, str | os.PathLike) and os.path.isdir(filepath):
            from tf1compat.keras.saving.saved_model import load_from_saved_model

            return load_from_saved_model(filepath, custom_objects)
        return hdf5.load_model(self._model_class, filepath, custom_objects, compile)


_loader = ModelLoader(Model)
load_model, model_from_config = _loader.load_model, _loader.model_from_config
model_from_json, model_from_yaml = _loader.model_from_json, _loader.model_from_yaml


def save_model(
    model: Model,
    filepath: Any,
    overwrite: bool = True,
    include_optimizer: bool = True,
    save_format: str | None = None,
    signatures: Any = None,
) -> None:
    """Write a model's configuration, weights and optimizer state."""
    Model.save(model, filepath, overwrite, include_optimizer, save_format, signatures)


def clone_model(model: Model, input_tensors: Any = None, clone_function: Callable[[Layer], Layer] | None = None) -> Any:
    """Return a model of the same structure, with new layers and new weights."""
    clone_function = clone_function or Layer._clone
    tensors = [] if input_tensors is None else nest.flatten(input_tensors)

    def create_input_layer(original: Layer, tensor: Any) -> Layer:
        if tensor is None:
            return original._clone()
        call = get_call(tensor)
        is_input = call is not None and isinstance(call.layer, InputLayer)
        return (
            call.layer if call and is_input else model._adapt_class(InputLayer)(input_tensor=tensor, name=original.name)
        )

    if isinstance(model, Sequential):
        first = model._layers[:1] if model._route or tensors else []
        layers: list[Any] = [create_input_layer(layer, next(iter(tensors), None)) for layer in first if model._route]
        layers = layers or [model._create_input(tensor=tensor) for tensor in tensors]
        return model._adapt_class(Sequential)(layers + [*map(clone_function, model.layers)], model.name)
    if model._route is None:
        raise ValueError(f"{type(model).__name__} subclasses Model, so it cannot be cloned.")
    tensor_by_name = dict(zip(model.input_names, tensors))

    def create_layer(entry: dict[str, Any]) -> Layer:
        layer = entry["layer"]
        if isinstance(layer, InputLayer):
            return create_input_layer(layer, tensor_by_name.get(layer.name))
        return clone_function(layer)

    config = serialize_route(model.name, model._layers, model._route, lambda layer: {"layer": layer})
    return model._adapt_class(Model)._assemble(*rebuild_route(config, create_layer), model.name)


__all__ = [
    "Input",
    "Model",
    "Sequential",
    "clone_model",
    "load_model",
    "model_from_config",
    "model_from_json",
    "model_from_yaml",
    "save_model",
]
