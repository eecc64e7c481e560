"""A functional model's topology as the dictionary that JSON and HDF5 files hold."""

import collections
from collections.abc import Callable
from typing import Any

from tf1compat.graph import nest
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.base_layer import Layer, call_parameters
from tf1compat.keras.engine.calls import Call, flatten_tensors
from tf1compat.keras.engine.functional import InputLayer, Route

Reference = list[Any]  # layer name, node index, tensor index, and for an input the call's keyword arguments


def number_calls(route: Route) -> dict[Call, int]:
    """Return each call's index among those of its layer that are in `route`."""
    members = set(route.calls)
    indices: dict[Call, int] = {}
    for layer in {id(call.layer): call.layer for call in route.calls}.values():
        calls = [call for call in layer._calls if call in members]
        indices.update({call: index for index, call in enumerate(calls, getattr(layer, "_first_node_index", 0))})
    return indices


def serialize_route(
    name: str, layers: list[Layer], route: Route, describe_layer: Callable[[Layer], dict[str, Any]] = naming.serialize
) -> dict[str, Any]:
    """Return the configuration of a functional model."""
    indices = number_calls(route)

    def refer(tensor: Any) -> Reference:
        if tensor not in route.producers:
            raise ValueError(f"Model {name} cannot be serialized: no layer produces {tensor!r}. Use a Lambda layer.")
        call = route.producers[tensor]
        position = next(index for index, output in enumerate(nest.flatten(call.outputs)) if output is tensor)
        return [call.layer.name, indices[call], position]

    def refer_all(tensors: Any, *suffix: Any) -> Any:
        nested = tensors if nest.is_sequence(tensors) else [tensors]
        return nest.map_structure(lambda tensor: [*refer(tensor), *suffix], nested)

    def describe_call(call: Call) -> Any:
        arguments = dict(zip(call_parameters(call.layer), call.args)) | call.kwargs
        return refer_all(call.inputs, nest.map_structure(lambda x: refer(x) if flatten_tensors(x) else x, arguments))

    entries = []
    for layer in layers:
        calls = [] if isinstance(layer, InputLayer) else [call for call in layer._calls if call in indices]
        entries.append({"name": layer.name, **describe_layer(layer), "inbound_nodes": [*map(describe_call, calls)]})
    return {"name": name, "layers": entries} | {
        "input_layers": refer_all(route.inputs),
        "output_layers": refer_all(route.outputs),
    }


def _is_reference(value: Any) -> bool:
    is_candidate = isinstance(value, list | tuple) and len(value) in (3, 4)
    return is_candidate and isinstance(value[0], str) and isinstance(value[1], int) and isinstance(value[2], int)


def _map_references(function: Callable[[Reference], Any], value: Any) -> Any:
    if _is_reference(value):
        return function(value)
    if isinstance(value, dict):
        return {key: _map_references(function, item) for key, item in value.items()}
    return [_map_references(function, item) for item in value] if isinstance(value, list | tuple) else value


class _NotReadyError(Exception):
    """A reference to a call that has not been made yet."""


def rebuild_route(
    config: dict[str, Any], create_layer: Callable[[dict[str, Any]], Layer]
) -> tuple[list[Layer], Any, Any]:
    """Create and call the layers of a configuration. Return them, with the model's inputs and outputs."""
    layers = {entry["name"]: create_layer(entry) for entry in config["layers"]}
    results = {name: [layer.output] if isinstance(layer, InputLayer) else [] for name, layer in layers.items()}
    pending = {entry["name"]: collections.deque(entry["inbound_nodes"]) for entry in config["layers"]}

    def look_up(reference: Reference) -> Any:
        name, node_index, tensor_index = reference[:3]
        if name not in layers:
            raise ValueError(f"The model's configuration refers to a layer {name!r} that it does not define.")
        index = max(node_index - getattr(layers[name], "_first_node_index", 0), 0)
        if index >= len(results[name]):
            raise _NotReadyError
        return nest.flatten(results[name][index])[tensor_index]

    def apply_layer(layer: Layer, node: Any) -> Any:
        references: list[Reference] = []
        _map_references(references.append, node)
        arguments = _map_references(look_up, references[0][3] or {}) if len(references[0]) > 3 else {}
        inputs = _map_references(look_up, node)
        return layer(inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs, **arguments)

    # A shared layer can come before the layers that its later calls need, so this may take several passes.
    while pending := {name: nodes for name, nodes in pending.items() if nodes}:
        has_progressed = False
        for name, nodes in pending.items():
            try:
                while nodes:
                    results[name].append(apply_layer(layers[name], nodes[0]))
                    nodes.popleft()
                    has_progressed = True
            except _NotReadyError:
                continue
        if not has_progressed:
            raise ValueError(f"The model's configuration has a cycle or a missing node at the layers {list(pending)}.")
    inputs, outputs = (_map_references(look_up, config[key]) for key in ("input_layers", "output_layers"))
    return list(layers.values()), inputs, outputs
