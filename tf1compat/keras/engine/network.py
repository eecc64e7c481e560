"""Layers joined into a model, by a subclass's `call` or by the route from inputs to outputs."""

import collections
from collections.abc import Callable, Mapping
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine import network_config, state
from tf1compat.keras.engine.base_layer import Layer, is_inside_call, is_shape_list
from tf1compat.keras.engine.calls import (
    Call,
    find_dependent_ops,
    flatten_tensors,
    get_call,
    get_mask,
    unwrap_convertible,
)
from tf1compat.keras.engine.functional import InputLayer, Route, create_input
from tf1compat.keras.engine.op_layer import AddLoss, AddMetric
from tf1compat.keras.engine.summary import print_summary
from tf1compat.keras.engine.weights import as_list, deduplicate, get_op


def unwrap_single(tensors: Any) -> Any:
    """Return the item of a list of one, and anything else as it is."""
    return tensors[0] if isinstance(tensors, list) and len(tensors) == 1 else tensors


class Network(Layer):
    """The structure of a model. `Model` adds training and files."""

    supports_masking = True
    inputs: Any = None
    outputs: Any = None
    input_names: Any = None
    output_names: Any = None
    _route: Route | None = None
    _definition: Call | None = None  # the inputs and outputs of the model itself, whatever else it is called on
    _is_building = False

    def __init__(self, inputs: Any = None, outputs: Any = None, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)
        if inputs is not None:
            self._connect(Route(unwrap_single(inputs), unwrap_single(outputs)))

    def _connect(self, route: Route) -> None:
        layers = route.sort_layers()
        for name, count in collections.Counter(layer.name for layer in layers).items():
            if count > 1:
                raise ValueError(f'The name "{name}" is used {count} times in the model. Layer names must be unique.')
        self._route, self._layers = route, layers
        self._define(route.inputs, route.outputs)
        self.input_names = [_get_producer_name(tensor) for tensor in self.inputs]
        names = [_get_producer_name(tensor) for tensor in self.outputs]
        self.output_names = self._disambiguate_output_names(names)

    def _disambiguate_output_names(self, names: list[str]) -> list[str]:
        unique: list[str] = []
        for name in names:
            candidates = (f"{name}_{index}" if index else name for index in range(len(names) + 1))
            unique.append(next(candidate for candidate in candidates if candidate not in unique))
        return unique

    def _define(self, inputs: Any, outputs: Any) -> None:
        self._definition, self.built = Call(self, inputs, (), {}, outputs), True
        self.inputs, self.outputs = nest.flatten(inputs), nest.flatten(outputs)

    @classmethod
    def _create_input(cls, batch_shape: Any = None, tensor: Any = None, **options: Any) -> Tensor:
        return create_input(cls._adapt_class(InputLayer), None, tensor, batch_shape=batch_shape, **options)

    @property
    def _is_graph_network(self) -> bool:
        return self._route is not None

    @property
    def _first_node_index(self) -> int:
        """The index that model files give to the first call of this model."""
        return int(self._is_graph_network)

    @property
    def _inbound_nodes(self) -> list[Call]:
        return [self._definition, *self._calls] if self._route and self._definition else self._calls

    # Calling

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._route is None:
            raise NotImplementedError(f"{type(self).__name__} subclasses Model, so it must define `call`.")
        if isinstance(inputs, dict) and not isinstance(self._route.inputs, dict):
            inputs = [inputs[name] for name in self.input_names]
        tensors = nest.flatten(inputs)
        if len(tensors) != len(self.inputs):
            raise ValueError(f"Model {self.name} takes {len(self.inputs)} inputs, but was given {len(tensors)}.")
        masks = [None] * len(tensors) if mask is None else nest.flatten(mask)
        return self._route.replay([_conform(*group) for group in zip(tensors, self.inputs, masks)])

    def _mask_outputs(self, inputs: Any, mask: Any) -> Any:
        # The inner layers have attached their masks already.
        return None if type(self).compute_mask is Network.compute_mask else self.compute_mask(inputs, mask)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return nest.map_structure(get_mask, self.call(inputs, mask=mask)) if self._route else None

    def _build_once(self, inputs: Any) -> None:
        self._is_building = True
        super()._build_once(inputs)

    @state.in_symbolic_graph
    def build(self, input_shape: Any) -> None:
        """Make the variables, by calling the model on placeholders unless a call is under way."""
        if not self.built and not self._is_building:
            shapes = input_shape if is_shape_list(input_shape) else [input_shape]
            inputs = [ops.placeholder(self.dtype or state.floatx(), shape) for shape in shapes]
            self.call(inputs if shapes is input_shape else inputs[0])
        self.built = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        if self._route is None:
            return super().compute_output_shape(input_shape)
        shapes = dict(zip(self.inputs, input_shape if is_shape_list(input_shape) else [input_shape]))

        def get_shapes(tensors: Any) -> Any:
            return nest.map_structure(lambda tensor: shapes.get(tensor, tensor.shape), tensors)

        for call in self._route.calls:
            if not isinstance(call.layer, InputLayer):
                result = call.layer.compute_output_shape(get_shapes(call.inputs))
                shapes.update(zip(nest.flatten(call.outputs), result if is_shape_list(result) else [result]))
        return get_shapes(self._route.outputs)

    # Layers and their state

    @property
    def layers(self) -> list[Layer]:
        return self._list_sublayers()

    def get_layer(self, name: str | None = None, index: int | None = None) -> Layer:
        """Return a layer by its position or name."""
        layers = self.layers
        for position, layer in enumerate(layers):
            if layer.name == name if index is None else index in (position, position - len(layers)):
                return layer
        raise ValueError(f"No such layer: {name if index is None else index}")

    def _order_weights(self, own: list[Any], nested: list[Any]) -> list[Any]:
        return deduplicate(nested + own)

    @property
    def weights(self) -> list[Any]:
        return deduplicate(self._gather("weights") + self._list_own_weights(True) + self._list_own_weights(False))

    @property
    def stateful(self) -> bool:  # type: ignore[override]
        return any(layer.stateful for layer in self._list_family() if not isinstance(layer, Network))

    @property
    def state_updates(self) -> list[Any]:
        """The updates of stateful layers, which run in inference too."""
        layers = [layer for layer in self._list_family() if not isinstance(layer, Network) and layer.stateful]
        return deduplicate(update for layer in layers for update in layer.updates)

    def reset_states(self) -> None:
        """Zero the states of the stateful layers."""
        for layer in self.layers:
            if layer.stateful and hasattr(layer, "reset_states"):
                layer.reset_states()

    def _get_graph(self) -> Graph:
        return unwrap_convertible(self.outputs[0]).graph

    def _select_computable(self, items: list[Any]) -> list[Any]:
        """Return the losses or updates of this model's own inputs, without those of its layers' other calls."""
        if not items:
            return []
        graph = self._get_graph()
        own_inputs = set(self.inputs)
        with graph.as_default():
            other_inputs = [tensor for tensor in state.graph_state().inputs if tensor not in own_inputs]
        placeholders = [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]
        own = find_dependent_ops(self.inputs)
        foreign = find_dependent_ops(tensor for tensor in other_inputs if get_op(tensor) not in own)
        unfed = find_dependent_ops(placeholders)
        candidates = [(item, get_op(item)) for item in items]
        return [
            item
            for item, op in candidates
            if op.graph is graph and op not in foreign and (op in own or op not in unfed)
        ]

    def _can_insert_layer(self, tensor: Any) -> bool:
        is_symbolic = self._route is not None and isinstance(tensor, Tensor) and not is_inside_call()
        return is_symbolic and tensor.op in find_dependent_ops(self.inputs)

    def _insert_layer(self, layer: Layer, tensor: Tensor) -> None:
        """Extend the route to `tensor`, so that other calls of this model compute it too."""
        assert self._route is not None
        previous = self._layers
        self._route = Route(self._route.inputs, self._route.outputs, (*self._route.side_outputs, layer(tensor)))
        self._layers = deduplicate(previous + self._route.sort_layers())

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        for loss in as_list(losses):
            if self._can_insert_layer(loss):
                self._insert_layer(AddLoss(), loss)
            else:
                super().add_loss(loss, inputs)

    def add_metric(self, value: Any, aggregation: str | None = None, name: str | None = None) -> None:
        if self._can_insert_layer(value) and not hasattr(value, "_metric_obj"):
            self._insert_layer(AddMetric(aggregation, name), value)
        else:
            super().add_metric(value, aggregation, name)

    # Descriptions

    def get_config(self) -> dict[str, Any]:
        if self._route is None:
            raise NotImplementedError(f"{type(self).__name__} subclasses Model, so it has no configuration to save.")
        return network_config.serialize_route(self.name, self._layers, self._route)

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Mapping[str, Any] | None = None) -> Any:
        """Return a new model, with new weights, from what `get_config` returned."""
        parts = network_config.rebuild_route(config, lambda entry: cls._deserialize_layer(entry, custom_objects))
        return cls._assemble(*parts, config.get("name"))

    @classmethod
    def _assemble(cls, layers: list[Layer], inputs: Any, outputs: Any, name: str | None) -> Any:
        model = cls(inputs=inputs, outputs=outputs, name=name)
        assert model._route is not None
        side_outputs = tuple(layer.output for layer in layers if isinstance(layer, AddLoss | AddMetric))
        if side_outputs:
            model._route = Route(model._route.inputs, model._route.outputs, side_outputs)
            model._layers = layers
        return model

    def summary(
        self, line_length: int | None = None, positions: Any = None, print_fn: Callable[[str], Any] | None = None
    ) -> None:
        """Print each layer's output shape and number of parameters."""
        if not self.built:
            raise ValueError(f"Model {self.name} is not built: call build() or fit(), or give it an input_shape.")
        print_summary(self, line_length, positions, print_fn)

    def _format_title(self) -> list[str]:
        return [f'Model: "{self.name}"']


def _get_producer_name(tensor: Any) -> str:
    call = get_call(tensor)
    return call.layer.name if call else tensor.op.name


def _conform(tensor: Any, reference: Any, mask: Any) -> Any:
    """Return `tensor` with the dtype of the model's input `reference`, and with `mask` attached."""
    if flatten_tensors(tensor) and tensor.dtype != reference.dtype:
        tensor = ops.cast(tensor, reference.dtype)
    if mask is not None:
        tensor._keras_mask = mask
    return tensor
