"""Reads images at positions that are computed while the graph runs: crops, glimpses and projective maps."""

import functools
import itertools
import math
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, check_condition, lax, scatter
from tf1compat.kernels.images.resizing import output_size
from tf1compat.kernels.shape_rules import with_rank


def _places(xp: Namespace, images: Array, owners: Array, y: Array, x: Array) -> Array:
    """Number the pixels at whole positions, which are moved inside the image first."""
    _, height, width, _ = images.shape
    y, x = (xp.clip(xp.nan_to_num(v), 0, size - 1).astype(np.int32) for v, size in ((y, height), (x, width)))
    return (owners.reshape(-1, 1, 1).astype(np.int64) * height + y) * width + x


def _pixels(xp: Namespace, images: Array, owners: Array, y: Array, x: Array) -> Array:
    rows = images.reshape(math.prod(images.shape[:3]), images.shape[3])
    return xp.take(rows, _places(xp, images, owners, y, x), 0, mode="clip")


def _inside(images: Array, y: Array, x: Array) -> Array:
    return ((y >= 0) & (y <= images.shape[1] - 1) & (x >= 0) & (x <= images.shape[2] - 1))[..., None]


def _rounded(xp: Namespace, x: Array) -> Array:
    return xp.trunc(x + xp.copysign(0.5, x))


def _bilinear(xp: Namespace, read: Any, y: Array, x: Array) -> Array:
    top, left = xp.floor(y), xp.floor(x)

    def across(row: Array) -> Array:
        start = read(row, left)
        return start + (read(row, xp.ceil(x)) - start) * (x - left)[..., None]

    upper = across(top)
    return upper + (across(xp.ceil(y)) - upper) * (y - top)[..., None]


def _crops_shape(node: Node) -> Shape:
    count = merge_shapes(merge_shapes(node.shapes[1], (None, 4))[:1], node.shapes[2])  # type: ignore[index]
    return (*with_rank(count, 1), *output_size(node, 3), with_rank(node.shapes[0], 4)[3])


def _grid(start: Array, stop: Array, count: int, size: int) -> Array:
    if count == 1:
        return (0.5 * (start + stop) * (size - 1))[:, None]
    step = (stop - start) * (size - 1) / (count - 1)
    return (start * (size - 1))[:, None] + np.arange(count, dtype=np.float32) * step[:, None]


def _sample_places(xp: Namespace, images: Array, boxes: Array, size: Array) -> tuple[Array, Array]:
    y = _grid(boxes[:, 0], boxes[:, 2], int(size[0]), images.shape[1])[:, :, None]
    x = _grid(boxes[:, 1], boxes[:, 3], int(size[1]), images.shape[2])[:, None, :]
    if xp is np:
        return y, x
    # XLA's fused arithmetic can put a box's last sample a rounding error past the edge that it ends on.
    return _snapped(xp, y, images.shape[1] - 1), _snapped(xp, x, images.shape[2] - 1)


def _crops_to_images(
    xp: Namespace, g: Array, images: Array, boxes: Array, owners: Array, size: Array, *, method: str
) -> Array:
    y, x = _sample_places(xp, images, boxes, size)
    g = xp.where(_inside(images, y, x), g, 0)

    def neighbours(v: Array) -> list[tuple[Array, Array]]:
        if method != "bilinear":
            return [(_rounded(xp, v), xp.ones_like(v))]
        share = xp.nan_to_num(v - xp.floor(v))
        return [(xp.floor(v), 1 - share), (xp.ceil(v), share)]

    total = xp.zeros((math.prod(images.shape[:3]), images.shape[3]), g.dtype)
    for (row, down), (column, across) in itertools.product(neighbours(y), neighbours(x)):
        total = scatter(xp, total, _places(xp, images, owners, row, column), g * (down * across)[..., None], "add")
    return total.reshape(images.shape)


def _crops_to_boxes(xp: Namespace, g: Array, images: Array, boxes: Array, owners: Array, size: Array) -> Array:
    """Return the slope of bilinear sampling, which TF uses for the nearest pixel too."""
    y, x = _sample_places(xp, images, boxes, size)
    g, read = xp.where(_inside(images, y, x), g, 0), functools.partial(_pixels, xp, images.astype(np.float32), owners)
    rises = (
        _bilinear(xp, read, xp.ceil(y), x) - _bilinear(xp, read, xp.floor(y), x),
        _bilinear(xp, read, y, xp.ceil(x)) - _bilinear(xp, read, y, xp.floor(x)),
    )
    starts, stops = [], []
    for axis, rise in enumerate(rises):
        slopes = (g * rise).sum((2 - axis, 3)) * (images.shape[1 + axis] - 1)
        way = np.linspace(0, 1, size[axis], dtype=np.float32) if size[axis] > 1 else np.array([0.5], np.float32)
        starts.append(slopes @ (1 - way))
        stops.append(slopes @ way)
    return xp.stack(starts + stops, 1)


