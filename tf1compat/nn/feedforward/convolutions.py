"""Convolutions over one, two and three spatial axes, and their transposes."""

from collections.abc import Sized
from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.feedforward.arguments import either, per_axis
from tf1compat.ops.raw_ops import raw

_ONES_2D, _ONES_3D = [1, 1, 1, 1], [1, 1, 1, 1, 1]


def _padding(padding: Any) -> dict[str, Any]:
    """Return the attributes for "SAME", "VALID" or a list with a pair for each axis."""
    if padding == "EXPLICIT":
        raise ValueError("For explicit padding, give a list of [before, after] pairs as `padding`.")
    if not isinstance(padding, list | tuple):
        return {"padding": padding}
    if len(padding) != 4 or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in padding):
        raise ValueError(f"A list given as padding must hold four [before, after] pairs, but is {padding}")
    return {"padding": "EXPLICIT", "explicit_paddings": [amount for pair in padding for amount in pair]}


def _sliding(rank: int, strides: Any, dilations: Any, data_format: str | None) -> dict[str, Any]:
    data_format = data_format or ("NHWC" if rank == 2 else "NDHWC")
    return {
        "strides": per_axis(strides, rank, data_format, "strides"),
        "dilations": per_axis(dilations, rank, data_format, "dilations"),
        "data_format": data_format,
    }


def conv2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = _ONES_2D,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Slide a [height, width, in, out] filter over a batch of images."""
    attrs = _padding(padding) | _sliding(2, strides, dilations, data_format)
    return raw.Conv2D(
        input, either(filters=filters, filter=filter), use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs
    )


def conv2d_backprop_input(
    input_sizes: Any,
    filter: Any = None,
    out_backprop: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = _ONES_2D,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Return the gradient of `conv2d` to its input."""
    attrs = _padding(padding) | _sliding(2, strides, dilations, data_format)
    filter = either(filters=filters, filter=filter)
    return raw.Conv2DBackpropInput(
        input_sizes, filter, out_backprop, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs
    )


def conv2d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = _ONES_2D,
    name: str | None = None,
) -> Tensor:
    """Return the gradient of `conv2d` to its filter."""
    attrs = _padding(padding) | _sliding(2, strides, dilations, data_format)
    return raw.Conv2DBackpropFilter(
        input, filter_sizes, out_backprop, use_cudnn_on_gpu=use_cudnn_on_gpu, name=name, **attrs
    )


def conv2d_transpose(
    value: Any = None,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: Any = "SAME",
    data_format: str = "NHWC",
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Apply the transpose of `conv2d`, with a [height, width, out, in] filter."""
    value, filter = either(input=input, value=value), either(filters=filters, filter=filter)
    with name_scope(name, "conv2d_transpose", [value, filter, output_shape]) as scope:
        return conv2d_backprop_input(output_shape, filter, value, strides, padding, True, data_format, dilations, scope)


def conv3d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    data_format: str = "NDHWC",
    dilations: Any = _ONES_3D,
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Slide a [depth, height, width, in, out] filter over a batch of volumes."""
    attrs = _sliding(3, strides, dilations, data_format)
    return raw.Conv3D(input, either(filters=filters, filter=filter), padding=padding, name=name, **attrs)


def conv3d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    data_format: str = "NDHWC",
    dilations: Any = _ONES_3D,
    name: str | None = None,
) -> Tensor:
    """Return the gradient of `conv3d` to its filter."""
    attrs = _sliding(3, strides, dilations, data_format)
    return raw.Conv3DBackpropFilterV2(input, filter_sizes, out_backprop, padding=padding, name=name, **attrs)


