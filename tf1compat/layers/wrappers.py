"""The classes and functions of `tf.layers`: Keras's layers in variable scopes, with other defaults."""

import inspect
from collections.abc import Iterable
from typing import Any

from tf1compat import ops
from tf1compat.keras import layers as keras
from tf1compat.keras.engine.variants import arguments, edited_signature, variant, with_signature
from tf1compat.layers.base import Layer

# Keras names its default initialisers. Here a kernel's is left to the variable scope.
_INITIALIZERS = {"glorot_uniform": None, "zeros": ops.zeros_initializer(), "ones": ops.ones_initializer()}
_REQUIRED = inspect.Parameter.empty


def _constructor(keras_class: Any, drop: Iterable[str] = (), **defaults: Any) -> Any:
    """Return a Keras layer's constructor with the defaults of `tf.layers`."""
    parameters = inspect.signature(keras_class.__init__).parameters
    usual: dict[str, Any] = {
        name: _INITIALIZERS[p.default] for name, p in parameters.items() if name.endswith("_initializer")
    }
    if usual:
        usual["trainable"] = True
    if "data_format" in parameters:
        usual["data_format"] = "channels_last"
    return variant(keras_class.__init__, drop, **usual, name=None, **defaults)


def _function(layer_class: Any, name: str) -> Any:
    """Return the function that makes a layer of this class and applies it at once."""

    def apply(inputs: Any, name: Any, reuse: Any = None, **options: Any) -> Any:
        scoped = {"_scope": name, "_reuse": reuse} if has_variables else {}
        return layer_class(name=name, **scoped, **options)(inputs)

    has_variables = "trainable" in inspect.signature(layer_class.__init__).parameters
    signature = edited_signature(layer_class.__init__, ["kwargs"], **({"reuse": None} if has_variables else {}))
    first, *rest = signature.parameters.values()
    signature = signature.replace(parameters=[first.replace(name="inputs"), *rest])
    return with_signature(signature, apply, name, layer_class.__doc__)


class Dense(keras.Dense, Layer):
    """Multiply the last axis by a matrix, add a bias and apply an activation."""

    __init__ = _constructor(keras.Dense)


class BatchNormalization(keras.BatchNormalization, Layer):
    """Normalise by the batch's moments in training, and by their moving averages otherwise."""

    __init__ = _constructor(keras.BatchNormalization)

    def call(self, inputs: Any, training: Any = False) -> Any:
        return super().call(inputs, training)


class Dropout(keras.Dropout, Layer):
    """In training, zero each value with probability `rate` and scale up the rest."""

    __init__ = _constructor(keras.Dropout, rate=0.5)

    def call(self, inputs: Any, training: Any = False) -> Any:
        return super().call(inputs, training)


class Flatten(keras.Flatten, Layer):
    """Join all axes but the first."""


class Conv1D(keras.Conv1D, Layer):
    """Convolve sequences."""

    __init__ = _constructor(keras.Conv1D)


class Conv2D(keras.Conv2D, Layer):
    """Convolve images."""

    __init__ = _constructor(keras.Conv2D)


class Conv3D(keras.Conv3D, Layer):
    """Convolve volumes."""

    __init__ = _constructor(keras.Conv3D)


class Conv2DTranspose(keras.Conv2DTranspose, Layer):
    """Apply the transpose of a convolution to images."""

    __init__ = _constructor(keras.Conv2DTranspose, ["output_padding", "dilation_rate"])


class Conv3DTranspose(keras.Conv3DTranspose, Layer):
    """Apply the transpose of a convolution to volumes."""

    __init__ = _constructor(keras.Conv3DTranspose, ["output_padding"])


class SeparableConv1D(keras.SeparableConv1D, Layer):
    """Convolve each channel of sequences by itself, and then mix the channels."""

    __init__ = _constructor(keras.SeparableConv1D)


class SeparableConv2D(keras.SeparableConv2D, Layer):
    """Convolve each channel of images by itself, and then mix the channels."""

    __init__ = _constructor(keras.SeparableConv2D)


