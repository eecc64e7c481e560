"""Fully connected and convolution layers, each followed by a normaliser or a bias, and an activation."""

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import layers, nn, ops
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.contrib.layers.conventions import NAMES, collect_variable, finished, keras_format, layer_scope, parameter
from tf1compat.contrib.layers.initializers import xavier_initializer
from tf1compat.contrib.layers.utils import channel_dimension, last_dimension, two_element_tuple
from tf1compat.graph.defaults import GraphKeys, add_to_collections
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.configured import arranged, layout
from tf1compat.keras.engine.variants import edited_signature, with_signature

Call = types.SimpleNamespace  # the arguments of one of this module's functions


def _finished(call: Call, outputs: Tensor, scope: Any) -> Tensor:
    if call.normalizer_fn is not None:
        outputs = call.normalizer_fn(outputs, **(call.normalizer_params or {}))
    return finished(outputs, call.activation_fn, call.outputs_collections, scope)


def _apply(
    call: Call, default_name: str, make_layer: Callable[..., Any], kernels: dict[str, Any] | None = None
) -> Tensor:
    """Apply a `tf.layers` layer. `kernels` gives an initialiser for each, by the prefix of its arguments."""
    kernels = kernels or {"kernel": call.weights_initializer}
    with layer_scope(call.scope, default_name, call.inputs, call.reuse, NAMES) as scope:
        inputs = ops.convert_to_tensor(call.inputs)
        layer = make_layer(
            **{f"{prefix}_initializer": initializer for prefix, initializer in kernels.items()},
            **{f"{prefix}_regularizer": call.weights_regularizer for prefix in kernels},
            use_bias=bool(call.biases_initializer and not call.normalizer_fn),
            bias_initializer=call.biases_initializer,
            bias_regularizer=call.biases_regularizer,
            trainable=call.trainable,
            name=scope.name,
            dtype=inputs.dtype.base_dtype,
            _scope=scope,
            _reuse=call.reuse,
        )
        outputs = layer(inputs)
        for attribute, key in NAMES.items():
            collect_variable(getattr(layer, attribute, None), call.variables_collections, key.rpartition("_")[2])
        return _finished(call, outputs, scope)


def _convolve(call: Call, default_name: str, layer_class: Any, kernels: Any = None, **options: Any) -> Tensor:
    geometry = (call.num_outputs, call.kernel_size, call.stride, call.padding, keras_format(call.data_format))
    return _apply(call, default_name, functools.partial(layer_class, *geometry, **options), kernels)


def _depthwise(call: Call, scope: Any, inputs: Tensor, kernel: Any, data_format: str, rate: Any = None) -> Tensor:
    strides = arranged(data_format, 1, two_element_tuple(call.stride), 1)
    outputs = nn.depthwise_conv2d(inputs, kernel, strides, call.padding, rate, data_format=layout(data_format, 2))
    if call.normalizer_fn is None and call.biases_initializer is not None:
        shape = [channel_dimension(outputs.shape, data_format)]
        biases = parameter(
            "biases",
            shape,
            inputs,
            call.biases_initializer,
            call.variables_collections,
            regularizer=call.biases_regularizer,
            trainable=call.trainable,
        )
        outputs = nn.bias_add(outputs, biases, layout(data_format, 2))
    return _finished(call, outputs, scope)


def _depthwise_kernel(call: Call, name: str, inputs: Tensor, channels: int, multiplier: int) -> Any:
    shape = [*two_element_tuple(call.kernel_size), channels, multiplier]
    return parameter(
        name,
        shape,
        inputs,
        call.weights_initializer,
        call.variables_collections,
        regularizer=call.weights_regularizer,
        trainable=call.trainable,
    )


