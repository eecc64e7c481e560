"""Layers without variables, and the functions that repeat a layer."""

from typing import Any

from tf1compat import layers, nn, ops
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.contrib.layers.conventions import keras_format
from tf1compat.contrib.layers.utils import (
    collect_named_outputs,
    last_dimension,
    n_positive_integers,
)
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


def _pool(
    layer_class: Any,
    default_name: str,
    inputs: Any,
    kernel_size: Any,
    stride: Any,
    padding: str,
    data_format: str,
    outputs_collections: Any,
    scope: Any,
) -> Tensor:
    with name_scope(scope, default_name, [inputs]) as scope:
        inputs = ops.convert_to_tensor(inputs)
        layer = layer_class(kernel_size, stride, padding, keras_format(data_format), _scope=scope)
        return collect_named_outputs(outputs_collections, scope, layer(inputs))


@add_arg_scope
def max_pool2d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Take the maximum of each window of images."""
    return _pool(layers.MaxPooling2D, "MaxPool2D", **locals())


@add_arg_scope
def max_pool3d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NDHWC",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Take the maximum of each window of volumes."""
    return _pool(layers.MaxPooling3D, "MaxPool3D", **locals())


@add_arg_scope
def avg_pool2d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Take the mean of each window of images."""
    return _pool(layers.AveragePooling2D, "AvgPool2D", **locals())


@add_arg_scope
def avg_pool3d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NDHWC",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Take the mean of each window of volumes."""
    return _pool(layers.AveragePooling3D, "AvgPool3D", **locals())


