"""Hue, saturation and contrast. A factor may have a leading axis, with an entry for each image of a block."""

from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import with_rank, with_rank_at_least


def _colour_shape(node: Node) -> Shape:
    shape = with_rank_at_least(node.shapes[0], 1)
    return shape and merge_shapes(shape, (*shape[:-1], 3))


def _adjusted_shape(node: Node) -> Shape:
    with_rank(node.shapes[1], 0)
    return with_rank_at_least(node.shapes[0], 3)


def _planes(xp: Namespace, images: Array) -> list[Array]:
    if images.shape[-1] != 3:
        raise ValueError(f"The images must have 3 channels, not {images.shape[-1]}")
    return [images[..., i].astype(np.promote_types(images.dtype, np.float32)) for i in range(3)]


def _per_image(factor: Array, rank: int) -> Array:
    return factor.reshape(factor.shape + (1,) * (rank - factor.ndim)) if factor.ndim else factor


def _value_and_chroma(xp: Namespace, r: Array, g: Array, b: Array) -> tuple[Array, Array]:
    value = xp.maximum(xp.maximum(r, g), b)
    return value, value - xp.minimum(xp.minimum(r, g), b)


def _ratio(xp: Namespace, a: Array, b: Array) -> Array:
    """Return a / b where b is positive, and otherwise zero."""
    return a / xp.where(b > 0, b, np.inf)


def _wrapped(xp: Namespace, turns: Array) -> Array:
    return turns - xp.floor(turns)


def _hue(xp: Namespace, r: Array, g: Array, b: Array, value: Array, chroma: Array) -> Array:
    sixths = xp.where(r == value, g - b, xp.where(g == value, b - r + 2 * chroma, r - g + 4 * chroma))
    return _wrapped(xp, _ratio(xp, sixths, 6 * chroma))


def _rgb(xp: Namespace, hue: Array, chroma: Array, value: Array) -> Array:
    sixths = 6 * hue
    fading = [2 - xp.abs(sixths - 3), xp.abs(sixths - 2) - 1, xp.abs(sixths - 4) - 1]
    return xp.stack([value - chroma * xp.clip(part, 0, 1) for part in fading], -1)


@kernel("RGBToHSV", infer_shape=_colour_shape, pullback=NO_GRADIENT)
def rgb_to_hsv(xp: Namespace, images: Array) -> Array:
    r, g, b = _planes(xp, images)
    value, chroma = _value_and_chroma(xp, r, g, b)
    return xp.stack([_hue(xp, r, g, b, value, chroma), _ratio(xp, chroma, value), value], -1)


@kernel("HSVToRGB", infer_shape=_colour_shape, pullback=NO_GRADIENT)
def hsv_to_rgb(xp: Namespace, images: Array) -> Array:
    hue, saturation, value = _planes(xp, images)
    return _rgb(xp, hue, saturation * value, value)


@kernel("AdjustHue", infer_shape=_adjusted_shape)
def adjust_hue(xp: Namespace, images: Array, delta: Array) -> Array:
    r, g, b = _planes(xp, images)
    value, chroma = _value_and_chroma(xp, r, g, b)
    return _rgb(xp, _wrapped(xp, _hue(xp, r, g, b, value, chroma) + _per_image(delta, r.ndim)), chroma, value)


@kernel("AdjustSaturation", infer_shape=_adjusted_shape)
def adjust_saturation(xp: Namespace, images: Array, factor: Array) -> Array:
    planes = _planes(xp, images)
    value, chroma = _value_and_chroma(xp, *planes)
    saturation = xp.clip(_ratio(xp, chroma, value) * _per_image(factor, value.ndim), 0, 1)
    stretch = _ratio(xp, saturation * value, chroma)
    return xp.stack([value - (value - plane) * stretch for plane in planes], -1)


@kernel("AdjustContrastv2", infer_shape=_adjusted_shape)
def adjust_contrast(xp: Namespace, images: Array, factor: Array) -> Any:
    # Whole rows keep NumPy's inner loops long.
    *outer, height, width, depth = images.shape
    rows = images.astype(np.float32, copy=False).reshape(*outer, height, width * depth)
    means = xp.tile(rows.mean(-2).reshape(*outer, 1, width, depth).mean(-2), width)
    return ((rows - means) * _per_image(factor, rows.ndim) + means).reshape(images.shape)
