"""Max and average pooling in two and three dimensions."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, jax, lax, scatter
from tf1compat.kernels.nn.channels import entries_from_last, entries_to_last, from_last, to_last
from tf1compat.kernels.nn.cpu import pooling as tabled
from tf1compat.kernels.nn.cpu.choice import by_tables
from tf1compat.kernels.nn.windows import (
    Window,
    first_matches,
    lowest,
    output_sizes,
    overlap_add,
    pad_image,
    require_spatial,
    spatial_entries,
    tap_views,
    window_over,
)
from tf1compat.kernels.shape_rules import same_shape, shape_from_input, with_rank

Attrs = dict[str, Any]


def _pooled_shape(shape: Shape, attrs: Attrs) -> Shape:
    data_format = attrs.get("data_format", "NHWC")
    rank = 3 if "D" in data_format else 2
    batch, *image, channels = entries_to_last(with_rank(shape, rank + 2), data_format)
    size, strides = (spatial_entries(key, attrs[key], rank, data_format) for key in ("ksize", "strides"))
    depth, depth_stride = (entries_to_last(attrs[key], data_format)[-1] for key in ("ksize", "strides"))
    sizes = output_sizes(
        [*image, channels], (*size, depth), (*strides, depth_stride), (1,) * (rank + 1), attrs["padding"]
    )
    return entries_from_last((batch, *sizes), data_format)


def pooled_shape(node: Node) -> Shape:
    """The shape rule of a pooling op."""
    if "ksize" in node.attrs:
        return _pooled_shape(node.shapes[0], node.attrs)
    given = node.value(len(node.shapes) - 2), node.value(len(node.shapes) - 1)
    if given[0] is None or given[1] is None:
        return None
    return _pooled_shape(node.shapes[0], _with_inputs(node.attrs, given))


def _with_inputs(attrs: Attrs, given: Sequence[Array]) -> Attrs:
    """The V2 ops take their window and strides as inputs."""
    return {**attrs, "ksize": given[0].tolist(), "strides": given[1].tolist()} if given else attrs


def _arranged(attrs: Attrs, given: Sequence[Array], *arrays: Array) -> tuple[Any, ...]:
    """Return the window, a function that gives a result TF's layout, and `arrays` with channels last."""
    attrs = _with_inputs(attrs, given)
    data_format, rank = attrs.get("data_format", "NHWC"), arrays[0].ndim - 2
    arrays = tuple(to_last(x, data_format) for x in arrays)
    size, strides = (entries_to_last(attrs[key], data_format) for key in ("ksize", "strides"))
    depth, channels = size[-1], arrays[0].shape[-1]
    if depth > 1 and size == strides == (*[1] * (rank + 1), depth) and channels % depth == 0:
        # Pooling across channels: they become one more spatial axis.
        window = window_over(arrays[0].shape[1:], size[1:], size[1:], (1,) * (rank + 1), "VALID")
        return window, lambda y: from_last(y[..., 0], data_format), *(x[..., None] for x in arrays)
    for key in ("ksize", "strides"):
        require_spatial(key, attrs[key], data_format, errors.UnimplementedError)
    window = window_over(arrays[0].shape[1:-1], size[1:-1], strides[1:-1], (1,) * rank, attrs["padding"])
    return window, lambda y: from_last(y, data_format), *arrays


def _reduce(xp: Namespace, x: Array, window: Window, how: str) -> Array:
    """Return the "maximum" or the "add" of each window."""
    fill = lowest(x.dtype) if how == "maximum" else 0
    if not x.size:
        return np.zeros((len(x), *window.output, x.shape[-1]), x.dtype)
    if window.is_whole:
        axes = tuple(range(1, x.ndim - 1))
        return x.max(axes, keepdims=True) if how == "maximum" else x.sum(axes, x.dtype, keepdims=True)
    if xp is np:
        return functools.reduce(getattr(np, how), tap_views(np, x, window, fill))
    if by_tables(window, x.size):
        return (tabled.maxima if how == "maximum" else tabled.sums)(x, window)
    # JAX's derivatives of a reduced window mishandle negative padding.
    x = pad_image(xp, x, [(0, min(after, 0)) for _, after in window.pads])
    pads = ((0, 0), *((before, max(after, 0)) for before, after in window.pads), (0, 0))
    combine = lax.max if how == "maximum" else lax.add
    return lax.reduce_window(x, np.array(fill, x.dtype), combine, (1, *window.size, 1), (1, *window.strides, 1), pads)


def _first_maxima(xp: Namespace, x: Array, y: Array, window: Window) -> list[Array]:
    """For each position inside the window: whether it is the first to hold the maximum, which TF picks."""
    return first_matches(tap_views(xp, x, window, lowest(x.dtype) if x.dtype.kind in "iu" else np.nan), y)


@kernel("MaxPoolGrad MaxPool3DGrad", infer_shape=same_shape)
def max_pool_grad(xp: Namespace, x: Array, y: Array, g: Array, *given: Array, attrs: Attrs) -> Array:
    if not y.size:
        return np.zeros(x.shape, g.dtype)
    window, restore, x, y, g = _arranged(attrs, given, x, y, g)
    if window.is_whole:
        order = np.arange(window.taps, dtype=np.int32).reshape(*window.size, 1)
        first = xp.where(x == y, order, window.taps).min(tuple(range(1, x.ndim - 1)), keepdims=True)
        return restore(xp.where(order == first, g, 0))
    if xp is not np and by_tables(window, x.size):
        return restore(tabled.to_first_maxima(x, y, g, window))
    if xp is not np and x.dtype.kind not in "iu":
        return restore(jax.vjp(lambda x: _reduce(xp, x, window, "maximum"), x)[1](g)[0])
    return restore(overlap_add(xp, [g * mask for mask in _first_maxima(xp, x, y, window)], window))


