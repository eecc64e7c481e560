"""Greyscale dilation, and the extraction of windows as patches."""

import functools
import math
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.nn.channels import channel_sum
from tf1compat.kernels.nn.windows import (
    Sizes,
    Window,
    first_matches,
    lowest,
    output_sizes,
    overlap_add,
    patches,
    require_spatial,
    spatial_entries,
    tap_views,
    window_over,
)
from tf1compat.kernels.shape_rules import same_shape, with_rank

Attrs = dict[str, Any]


def _sliding(attrs: Attrs, rank: int) -> tuple[Sizes, Sizes, str]:
    strides, rates = (spatial_entries(key, attrs.get(key, [1] * (rank + 2)), rank) for key in ("strides", "rates"))
    return strides, rates, attrs["padding"]


def _window(x: Array, size: Sizes, attrs: Attrs) -> Window:
    for key in attrs.keys() & {"ksizes", "strides", "rates"}:
        require_spatial(key, attrs[key], error=errors.UnimplementedError)
    return window_over(x.shape[1:-1], tuple(size), *_sliding(attrs, len(size)))


def _dilated_shape(node: Node) -> Shape:
    (batch, *image, channels), (*size, depth) = with_rank(node.shapes[0], 4), with_rank(node.shapes[1], 3)
    return (batch, *output_sizes(image, size, *_sliding(node.attrs, 2)), merge_sizes(channels, depth))


def _candidates(xp: Namespace, x: Array, w: Array, window: Window) -> list[Array]:
    """For each position inside the window: image plus filter, or the lowest value beyond the image."""
    inside = tap_views(np, np.ones((1, *window.image, 1), bool), window, False)
    views = zip(inside, tap_views(xp, x, window), w.reshape(window.taps, -1))
    return [xp.where(real, view + offset, np.array(lowest(x.dtype), x.dtype)) for real, view, offset in views]


def _dilation_pullback(xp: Namespace, g: Array, x: Array, w: Array, *, attrs: Attrs) -> tuple[Array, Array]:
    window = _window(x, w.shape[:2], attrs)
    candidates = _candidates(xp, x, w, window)
    parts = [xp.where(mask, g, 0) for mask in first_matches(candidates, functools.reduce(xp.maximum, candidates))]
    return overlap_add(xp, parts, window), xp.stack([channel_sum(xp, part) for part in parts]).reshape(w.shape)


@kernel("Dilation2D", infer_shape=_dilated_shape, pullback=_dilation_pullback)
def dilation(xp: Namespace, x: Array, w: Array, *, attrs: Attrs) -> Array:
    return functools.reduce(xp.maximum, _candidates(xp, x, w, _window(x, w.shape[:2], attrs)))


@kernel("Dilation2DBackpropInput", infer_shape=same_shape)
def dilation_to_input(xp: Namespace, x: Array, w: Array, g: Array, *, attrs: Attrs) -> Array:
    return _dilation_pullback(xp, g, x, w, attrs=attrs)[0]


@kernel("Dilation2DBackpropFilter", infer_shape=lambda node: node.shapes[1])
def dilation_to_filter(xp: Namespace, x: Array, w: Array, g: Array, *, attrs: Attrs) -> Array:
    return _dilation_pullback(xp, g, x, w, attrs=attrs)[1]


def _patches_shape(node: Node) -> Shape:
    rank = 2 if "rates" in node.attrs else 3
    batch, *image, channels = with_rank(node.shapes[0], rank + 2)
    size = spatial_entries("ksizes", node.attrs["ksizes"], rank)
    return (batch, *output_sizes(image, size, *_sliding(node.attrs, rank)), channels and channels * math.prod(size))


def _patches_pullback(xp: Namespace, g: Array, x: Array, *, attrs: Attrs) -> Array:
    window = _window(x, attrs["ksizes"][1:-1], attrs)
    return overlap_add(xp, xp.split(g, window.taps, -1), window)


@kernel(
    "ExtractImagePatches ExtractVolumePatches", infer_shape=_patches_shape, linear=True, pullback=(_patches_pullback,)
)
def extract_patches(xp: Namespace, x: Array, *, attrs: Attrs) -> Array:
    window = _window(x, attrs["ksizes"][1:-1], attrs)
    return patches(xp, x, window).reshape(len(x), *window.output, window.taps * x.shape[-1])
