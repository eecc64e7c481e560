"""`keras.layers`. A name that is not defined here is derived from that of `tf.keras.layers` on first use."""

import functools
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import layers as tf_layers
from tf1compat.keras.backend import windows
from tf1compat.keras.engine import functional, state
from tf1compat.keras.engine.phases import known_flag, smart_cond
from tf1compat.keras.layers import merging, pooling
from tf1compat.standalone_keras.backend import moving_average_update
from tf1compat.standalone_keras.base_layer import Layer, adapt_class, register_adapter

_ALIASES = {
    "Deconv2D": "Conv2DTranspose",
    "Deconvolution2D": "Conv2DTranspose",
    "Deconv3D": "Conv3DTranspose",
    "AtrousConv1D": "Conv1D",
    "AtrousConv2D": "Conv2D",
    "AtrousConvolution1D": "Conv1D",
    "AtrousConvolution2D": "Conv2D",
    "Recurrent": "RNN",
}
_MERGE_FUNCTIONS = ("add", "average", "concatenate", "dot", "maximum", "minimum", "multiply", "subtract")
_MERGE_MODES = {"sum": "Add", "mul": "Multiply", "ave": "Average", "max": "Maximum"}
_Merge, _GlobalPooling2D = adapt_class(merging._Merge), adapt_class(pooling._GlobalPooling)


@register_adapter(tf_layers.InputLayer)
class InputLayer(Layer, tf_layers.InputLayer):  # type: ignore[misc]
    """The start of a functional model."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        vars(self.output).update(_keras_shape=self._batch_input_shape, _uses_learning_phase=False)


def Input(
    shape: Any = None,
    batch_shape: Any = None,
    name: str | None = None,
    dtype: Any = None,
    sparse: bool = False,
    tensor: Any = None,
) -> Tensor:
    """Return an input for a functional model. `shape` leaves out the batch axis."""
    return functional.create_input(
        InputLayer, shape, tensor, batch_shape=batch_shape, name=name, dtype=dtype, sparse=sparse
    )


@register_adapter(tf_layers.BatchNormalization)
class BatchNormalization(Layer, tf_layers.BatchNormalization):  # type: ignore[misc]
    """Normalize by the batch's moments in training, and by their debiased moving averages otherwise."""

    def build(self, input_shape: Any) -> None:
        axis = self.axis
        super().build(input_shape)
        self._axes, self.axis = self.axis, axis  # Programs and model files expect an integer.

    def call(self, inputs: Any, training: Any = None) -> Any:
        training = state.learning_phase() if training is None else training
        rank = inputs.shape.ndims
        reduced = [axis for axis in range(rank) if axis not in self._axes]

        def normalize_by_averages() -> tuple[Tensor, ...]:
            shape = [1 if axis in reduced else size for axis, size in enumerate(inputs.shape.as_list())]
            parameters = (self.moving_mean, self.moving_variance, self.beta, self.gamma)
            mean, variance, offset, scale = [
                v if v is None or self._axes == [rank - 1] else ops.reshape(v, shape) for v in parameters
            ]
            return nn.batch_normalization(inputs, mean, variance, offset, scale, self.epsilon), *map(
                ops.convert_to_tensor, parameters[:2]
            )

        def normalize_by_batch() -> tuple[Tensor, ...]:
            return tuple(windows.normalize_batch_in_training(inputs, self.gamma, self.beta, reduced, self.epsilon))

        outputs, mean, variance = smart_cond(training, normalize_by_batch, normalize_by_averages)
        if known_flag(training) is not False:
            count = ops.cast(ops.reduce_prod(ops.gather(ops.shape(inputs), reduced)), variance.dtype)
            moments = (
                (self.moving_mean, mean),
                (self.moving_variance, variance * (count / (count - (1.0 + self.epsilon)))),
            )
            self.add_update([moving_average_update(average, value, self.momentum) for average, value in moments])
        outputs.set_shape(inputs.shape)
        return outputs


class _Conv(adapt_class(tf_layers.Conv)):  # type: ignore[misc]
    """A convolution over `rank` spatial axes, for programs to subclass."""

    def __init__(self, rank: int, *args: Any, **kwargs: Any) -> None:
        self.rank = rank
        super().__init__(*args, **kwargs)


def _apply_merge_layer(class_name: str, inputs: Any, *args: Any, **kwargs: Any) -> Tensor:
    return __getattr__(class_name)(*args, **kwargs)(inputs)


def merge_inputs(
    inputs: Any,
    mode: Any = "sum",
    concat_axis: int = -1,
    dot_axes: Any = -1,
    output_shape: Any = None,
    name: str | None = None,
) -> Tensor:
    """Keras 1's `merge`, which Keras kept until 2.1."""
    if callable(mode):
        return _apply_merge_layer("Lambda", inputs, mode, output_shape, name=name)
    if mode == "concat":
        return _apply_merge_layer("Concatenate", inputs, concat_axis, name=name)
    if mode == "dot":
        return _apply_merge_layer("Dot", inputs, dot_axes, name=name)
    if mode not in _MERGE_MODES:
        raise ValueError(f"merge does not support mode={mode!r}.")
    return _apply_merge_layer(_MERGE_MODES[mode], inputs, name=name)


def deserialize(config: dict[str, Any], custom_objects: Any = None) -> Any:
    """Return a new layer from what `serialize` gave."""
    return Layer._deserialize_layer(config, custom_objects)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [
            *(n for n in tf_layers.__all__ if n[0].isupper() and n != "DenseFeatures"),
            *_ALIASES,
            *_MERGE_FUNCTIONS,
        ]
    if name in _MERGE_FUNCTIONS:
        return functools.partial(_apply_merge_layer, name.capitalize())
    if not name[0].isupper():
        raise AttributeError(f"module 'keras.layers' has no attribute {name!r}")
    value = getattr(tf_layers, _ALIASES.get(name, name))
    return adapt_class(value) if issubclass(value, tf_layers.Layer) else value
