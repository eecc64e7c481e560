"""Convolution and its two gradients as each namespace does them directly.

Images have their channels last. A filter is [*size, channels, features], or for a depthwise
convolution [*size, channels, multiplier].
"""

import math
from collections.abc import Iterator

import numpy as np

from tf1compat.kernels.backend import Array, jax, lax
from tf1compat.kernels.nn.windows import Window, overlap_add, patches, tap_views

_PATCH_ELEMENTS = 1 << 20  # of the patches that exist at once


class ByPatches:
    """On NumPy: a matrix product with the windows' contents, a few images at a time."""

    def __init__(self, window: Window) -> None:
        self.window = window

    def _batches(self, count: int, channels: int) -> Iterator[slice]:
        step = max(_PATCH_ELEMENTS // (math.prod(self.window.output) * self.window.taps * channels), 1)
        return (slice(start, start + step) for start in range(0, count, step))

    def _rows(self, x: Array) -> Array:
        return patches(np, x, self.window).reshape(-1, self.window.taps * x.shape[-1])

    def output(self, x: Array, w: Array) -> Array:
        matrix = w.reshape(-1, w.shape[-1])
        y = np.empty((len(x), *self.window.output, w.shape[-1]), x.dtype)
        for batch in self._batches(len(x), x.shape[-1]):
            np.matmul(self._rows(x[batch]), matrix, out=y[batch].reshape(-1, w.shape[-1]))
        return y

    def to_input(self, w: Array, g: Array) -> Array:
        taps, channels = self.window.taps, w.shape[-2]
        matrices = w.reshape(taps, channels, -1).transpose(0, 2, 1)
        result = np.empty((len(g), *self.window.image, channels), g.dtype)
        for batch in self._batches(len(g), channels):
            parts = g[batch].reshape(-1, g.shape[-1]) @ matrices
            result[batch] = overlap_add(np, parts.reshape(taps, -1, *self.window.output, channels), self.window)
        return result

    def to_filter(self, x: Array, g: Array) -> Array:
        batches = self._batches(len(x), x.shape[-1])
        total: Array = sum(self._rows(x[batch]).T @ g[batch].reshape(-1, g.shape[-1]) for batch in batches)
        return total.reshape(*self.window.size, x.shape[-1], -1)


class DepthwiseByTaps:
    """On NumPy: one elementwise product for each position inside the window."""

    def __init__(self, window: Window) -> None:
        self.window = window

    def output(self, x: Array, w: Array) -> Array:
        views = tap_views(np, np.repeat(x, w.shape[-1], -1), self.window)
        return sum(view * weights for view, weights in zip(views, w.reshape(self.window.taps, -1)))

    def to_input(self, w: Array, g: Array) -> Array:
        spread = overlap_add(np, [g * weights for weights in w.reshape(self.window.taps, -1)], self.window)
        return spread.reshape(*spread.shape[:-1], *w.shape[-2:]).sum(-1)

    def to_filter(self, x: Array, g: Array) -> Array:
        views = tap_views(np, np.repeat(x, g.shape[-1] // x.shape[-1], -1), self.window)
        sums = [np.einsum("nhwc,nhwc->c", view, g) for view in views]
        return np.reshape(sums, (*self.window.size, x.shape[-1], -1))


class ByXla:
    """Under tracing: XLA's own convolution."""

    def __init__(self, window: Window, depthwise: bool = False) -> None:
        self.window, self.depthwise = window, depthwise

    def output(self, x: Array, w: Array) -> Array:
        window = self.window
        axes = "DHW"[-len(window.size) :]
        return lax.conv_general_dilated(
            x,
            w.reshape(*window.size, 1, -1) if self.depthwise else w,
            window.strides,
            window.pads,
            rhs_dilation=window.dilations,
            dimension_numbers=(f"N{axes}C", f"{axes}IO", f"N{axes}C"),
            feature_group_count=x.shape[-1] if self.depthwise else 1,
        )

    def to_input(self, w: Array, g: Array) -> Array:
        x = jax.ShapeDtypeStruct((len(g), *self.window.image, w.shape[-2]), g.dtype)
        return jax.linear_transpose(lambda x: self.output(x, w), x)(g)[0]

    def to_filter(self, x: Array, g: Array) -> Array:
        features = g.shape[-1] // x.shape[-1] if self.depthwise else g.shape[-1]
        w = jax.ShapeDtypeStruct((*self.window.size, x.shape[-1], features), g.dtype)
        return jax.linear_transpose(lambda w: self.output(x, w), w)(g)[0]
