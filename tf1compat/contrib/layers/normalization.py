"""Normalising each example by its own moments."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.contrib.layers.conventions import finished, keras_format, parameter
from tf1compat.contrib.layers.utils import channel_dimension
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.configured import spatial_axes


def _offset_and_scale(
    inputs: Tensor,
    shape: Any,
    center: bool,
    scale: bool,
    initializers: Any,
    collections: Any,
    trainable: bool,
    view: Any = None,
) -> list[Any]:
    """Return beta and gamma, reshaped to `view`; None for one that is not wanted."""
    if not TensorShape(shape).is_fully_defined():
        raise ValueError(f"The parameters' shape {shape} must be known, for inputs of shape {inputs.shape}.")

    def variable(name: str, default: Any) -> Any:
        found = parameter(
            name, shape, inputs, (initializers or {}).get(name, default), collections, trainable=trainable
        )
        return found if view is None else ops.reshape(found, view)

    return [
        variable("beta", ops.zeros_initializer()) if center else None,
        variable("gamma", ops.ones_initializer()) if scale else None,
    ]


@add_arg_scope
def layer_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    activation_fn: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    begin_norm_axis: int = 1,
    begin_params_axis: int = -1,
    scope: Any = None,
) -> Tensor:
    """Normalise over the axes from `begin_norm_axis` on."""
    with ops.variable_scope(scope, "LayerNorm", [inputs], reuse=reuse) as scope:
        inputs = ops.convert_to_tensor(inputs)
        rank = len(inputs.shape)
        if max(begin_norm_axis, begin_params_axis) >= rank:
            raise ValueError(f"begin_norm_axis and begin_params_axis must be axes of shape {inputs.shape}.")
        beta, gamma = _offset_and_scale(
            inputs, inputs.shape[begin_params_axis:], center, scale, None, variables_collections, trainable
        )
        moments = nn.moments(inputs, list(range(rank))[begin_norm_axis:], keep_dims=True)
        outputs = nn.batch_normalization(
            inputs, *moments, beta, gamma, 1e-3 if inputs.dtype == dtypes.float16 else 1e-12
        )
        outputs.set_shape(inputs.shape)
        return finished(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def instance_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-06,
    activation_fn: Any = None,
    param_initializers: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    """Normalise each channel over the spatial axes."""
    inputs, order = ops.convert_to_tensor(inputs), keras_format(data_format)
    spatial, channels = len(inputs.shape) - 2, channel_dimension(inputs.shape, order)
    view = [1, channels] + [1] * spatial if order == "channels_first" else None
    with ops.variable_scope(scope, "InstanceNorm", [inputs], reuse=reuse) as scope:
        beta, gamma = _offset_and_scale(
            inputs, [channels], center, scale, param_initializers, variables_collections, trainable, view
        )
        moments = nn.moments(inputs, spatial_axes(order, spatial), keep_dims=True)
        outputs = nn.batch_normalization(inputs, *moments, beta, gamma, epsilon, name="instancenorm")
        return finished(outputs, activation_fn, outputs_collections, scope)


@add_arg_scope
def group_norm(
    inputs: Any,
    groups: int = 32,
    channels_axis: int = -1,
    reduction_axes: Any = (-3, -2),
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-06,
    activation_fn: Any = None,
    param_initializers: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    mean_close_to_zero: bool = False,
) -> Tensor:
    """Normalise each group of channels over `reduction_axes`."""
    inputs = ops.convert_to_tensor(inputs)
    rank, dynamic = len(inputs.shape), ops.shape(inputs)
    if not all(-rank <= axis < rank for axis in (channels_axis, *reduction_axes)):
        raise ValueError(f"channels_axis and reduction_axes must be axes of shape {inputs.shape}.")
    at, reduced = channels_axis % rank, [axis % rank for axis in reduction_axes]
    channels = inputs.shape[at].value
    if channels is None or channels % groups or at in reduced:
        raise ValueError(f"Axis {at} of shape {inputs.shape} cannot form {groups} groups, or is also reduced.")
    sizes = [dynamic[i] if size is None else size for i, size in enumerate(inputs.shape.as_list())]
    split = [groups, channels // groups]
    grouped = ops.reshape(inputs, sizes[:at] + split + sizes[at + 1 :])
    axes = [at + 1, *(axis + (axis > at) for axis in reduced)]
    with ops.variable_scope(scope, "GroupNorm", [inputs], reuse=reuse) as scope:
        view = [1] * at + split + [1] * (rank - at - 1)
        beta, gamma = _offset_and_scale(
            inputs, [channels], center, scale, param_initializers, variables_collections, trainable, view
        )
        if mean_close_to_zero:
            mean, variance = nn.normalize_moments(*nn.sufficient_statistics(grouped, axes, keep_dims=True))
        else:
            mean, variance = nn.moments(grouped, axes, keep_dims=True)
        gain = ops.rsqrt(variance + epsilon)
        offset = -mean * gain
        if gamma is not None:
            gain, offset = gain * gamma, offset * gamma
        offset = offset if beta is None else offset + beta
        return finished(ops.reshape(grouped * gain + offset, sizes), activation_fn, outputs_collections, scope)
