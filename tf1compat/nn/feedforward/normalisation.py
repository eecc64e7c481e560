"""Moments and other statistics, batch normalisation and local response normalisation."""

import math
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.feedforward.arguments import either
from tf1compat.ops.raw_ops import raw


def _finished(mean: Tensor, variance: Tensor, dropped: Any, half: bool) -> tuple[Tensor, Tensor]:
    if dropped is not None:
        mean, variance = ops.squeeze(mean, dropped), ops.squeeze(variance, dropped)
    return (ops.cast(mean, dtypes.float16), ops.cast(variance, dtypes.float16)) if half else (mean, variance)


def moments(
    x: Any,
    axes: Any,
    shift: Any = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance along `axes`. As in TF, `shift` has no effect."""
    keep = either(keepdims=keepdims, keep_dims=keep_dims)
    with name_scope(name, "moments", [x, axes]):
        half = getattr(x, "dtype", None) == dtypes.float16
        wide = ops.cast(x, dtypes.float32) if half else x
        mean = ops.reduce_mean(wide, axes, keepdims=True, name="mean")
        squares = ops.squared_difference(wide, ops.stop_gradient(mean))
        variance = ops.reduce_mean(squares, axes, keepdims=True, name="variance")
        return _finished(mean, variance, None if keep else axes, half)


def batch_normalization(
    x: Any, mean: Any, variance: Any, offset: Any, scale: Any, variance_epsilon: Any, name: str | None = None
) -> Tensor:
    """Return scale * (x - mean) / sqrt(variance + variance_epsilon) + offset."""
    with name_scope(name, "batchnorm", [x, mean, variance, scale, offset]):
        factor = ops.rsqrt(variance + variance_epsilon)
        if scale is not None:
            factor = factor * scale
        scaled = x * ops.cast(factor, x.dtype)
        return scaled + ops.cast(-mean * factor if offset is None else offset - mean * factor, x.dtype)


def batch_norm_with_global_normalization(
    t: Any = None,
    m: Any = None,
    v: Any = None,
    beta: Any = None,
    gamma: Any = None,
    variance_epsilon: Any = None,
    scale_after_normalization: bool | None = None,
    name: str | None = None,
    input: Any = None,
    mean: Any = None,
    variance: Any = None,
) -> Tensor:
    """`batch_normalization` under its first name and argument order."""
    x, mean, variance = either(input=input, t=t), either(mean=mean, m=m), either(variance=variance, v=v)
    scale = gamma if scale_after_normalization else None
    return batch_normalization(x, mean, variance, beta, scale, variance_epsilon, name)


def fused_batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    mean: Any = None,
    variance: Any = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Normalise images, and return them with the batch's mean and unbiased variance."""
    x = ops.convert_to_tensor(x, name="input")
    scale, offset = ops.convert_to_tensor(scale, name="scale"), ops.convert_to_tensor(offset, name="offset")
    if is_training and (mean is not None or variance is not None):
        raise ValueError("While training, mean and variance come from the batch: leave both None.")
    mean, variance = (ops.constant([]) if given is None else given for given in (mean, variance))
    # TF raises epsilon to the least that cuDNN takes, on any device.
    epsilon = max(epsilon, 1.001e-5)
    return raw.FusedBatchNormV3(
        x,
        scale,
        offset,
        mean,
        variance,
        epsilon=epsilon,
        data_format=data_format,
        is_training=is_training,
        name=name,
    )[:3]


def lrn(
    input: Any,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divide by (bias + alpha * the sum of squares over nearby channels) ** beta."""
    return raw.LRN(input, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta, name=name)


def sufficient_statistics(
    x: Any,
    axes: Any,
    shift: Any = None,
    keep_dims: bool | None = None,
    name: str | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor, Tensor, Any]:
    """Return the count, the sum and the sum of squares of x - shift along `axes`, and the shift."""
    axes, keep = list(set(axes)), bool(either(keepdims=keepdims, keep_dims=keep_dims))
    with name_scope(name, "sufficient_statistics", [x, shift]):
        x = ops.convert_to_tensor(x, name="x")
        sizes = [x.shape[axis].value for axis in axes]
        if None in sizes:
            count = ops.reduce_prod(ops.gather(ops.cast(ops.shape(x), x.dtype), axes), name="count")
        else:
            count = ops.constant(math.prod(sizes), x.dtype)
        if shift is None:
            shifted, squares = x, ops.square(x)
        else:
            shift = ops.convert_to_tensor(shift, name="shift")
            shifted, squares = ops.subtract(x, shift), ops.squared_difference(x, shift)
        total = ops.reduce_sum(shifted, axes, keep, name="mean_ss")
        return count, total, ops.reduce_sum(squares, axes, keep, name="var_ss"), shift


def normalize_moments(
    counts: Any, mean_ss: Any, variance_ss: Any, shift: Any, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance that `sufficient_statistics` imply."""
    with name_scope(name, "normalize", [counts, mean_ss, variance_ss, shift]):
        share = ops.reciprocal(counts, name="divisor")
        shifted = ops.multiply(mean_ss, share, name="mean" if shift is None else "shifted_mean")
        mean = shifted if shift is None else ops.add(shifted, shift, name="mean")
        return mean, ops.subtract(ops.multiply(variance_ss, share), ops.square(shifted), name="variance")


def weighted_moments(
    x: Any,
    axes: Any,
    frequency_weights: Any,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance along `axes`, counting each element by its weight."""
    keep = either(keepdims=keepdims, keep_dims=keep_dims)
    with name_scope(name, "weighted_moments", [x, frequency_weights, axes]):
        x, weights = (
            ops.convert_to_tensor(x, name="x"),
            ops.convert_to_tensor(frequency_weights, name="frequency_weights"),
        )
        half = x.dtype == dtypes.float16
        x = ops.cast(x, dtypes.float32) if half else x
        weights = ops.cast(weights, x.dtype)
        total = ops.reduce_sum(weights * x, axes, True, name="weighted_input_sum")
        share = ops.reciprocal(
            ops.reduce_sum(weights + ops.zeros_like(x), axes, True, name="sum_of_weights"), name="inv_weight_sum"
        )
        mean = ops.multiply(total, share)
        squares = ops.reduce_sum(weights * ops.squared_difference(x, mean), axes, True, name="weighted_distsq")
        return _finished(mean, ops.multiply(squares, share), None if keep else axes, half)


def _count_nonzero(x: Tensor, dtype: Any) -> Tensor:
    with name_scope("count_nonzero", values=[x]):
        return ops.reduce_sum(ops.cast(ops.not_equal(x, ops.zeros([], x.dtype)), dtype), name="nonzero_count")


def zero_fraction(value: Any, name: str | None = None) -> Tensor:
    """Return the share of elements that are zero, as float32."""
    with name_scope(name, "zero_fraction", [value]):
        value = ops.convert_to_tensor(value, name="value")
        size = ops.size(value, out_type=dtypes.int64)
        nonzero = ops.cond(
            size <= dtypes.int32.max,
            lambda: ops.cast(_count_nonzero(value, dtypes.int32), dtypes.int64),
            lambda: _count_nonzero(value, dtypes.int64),
        )
        with name_scope("counts_to_fraction"):
            fraction = ops.cast(size - nonzero, dtypes.float32) / ops.cast(size, dtypes.float32)
        return ops.identity(fraction, "fraction")


def l2_normalize(x: Any, axis: Any = None, epsilon: Any = 1e-12, name: str | None = None, dim: Any = None) -> Tensor:
    """Divide by the Euclidean norm along `axis`, or by sqrt(epsilon) if that is larger."""
    with name_scope(name, "l2_normalize", [x]) as scope:
        x = ops.convert_to_tensor(x, name="x")
        squares = ops.reduce_sum(ops.square(x), either(axis=axis, dim=dim), keepdims=True)
        return ops.multiply(x, ops.rsqrt(ops.maximum(squares, epsilon)), name=scope)