def conv3d_transpose(
    value: Any,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: str = "SAME",
    data_format: str = "NDHWC",
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Apply the transpose of `conv3d`, with a [depth, height, width, out, in] filter."""
    value, filter = either(input=input, value=value), either(filters=filters, filter=filter)
    with name_scope(name, "conv3d_transpose", [value, filter, output_shape]) as scope:
        attrs = _sliding(3, strides, dilations, data_format)
        return raw.Conv3DBackpropInputV2(output_shape, filter, value, padding=padding, name=scope, **attrs)


def as_one_row(data_format: str | None, **settings: Any) -> tuple[int, str, list[list[Any]]]:
    """To treat sequences as images one row high: return the axis to add, the 2-D format, and the settings."""
    if data_format not in (None, "NWC", "NHWC", "NCW", "NCHW"):
        raise ValueError(f"data_format must be 'NWC' or 'NCW', not {data_format!r}")
    axis, data_format = (2, "NCHW") if data_format in ("NCW", "NCHW") else (1, "NHWC")
    return (
        axis,
        data_format,
        [[1, *per_axis(value, 1, data_format, label)] for label, value in settings.items()],
    )


def conv1d(
    value: Any = None,
    filters: Any = None,
    stride: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Slide a [width, in, out] filter over a batch of sequences."""
    value = either(input=input, value=value)
    with name_scope(name, "conv1d", [value, filters]) as scope:
        axis, data_format, (strides, dilations) = as_one_row(data_format, stride=stride, dilations=dilations)
        value, filters = ops.expand_dims(value, axis), ops.expand_dims(filters, 0)
        cudnn = use_cudnn_on_gpu is not False
        return ops.squeeze(conv2d(value, filters, strides, padding, cudnn, data_format, dilations, scope), [axis])


def conv1d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Apply the transpose of `conv1d`, with a [width, out, in] filter."""
    with name_scope(name, "conv1d_transpose", [input, filters, output_shape]) as scope:
        axis, data_format, (strides, dilations) = as_one_row(data_format, strides=strides, dilations=dilations)
        input, filters = ops.expand_dims(input, axis), ops.expand_dims(filters, 0)
        sizes = output_shape if ops.is_tensor(output_shape) else list(output_shape)
        sizes = ops.concat([sizes[:axis], [1], sizes[axis:]], 0)
        result = conv2d_backprop_input(sizes, filters, input, strides, padding, True, data_format, dilations, scope)
        return ops.squeeze(result, axis)


def conv_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Apply the transposed convolution of the rank that `output_shape` implies."""
    if not (ops.is_tensor(output_shape) or isinstance(output_shape, Sized)):
        raise ValueError(f"output_shape must be a tensor or a sequence, not {output_shape!r}")
    with name_scope(name, "conv_transpose", [input, filters, output_shape]) as scope:
        length = output_shape.shape[0].value if ops.is_tensor(output_shape) else len(output_shape)
        if length not in (3, 4, 5):
            raise ValueError(f"output_shape must be known to have 3, 4 or 5 entries, but has {length}")
        transpose: Any = (conv1d_transpose, conv2d_transpose, conv3d_transpose)[length - 3]
        return transpose(input, filters, output_shape, strides, padding, data_format, dilations=dilations, name=scope)


def depthwise_conv2d_native(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    dilations: Any = _ONES_2D,
    name: str | None = None,
) -> Tensor:
    """Slide a [height, width, in, multiplier] filter over each channel separately."""
    return raw.DepthwiseConv2dNative(input, filter, strides, padding, data_format, dilations, name=name)


def depthwise_conv2d_backprop_input(
    input_sizes: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    dilations: Any = _ONES_2D,
    name: str | None = None,
) -> Tensor:
    """Return the gradient of a depthwise convolution to its input."""
    return raw.DepthwiseConv2dNativeBackpropInput(
        input_sizes, filter, out_backprop, strides, padding, data_format, dilations, name=name
    )


def depthwise_conv2d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    dilations: Any = _ONES_2D,
    name: str | None = None,
) -> Tensor:
    """Return the gradient of a depthwise convolution to its filter."""
    return raw.DepthwiseConv2dNativeBackpropFilter(
        input, filter_sizes, out_backprop, strides, padding, data_format, dilations, name=name
    )
