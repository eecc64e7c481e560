"""`keras.layers.Layer`, and deriving each of standalone Keras's layer classes from that of `tf.keras`.

A derived class has this module's `Layer` ahead of the built-in class among its ancestors, so the methods here
override the built-in ones and reach them through `super()`.
"""

import inspect
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.naming import snake_case
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.backend.values import draw_seed
from tf1compat.keras.engine import base_layer, state
from tf1compat.keras.engine.calls import flatten_tensors
from tf1compat.keras.engine.configuration import find_builtin_class, is_builtin, list_parameters
from tf1compat.keras.engine.weights import as_list
from tf1compat.keras.layers.dense import Lambda
from tf1compat.standalone_keras import initializers
from tf1compat.standalone_keras.legacy_arguments import convert_layer_arguments

_adapted_classes: dict[type, type] = {}


def adapt_class(layer_class: Any) -> Any:
    """Return standalone Keras's counterpart of a built-in layer class."""
    if layer_class not in _adapted_classes:
        bases = [adapt_class(base) for base in layer_class.__bases__ if issubclass(base, base_layer.Layer)]
        members = {"__module__": __name__, "__doc__": layer_class.__doc__}
        _adapted_classes[layer_class] = type(layer_class.__name__, (*bases, layer_class), members)
    return _adapted_classes[layer_class]


def register_adapter[T: type](builtin: type) -> Callable[[T], T]:
    """Make the decorated class the one that `adapt_class` returns for `builtin`."""

    def register(adapter: T) -> T:
        _adapted_classes[builtin] = adapter
        return adapter

    return register


def _convert_to_tuple(shape: Any) -> tuple[int | None, ...] | None:
    shape = TensorShape(shape)
    return None if shape.ndims is None else tuple(shape.as_list())


def _define_alias(name: str, getter: Callable[[Any], Any] | None = None) -> Any:
    """Return a writable property that stores into the attribute `name`."""
    return property(getter or (lambda self: getattr(self, name)), lambda self, value: setattr(self, name, value))


