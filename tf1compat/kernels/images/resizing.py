"""Resizing, one axis after the other."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.images.sampling import Taps, gradient_taps, taps
from tf1compat.kernels.shape_rules import with_rank

_MOST_TAPS = 8  # with more, a product with the whole matrix is faster
_FEW_CHANNELS = 8  # with fewer, NumPy is faster on whole rows than on pixels


def output_size(node: Node, index: int) -> tuple[Any, ...]:
    """Return what is known of an input that holds a height and a width."""
    merge_shapes(node.shapes[index], (2,))
    return node.value_as_shape(index) or (None, None)


def infer_resized_shape(node: Node) -> Shape:
    """Return the shape of input 0 with the height and width in input 1."""
    batch, _, _, depth = with_rank(node.shapes[0], 4)
    return (batch, *output_size(node, 1), depth)


def _take(xp: Namespace, x: Array, indices: np.ndarray, axis: int) -> Array:
    if xp is np:
        return x.take(indices, axis, mode="clip")
    factor = len(indices) // x.shape[axis]
    if factor and np.array_equal(indices, np.arange(x.shape[axis]).repeat(factor)):
        return xp.repeat(x, factor, axis)
    return xp.take(x, indices.astype(np.int32), axis, mode="clip")


def _blend(xp: Namespace, x: Array, plan: Taps, axis: int, interpolate: bool) -> Array:
    weights = plan.weights.reshape(*plan.weights.shape, *[1] * (x.ndim - 1 - axis))
    dtype = plan.weights.dtype if x.dtype.kind in "iu" else x.dtype
    parts = (_take(xp, x, indices, axis).astype(dtype, copy=False) for indices in plan.indices)
    if interpolate:  # TF's form, which keeps a flat area exactly flat.
        low = next(parts)
        # Where a size is kept or divided by a whole number, both taps are the same pixel.
        high = low.copy() if xp is np and np.array_equal(*plan.indices) else next(parts)
        high -= low
        high *= weights[1]
        high += low
        return high
    return functools.reduce(operator.iadd, map(operator.imul, parts, weights))


def apply_taps(xp: Namespace, x: Array, plan: Taps, axis: int, interpolate: bool = False) -> Array:
    """Apply taps to axis 1 or 2 of a batch."""
    depth = x.shape[3]
    if len(plan.indices) > _MOST_TAPS:
        blocks = x.reshape(math.prod(x.shape[:axis]), plan.inputs, math.prod(x.shape[axis + 1 :]))
        product = xp.matmul(xp.broadcast_to(plan.matrix(), (len(blocks), plan.indices.shape[1], plan.inputs)), blocks)
        return product.reshape(*x.shape[:axis], product.shape[1], *x.shape[axis + 1 :])
    if xp is np and axis == 2 and depth < _FEW_CHANNELS:
        indices = (plan.indices[..., None] * depth + np.arange(depth)).reshape(len(plan.indices), -1)
        flat = Taps(indices, plan.weights.repeat(depth, 1), plan.inputs * depth)
        rows = _blend(xp, x.reshape(*x.shape[:2], flat.inputs), flat, 2, interpolate)
        return rows.reshape(*x.shape[:2], plan.indices.shape[1], depth)
    return _blend(xp, x, plan, axis, interpolate)


def _plans(make: Callable[..., Taps], op_type: str, images: Array, size: Array, attrs: dict[str, Any]) -> list[Taps]:
    corners, half_pixel = attrs["align_corners"], attrs.get("half_pixel_centers", False)
    if corners and half_pixel:
        raise ValueError("align_corners and half_pixel_centers exclude each other")
    if min(*size, *images.shape[1:3]) < 1:
        raise ValueError(f"Cannot resize images of shape {list(images.shape)} to {size.tolist()}")
    return [make(op_type, old, int(new), corners, half_pixel) for old, new in zip(images.shape[1:3], size)]


def _resize(op_type: str, xp: Namespace, images: Array, size: Array, attrs: dict[str, Any]) -> Array:
    rows, columns = _plans(taps, op_type, images, size, attrs)
    if op_type == "ResizeNearestNeighbor":
        return _take(xp, _take(xp, images, columns.indices[0], 2), rows.indices[0], 1)
    if xp is np and 2 * rows.indices.shape[1] <= rows.inputs:
        read, places = np.unique(rows.indices, return_inverse=True)
        if 4 * len(read) <= 3 * rows.inputs:  # Many rows are never read.
            images, rows = images.take(read, 1), Taps(places, rows.weights, len(read))
    if images.dtype.kind not in "iu":
        images = images.astype(np.float32, copy=False)
    interpolate = op_type == "ResizeBilinear"
    return apply_taps(xp, apply_taps(xp, images, columns, 2, interpolate), rows, 1, interpolate)


def _register(op_type: str) -> None:
    def resize(xp: Namespace, images: Array, size: Array, *, attrs: dict[str, Any]) -> Array:
        return _resize(op_type, xp, images, size, attrs)

    def pullback(xp: Namespace, g: Array, images: Array, size: Array, *, attrs: dict[str, Any]) -> Array:
        rows, columns = _plans(gradient_taps, op_type, images, size, attrs)
        return apply_taps(xp, apply_taps(xp, g, rows, 1), columns, 2).astype(images.dtype)

    kernel(op_type, infer_shape=infer_resized_shape, static_inputs=(1,), linear=True, pullback=(pullback, None))(resize)


for _method in ("Area", "Bicubic", "Bilinear", "NearestNeighbor"):
    _register(f"Resize{_method}")