@kernel(
    "CropAndResize",
    infer_shape=_crops_shape,
    static_inputs=(3,),
    pullback=(_crops_to_images, _crops_to_boxes, None, None),
)
def crop_and_resize(
    xp: Namespace, images: Array, boxes: Array, owners: Array, size: Array, *, method: str, extrapolation_value: float
) -> Array:
    if min(*size, *images.shape[1:3]) < 1:
        raise ValueError(f"Cannot take crops of size {size.tolist()} from images of shape {list(images.shape)}")
    check_condition(
        (owners >= 0) & (owners < len(images)),
        f"Each box index must be in [0, {len(images)}).",
        error=errors.OutOfRangeError,
    )
    y, x = _sample_places(xp, images, boxes, size)

    def read(rows: Array, columns: Array) -> Array:
        return _pixels(xp, images, owners, rows, columns).astype(np.float32)

    crops = _bilinear(xp, read, y, x) if method == "bilinear" else read(_rounded(xp, y), _rounded(xp, x))
    return xp.where(_inside(images, y, x), crops, np.float32(extrapolation_value))


def _snapped(xp: Namespace, places: Array, last: int) -> Array:
    error = places - xp.clip(places, 0, last)
    return places - lax.stop_gradient(xp.where(xp.abs(error) <= last * 2.0**-22, error, 0))


def _glimpse_shape(node: Node) -> Shape:
    noise, uniform_noise = node.attrs["noise"], node.attrs["uniform_noise"]
    if noise not in (("", "uniform") if uniform_noise else ("", "uniform", "gaussian", "zero")):
        raise ValueError(f"noise cannot be {noise!r} with uniform_noise={uniform_noise}")
    batch, _, _, depth = with_rank(node.shapes[0], 4)
    return (with_rank(merge_shapes(node.shapes[2], (batch, 2)), 2)[0], *output_size(node, 1), depth)


@kernel(
    "ExtractGlimpse",
    infer_shape=_glimpse_shape,
    host_only=True,
    stateful=True,
    pullback=NO_GRADIENT,
)
def extract_glimpse(
    xp: Namespace,
    images: Array,
    size: Array,
    offsets: Array,
    *,
    centered: bool,
    normalized: bool,
    uniform_noise: bool,
    noise: str,
) -> Array:
    noise = noise or ("uniform" if uniform_noise else "gaussian")
    if not images.size:
        return np.zeros((len(images), *size, images.shape[3]), images.dtype)
    extent = np.array(images.shape[1:3], np.float32)
    centres = offsets * extent if normalized else offsets
    corners = np.trunc(((centres + extent) / 2 if centered else centres) - size.astype(np.float32) / 2)
    y = corners[:, 0, None, None] + np.arange(size[0])[:, None]
    x = corners[:, 1, None, None] + np.arange(size[1])
    glimpses, axes, random = _pixels(np, images, np.arange(len(images)), y, x), (1, 2, 3), np.random.default_rng()
    if noise == "gaussian":
        filler = random.normal(images.mean((1, 2), keepdims=True), images.std((1, 2), keepdims=True), glimpses.shape)
    else:
        filler = random.uniform(images.min(axes, keepdims=True), images.max(axes, keepdims=True), glimpses.shape)
    return np.where(_inside(images, y, x), glimpses, 0 if noise == "zero" else filler)


def _projected_shape(node: Node) -> Shape:
    batch, height, width, depth = with_rank(node.shapes[0], 4)
    return (batch, *(output_size(node, 2) if len(node.shapes) > 2 else (height, width)), depth)


def _project_back(
    xp: Namespace, g: Array, images: Array, transforms: Array, *size: Array, interpolation: str
) -> list[Any]:
    # TF takes the inverse map of the gradient for the gradient of the map.
    inverse = xp.linalg.inv(xp.concatenate([transforms, xp.ones_like(transforms[:, :1])], 1).reshape(-1, 3, 3))
    flat = (inverse / inverse[:, 2:, 2:]).reshape(-1, 9)[:, :8]
    return [project(xp, g, flat, np.array(images.shape[1:3]), interpolation=interpolation), None, *[None] * len(size)]


@kernel(
    "ImageProjectiveTransform ImageProjectiveTransformV2",
    infer_shape=_projected_shape,
    static_inputs=(2,),
    pullback=_project_back,
)
def project(xp: Namespace, images: Array, transforms: Array, *size: Array, interpolation: str) -> Array:
    if transforms.shape not in ((1, 8), (len(images), 8)):
        raise ValueError(f"There must be one transform of 8 numbers, or one per image, not {list(transforms.shape)}")
    if interpolation not in ("NEAREST", "BILINEAR"):
        raise ValueError(f"interpolation must be 'NEAREST' or 'BILINEAR', not {interpolation!r}")
    row, column = np.indices(size[0].tolist() if size else images.shape[1:3], np.float32, sparse=True)
    t = transforms.T[:, :, None, None]
    scale = t[6] * column + t[7] * row + 1
    x, y = (t[0] * column + t[1] * row + t[2]) / scale, (t[3] * column + t[4] * row + t[5]) / scale

    def read(rows: Array, columns: Array) -> Array:
        return xp.where(_inside(images, rows, columns), _pixels(xp, images, np.arange(len(images)), rows, columns), 0)

    if interpolation == "NEAREST":
        return read(_rounded(xp, y), _rounded(xp, x))
    blended = _bilinear(xp, lambda *place: read(*place).astype(np.float32), y, x)
    return xp.where((scale == 0)[..., None], 0, blended).astype(images.dtype)