@add_arg_scope
def fully_connected(
    inputs: Any,
    num_outputs: int,
    activation_fn: Any = nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = xavier_initializer(),
    weights_regularizer: Any = None,
    biases_initializer: Any = ops.zeros_initializer(),
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Multiply the last axis by a trained matrix."""
    if not isinstance(num_outputs, int):
        raise ValueError(f"num_outputs must be an int, not {num_outputs!r}.")
    return _apply(Call(**locals()), "fully_connected", functools.partial(layers.Dense, num_outputs))


@add_arg_scope
def convolution(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    activation_fn: Any = nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = xavier_initializer(),
    weights_regularizer: Any = None,
    biases_initializer: Any = ops.zeros_initializer(),
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    conv_dims: int | None = None,
) -> Tensor:
    """Convolve over all spatial axes."""
    call = Call(**locals())
    rank = inputs.shape.ndims if ops.is_tensor(inputs) else np.ndim(inputs)
    if rank not in ((3, 4, 5) if conv_dims is None else (conv_dims + 2,)):
        raise ValueError(f"An input of rank {rank} does not fit a convolution over {conv_dims or '1 to 3'} axes.")
    return _convolve(call, "Conv", {3: layers.Conv1D, 4: layers.Conv2D, 5: layers.Conv3D}[rank], dilation_rate=rate)


def _of_rank(rank: int) -> Any:
    signature = edited_signature(convolution, ["conv_dims"])
    fixed = functools.partial(convolution, conv_dims=rank)
    return add_arg_scope(with_signature(signature, fixed, f"convolution{rank}d", convolution.__doc__))


convolution1d, convolution2d, convolution3d = map(_of_rank, (1, 2, 3))


@add_arg_scope
def convolution2d_transpose(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    activation_fn: Any = nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = xavier_initializer(),
    weights_regularizer: Any = None,
    biases_initializer: Any = ops.zeros_initializer(),
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Apply the transpose of a convolution to images."""
    return _convolve(Call(**locals()), "Conv2d_transpose", layers.Conv2DTranspose)


@add_arg_scope
def convolution3d_transpose(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NDHWC",
    activation_fn: Any = nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = xavier_initializer(),
    weights_regularizer: Any = None,
    biases_initializer: Any = ops.zeros_initializer(),
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Apply the transpose of a convolution to volumes."""
    return _convolve(Call(**locals()), "Conv3d_transpose", layers.Conv3DTranspose)


@add_arg_scope
def separable_convolution2d(
    inputs: Any,
    num_outputs: int | None,
    kernel_size: Any,
    depth_multiplier: int = 1,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    rate: Any = 1,
    activation_fn: Any = nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = xavier_initializer(),
    pointwise_initializer: Any = None,
    weights_regularizer: Any = None,
    biases_initializer: Any = ops.zeros_initializer(),
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Convolve each channel by itself, and then mix the channels unless `num_outputs` is None."""
    call = Call(**locals())
    if num_outputs is not None:
        kernels = {"depthwise": weights_initializer, "pointwise": pointwise_initializer or weights_initializer}
        return _convolve(
            call,
            "SeparableConv2d",
            layers.SeparableConv2D,
            kernels,
            dilation_rate=rate,
            depth_multiplier=depth_multiplier,
        )
    with layer_scope(scope, "SeparableConv2d", inputs, reuse, NAMES) as scope:
        inputs, order = ops.convert_to_tensor(inputs), keras_format(data_format)
        kernel = _depthwise_kernel(
            call, "depthwise_weights", inputs, channel_dimension(inputs.shape, order, 4), depth_multiplier
        )
        return _depthwise(call, scope, inputs, kernel, order, two_element_tuple(rate))


@add_arg_scope
def convolution2d_in_plane(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    activation_fn: Any = nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = xavier_initializer(),
    weights_regularizer: Any = None,
    biases_initializer: Any = ops.zeros_initializer(),
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Convolve every channel with one and the same kernel."""
    call = Call(**locals())
    with ops.variable_scope(scope, "ConvInPlane", [inputs], reuse=reuse) as scope:
        kernel = ops.tile(_depthwise_kernel(call, "weights", inputs, 1, 1), [1, 1, last_dimension(inputs.shape, 4), 1])
        return _depthwise(call, scope, inputs, kernel, "channels_last")


@add_arg_scope
def bias_add(
    inputs: Any,
    activation_fn: Any = None,
    initializer: Any = ops.zeros_initializer(),
    regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    """Add a trained bias to each channel."""
    with ops.variable_scope(scope, "BiasAdd", [inputs], reuse=reuse) as scope:
        inputs = ops.convert_to_tensor(inputs)
        shape = [channel_dimension(inputs.shape, keras_format(data_format))]
        biases = parameter(
            "biases", shape, inputs, initializer, variables_collections, regularizer=regularizer, trainable=trainable
        )
        return finished(nn.bias_add(inputs, biases, data_format), activation_fn, outputs_collections, scope)


def legacy_fully_connected(
    x: Any,
    num_output_units: int,
    activation_fn: Any = None,
    weight_init: Any = xavier_initializer(),
    bias_init: Any = ops.zeros_initializer(),
    name: str | None = None,
    weight_collections: Any = (GraphKeys.WEIGHTS,),
    bias_collections: Any = (GraphKeys.BIASES,),
    output_collections: Any = (GraphKeys.ACTIVATIONS,),
    trainable: bool = True,
    weight_regularizer: Any = None,
    bias_regularizer: Any = None,
) -> Tensor:
    """Multiply the last axis by a trained matrix, with the oldest names and collections."""

    def variable(label: str, shape: list[int], initializer: Any, regularizer: Any, collections: Any) -> Any:
        collections = [*(collections or ()), GraphKeys.GLOBAL_VARIABLES]
        return ops.get_variable(label, shape, x.dtype.base_dtype, initializer, regularizer, trainable, collections)

    with ops.variable_scope(name, "fully_connected", [x]):
        x = ops.convert_to_tensor(x)
        weights = variable(
            "weights",
            [last_dimension(x.shape, 2), num_output_units],
            weight_init,
            weight_regularizer,
            weight_collections,
        )
        y = ops.matmul(x, weights) if x.shape.ndims == 2 else ops.tensordot(x, weights, 1)
        if bias_init is not None:
            y = nn.bias_add(y, variable("bias", [num_output_units], bias_init, bias_regularizer, bias_collections))
        y = activation_fn(y) if activation_fn else y
    add_to_collections(output_collections or (), y)
    return y


linear, relu, relu6, elu = (
    functools.partial(fully_connected, activation_fn=function) for function in (None, nn.relu, nn.relu6, nn.elu)
)
legacy_linear, legacy_relu = (
    functools.partial(legacy_fully_connected, activation_fn=function) for function in (None, nn.relu)
)
