"""Convolutions in two and three dimensions, dense and depthwise, and their gradient ops.

Output, input gradient and filter gradient are three views of one trilinear form, so the derivative
of each is made of the other two.
"""

import math
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.nn.channels import entries_from_last, entries_to_last, from_last, to_last
from tf1compat.kernels.nn.cpu.choice import traced_convolution
from tf1compat.kernels.nn.cpu.costs import Load
from tf1compat.kernels.nn.plain_convolution import ByPatches, DepthwiseByTaps
from tf1compat.kernels.nn.windows import Sizes, output_sizes, require_spatial, spatial_entries, window_over
from tf1compat.kernels.shape_rules import with_rank

Attrs = dict[str, Any]


def _format(attrs: Attrs) -> str:
    return attrs.get("data_format", "NHWC")


def _padding(attrs: Attrs) -> Any:
    flat = attrs.get("explicit_paddings", ())
    if attrs["padding"] != "EXPLICIT":
        if flat:
            raise ValueError("explicit_paddings needs padding='EXPLICIT'")
        return attrs["padding"]
    pairs = entries_to_last(list(zip(flat[::2], flat[1::2])), _format(attrs)) if len(flat) == 8 else None
    if not pairs or min(flat) < 0 or any(pairs[0] + pairs[-1]):
        raise ValueError(f"explicit_paddings must be four pairs, none negative and zero for batch and channels: {flat}")
    return pairs[1:-1]


