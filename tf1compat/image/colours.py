"""Pixel types, colour spaces and adjustments."""

from collections.abc import Callable
from typing import Any

from tf1compat import math, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.image.checks import checked_image, demand
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.ops.raw_ops import raw

# Each row is one input channel's share in the three outputs.
_RGB_TO_YIQ = [[0.299, 0.59590059, 0.2115], [0.587, -0.27455667, -0.52273617], [0.114, -0.32134392, 0.31119955]]
_YIQ_TO_RGB = [[1, 1, 1], [0.95598634, -0.27201283, -1.10674021], [0.6208248, -0.64720424, 1.70423049]]
_RGB_TO_YUV = [[0.299, -0.14714119, 0.61497538], [0.587, -0.28886916, -0.51496512], [0.114, 0.43601035, -0.10001026]]
_YUV_TO_RGB = [[1, 1, 1], [0, -0.394642334, 2.03206185], [1.13988303, -0.58062185, 0]]


def convert_image_dtype(image: Any, dtype: Any, saturate: bool = False, name: str | None = None) -> Tensor:
    """Convert pixels between types: floats span [0, 1], and integers their whole positive range."""
    image, dtype = ops.convert_to_tensor(image, name="image"), dtypes.as_dtype(dtype)
    source, cast = image.dtype, ops.saturate_cast if saturate else ops.cast
    if not (dtype.is_floating or dtype.is_integer):
        raise AttributeError(f"Pixels are floats or integers, not {dtype.name}.")
    if dtype == source:
        return ops.identity(image, name)
    with name_scope(name, "convert_image", [image]) as scope:
        if source.is_floating:
            return ops.cast(image, dtype, scope) if dtype.is_floating else cast(image * (dtype.max + 0.5), dtype, scope)
        if dtype.is_floating:
            return ops.multiply(ops.cast(image, dtype), 1 / source.max, scope)
        old, new = int(source.max) + 1, int(dtype.max) + 1
        if old > new:
            return cast(ops.div(image, old // new), dtype, scope)
        return ops.multiply(cast(image, dtype), new // old, scope)


def _in_floats(image: Any, change: Callable[[Tensor], Tensor], saturate: bool = False) -> Tensor:
    """Apply a change to pixels as floats, and return them in their own type."""
    image = ops.convert_to_tensor(image, name="image")
    floats = image if image.dtype in (dtypes.float16, dtypes.float32) else convert_image_dtype(image, dtypes.float32)
    return convert_image_dtype(change(floats), image.dtype.base_dtype, saturate)


def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Add `delta` to each value, on the scale of floats."""
    with name_scope(None, "adjust_brightness", [image, delta]) as scope:
        return _in_floats(image, lambda x: ops.add(x, ops.cast(delta, x.dtype), scope), True)


def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Scale each value's distance from its channel's mean."""
    with name_scope(None, "adjust_contrast", [images, contrast_factor]) as scope:
        return _in_floats(images, lambda x: raw.AdjustContrastv2(x, contrast_factor, name=scope), True)


def adjust_gamma(image: Any, gamma: Any = 1, gain: Any = 1) -> Tensor:
    """Return `gain * image ** gamma`, on the scale of floats."""

    def curve(x: Tensor) -> Tensor:
        checks = demand(gamma >= 0, "gamma cannot be negative.")
        return gain * x ** (with_dependencies(checks, gamma) if checks else gamma)

    with name_scope(None, "adjust_gamma", [image, gamma, gain]):
        return _in_floats(image, curve, True)


def adjust_hue(image: Any, delta: Any, name: str | None = None) -> Tensor:
    """Turn each hue by a fraction of the colour circle."""
    with name_scope(name, "adjust_hue", [image]):
        return _in_floats(image, lambda x: raw.AdjustHue(x, delta))


def adjust_saturation(image: Any, saturation_factor: Any, name: str | None = None) -> Tensor:
    """Scale each pixel's saturation."""
    with name_scope(name, "adjust_saturation", [image]):
        return _in_floats(image, lambda x: raw.AdjustSaturation(x, saturation_factor))


def adjust_jpeg_quality(image: Any, jpeg_quality: Any, name: str | None = None) -> Tensor:
    """Return an image as it is after being saved as a JPEG."""
    with name_scope(name, "adjust_jpeg_quality", [image]):
        image = ops.convert_to_tensor(image, name="image")
        file = raw.EncodeJpegVariableQuality(convert_image_dtype(image, dtypes.uint8), jpeg_quality)
        return convert_image_dtype(raw.DecodeJpeg(file), image.dtype)


def _factor(lower: float, upper: float, seed: int | None) -> Tensor:
    if not 0 <= lower < upper:
        raise ValueError(f"The bounds must satisfy 0 <= lower < upper, but are {lower} and {upper}.")
    return ops.random_uniform([], lower, upper, seed=seed)


def random_brightness(image: Any, max_delta: float, seed: int | None = None) -> Tensor:
    """Change the brightness by up to `max_delta` either way."""
    if max_delta < 0:
        raise ValueError(f"max_delta cannot be negative: {max_delta}.")
    return adjust_brightness(image, ops.random_uniform([], -max_delta, max_delta, seed=seed))


def random_contrast(image: Any, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """Scale the contrast by a random factor."""
    return adjust_contrast(image, _factor(lower, upper, seed))


def random_hue(image: Any, max_delta: float, seed: int | None = None) -> Tensor:
    """Turn the hues by up to `max_delta` either way."""
    if not 0 <= max_delta <= 0.5:
        raise ValueError(f"max_delta must be in [0, 0.5], not {max_delta}.")
    return adjust_hue(image, ops.random_uniform([], -max_delta, max_delta, seed=seed))


def random_saturation(image: Any, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """Scale the saturation by a random factor."""
    return adjust_saturation(image, _factor(lower, upper, seed))


def random_jpeg_quality(image: Any, min_jpeg_quality: int, max_jpeg_quality: int, seed: int | None = None) -> Tensor:
    """Add the artefacts of a JPEG of random quality."""
    if not 0 <= min_jpeg_quality < max_jpeg_quality <= 100:
        raise ValueError(f"The qualities must rise within [0, 100], but are {min_jpeg_quality} and {max_jpeg_quality}.")
    return adjust_jpeg_quality(image, ops.random_uniform([], min_jpeg_quality, max_jpeg_quality, dtypes.int32, seed))


def per_image_standardization(image: Any) -> Tensor:
    """Give each image mean 0 and variance 1. As in TF 1.15, integers are converted back afterwards."""
    with name_scope(None, "per_image_standardization", [image]) as scope:

        def standardize(x: Tensor) -> Tensor:
            count, mean = ops.reduce_prod(ops.shape(x)[-3:]), ops.reduce_mean(x, [-1, -2, -3], True)
            spread = ops.maximum(math.reduce_std(x, [-1, -2, -3], True), ops.rsqrt(ops.cast(count, x.dtype)))
            return ops.div(x - mean, spread, scope)

        return _in_floats(checked_image(image), standardize, True)


def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """Return each pixel's luma, as a single channel."""
    with name_scope(name, "rgb_to_grayscale", [images]) as scope:
        images = ops.convert_to_tensor(images, name="images")
        luma = ops.tensordot(convert_image_dtype(images, dtypes.float32), [0.2989, 0.5870, 0.1140], [-1, -1])
        return convert_image_dtype(ops.expand_dims(luma, -1), images.dtype.base_dtype, name=scope)


def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Repeat the single channel three times."""
    with name_scope(name, "grayscale_to_rgb", [images]) as scope:
        images = ops.convert_to_tensor(images, name="images")
        depth = images.shape.with_rank_at_least(2)[-1].value
        if depth not in (None, 1):
            raise ValueError(f"A grey image has one channel, not {depth}.")
        checks = [] if depth else [ops.assert_equal(ops.shape(images)[-1], 1, message="A grey image has one channel.")]
        images = with_dependencies(checks, images)
        ones = ops.ones(ops.expand_dims(ops.rank(images) - 1, 0), dtypes.int32)
        rgb = ops.tile(images, ops.concat([ones, ops.expand_dims(3, 0)], 0), scope)
        rgb.set_shape(images.shape[:-1].concatenate([3]))
        return rgb


def rgb_to_hsv(images: Any, name: str | None = None) -> Tensor:
    """Convert RGB to hue, saturation and value, all in [0, 1]."""
    return raw.RGBToHSV(images, name=name)


def hsv_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Convert hue, saturation and value to RGB."""
    return raw.HSVToRGB(images, name=name)


def _mix_channels(images: Any, matrix: Any) -> Tensor:
    images = ops.convert_to_tensor(images, name="images")
    return ops.tensordot(images, ops.convert_to_tensor(matrix, images.dtype, "kernel"), [[images.shape.ndims - 1], [0]])


def rgb_to_yiq(images: Any) -> Tensor:
    """Convert RGB to NTSC's luma and chroma."""
    return _mix_channels(images, _RGB_TO_YIQ)


def yiq_to_rgb(images: Any) -> Tensor:
    """Convert NTSC's luma and chroma to RGB."""
    return _mix_channels(images, _YIQ_TO_RGB)


def rgb_to_yuv(images: Any) -> Tensor:
    """Convert RGB to PAL's luma and chroma."""
    return _mix_channels(images, _RGB_TO_YUV)


def yuv_to_rgb(images: Any) -> Tensor:
    """Convert PAL's luma and chroma to RGB."""
    return _mix_channels(images, _YUV_TO_RGB)
