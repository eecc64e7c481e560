"""The base of every layer. `tf.layers.Layer` adds variable scopes and collections to it."""

import functools
import inspect
import threading
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from tf1compat import ops
from tf1compat.autograph.conversion import convert_if_enabled
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly, executing_eagerly_outside_functions, name_scope
from tf1compat.graph.graphs import Graph
from tf1compat.graph.naming import snake_case
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine import configuration, naming, state
from tf1compat.keras.engine.calls import Call, flatten_tensors, get_mask
from tf1compat.keras.engine.input_spec import check_inputs
from tf1compat.keras.engine.weights import WeightOwner


class _Enclosing(threading.local):
    training: Any = None  # as given to the layer whose `call` is running
    depth = 0  # how many calls are running
    outermost_count = 0  # how many calls have started outside any other


_enclosing = _Enclosing()


@functools.lru_cache(maxsize=1024)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def call_parameters(layer: Any) -> tuple[str, ...]:
    """Return the names of the parameters of a layer's `call` after the inputs."""
    if inspect.ismethod(layer.call):
        return _parameters(layer.call.__func__)[2:]
    return _parameters(layer.call)[1:]


def is_inside_call() -> bool:
    """Tell whether some layer's `call` is running in this thread."""
    return _enclosing.depth > 0


def is_shape_list(shapes: Any) -> bool:
    """Tell whether `shapes` holds several shapes, rather than the sizes of one."""
    is_sequence = isinstance(shapes, list | tuple) and len(shapes) > 0
    return is_sequence and isinstance(shapes[0], list | tuple | TensorShape)


def _as_tensor(value: Any) -> Any:
    return ops.convert_to_tensor(value) if isinstance(value, np.ndarray | float | int) else value


