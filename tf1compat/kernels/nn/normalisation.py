"""Fused batch normalisation and local response normalisation."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace, jax
from tf1compat.kernels.nn.channels import channel_sum, entries_from_last, entries_to_last, from_last, to_last
from tf1compat.kernels.nn.cpu.choice import by_pixels
from tf1compat.kernels.nn.cpu.pixels import by_example, by_pixel, channel_sum_of, stored
from tf1compat.kernels.shape_rules import merged_shape, with_rank

Attrs = dict[str, Any]


class _Settings(NamedTuple):
    epsilon: float
    data_format: str
    training: bool


def _settings(attrs: Attrs) -> _Settings:
    return _Settings(attrs["epsilon"], attrs["data_format"], attrs["is_training"])


def _batch_norm_shapes(node: Node) -> list[Shape]:
    data_format = node.attrs["data_format"]
    *others, channels = entries_to_last(with_rank(node.shapes[0], 4), data_format)
    for vector in node.shapes[1 : 3 if node.attrs["is_training"] else 5]:
        channels = merge_sizes(channels, with_rank(vector, 1)[0])
    return [entries_from_last((*others, channels), data_format), *[(channels,)] * 4, None][: node.num_outputs]


def _widened(xp: Namespace, x: Array, data_format: str = "NHWC") -> Array:
    """Return images as float32, channels last, in the layout that the convolutions around them use."""
    x = to_last(x, data_format).astype(np.float32, copy=False)
    return by_pixel(x) if xp is not np and by_pixels(x.shape) else x


def _restored(y: Array, like: Array, data_format: str = "NHWC") -> Array:
    """Undo `_widened`."""
    return from_last(y if y.ndim == 4 else by_example(y, entries_to_last(like.shape, data_format)[1:3]), data_format)


def _once(xp: Namespace, x: Array) -> Array:
    """Keep a value from being recomputed inside every loop that reads it."""
    return x if xp is np or x.ndim == 4 else stored(x)


def _sum_of(xp: Namespace, function: Callable[..., Array], *images: Array) -> Array:
    """Sum an elementwise function of widened images, by channel."""
    return channel_sum_of(function, *images) if images[0].ndim == 3 else channel_sum(xp, function(*images))


def _traced_once(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let the layers of one shape share a trace of `function(xp, settings, *arrays)`."""
    shared = functools.cache(lambda: jax.jit(function, static_argnums=(0, 1), inline=True))
    return lambda xp, *arguments: (function if xp is np else shared())(xp, *arguments)


@_traced_once
def _normalised(
    xp: Namespace, settings: _Settings, images: Array, scale: Array, offset: Array, mean: Array, variance: Array
) -> list[Array]:
    x, reported = _widened(xp, images, settings.data_format), variance
    if settings.training:
        count = math.prod(x.shape[:-1])
        # Summing differences from one sample keeps a large mean accurate, whatever the tier's order of summation.
        sample = x[(0,) * (x.ndim - 1)] if count else np.float32(0)
        mean = sample + _sum_of(xp, lambda x: x - sample, x) / np.float32(count)
        variance = _sum_of(xp, lambda x: xp.square(x - mean), x) / np.float32(count)
        reported = variance * (count / max(count - 1, 1))
    y = (x - mean) * (scale / xp.sqrt(variance + settings.epsilon)) + offset
    return [_restored(y, images, settings.data_format), mean, reported, mean, variance]


@_traced_once
def _to_offset(xp: Namespace, settings: _Settings, g: Array, *_: Array) -> Array:
    return channel_sum(xp, _widened(xp, g, settings.data_format))


@_traced_once
def _to_scale(
    xp: Namespace, settings: _Settings, g: Array, images: Array, scale: Array, mean: Array, variance: Array
) -> Array:
    g, x = _widened(xp, g, settings.data_format), _widened(xp, images, settings.data_format)
    return _sum_of(xp, lambda x, g: (x - mean) * g, x, g) / xp.sqrt(variance + settings.epsilon)


@_traced_once
def _to_images(
    xp: Namespace, settings: _Settings, g: Array, images: Array, scale: Array, mean: Array, variance: Array
) -> Array:
    slope, inverse = _widened(xp, g, settings.data_format), 1 / xp.sqrt(variance + settings.epsilon)
    if settings.training:
        share = len(scale) / max(images.size, 1)
        along = _to_scale(xp, settings, g, images, scale, mean, variance) * inverse * share
        slope = (
            slope - _to_offset(xp, settings, g) * share - (_widened(xp, images, settings.data_format) - mean) * along
        )
    return _restored(slope * (scale * inverse), images, settings.data_format)


