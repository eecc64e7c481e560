"""Convolution, pooling, padding and normalisation with Keras's argument names."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.keras.engine.configured import arranged, checked_padding, layout, per_axis
from tf1compat.keras.engine.state import checked_data_format
from tf1compat.keras.engine.variants import variant
from tf1compat.keras.layers.reshaping import UpSampling2D, UpSampling3D


def _options(padding: str, data_format: str | None, rank: int) -> dict[str, str]:
    return {"padding": checked_padding(padding).upper(), "data_format": layout(checked_data_format(data_format), rank)}


def _strides(strides: Any, data_format: str | None) -> list[int]:
    return arranged(checked_data_format(data_format), 1, strides, 1)


def conv1d(
    x: Any,
    kernel: Any,
    strides: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = 1,
) -> Any:
    """Convolve over as many axes as `kernel` has spatial ones."""
    rank = len(kernel.shape) - 2
    strides, rates = per_axis(strides, rank, "strides"), per_axis(dilation_rate, rank, "dilation_rate")
    if padding == "causal" and rank == 1:
        x, padding = spatial_2d_padding(x, [(rates[0] * (int(kernel.shape[0]) - 1), 0)], data_format), "valid"
    return nn.convolution(x, kernel, strides=strides, dilation_rate=rates, **_options(padding, data_format, rank))


conv2d = variant(conv1d, strides=(1, 1), dilation_rate=(1, 1))
conv3d = variant(conv1d, strides=(1, 1, 1), dilation_rate=(1, 1, 1))


def conv2d_transpose(
    x: Any,
    kernel: Any,
    output_shape: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """Apply the transpose of a convolution."""
    if isinstance(output_shape, list | tuple) and output_shape[0] is None:
        output_shape = [ops.shape(x)[0], *output_shape[1:]]
    steps, rates = _strides(strides, data_format), _strides(dilation_rate, data_format)
    return nn.conv2d_transpose(x, kernel, output_shape, steps, dilations=rates, **_options(padding, data_format, 2))


def separable_conv2d(
    x: Any,
    depthwise_kernel: Any,
    pointwise_kernel: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """Convolve each channel by itself, and then mix the channels."""
    return nn.separable_conv2d(
        x,
        depthwise_kernel,
        pointwise_kernel,
        _strides(strides, data_format),
        rate=dilation_rate,
        **_options(padding, data_format, 2),
    )


def depthwise_conv2d(
    x: Any,
    depthwise_kernel: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: str | None = None,
    dilation_rate: Any = (1, 1),
) -> Any:
    """Convolve each channel by itself."""
    steps = _strides(strides, data_format)
    return nn.depthwise_conv2d(x, depthwise_kernel, steps, rate=dilation_rate, **_options(padding, data_format, 2))


def conv3d_transpose(
    x: Any,
    kernel: Any,
    output_shape: Any,
    strides: Any = (1, 1, 1),
    padding: str = "valid",
    data_format: str | None = None,
) -> Any:
    """Apply the transpose of a convolution to volumes."""
    if isinstance(output_shape, list | tuple) and output_shape[0] is None:
        output_shape = [ops.shape(x)[0], *output_shape[1:]]
    return nn.conv3d_transpose(
        x, kernel, output_shape, _strides(strides, data_format), **_options(padding, data_format, 3)
    )


def normalize_batch_in_training(
    x: Any, gamma: Any, beta: Any, reduction_axes: Any, epsilon: float = 0.001
) -> tuple[Any, Any, Any]:
    """Return `x` normalized by its own moments over `reduction_axes`, and those moments."""
    rank, axes = len(x.shape), sorted(axis % len(x.shape) for axis in reduction_axes)
    if rank == 4 and axes in ([0, 1, 2], [0, 2, 3]):
        order, size = ("NHWC", x.shape[3]) if axes == [0, 1, 2] else ("NCHW", x.shape[1])
        gamma = ops.ones([size], x.dtype) if gamma is None else gamma
        beta = ops.zeros([size], x.dtype) if beta is None else beta
        return nn.fused_batch_norm(x, gamma, beta, epsilon=epsilon, data_format=order)
    mean, variance = nn.moments(x, axes)
    shape = [1 if axis in axes else ops.shape(x)[axis] for axis in range(rank)]
    center, spread, offset, scale = (
        None if v is None else ops.reshape(v, shape) for v in (mean, variance, beta, gamma)
    )
    outputs = nn.batch_normalization(x, center, spread, offset, scale, epsilon)
    outputs.set_shape(x.shape)
    return outputs, mean, variance


def pool2d(
    x: Any,
    pool_size: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: str | None = None,
    pool_mode: str = "max",
) -> Any:
    """Take the "max" or "avg" of each window."""
    rank = len(pool_size)
    pools: dict[tuple[str, int], Any] = {
        ("max", 2): nn.max_pool,
        ("avg", 2): nn.avg_pool,
        ("max", 3): nn.max_pool3d,
        ("avg", 3): nn.avg_pool3d,
    }
    if (pool_mode, rank) not in pools:
        raise ValueError(f"Pooling takes 'max' or 'avg' over 2 or 3 axes, not {pool_mode!r} over {rank}.")
    return pools[pool_mode, rank](
        x, _strides(pool_size, data_format), _strides(strides, data_format), **_options(padding, data_format, rank)
    )


pool3d = variant(pool2d, strides=(1, 1, 1))


def spatial_2d_padding(x: Any, padding: Any = ((1, 1), (1, 1)), data_format: str | None = None) -> Any:
    """Put zeros around the spatial axes."""
    return ops.pad(x, arranged(checked_data_format(data_format), (0, 0), padding, (0, 0)))


spatial_3d_padding = variant(spatial_2d_padding, padding=((1, 1), (1, 1), (1, 1)))


def resize_images(
    x: Any, height_factor: int, width_factor: int, data_format: str, interpolation: str = "nearest"
) -> Any:
    """Enlarge images by whole factors."""
    return UpSampling2D((height_factor, width_factor), data_format, interpolation, name="resize").call(x)


def resize_volumes(x: Any, depth_factor: int, height_factor: int, width_factor: int, data_format: str) -> Any:
    """Enlarge volumes by whole factors."""
    return UpSampling3D((depth_factor, height_factor, width_factor), data_format, name="resize").call(x)


def batch_normalization(
    x: Any, mean: Any, var: Any, beta: Any, gamma: Any, axis: int = -1, epsilon: float = 0.001
) -> Any:
    """Normalise by given moments, which lie along `axis` where they are vectors and `x` holds images."""
    if len(x.shape) == 4 and axis in (1, -3):
        mean, var, beta, gamma = (None if v is None else ops.reshape(v, [-1, 1, 1]) for v in (mean, var, beta, gamma))
    return nn.batch_normalization(x, mean, var, beta, gamma, epsilon)
