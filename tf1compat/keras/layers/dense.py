"""Layers that multiply by a matrix, look rows up in one, or apply a function."""

import inspect
from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_collection_ref
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras import regularizers
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.base_layer import Layer, is_shape_list
from tf1compat.keras.engine.configured import configure, configured_weight, known_size
from tf1compat.keras.engine.input_spec import InputSpec
from tf1compat.keras.engine.state import floatx, track_variables
from tf1compat.keras.saving.functions import deserialize_function, serialize_function

_MODULE_KEYS = {"function": "module", "output_shape": "output_shape_module"}


class Dense(Layer):
    """Multiply the last axis by a matrix, add a bias and apply an activation."""

    supports_masking = True
    activation: Any
    use_bias: bool

    def __init__(
        self,
        units: int,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        if "input_dim" in kwargs:
            kwargs.setdefault("input_shape", (kwargs.pop("input_dim"),))
        super().__init__(**kwargs)
        configure(self, locals())
        self.units = int(units)
        self.input_spec = InputSpec(min_ndim=2)

    def build(self, input_shape: Any) -> None:
        dtype = dtypes.as_dtype(self.dtype or floatx())
        if not (dtype.is_floating or dtype.is_complex):
            raise TypeError(f"Layer {self.name} needs floating-point inputs, not {dtype.name}.")
        size = known_size(input_shape, -1, self)
        self.input_spec = InputSpec(min_ndim=2, axes={-1: size})
        self.kernel = configured_weight(self, "kernel", [size, self.units])
        self.bias = configured_weight(self, "bias", [self.units]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        rank = inputs.shape.ndims
        if rank is not None and rank > 2:
            outputs = ops.tensordot(inputs, self.kernel, [[rank - 1], [0]])
            outputs.set_shape(self.compute_output_shape(inputs.shape))
        elif isinstance(inputs, ops.SparseTensor):
            outputs = ops.sparse_tensor_dense_matmul(inputs, self.kernel)
        else:
            outputs = ops.matmul(ops.cast(inputs, self.dtype), self.kernel)
        if self.use_bias:
            outputs = nn.bias_add(outputs, self.bias)
        return self.activation(outputs) if self.activation else outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        return TensorShape(input_shape)[:-1].concatenate([self.units])


class Embedding(Layer):
    """Replace each integer by its row of a trained table."""

    input_dim: int
    output_dim: int
    mask_zero: bool

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        embeddings_initializer: Any = "uniform",
        embeddings_regularizer: Any = None,
        activity_regularizer: Any = None,
        embeddings_constraint: Any = None,
        mask_zero: bool = False,
        input_length: Any = None,
        **kwargs: Any,
    ) -> None:
        shape = tuple(input_length) if isinstance(input_length, list | tuple) else (input_length,)
        super().__init__(**{"input_shape": shape, **kwargs, "dtype": kwargs.get("dtype") or floatx()})
        configure(self, locals())

    def build(self, input_shape: Any) -> None:
        self.embeddings = configured_weight(self, "embeddings", [self.input_dim, self.output_dim])
        self.built = True

    def call(self, inputs: Any) -> Any:
        if inputs.dtype not in (dtypes.int32, dtypes.int64):
            inputs = ops.cast(inputs, dtypes.int32)
        return nn.embedding_lookup(self.embeddings, inputs)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return ops.not_equal(inputs, 0) if self.mask_zero else None


class Lambda(Layer):
    """Apply any function of tensors."""

    _omitted_config_keys = ("function", "output_shape", "mask")

    def __init__(
        self, function: Any, output_shape: Any = None, mask: Any = None, arguments: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.function, self.mask, self.arguments = function, mask, arguments or {}
        self._output_shape, self.supports_masking = output_shape, mask is not None

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        accepted = inspect.signature(self.function).parameters
        offered = {key: value for key, value in {"mask": mask, "training": training}.items() if key in accepted}
        variables = get_collection_ref(GraphKeys.GLOBAL_VARIABLES)
        known_count = len(variables)
        outputs = self.function(inputs, **(offered | self.arguments))
        track_variables(variables[known_count:])
        return outputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return self.mask(inputs, mask) if callable(self.mask) else self.mask

    def compute_output_shape(self, input_shape: Any) -> Any:
        if self._output_shape is None:
            return super().compute_output_shape(input_shape)
        if callable(self._output_shape):
            shapes = self._output_shape(input_shape)
            return [TensorShape(shape) for shape in shapes] if is_shape_list(shapes) else TensorShape(shapes)
        batch = TensorShape(input_shape[0] if isinstance(input_shape, list) else input_shape)[:1]
        return TensorShape([batch.as_list()[0] if batch.ndims else None]).concatenate(self._output_shape)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        for key, value in (("function", self.function), ("output_shape", self._output_shape)):
            entry, kind, module = serialize_function(value) if callable(value) else (value, "raw", None)
            config |= {key: entry, f"{key}_type": kind, _MODULE_KEYS[key]: module}
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        config, name = dict(config), config.get("name", "")
        with naming.custom_object_scope(custom_objects or {}):
            for key, module_key in _MODULE_KEYS.items():
                kind, module = config.pop(f"{key}_type", "raw"), config.pop(module_key, None)
                if kind != "raw" or key == "function":
                    alias = name if key == "function" else f"{name}/{key}"
                    config[key] = deserialize_function(config[key], module, name, alias)
        # Standalone Keras wraps an array in a dictionary.
        config["arguments"] = {
            key: np.array(value["value"]) if isinstance(value, dict) and value.get("type") == "ndarray" else value
            for key, value in (config.get("arguments") or {}).items()
        }
        return cls(**config)


class Masking(Layer):
    """Mark the steps whose features all equal `mask_value` as skipped, and zero them."""

    def __init__(self, mask_value: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mask_value = mask_value

    def call(self, inputs: Any) -> Any:
        kept = ops.reduce_any(ops.not_equal(inputs, self.mask_value), -1, keepdims=True)
        return inputs * ops.cast(kept, inputs.dtype)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return ops.reduce_any(ops.not_equal(inputs, self.mask_value), -1)


class ActivityRegularization(Layer):
    """Add a penalty on the values that pass through."""

    supports_masking = True

    def __init__(self, l1: float = 0.0, l2: float = 0.0, **kwargs: Any) -> None:
        super().__init__(activity_regularizer=regularizers.L1L2(l1, l2), **kwargs)
        self.l1, self.l2 = l1, l2