def _rule(slope: Callable[..., Array]) -> Callable[..., Array]:
    def rule(xp: Namespace, g: list[Any], x: Array, scale: Array, *_: Array, y: list[Array], attrs: Attrs) -> Array:
        settings, (mean, variance) = _settings(attrs), y[3:5]
        found = slope(xp, settings, xp.zeros_like(x) if g[0] is None else g[0], x, scale, mean, variance)
        # TF passes nothing back from the statistics that it reports. The two that it keeps for this
        # gradient get cotangents in second derivatives.
        if slope is not _to_images or not settings.training or (g[3] is None and g[4] is None):
            return found
        to_mean, to_variance = (0 if part is None else part for part in g[3:5])
        through = to_mean + 2 * (_widened(xp, x, settings.data_format) - mean) * to_variance
        return found + _restored(through * (len(scale) / max(x.size, 1)), x, settings.data_format)

    return rule


_SLOPES = (_to_images, _to_scale, _to_offset)
_BATCH_NORM: Attrs = {
    "infer_shape": _batch_norm_shapes,
    "pullback": (*map(_rule, _SLOPES), None, None),
    "accepts_missing_gradients": True,
}


@kernel("FusedBatchNorm FusedBatchNormV2", **_BATCH_NORM)
def batch_norm(
    xp: Namespace, x: Array, scale: Array, offset: Array, mean: Array, variance: Array, *, attrs: Attrs
) -> list[Array]:
    if attrs["is_training"] and (mean.size or variance.size):
        raise ValueError("While training, the mean and the variance must be empty: they come from the batch")
    return _normalised(xp, _settings(attrs), x, scale, offset, mean, variance)


@kernel("FusedBatchNormV3", **_BATCH_NORM)
def batch_norm_v3(xp: Namespace, *inputs: Array, attrs: Attrs) -> list[Array]:
    return [*batch_norm(xp, *inputs, attrs=attrs), np.float32(0)]


@kernel(
    "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
    infer_shape=lambda node: [node.shapes[1], node.shapes[2], node.shapes[2], None, None],
)
def batch_norm_grad(xp: Namespace, *inputs: Array, attrs: Attrs) -> list[Array]:
    return [*(slope(xp, _settings(attrs), *inputs[:5]) for slope in _SLOPES), *[np.zeros(0, np.float32)] * 2]


@kernel("BatchNormWithGlobalNormalization", infer_shape=lambda node: with_rank(node.shapes[0], 4))
def global_batch_norm(
    xp: Namespace,
    x: Array,
    mean: Array,
    variance: Array,
    beta: Array,
    gamma: Array,
    *,
    variance_epsilon: float,
    scale_after_normalization: bool,
) -> Array:
    return (x - mean) * ((gamma if scale_after_normalization else 1) / xp.sqrt(variance + variance_epsilon)) + beta


def _neighbour_sum(xp: Namespace, x: Array, radius: int) -> Array:
    """Sum each channel with those within `radius` of it, as a product with a band matrix."""
    channels = np.arange(x.shape[-1])
    band = (abs(channels[:, None] - channels) <= radius).astype(x.dtype)
    return (_once(xp, x).reshape(math.prod(x.shape[:-1]), x.shape[-1]) @ band).reshape(x.shape)


def _response(xp: Namespace, x: Array, attrs: Attrs) -> tuple[Array, Array]:
    """Return the normaliser's base, and that to the power of minus beta."""
    base = attrs["bias"] + attrs["alpha"] * _neighbour_sum(xp, x * x, attrs["depth_radius"])
    if attrs["beta"] not in (0.5, 0.75):
        return base, _once(xp, xp.exp(xp.log(base) * -attrs["beta"]))
    root = 1 / xp.sqrt(base)
    return base, _once(xp, root if attrs["beta"] == 0.5 else root * xp.sqrt(root))


@kernel("LRNGrad", infer_shape=merged_shape, shape_only_inputs=(2,))
def lrn_grad(xp: Namespace, g: Array, x: Array, y: Array, *, attrs: Attrs) -> Array:
    g, x = _widened(xp, g), _widened(xp, x)
    base, factor = _response(xp, x, attrs)
    spread = _neighbour_sum(xp, g * x * factor / base, attrs["depth_radius"])
    return _restored(g * factor - (2 * attrs["alpha"] * attrs["beta"]) * x * spread, y)


@kernel(
    "LRN",
    infer_shape=lambda node: with_rank(node.shapes[0], 4),
    pullback=(lambda xp, g, x, *, attrs: lrn_grad(xp, g, x, x, attrs=attrs),),
)
def lrn(xp: Namespace, x: Array, *, attrs: Attrs) -> Array:
    wide = _widened(xp, x)
    return _restored(wide * _response(xp, wide, attrs)[1], x)
