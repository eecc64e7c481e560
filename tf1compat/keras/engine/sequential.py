"""`Sequential`: a model whose layers are applied one after another."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tf1compat.graph import nest
from tf1compat.graph.defaults import executing_eagerly
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine import naming, state
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.calls import get_call
from tf1compat.keras.engine.functional import InputLayer, Route
from tf1compat.keras.engine.model import Model
from tf1compat.keras.engine.network import Network


def _find_input_settings(layer: Layer) -> tuple[Any, Any]:
    """Return the batch shape and the dtype that a first layer was told to expect."""
    while isinstance(layer, Network) and layer._is_graph_network:
        layer = layer._layers[0]
    return layer._batch_input_shape, layer.dtype


class Sequential(Model):
    """Layers applied one after another."""

    _build_input_shape: Any = None

    def __init__(self, layers: Iterable[Any] | None = None, name: str | None = None) -> None:
        super().__init__(name=name)
        self._layers = []  # The first is the InputLayer, if the input's shape is known.
        for layer in layers or ():
            self.add(layer)

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in self._layers if not isinstance(layer, InputLayer)]

    def add(self, layer: Any) -> None:
        """Append a layer. If the input's shape is known, its variables are made now."""
        if (call := get_call(layer)) and isinstance(call.layer, InputLayer):
            layer = call.layer
        if not isinstance(layer, Layer):
            raise TypeError(f"Sequential takes instances of Layer, got {layer!r}.")
        if isinstance(layer, InputLayer):
            self._layers.append(layer)
            self._connect_chain(layer.output)
            return
        batch_shape, dtype = _find_input_settings(layer)
        if not self._layers and batch_shape:
            self.add(self._create_input(batch_shape, dtype=dtype, name=f"{layer.name}_input"))
        output = layer(self.outputs[0]) if self._route else None
        if len(nest.flatten(output)) != 1:
            raise TypeError(f"Layer {layer.name} has several outputs, so it needs the functional API, not Sequential.")
        self._layers.append(layer)
        if self._route:
            self._connect_chain(output)
        else:
            self.built, self._definition = False, None

    def _connect_chain(self, output: Any) -> None:
        layers = self._layers
        self._connect(Route(layers[0].output, output))
        self._layers = layers  # A layer may be in the stack twice.

    def pop(self) -> None:
        """Remove the last layer."""
        if not self.layers:
            raise TypeError(f"Model {self.name} has no layers.")
        self._layers.pop()
        if self._route:
            self._connect_chain(self._route.producers[self.outputs[0]].inputs)

    def build(self, input_shape: Any = None) -> None:
        if self._route is None and not self._is_building:
            if input_shape is None:
                raise ValueError(f"Model {self.name} needs an `input_shape` to be built.")
            self._build_input_shape = tuple(TensorShape(input_shape).as_list())
            super().build(self._build_input_shape)
        self.built = True

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._route and (self._route.side_outputs or not executing_eagerly()):
            return super().call(inputs, training, mask)
        for layer in self.layers:
            inputs = layer(inputs)
        return inputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        for layer in self.layers:
            input_shape = layer.compute_output_shape(input_shape)
        return input_shape

    def _choose_input_dtype(self, dtype: Any) -> Any:
        is_numeric = dtype != "string" and hasattr(self.layers[0], "kernel_initializer")
        return self.layers[0].dtype or state.floatx() if is_numeric else dtype

    def predict_proba(self, x: Any, batch_size: int = 32, verbose: int = 0) -> np.ndarray:
        """Return the outputs, which the last layer should have made probabilities."""
        return self.predict(x, batch_size, verbose)

    def predict_classes(self, x: Any, batch_size: int = 32, verbose: int = 0) -> np.ndarray:
        """Return the most probable class of each sample."""
        scores = self.predict(x, batch_size, verbose)
        return scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")

    def get_config(self) -> dict[str, Any]:
        entries = [naming.serialize(layer) for layer in self.layers]
        if self._route and entries:
            first, input_layer = entries[0]["config"], self._layers[0]
            if isinstance(self.layers[0], Network):
                if not self.layers[0]._is_graph_network:
                    entries.insert(0, naming.serialize(input_layer))
            elif "batch_input_shape" not in first:
                first["batch_input_shape"] = input_layer._batch_input_shape
        config = {"name": self.name, "layers": entries}
        return config | ({"build_input_shape": self._build_input_shape} if self._build_input_shape else {})

    @classmethod
    def from_config(cls, config: Any, custom_objects: Mapping[str, Any] | None = None) -> Any:
        config = {"layers": config} if isinstance(config, list) else config  # Before Keras 2.2.3 it was a list.
        layers = [cls._deserialize_layer(entry, custom_objects) for entry in config["layers"]]
        model = cls(layers, name=config.get("name"))
        if not model.inputs and config.get("build_input_shape"):
            model.build(config["build_input_shape"])
        return model