@add_arg_scope
def pool(
    inputs: Any,
    kernel_size: Any,
    pooling_type: str,
    padding: str = "VALID",
    data_format: str | None = None,
    dilation_rate: Any = 1,
    stride: Any = 1,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Take the maximum or mean of each window, over all spatial axes."""
    with name_scope(scope, f"{pooling_type.lower()}_pool", [inputs]) as scope:
        inputs = ops.convert_to_tensor(inputs)
        window, rate, strides = (
            n_positive_integers(len(inputs.shape) - 2, x) for x in (kernel_size, dilation_rate, stride)
        )
        outputs = nn.pool(inputs, window, pooling_type, padding, rate, strides, scope, data_format)
        return collect_named_outputs(outputs_collections, scope, outputs)


@add_arg_scope
def dropout(
    inputs: Any,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: int | None = None,
) -> Tensor:
    """In training, keep each value with probability `keep_prob` and scale it up."""
    with ops.variable_scope(scope, "Dropout", [inputs]) as scope:
        inputs = ops.convert_to_tensor(inputs)
        layer = layers.Dropout(1 - keep_prob, noise_shape, seed, scope.name, _scope=scope)
        return collect_named_outputs(outputs_collections, scope.name, layer(inputs, training=is_training))


@add_arg_scope
def flatten(inputs: Any, outputs_collections: Any = None, scope: Any = None) -> Tensor:
    """Join all axes but the first."""
    with name_scope(scope, "Flatten", [inputs]) as scope:
        return collect_named_outputs(outputs_collections, scope, layers.flatten(ops.convert_to_tensor(inputs)))


@add_arg_scope
def one_hot_encoding(
    labels: Any,
    num_classes: Any,
    on_value: Any = 1.0,
    off_value: Any = 0.0,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Turn class numbers into one-hot rows."""
    with name_scope(scope, "OneHotEncoding", [labels, num_classes]) as scope:
        labels = ops.convert_to_tensor(labels)
        labels = ops.cast(labels, dtypes.int64) if labels.dtype == dtypes.int32 else labels
        return collect_named_outputs(outputs_collections, scope, ops.one_hot(labels, num_classes, on_value, off_value))


@add_arg_scope
def softmax(logits: Any, scope: Any = None) -> Tensor:
    """Turn scores into probabilities along the last axis."""
    with ops.variable_scope(scope, "softmax", [logits]):
        rows = nn.softmax(ops.reshape(logits, [-1, last_dimension(logits.shape, 2)]))
        probabilities = ops.reshape(rows, ops.shape(logits))
        probabilities.set_shape(logits.shape)
        return probabilities


@add_arg_scope
def unit_norm(inputs: Any, dim: int, epsilon: float = 1e-07, scope: Any = None) -> Tensor:
    """Scale vectors along `dim` to length one."""
    with ops.variable_scope(scope, "UnitNorm", [inputs]):
        if not 0 <= dim < len(inputs.shape):
            raise ValueError(f"dim must be an axis of shape {inputs.shape} and not negative, but is {dim}.")
        return inputs / ops.sqrt(epsilon + ops.reduce_sum(ops.square(inputs), [dim], True))


def poincare_normalize(x: Any, axis: Any = 1, epsilon: float = 1e-05, name: str | None = None) -> Tensor:
    """Scale the vectors along `axis` down to a length of at most `1 - epsilon`."""
    with name_scope(name, "poincare_normalize", [x]) as scope:
        x = ops.convert_to_tensor(x, name="x")
        inverse_lengths = ops.rsqrt(ops.reduce_sum(ops.square(x), axis, keepdims=True))
        return ops.multiply(x, ops.minimum((1.0 - epsilon) * inverse_lengths, 1.0), name=scope)


@add_arg_scope
def maxout(inputs: Any, num_units: int, axis: int = -1, scope: Any = None) -> Tensor:
    """Keep the maximum of each of `num_units` groups of channels."""
    with ops.variable_scope(scope, "MaxOut", [inputs]):
        inputs = ops.convert_to_tensor(inputs)
        shape = inputs.shape.as_list()
        if shape[axis] % num_units:
            raise ValueError(f"{shape[axis]} channels cannot form {num_units} equal groups.")
        group, shape[axis] = shape[axis] // num_units, num_units
        sizes = [ops.shape(inputs)[i] if size is None else size for i, size in enumerate(shape)]
        return ops.reduce_max(ops.reshape(inputs, [*sizes, group]), -1)


@add_arg_scope
def dense_to_sparse(tensor: Any, eos_token: Any = 0, outputs_collections: Any = None, scope: Any = None) -> Any:
    """Return the elements other than `eos_token` as a sparse tensor."""
    with ops.variable_scope(scope, "dense_to_sparse", [tensor]) as scope:
        tensor = ops.convert_to_tensor(tensor)
        indices = ops.where(ops.not_equal(tensor, ops.constant(eos_token, tensor.dtype)))
        sparse = ops.SparseTensor(indices, ops.gather_nd(tensor, indices), ops.shape(tensor, out_type=dtypes.int64))
        return collect_named_outputs(outputs_collections, scope.name, sparse)


@add_arg_scope
def images_to_sequence(
    inputs: Any, data_format: str = "NHWC", outputs_collections: Any = None, scope: Any = None
) -> Tensor:
    """Turn each row of each image into a time-major sequence."""
    with name_scope(scope, "ImagesToSequence", [inputs]) as scope:
        columns = ops.transpose(inputs, [2, 0, 1, 3] if keras_format(data_format) == "channels_last" else [3, 0, 2, 1])
        width, _, _, depth = columns.shape.as_list()
        return collect_named_outputs(outputs_collections, scope, ops.reshape(columns, [width, -1, depth]))


@add_arg_scope
def sequence_to_images(
    inputs: Any,
    height: int,
    output_data_format: str = "channels_last",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Undo `images_to_sequence`."""
    with name_scope(scope, "SequenceToImages", [inputs]) as scope:
        width, _, depth = TensorShape(inputs.shape).as_list()
        order = [1, 3, 2, 0] if output_data_format == "channels_first" else [1, 2, 0, 3]
        images = ops.transpose(ops.reshape(inputs, [width, -1, height, depth]), order)
        return collect_named_outputs(outputs_collections, scope, images)


def scale_gradient(inputs: Any, gradient_multiplier: Any) -> Tensor:
    """Return `inputs`, with the gradient that flows back through it multiplied."""
    return ops.custom_gradient(lambda x: (ops.identity(x), lambda g: g * gradient_multiplier))(inputs)


def _chain(default_name: str, inputs: Any, layer: Any, each: Any, kwargs: dict[str, Any]) -> Any:
    scope = kwargs.pop("scope", None)
    with ops.variable_scope(scope, default_name, [inputs]):
        outputs = ops.convert_to_tensor(inputs)
        prefix = scope or getattr(getattr(layer, "func", layer), "__name__", default_name.lower())
        for number, args in enumerate(each, 1):
            outputs = layer(outputs, *args, scope=f"{prefix}_{number}", **kwargs)
        return outputs


def repeat(inputs: Any, repetitions: int, layer: Any, *args: Any, **kwargs: Any) -> Any:
    """Apply `layer` several times over, each time in a scope of its own."""
    return _chain("Repeat", inputs, layer, [args] * repetitions, kwargs)


def stack(inputs: Any, layer: Any, stack_args: Any, **kwargs: Any) -> Any:
    """Apply `layer` once for each entry of `stack_args`, each time in a scope of its own."""
    if not isinstance(stack_args, list | tuple):
        raise ValueError(f"stack_args must be a list or a tuple, not {stack_args!r}.")
    return _chain(
        "Stack", inputs, layer, [args if isinstance(args, list | tuple) else [args] for args in stack_args], kwargs
    )