class MaxPooling1D(keras.MaxPooling1D, Layer):
    """Take the maximum of each window of sequences."""

    __init__ = _constructor(keras.MaxPooling1D, pool_size=_REQUIRED, strides=_REQUIRED)


class MaxPooling2D(keras.MaxPooling2D, Layer):
    """Take the maximum of each window of images."""

    __init__ = _constructor(keras.MaxPooling2D, pool_size=_REQUIRED, strides=_REQUIRED)


class MaxPooling3D(keras.MaxPooling3D, Layer):
    """Take the maximum of each window of volumes."""

    __init__ = _constructor(keras.MaxPooling3D, pool_size=_REQUIRED, strides=_REQUIRED)


class AveragePooling1D(keras.AveragePooling1D, Layer):
    """Take the mean of each window of sequences."""

    __init__ = _constructor(keras.AveragePooling1D, pool_size=_REQUIRED, strides=_REQUIRED)


class AveragePooling2D(keras.AveragePooling2D, Layer):
    """Take the mean of each window of images."""

    __init__ = _constructor(keras.AveragePooling2D, pool_size=_REQUIRED, strides=_REQUIRED)


class AveragePooling3D(keras.AveragePooling3D, Layer):
    """Take the mean of each window of volumes."""

    __init__ = _constructor(keras.AveragePooling3D, pool_size=_REQUIRED, strides=_REQUIRED)


dense = _function(Dense, "dense")
conv1d = _function(Conv1D, "conv1d")
conv2d = _function(Conv2D, "conv2d")
conv3d = _function(Conv3D, "conv3d")
conv2d_transpose = _function(Conv2DTranspose, "conv2d_transpose")
conv3d_transpose = _function(Conv3DTranspose, "conv3d_transpose")
separable_conv1d = _function(SeparableConv1D, "separable_conv1d")
separable_conv2d = _function(SeparableConv2D, "separable_conv2d")
max_pooling1d = _function(MaxPooling1D, "max_pooling1d")
max_pooling2d = _function(MaxPooling2D, "max_pooling2d")
max_pooling3d = _function(MaxPooling3D, "max_pooling3d")
average_pooling1d = _function(AveragePooling1D, "average_pooling1d")
average_pooling2d = _function(AveragePooling2D, "average_pooling2d")
average_pooling3d = _function(AveragePooling3D, "average_pooling3d")


def dropout(
    inputs: Any,
    rate: Any = 0.5,
    noise_shape: Any = None,
    seed: int | None = None,
    training: Any = False,
    name: str | None = None,
) -> Any:
    """In training, zero each value with probability `rate` and scale up the rest."""
    return Dropout(rate, noise_shape, seed, name)(inputs, training=training)


def flatten(inputs: Any, name: str | None = None, data_format: str = "channels_last") -> Any:
    """Join all axes but the first."""
    return Flatten(data_format, name=name)(inputs)


def batch_normalization(
    inputs: Any,
    axis: Any = -1,
    momentum: Any = 0.99,
    epsilon: float = 0.001,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Any = ops.zeros_initializer(),
    gamma_initializer: Any = ops.ones_initializer(),
    moving_mean_initializer: Any = ops.zeros_initializer(),
    moving_variance_initializer: Any = ops.ones_initializer(),
    beta_regularizer: Any = None,
    gamma_regularizer: Any = None,
    beta_constraint: Any = None,
    gamma_constraint: Any = None,
    training: Any = False,
    trainable: bool = True,
    name: Any = None,
    reuse: Any = None,
    renorm: bool = False,
    renorm_clipping: Any = None,
    renorm_momentum: float = 0.99,
    fused: bool | None = None,
    virtual_batch_size: int | None = None,
    adjustment: Any = None,
) -> Any:
    """Normalise by the batch's moments in training, and by their moving averages otherwise."""
    layer = BatchNormalization(**arguments(locals(), "inputs", "training", "reuse"), _scope=name, _reuse=reuse)
    return layer(inputs, training=training)