class _Convolution:
    """The kernels of one kind of convolution."""

    def __init__(self, rank: int, depthwise: bool = False) -> None:
        self.rank, self.depthwise = rank, depthwise

    def _sliding(self, attrs: Attrs) -> tuple[Sizes, Sizes, Any]:
        strides = spatial_entries("strides", attrs["strides"], self.rank, _format(attrs))
        dilations = attrs.get("dilations", [1] * (self.rank + 2))
        return strides, spatial_entries("dilations", dilations, self.rank, _format(attrs)), _padding(attrs)

    def output_shape(self, x: Shape, w: Shape, attrs: Attrs) -> tuple[Any, ...]:
        batch, *image, channels = entries_to_last(with_rank(x, self.rank + 2), _format(attrs))
        *size, depth, features = with_rank(w, self.rank + 2)
        # A 2-D filter may see only a group of the channels.
        if self.depthwise or self.rank == 3 or not (channels and depth and channels % depth == 0):
            channels = merge_sizes(channels, depth)
        if self.depthwise:
            features = None if channels is None or features is None else channels * features
        return entries_from_last((batch, *output_sizes(image, size, *self._sliding(attrs)), features), _format(attrs))

    def _form(self, xp: Namespace, dtype: Any, x: Sizes, w: Sizes, attrs: Attrs, g: Array = None) -> Any:
        """Return what computes this convolution, given the shapes of its input and filter."""
        require_spatial("strides", attrs["strides"], _format(attrs))
        require_spatial("dilations", attrs.get("dilations", (1, 1)), _format(attrs))
        if g is not None and g.shape != (wanted := self.output_shape(x, w, attrs)):
            raise ValueError(f"An input of shape {x} and a filter of shape {w} convolve to {wanted}, not to {g.shape}")
        batch, *image, channels = entries_to_last(x, _format(attrs))
        if channels != w[-2]:
            message = f"The input has {channels} channels, but the filter takes {w[-2]}."
            raise errors.UnimplementedError(None, None, message)
        window = window_over(tuple(image), w[:-2], *self._sliding(attrs))
        if xp is np or not math.prod(x + w):
            return DepthwiseByTaps(window) if self.depthwise else ByPatches(window)
        return traced_convolution(
            window,
            Load(batch, channels, w[-1] * (channels if self.depthwise else 1)),
            np.dtype(np.float64 if dtype == np.float64 else np.float32),
            self.depthwise,
        )

    def output(self, xp: Namespace, x: Array, w: Array, *, attrs: Attrs) -> Array:
        form = self._form(xp, x.dtype, x.shape, w.shape, attrs)
        if not (x.size and w.size):
            return np.zeros(self.output_shape(x.shape, w.shape, attrs), x.dtype)
        return from_last(form.output(_image(x, attrs), _widened(w)), _format(attrs))

    def to_input(self, xp: Namespace, sizes: Any, w: Array, g: Array, *, attrs: Attrs) -> Array:
        shape = tuple(map(int, sizes))
        form = self._form(xp, g.dtype, shape, w.shape, attrs, g)
        if not (g.size and w.size):
            return np.zeros(shape, g.dtype)
        return from_last(form.to_input(_widened(w), _image(g, attrs)), _format(attrs))

    def to_filter(self, xp: Namespace, x: Array, sizes: Any, g: Array, *, attrs: Attrs) -> Array:
        shape = tuple(map(int, sizes))
        form = self._form(xp, x.dtype, x.shape, shape, attrs, g)
        if not (g.size and x.size):
            return np.zeros(shape, g.dtype)
        return form.to_filter(_image(x, attrs), _image(g, attrs))

    def register(self, forward: str, to_input: str, to_filter: str) -> None:
        """Make these the kernels of three op types."""

        def spelled(index: int) -> Any:
            return lambda node: with_rank(node.value_as_shape(index), self.rank + 2)

        def work(g: Sizes, w: Sizes) -> int:
            return 2 * math.prod(g) * math.prod(w[: -2 if self.depthwise else -1])

        def shape(node: Node) -> Shape:
            return self.output_shape(node.shapes[0], node.shapes[1], node.attrs)

        kernel(
            forward,
            infer_shape=shape,
            flops=lambda x, w, *, strides: 2 * math.prod(x) * math.prod(w) // max(w[-2] * math.prod(strides), 1),
            pullback=(
                lambda xp, g, x, w, *, attrs: self.to_input(xp, x.shape, w, g, attrs=attrs),
                lambda xp, g, x, w, *, attrs: self.to_filter(xp, x, w.shape, g, attrs=attrs),
            ),
        )(self.output)
        kernel(
            to_input,
            infer_shape=spelled(0),
            static_inputs=(0,),
            flops=lambda _, w, g: work(g, w),
            pullback=(
                None,
                lambda xp, h, _, w, g, *, attrs: self.to_filter(xp, h, w.shape, g, attrs=attrs),
                lambda xp, h, _, w, _g, *, attrs: self.output(xp, h, w, attrs=attrs),
            ),
        )(self.to_input)
        kernel(
            to_filter,
            infer_shape=spelled(1),
            static_inputs=(1,),
            # The filter's size is a value, which this rule cannot see: it counts a 3x3 one.
            flops=lambda x, _, g: work(g, (3, 3, x[-1], 1)),
            pullback=(
                lambda xp, h, x, _, g, *, attrs: self.to_input(xp, x.shape, h, g, attrs=attrs),
                None,
                lambda xp, h, x, _, _g, *, attrs: self.output(xp, x, h, attrs=attrs),
            ),
        )(self.to_filter)


def _widened(x: Array) -> Array:
    return x.astype(np.float32) if x.dtype.itemsize < 4 else x


def _image(x: Array, attrs: Attrs) -> Array:
    return _widened(to_last(x, _format(attrs)))


_VOLUMES = _Convolution(3)
_VOLUMES.register("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
_Convolution(2).register("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter")
_Convolution(2, depthwise=True).register(
    "DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter"
)


@kernel("Conv3DBackpropInput", infer_shape=lambda node: node.shapes[0], shape_only_inputs=(0,))
def conv3d_to_input(xp: Namespace, x: Array, w: Array, g: Array, *, attrs: Attrs) -> Array:
    return _VOLUMES.to_input(xp, x.shape, w, g, attrs=attrs)


@kernel("Conv3DBackpropFilter", infer_shape=lambda node: node.shapes[1], shape_only_inputs=(1,))
def conv3d_to_filter(xp: Namespace, x: Array, w: Array, g: Array, *, attrs: Attrs) -> Array:
    return _VOLUMES.to_filter(xp, x, w.shape, g, attrs=attrs)