class Layer(WeightOwner):
    """A callable that makes its variables on first use. Subclasses define `build` and `call`."""

    input_spec: Any = None
    supports_masking = False
    activity_regularizer: Any = None
    _initial_weights: Any = None
    _batch_input_shape: Any = None
    _dynamic = False
    # Keys that get_config() has besides the constructor's parameters, and parameters that it lacks.
    _extra_config_keys: tuple[str, ...] = ()
    _omitted_config_keys: tuple[str, ...] = ()
    _layer_config_keys: tuple[str, ...] = ()  # those that hold layers
    _calls: list[Call]
    _outbound_calls: list[Call]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        layer = super().__new__(cls)
        layer._calls, layer._outbound_calls = [], []
        return layer

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        dynamic: bool = False,
        **kwargs: Any,
    ) -> None:
        self.activity_regularizer = self._resolve_argument("regularizer", kwargs.pop("activity_regularizer", None))
        self._initial_weights = kwargs.pop("weights", None)
        shape, batch_size = kwargs.pop("input_shape", None), kwargs.pop("batch_size", None)
        batch_shape = kwargs.pop("batch_input_shape", None if shape is None else (batch_size, *shape))
        self._batch_input_shape = None if batch_shape is None else tuple(TensorShape(batch_shape).as_list())
        kwargs.pop("autocast", None)  # It acts only under TF 2's dtype policies.
        if kwargs:
            raise TypeError(f"{type(self).__name__} does not take the keyword {next(iter(kwargs))!r}.")
        self._trainable, self._dynamic = trainable, dynamic
        self._dtype = None if dtype is None else dtypes.as_dtype(dtype).name
        self._name = name or self._default_name()

    def _default_name(self) -> str:
        base = snake_case(type(self).__name__)
        count = state.get_uid(base) - 1
        return f"{base}_{count}" if count else base

    @property
    def dynamic(self) -> bool:
        return any(getattr(layer, "_dynamic", False) for layer in self._list_family())

    # Where standalone Keras differs

    @classmethod
    def _adapt_class[T](cls, layer_class: type[T]) -> type[T]:
        """Return the class to instantiate when this layer needs an inner layer of `layer_class`."""
        return layer_class

    def _present_shape(self, shape: TensorShape) -> Any:
        """Return a shape in the form that `build` receives."""
        return shape

    def _get_shape(self, tensor: Any) -> Any:
        return self._present_shape(tensor.shape)

    def _present_node_values(self, values: Any) -> Any:
        return values

    def _scale_activity_loss(self, loss: Any, output: Any) -> Any:
        return loss / ops.cast(ops.shape(output)[0], loss.dtype)

    # What subclasses define

    def build(self, input_shape: Any) -> None:
        """Make the variables for inputs of this shape."""
        self.built = True

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Add the layer's nodes."""
        return inputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Return which steps of the outputs count, given those of the inputs."""
        return mask if self.supports_masking else None

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Return the shape of the outputs, found by trying a copy of the layer in a scratch graph."""
        dtype = self.dtype or state.floatx()
        several = is_shape_list(input_shape)
        with Graph().as_default():
            inputs = [ops.placeholder(dtype, shape) for shape in (input_shape if several else [input_shape])]
            outputs = self._unbuilt_copy()(inputs if several else inputs[0])
        return nest.map_structure(lambda output: output.shape, outputs)

    def compute_output_signature(self, input_signature: Any) -> Any:
        """Return a TensorSpec for each output, given one for each input."""
        shapes = self.compute_output_shape(nest.map_structure(lambda spec: spec.shape, input_signature))
        dtype = self.dtype or nest.flatten(input_signature)[0].dtype
        return nest.map_structure(lambda shape: ops.TensorSpec(shape, dtype), shapes)

    def _unbuilt_copy(self) -> Layer:
        def fresh(value: Any) -> Any:
            if isinstance(value, Layer):
                return value._unbuilt_copy()
            return [fresh(item) for item in value] if isinstance(value, list) else value

        twin = type(self).__new__(type(self))
        vars(twin).update({key: fresh(value) for key, value in vars(self).items() if key not in vars(twin)})
        vars(twin).update(built=False, _initial_weights=None, _scope=None, _reuse=None)
        return twin

    def get_config(self) -> dict[str, Any]:
        """Return the arguments that would make another such layer."""
        return configuration.get_layer_config(self)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        """Return a new layer with these arguments."""

        def restore(value: Any) -> Any:
            return [*map(restore, value)] if isinstance(value, list) else cls._deserialize_layer(value, None)

        return cls(**config | {key: restore(config[key]) for key in cls._layer_config_keys if config.get(key)})

    @classmethod
    def _deserialize_layer(cls, entry: Any, custom_objects: Mapping[str, Any] | None) -> Any:
        from tf1compat.keras.layers.serialization import deserialize_layer

        return entry if isinstance(entry, Layer) else deserialize_layer(entry, custom_objects, cls._adapt_class)

    def _clone(self, **changes: Any) -> Self:
        """Return a layer with this one's configuration, and no weights yet."""
        with naming.custom_object_scope({type(layer).__name__: type(layer) for layer in self._list_family()}):
            return type(self).from_config(self.get_config() | changes)

    # Calling

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        flat_inputs = [inputs] if isinstance(inputs, Tensor) else nest.flatten(inputs)
        if any(isinstance(item, np.ndarray | float | int) for item in flat_inputs):
            inputs = nest.map_structure(_as_tensor, inputs)
        if executing_eagerly() and any(map(state.is_symbolic, flat_inputs)):
            return state.in_symbolic_graph(Layer.__call__)(self, inputs, *args, **kwargs)
        parameters, implied, is_transient = call_parameters(self), {}, state.is_transient()
        given = dict(zip(parameters, args)) | kwargs if args else kwargs
        mask, training = given.get("mask"), given.get("training")
        if mask is None and any(get_mask(item) is not None for item in flat_inputs):
            mask = implied["mask"] = nest.map_structure(get_mask, inputs)
        if training is None and "training" in parameters and _enclosing.training is None:
            implied |= self._get_default_training(is_transient)
        elif training is None and _enclosing.training is not None:
            training = implied["training"] = _enclosing.training
        implied = {key: value for key, value in implied.items() if key in parameters[len(args) :]}
        outer_training, _enclosing.training = _enclosing.training, training
        _enclosing.outermost_count += not _enclosing.depth
        _enclosing.depth += 1
        try:
            with name_scope(self._name_scope()):
                self._expire_transient_losses(_enclosing.outermost_count)
                self._build_once(inputs)
                call = (
                    self.call
                    if str(getattr(self.call, "__module__", "")).startswith("tf1compat.")
                    else convert_if_enabled(self.call)
                )
                outputs = call(inputs, *args, **(kwargs | implied))
                if outputs is None:
                    raise ValueError(f"The `call` of layer {self.name} returned None, not a tensor or several.")
                if not is_transient and state.graph_state().inputs:
                    outputs = self._record(Call(self, inputs, args, kwargs, outputs))
                self._finish_call(inputs, outputs, mask)
        finally:
            _enclosing.training = outer_training
            _enclosing.depth -= 1
        return outputs

    def _get_default_training(self, is_transient: bool) -> dict[str, Any]:
        """Under eager execution TF gives `call` the learning phase, unless there is neither a tensor nor a setting."""
        has_phase = executing_eagerly_outside_functions() and not (
            is_transient and state.graph_state().learning_phase is None
        )
        return {"training": state.learning_phase()} if has_phase else {}

    def _finish_call(self, inputs: Any, outputs: Any, mask: Any) -> None:
        self._regularize_activity(outputs)
        if (masks := self._mask_outputs(inputs, mask)) is not None:
            for output, output_mask in zip(nest.flatten(outputs), nest.flatten(masks)):
                if output_mask is not None:
                    output._keras_mask = output_mask
        if self._initial_weights is not None:
            weights, self._initial_weights = self._initial_weights, None
            self.set_weights(weights)

    def _mask_outputs(self, inputs: Any, mask: Any) -> Any:
        return self.compute_mask(inputs, mask)

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Call the layer."""
        return self(inputs, *args, **kwargs)

    def _name_scope(self) -> str:
        return self.name

    def _build_once(self, inputs: Any) -> None:
        check_inputs(self.input_spec, inputs, self.name)
        if self.built:
            return
        flat = nest.flatten(inputs)
        if self._dtype is None and flat and isinstance(getattr(flat[0], "dtype", None), dtypes.DType):
            self._dtype = flat[0].dtype.base_dtype.name
        shaped = all(hasattr(item, "shape") for item in flat)
        self.build(nest.map_structure(self._get_shape, inputs) if shaped else None)
        self.built = True

    def _record(self, call: Call) -> Any:
        # An output needs a tensor of its own, or it could not be told from the input.
        inputs = {id(item) for item in flatten_tensors(call.inputs)}

        def distinguish(output: Any) -> Any:
            if id(output) not in inputs:
                return output
            copy = ops.identity(output)
            copy._keras_mask = get_mask(output) if self.supports_masking else None
            return copy

        if any(id(item) in inputs for item in nest.flatten(call.outputs)):
            call.outputs = nest.map_structure(distinguish, call.outputs)
        call.register()
        return call.outputs

    def _regularize_activity(self, outputs: Any) -> None:
        if self.activity_regularizer:
            with name_scope("ActivityRegularizer"):
                for output in nest.flatten(outputs):
                    self.add_loss(self._scale_activity_loss(self.activity_regularizer(output), output), inputs=output)

    # Earlier calls

    @property
    def _inbound_nodes(self) -> list[Call]:
        return self._calls

    @property
    def _outbound_nodes(self) -> list[Call]:
        return self._outbound_calls

    inbound_nodes = property(lambda self: self._inbound_nodes)
    outbound_nodes = property(lambda self: self._outbound_nodes)

    def _get_call(self, node_index: int) -> Call:
        calls = self._inbound_nodes
        if not calls:
            raise AttributeError(f"Layer {self.name} has never been called on tensors derived from a keras.Input.")
        if node_index >= len(calls):
            raise ValueError(
                f"Layer {self.name} has {len(calls)} inbound nodes, so node_index={node_index} is invalid."
            )
        return calls[node_index]

    def _get_shape_tuple(self, tensor: Any) -> tuple[int | None, ...] | None:
        shape = TensorShape(self._get_shape(tensor))
        return None if shape.ndims is None else tuple(shape.as_list())

    def get_input_at(self, node_index: int) -> Any:
        """Return the inputs of one of the layer's calls."""
        return self._get_call(node_index).inputs

    def get_output_at(self, node_index: int) -> Any:
        """Return the outputs of one of the layer's calls."""
        return self._get_call(node_index).outputs

    def get_input_shape_at(self, node_index: int) -> Any:
        """Return the input shapes of one of the layer's calls."""
        return nest.map_structure(self._get_shape_tuple, self.get_input_at(node_index))

    def get_output_shape_at(self, node_index: int) -> Any:
        """Return the output shapes of one of the layer's calls."""
        return nest.map_structure(self._get_shape_tuple, self.get_output_at(node_index))

    def get_input_mask_at(self, node_index: int) -> Any:
        """Return the input masks of one of the layer's calls."""
        return nest.map_structure(get_mask, self.get_input_at(node_index))

    def get_output_mask_at(self, node_index: int) -> Any:
        """Return the output masks of one of the layer's calls."""
        return nest.map_structure(get_mask, self.get_output_at(node_index))

    input = property(lambda self: self.get_input_at(0))
    output = property(lambda self: self.get_output_at(0))
    input_shape = property(lambda self: self.get_input_shape_at(0))
    output_shape = property(lambda self: self.get_output_shape_at(0))
    input_mask = property(lambda self: self.get_input_mask_at(0))
    output_mask = property(lambda self: self.get_output_mask_at(0))
