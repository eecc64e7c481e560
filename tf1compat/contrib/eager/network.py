"""`tfe.Network`: the container of `tf.layers` layers that preceded `tf.keras.Model`."""

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any

from tf1compat import ops, train
from tf1compat.graph.defaults import executing_eagerly, get_default_session
from tf1compat.layers.base import Layer


class Network(Layer):
    """A layer that owns the layers passed to `track_layer`, and prefixes their variables with its name."""

    def __init__(self, name: str | None = None) -> None:
        if isinstance(name, ops.VariableScope) or "/" in (name or ""):
            raise ValueError(f"A Network's name must be a string without slashes, not {name!r}.")
        super().__init__(name=name)
        self._layers: list[Layer] = []
        self._deferred_values: list[tuple[Any, Callable[[str], str]]] = []

    def track_layer[T: Layer](self, layer: T) -> T:
        """Add `layer` to the network, and return it."""
        if not hasattr(self, "_layers"):
            raise RuntimeError("Call Network.__init__ before track_layer.")
        if not isinstance(layer, Layer):
            raise TypeError(f"track_layer takes a tf.layers.Layer, not {type(layer).__name__}.")
        if layer not in self._layers:
            self._layers.append(layer)
        return layer

    @property
    def layers(self) -> list[Layer]:
        return self._layers

    def _list_sublayers(self) -> list[Any]:
        return self._layers

    def get_layer(self, name: str | None = None, index: int | None = None) -> Layer:
        """Return the tracked layer with this name or index."""
        if (name is None) == (index is None):
            raise ValueError("Pass exactly one of name and index.")
        for layer_index, layer in enumerate(self._layers):
            if layer_index == index or layer.name == name:
                return layer
        raise ValueError(f"The network has no layer {index if name is None else name!r}.")

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if not self._deferred_values:
            return super().__call__(inputs, *args, **kwargs)

        def create_and_restore(create: Callable[..., Any], **options: Any) -> Any:
            variable = create(**options)
            for reader, map_func in self._deferred_values:
                if reader.has_tensor(key := map_func(variable._shared_name)):
                    variable.assign(reader.get_tensor(key))
            return variable

        with ops.variable_creator_scope(create_and_restore):
            return super().__call__(inputs, *args, **kwargs)

    def _strip_scope(self, variable_name: str) -> str:
        return variable_name.removeprefix(self.scope_name + "/")


class Sequential(Network):
    """Applies layers and functions in order."""

    def __init__(self, layers_funcs: Iterable[Any] | None = None, name: str | None = None) -> None:
        super().__init__(name)
        self._steps: list[tuple[Any, bool]] = []  # each with whether it takes `training`
        for step in layers_funcs or ():
            self.add(step)

    def add(self, layer_func: Any) -> None:
        """Append a layer or a function."""
        if not callable(layer_func):
            raise TypeError(f"Sequential takes layers and functions, not {layer_func!r}.")
        function = self.track_layer(layer_func).call if isinstance(layer_func, Layer) else layer_func
        self._steps.append((layer_func, "training" in inspect.signature(function).parameters))

    def call(self, inputs: Any, training: Any = None) -> Any:  # type: ignore[override]
        for step, takes_training in self._steps:
            inputs = step(inputs, training=training) if takes_training and training is not None else step(inputs)
        return inputs


def _make_saver(network: Network, map_func: Callable[[str], str]) -> Any:
    return train.Saver({map_func(variable._shared_name): variable for variable in network.variables})


def save_network_checkpoint(
    network: Network, save_path: Any, global_step: Any = None, map_func: Callable[[str], str] | None = None
) -> str:
    """Save the network's variables, by default under names without the network's scope."""
    if not network.built:
        raise ValueError("The network has no variables to save until it is first called.")
    path = os.path.join(save_path, network.name) if os.path.isdir(save_path) else save_path
    saver = _make_saver(network, map_func or network._strip_scope)
    return saver.save(get_default_session(), path, global_step, write_meta_graph=False)


def restore_network_checkpoint(network: Network, save_path: Any, map_func: Callable[[str], str] | None = None) -> None:
    """Restore the network's variables; in eager mode, those that it creates later too."""
    path = os.path.join(save_path, network.name) if os.path.isdir(save_path) else save_path
    map_func = map_func or network._strip_scope
    if network.variables:
        _make_saver(network, map_func).restore(get_default_session(), path)
    if executing_eagerly():
        network._deferred_values.append((train.load_checkpoint(path), map_func))
    elif not network.built:
        raise NotImplementedError("In a graph, call the network before restore_network_checkpoint.")