@register_adapter(base_layer.Layer)
class Layer(base_layer.Layer):
    """A layer whose shapes are tuples, whose attributes are writable, and whose names are numbered from 1."""

    _is_adapter = True
    _centers_pixels = _zeroes_masked_outputs = False
    uses_learning_phase = False

    def __init_subclass__(cls) -> None:
        cls._is_adapter = is_builtin(cls)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        builtin = find_builtin_class(type(self))
        args, kwargs = convert_layer_arguments(builtin, list_parameters(builtin), args, kwargs)
        super().__init__(*args, **kwargs)

    def _default_name(self) -> str:
        base = snake_case(type(self).__name__)
        return f"{base}_{state.get_uid(base)}"

    @classmethod
    def _adapt_class[T](cls, layer_class: type[T]) -> type[T]:
        return adapt_class(layer_class)

    def _resolve_argument(self, name: str, value: Any) -> Any:
        return initializers.get(value) if name.endswith("initializer") else super()._resolve_argument(name, value)

    def _choose_seed(self, seed: int | None = None) -> int:
        return draw_seed(seed)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        # Keras 2.2.4 cannot read these keys.
        return {key: value for key, value in config.items() if value or key not in ("time_major", "ragged", "dtype")}

    name, dtype = _define_alias("_name"), _define_alias("_dtype")
    outbound_nodes = _outbound_nodes = _define_alias("_outbound_calls")

    @property
    def batch_input_shape(self) -> Any:
        if self._batch_input_shape is None:
            raise AttributeError(f"Layer {self.name} was given no input shape.")
        return self._batch_input_shape

    @batch_input_shape.setter
    def batch_input_shape(self, shape: Any) -> None:
        self._batch_input_shape = shape

    # Weights

    def _list_own_weights(self, trainable: bool) -> list[Any]:
        # A variable is not a weight just for being an attribute.
        return list(self._trainable_weights if trainable else self._non_trainable_weights)

    def _get_weight_list(self, kind: str) -> list[Any]:
        """Return the stored list itself where possible, because layers append to it."""
        is_plain = self.trainable and not self._list_sublayers()
        return getattr(self, f"_{kind}") if is_plain else getattr(super(), kind)

    trainable_weights = _define_alias("_trainable_weights", lambda self: self._get_weight_list("trainable_weights"))
    non_trainable_weights = _define_alias(
        "_non_trainable_weights", lambda self: self._get_weight_list("non_trainable_weights")
    )
    updates = _define_alias("_updates", lambda self: super().updates)

    def add_weight(self, *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        if args and isinstance(args[0], list | tuple):  # Keras 1 took the shape first.
            args, kwargs = (), kwargs | dict(zip(("shape", "initializer", "name"), args))
        if len(args) <= 2:  # The layer's own dtype may be that of integer inputs.
            kwargs["dtype"] = kwargs.get("dtype") or state.floatx()
        return super().add_weight(*args, **kwargs)

    def _run_initializer(self, initializer: Callable[..., Any], shape: list[int], dtype: dtypes.DType) -> Any:
        parameters = inspect.signature(initializer).parameters.values()
        takes_dtype = any(p.name == "dtype" or p.kind is p.VAR_KEYWORD for p in parameters)
        value = initializer(tuple(shape), **({"dtype": dtype.name} if takes_dtype else {}))
        return value.initial_value if isinstance(value, ops.Variable) else value

    def add_metric(self, value: Any, name: str | None = None) -> None:  # type: ignore[override]
        super().add_metric(value, "mean", name)

    def _scale_activity_loss(self, loss: Tensor, output: Tensor) -> Tensor:
        return loss

    # Shapes

    def _present_shape(self, shape: TensorShape) -> Any:
        return _convert_to_tuple(shape)

    def _get_shape(self, tensor: Any) -> Any:
        return getattr(tensor, "_keras_shape", None) or _convert_to_tuple(tensor.shape)

    def _present_node_values(self, values: Any) -> list[Any]:
        return as_list(values)

    def _present_output_shape(self, shape: Any) -> Any:
        return shape

    def compute_output_shape(self, input_shape: Any) -> Any:
        if find_builtin_class(type(self)) is base_layer.Layer:
            return input_shape
        shapes = super().compute_output_shape(input_shape)
        return [*map(_convert_to_tuple, shapes)] if isinstance(shapes, list) else _convert_to_tuple(shapes)

    def assert_input_compatibility(self, inputs: Any) -> None:
        """Raise ValueError unless the inputs meet `input_spec`."""
        base_layer.check_inputs(self.input_spec, inputs, self.name)

    def _declares_output_shape(self) -> bool:
        is_overridden = type(self).compute_output_shape is not Layer.compute_output_shape
        return is_overridden or (isinstance(self, Lambda) and self._output_shape is not None)

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        # Keras trusts the shapes that layers declare, which may say more than the graph knows.
        if find_builtin_class(type(self)) not in (base_layer.Layer, Lambda):
            for tensor in flatten_tensors(inputs):
                declared = getattr(tensor, "_keras_shape", None)
                if declared and isinstance(tensor, Tensor) and tensor.shape.is_compatible_with(declared):
                    tensor.set_shape((None, *declared[1:]))
        outputs = super().__call__(inputs, *args, **kwargs)
        tensors = nest.flatten(outputs)
        shapes = [getattr(tensor, "_keras_shape", None) if hasattr(self, "layers") else None for tensor in tensors]
        if self._declares_output_shape() and (sources := flatten_tensors(inputs)):
            input_shapes = [*map(self._get_shape, sources)]
            result = self.compute_output_shape(input_shapes if len(input_shapes) > 1 else input_shapes[0])
            declared = result if isinstance(result, list) or base_layer.is_shape_list(result) else [result]
            shapes = [result] if len(tensors) == 1 < len(declared) else [*declared, *shapes]
        for tensor, shape in zip(tensors, shapes):
            if isinstance(tensor, Tensor):
                vars(tensor).update(_keras_shape=_merge_shapes(shape, tensor.shape), _uses_learning_phase=False)
        return outputs


def _merge_shapes(declared: Any, inferred: TensorShape) -> Any:
    try:
        shape = TensorShape(declared)
    except TypeError, ValueError:  # It holds a tensor, or a size of -1.
        return _convert_to_tuple(inferred)
    return _convert_to_tuple(shape.merge_with(inferred) if shape.is_compatible_with(inferred) else shape)
