"""Max and average pooling."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.feedforward.arguments import either, per_axis, spatial_rank
from tf1compat.nn.feedforward.convolutions import as_one_row
from tf1compat.ops.raw_ops import raw


def _pool(
    op_type: str,
    default_name: str,
    x: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    rank = 3 if op_type.endswith("3D") else 2
    data_format = data_format or ("NHWC" if rank == 2 else "NDHWC")
    with name_scope(name, default_name, [x]) as scope:
        ksize, strides = (
            per_axis(ksize, rank, data_format, "ksize"),
            per_axis(strides, rank, data_format, "strides"),
        )
        if 0 in ksize:
            raise ValueError(f"ksize cannot be zero, but is {ksize}")
        return getattr(raw, op_type)(
            x, ksize=ksize, strides=strides, padding=padding, data_format=data_format, name=scope
        )


def _pool1d(
    pool2d: Callable[..., Tensor],
    default_name: str,
    x: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    with name_scope(name, default_name, [x]) as scope:
        axis, data_format, (ksize, strides) = as_one_row(data_format, ksize=ksize, strides=strides)
        return ops.squeeze(pool2d(ops.expand_dims(x, axis), ksize, strides, padding, data_format, scope), axis)


def max_pool(
    value: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """Return the maximum of each window over a batch of images."""
    return _pool("MaxPool", "MaxPool", either(input=input, value=value), ksize, strides, padding, data_format, name)


def max_pool1d(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NWC", name: str | None = None
) -> Tensor:
    """Return the maximum of each window over a batch of sequences."""
    return _pool1d(max_pool, "MaxPool1d", input, ksize, strides, padding, data_format, name)


def max_pool2d(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Return the maximum of each window over a batch of images."""
    return _pool("MaxPool", "MaxPool2d", input, ksize, strides, padding, data_format, name)


def max_pool3d(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NDHWC", name: str | None = None
) -> Tensor:
    """Return the maximum of each window over a batch of volumes."""
    return _pool("MaxPool3D", "MaxPool3D", input, ksize, strides, padding, data_format, name)


def max_pool_v2(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: Any = None, name: str | None = None
) -> Tensor:
    """Return the maximum of each window, in as many dimensions as the input has."""
    pool = (max_pool1d, max_pool, max_pool3d)[spatial_rank(input) - 1]
    return pool(input, ksize, strides, padding, data_format, name)


def avg_pool(
    value: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """Return the mean of each window over a batch of images, not counting padding."""
    return _pool("AvgPool", "AvgPool", either(input=input, value=value), ksize, strides, padding, data_format, name)


def avg_pool1d(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NWC", name: str | None = None
) -> Tensor:
    """Return the mean of each window over a batch of sequences."""
    return _pool1d(avg_pool, "AvgPool1D", input, ksize, strides, padding, data_format, name)


def avg_pool3d(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NDHWC", name: str | None = None
) -> Tensor:
    """Return the mean of each window over a batch of volumes."""
    return _pool("AvgPool3D", "AvgPool3D", input, ksize, strides, padding, data_format, name)


def avg_pool_v2(
    input: Any, ksize: Any, strides: Any, padding: str, data_format: Any = None, name: str | None = None
) -> Tensor:
    """Return the mean of each window, in as many dimensions as the input has."""
    pool = (avg_pool1d, avg_pool, avg_pool3d)[spatial_rank(input) - 1]
    return pool(input, ksize, strides, padding, data_format, name)


def max_pool_with_argmax(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: str,
    data_format: str = "NHWC",
    Targmax: Any = None,
    name: str | None = None,
    output_dtype: Any = None,
    include_batch_in_index: bool = False,
) -> Any:
    """Return the maximum of each window, and its position in the flattened image or batch."""
    if data_format != "NHWC":
        raise ValueError(f"max_pool_with_argmax takes only NHWC images, not {data_format}")
    return raw.MaxPoolWithArgmax(
        input,
        ksize=per_axis(ksize, 2, data_format, "ksize"),
        strides=per_axis(strides, 2, data_format, "strides"),
        padding=padding,
        Targmax=either(output_dtype=output_dtype, Targmax=Targmax) or dtypes.int64,
        include_batch_in_index=include_batch_in_index,
        name=name,
    )


def fractional_max_pool(
    value: Any,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    deterministic: bool = False,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """Return the maxima of cells of random sizes, and the cells' row and column boundaries."""
    return raw.FractionalMaxPool(
        value, pooling_ratio, pseudo_random, overlapping, deterministic, seed, seed2, name=name
    )


def fractional_avg_pool(
    value: Any,
    pooling_ratio: Any,
    pseudo_random: bool = False,
    overlapping: bool = False,
    deterministic: bool = False,
    seed: int = 0,
    seed2: int = 0,
    name: str | None = None,
) -> Any:
    """Return the means of cells of random sizes, and the cells' row and column boundaries."""
    return raw.FractionalAvgPool(
        value, pooling_ratio, pseudo_random, overlapping, deterministic, seed, seed2, name=name
    )