@kernel("MaxPoolGradGrad MaxPool3DGradGrad", infer_shape=lambda node: node.shapes[1])
def max_pool_grad_grad(xp: Namespace, x: Array, y: Array, g: Array, *given: Array, attrs: Attrs) -> Array:
    window, restore, x, y, g = _arranged(attrs, given, x, y, g)
    picked = zip(_first_maxima(xp, x, y, window), tap_views(xp, g, window))
    return restore(sum(xp.where(mask, view, 0) for mask, view in picked))


def _max_pool_pullback(xp: Namespace, g: Array, x: Array, *given: Array, y: Array, attrs: Attrs) -> Array:
    return max_pool_grad(xp, x, y, g, *given, attrs=attrs)


@kernel("MaxPool MaxPool3D", infer_shape=pooled_shape, pullback=(_max_pool_pullback,))
def max_pool(xp: Namespace, x: Array, *given: Array, attrs: Attrs) -> Array:
    window, restore, x = _arranged(attrs, given, x)
    return restore(_reduce(xp, x, window, "maximum"))


kernel("MaxPoolV2", infer_shape=pooled_shape, static_inputs=(1, 2), pullback=(_max_pool_pullback, None, None))(max_pool)
kernel("MaxPoolGradV2", infer_shape=same_shape, static_inputs=(3, 4))(max_pool_grad)
kernel("MaxPoolGradGradV2", infer_shape=lambda node: node.shapes[1], static_inputs=(3, 4))(max_pool_grad_grad)


def _argmax_pullback(xp: Namespace, g: list[Array], x: Array, *, y: list[Array], attrs: Attrs) -> Array:
    return max_pool_grad(xp, x, y[0], g[0], attrs=attrs)


@kernel("MaxPoolWithArgmax", infer_shape=lambda node: [pooled_shape(node)] * 2, pullback=(_argmax_pullback,))
def max_pool_with_argmax(xp: Namespace, x: Array, *, attrs: Attrs) -> tuple[Array, Array]:
    window, _, x = _arranged(attrs, (), x)
    y = _reduce(xp, x, window, "maximum")
    numbered = x.shape if attrs["include_batch_in_index"] else (1, *x.shape[1:])
    positions = tap_views(xp, xp.arange(np.prod(numbered)).reshape(numbered), window)
    return y, sum(xp.where(mask, at, 0) for mask, at in zip(_first_maxima(xp, x, y, window), positions))


def _flat_positions(x: Array, argmax: Array, include_batch: bool) -> Array:
    starts = np.arange(len(x)).reshape(-1, 1, 1, 1) * np.prod(x.shape[1:])
    return argmax if include_batch else argmax + starts


@kernel("MaxPoolGradWithArgmax", infer_shape=same_shape, shape_only_inputs=(0,))
def max_pool_grad_with_argmax(
    xp: Namespace, x: Array, g: Array, argmax: Array, *, include_batch_in_index: bool
) -> Array:
    positions = _flat_positions(x, argmax, include_batch_in_index)
    return scatter(xp, xp.zeros(x.size, g.dtype), positions, g, "add").reshape(x.shape)


@kernel("MaxPoolGradGradWithArgmax", infer_shape=lambda node: node.shapes[2], shape_only_inputs=(0,))
def max_pool_grad_grad_with_argmax(
    xp: Namespace, x: Array, g: Array, argmax: Array, *, include_batch_in_index: bool
) -> Array:
    return xp.ravel(g)[_flat_positions(x, argmax, include_batch_in_index)]


def _shares(window: Window, dtype: np.dtype[Any]) -> Array:
    """Return one over the number of cells that each window averages: padding does not count."""
    counts = np.ones(())
    for n, k, s, (before, _), m in zip(window.image, window.size, window.strides, window.pads, window.output):
        starts = np.arange(m) * s - before
        along = np.minimum(starts + k, n) - np.maximum(starts, 0)
        counts = np.multiply.outer(counts, along[:1] if (along == along[:1]).all() else along)
    return (1 / counts)[None, ..., None].astype(dtype)


def _avg_pool_pullback(xp: Namespace, g: Array, x: Array, *, attrs: Attrs) -> Array:
    if not g.size:
        return np.zeros(x.shape, g.dtype)
    window, restore, x, g = _arranged(attrs, (), x, g)
    g = g * _shares(window, g.dtype)
    if window.is_whole:
        return restore(xp.broadcast_to(g, x.shape))
    if xp is np:
        return restore(overlap_add(np, [g] * window.taps, window))
    if by_tables(window, x.size):
        return restore(tabled.to_all(g, window))
    return restore(jax.vjp(lambda x: _reduce(xp, x, window, "add"), xp.zeros(x.shape, g.dtype))[1](g)[0])


@kernel("AvgPool AvgPool3D", infer_shape=pooled_shape, linear=True, pullback=(_avg_pool_pullback,))
def avg_pool(xp: Namespace, x: Array, *, attrs: Attrs) -> Array:
    window, restore, x = _arranged(attrs, (), x)
    x = x.astype(np.float32) if x.dtype.itemsize < 4 else x
    return restore(_reduce(xp, x, window, "add") * _shares(window, x.dtype))


@kernel("AvgPoolGrad AvgPool3DGrad", infer_shape=shape_from_input(0), static_inputs=(0,), linear=True)
def avg_pool_grad(xp: Namespace, shape: Array, g: Array, *, attrs: Attrs) -> Array:
    return _avg_pool_pullback(xp, g, np.broadcast_to(np.zeros((), g.dtype), shape), attrs=attrs)
