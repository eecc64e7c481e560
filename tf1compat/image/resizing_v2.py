"""The resizing of `tf.compat.v2.image`, which samples at pixel centers and can filter against aliasing."""

import functools
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.image.resizing import apply_resizer, fit_and_pad
from tf1compat.ops.raw_ops import raw


class ResizeMethod:
    """The choices for `resize`."""

    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = "bilinear", "nearest", "bicubic", "area"
    LANCZOS3, LANCZOS5, GAUSSIAN, MITCHELLCUBIC = "lanczos3", "lanczos5", "gaussian", "mitchellcubic"


_INTERPOLATING_OPS = {"bilinear": "ResizeBilinear", "bicubic": "ResizeBicubic", "nearest": "ResizeNearestNeighbor"}
_KERNEL_TYPES = {"bilinear": "triangle", "bicubic": "keyscubic"}
_KERNEL_TYPES |= {name: name for name in ("lanczos3", "lanczos5", "gaussian", "mitchellcubic")}


def _resize_batch(method: str, antialias: bool, batch: Tensor, size: Tensor) -> Tensor:
    if method == ResizeMethod.AREA:
        return raw.ResizeArea(batch, size)
    if method in _INTERPOLATING_OPS and not (antialias and method in _KERNEL_TYPES):
        return getattr(raw, _INTERPOLATING_OPS[method])(batch, size, half_pixel_centers=True)
    if method not in _KERNEL_TYPES:
        raise ValueError(f"method must be one of tf.compat.v2.image.ResizeMethod, not {method!r}.")
    scale = ops.cast(size, dtypes.float32) / ops.cast(ops.shape(batch)[1:3], dtypes.float32)
    return raw.ScaleAndTranslate(batch, size, scale, ops.zeros([2]), _KERNEL_TYPES[method], antialias)


def resize(
    images: Any,
    size: Any,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize an image or a batch. The result is float32 for every method but "nearest"."""
    resizer = functools.partial(_resize_batch, method, antialias)
    return apply_resizer(resizer, images, size, preserve_aspect_ratio, name, skip_if_same=False)


def resize_with_pad(
    image: Any, target_height: Any, target_width: Any, method: str = ResizeMethod.BILINEAR, antialias: bool = False
) -> Tensor:
    """Resize an image to fit a size without distortion, and pad the rest."""
    resizer = functools.partial(resize, method=method, antialias=antialias)
    return fit_and_pad(resizer, image, target_height, target_width)
