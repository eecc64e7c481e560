"""ScaleAndTranslate: resampling with a windowed filter, optionally widened against aliasing."""

import functools
import math
from collections.abc import Callable

import numpy as np

from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.images.resizing import apply_taps, infer_resized_shape
from tf1compat.kernels.images.sampling import Taps

type Filter = Callable[[np.ndarray], np.ndarray]  # from distances to weights


def _make_lanczos(radius: int) -> tuple[float, Filter]:
    return radius, lambda x: np.sinc(x) * np.sinc(x / radius) * (x <= radius)


def _make_cubic(b: float, c: float) -> tuple[float, Filter]:
    """Return a filter of the Mitchell-Netravali family."""
    inner = [12 - 9 * b - 6 * c, -18 + 12 * b + 6 * c, 0, 6 - 2 * b]
    outer = [-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c]
    return 2, lambda x: np.where(x < 1, np.polyval(inner, x), np.polyval(outer, x) * (x < 2)) / 6


# Each filter's radius and weights.
_FILTERS: dict[str, tuple[float, Filter]] = {
    **{f"lanczos{radius}": _make_lanczos(radius) for radius in (1, 3, 5)},
    "gaussian": (1.5, lambda x: np.exp(-2 * x * x) * (x < 1.5)),
    "box": (1, lambda x: np.heaviside(0.5 - x, 0.5)),
    "triangle": (1, lambda x: np.maximum(1 - x, 0)),
    "keyscubic": _make_cubic(0, 1 / 2),
    "mitchellcubic": _make_cubic(1 / 3, 1 / 3),
}


@functools.lru_cache(512)
def _compute_taps(
    kernel_type: str, antialias: bool, input_size: int, output_size: int, scale: np.float32, translation: np.float32
) -> Taps:
    """Return one axis's taps. Positions are float32, as in TF, since their rounding matters at a filter's edge."""
    if kernel_type.lower() not in _FILTERS:
        raise ValueError(f"kernel_type must be one of {', '.join(_FILTERS)}, not {kernel_type!r}")
    if not (min(input_size, output_size) > 0 and 0 < scale < np.inf):
        raise ValueError(f"Cannot resize an axis of size {input_size} to {output_size} with scale {scale}")
    radius, compute_weights = _FILTERS[kernel_type.lower()]
    step = 1 / scale
    width = max(step, np.float32(1)) if antialias else np.float32(1)
    centers = (np.arange(output_size, dtype=np.float32) + 0.5) * step - step * translation
    starts = np.clip(np.ceil(centers - radius * width - 0.5), 0, input_size - 1)
    indices = starts + np.arange(min(2 * math.ceil(radius * width) + 1, input_size), dtype=np.float32)[:, None]
    weights = compute_weights(np.abs((indices + 0.5 - centers) * (1 / width)))
    weights = weights * ((indices < input_size) & (centers >= 0) & (centers <= input_size))
    totals = weights.sum(0)
    weights /= np.where(totals == 0, 1, totals)
    return Taps(np.minimum(indices, input_size - 1).astype(np.intp), weights.astype(np.float32), input_size)


def _list_taps(kernel_type: str, antialias: bool, input_sizes: tuple[int, ...], *per_axis: Array) -> list[Taps]:
    return [_compute_taps(kernel_type, antialias, *values) for values in zip(input_sizes, *per_axis, strict=True)]


@kernel("ScaleAndTranslateGrad", infer_shape=lambda node: node.shapes[1], static_inputs=(2, 3), shape_only_inputs=(1,))
def scale_and_translate_gradient(
    xp: Namespace, g: Array, images: Array, scale: Array, translation: Array, *, kernel_type: str, antialias: bool
) -> Array:
    rows, columns = _list_taps(kernel_type, antialias, images.shape[1:3], g.shape[1:3], scale, translation)
    return apply_taps(xp, apply_taps(xp, g, rows.transposed(), 1), columns.transposed(), 2)


def _pullback(xp: Namespace, g: Array, images: Array, _size: Array, *transform: Array, attrs: dict) -> Array:
    options = {name: attrs[name] for name in ("kernel_type", "antialias")}
    return scale_and_translate_gradient(xp, g, images, *transform, **options).astype(images.dtype)


@kernel(
    "ScaleAndTranslate",
    infer_shape=infer_resized_shape,
    static_inputs=(1, 2, 3),
    pullback=(_pullback, None, None, None),
)
def scale_and_translate(
    xp: Namespace, images: Array, size: Array, scale: Array, translation: Array, *, kernel_type: str, antialias: bool
) -> Array:
    rows, columns = _list_taps(kernel_type, antialias, images.shape[1:3], size.tolist(), scale, translation)
    return apply_taps(xp, apply_taps(xp, images.astype(np.float32), rows, 1), columns, 2)
