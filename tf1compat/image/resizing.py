"""Resizing, with TF 1's placement of pixels."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import folded_shape
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.image.checks import as_batch, as_given, dimensions
from tf1compat.image.geometry import checked_for_target, pad_to_bounding_box
from tf1compat.ops.raw_ops import raw


class ResizeMethod:
    """The choices for `resize`."""

    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = range(4)


type Resizer = Callable[[Tensor, Any], Tensor]  # takes a batch and a size


def resize_bilinear(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    """Resize a batch by linear interpolation."""
    return raw.ResizeBilinear(images, size, align_corners, half_pixel_centers, name=name)


def resize_nearest_neighbor(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    """Resize a batch by repeating or dropping pixels."""
    return raw.ResizeNearestNeighbor(images, size, align_corners, half_pixel_centers, name=name)


def resize_bicubic(
    images: Any, size: Any, align_corners: bool = False, name: str | None = None, half_pixel_centers: bool = False
) -> Tensor:
    """Resize a batch by cubic interpolation."""
    return raw.ResizeBicubic(images, size, align_corners, half_pixel_centers, name=name)


def resize_area(images: Any, size: Any, align_corners: bool = False, name: str | None = None) -> Tensor:
    """Resize a batch by averaging the area that each new pixel covers."""
    return raw.ResizeArea(images, size, align_corners, name=name)


_BY_METHOD: dict[Any, Any] = dict(enumerate([resize_bilinear, resize_nearest_neighbor, resize_bicubic, resize_area]))
_BY_METHOD |= dict(zip(["bilinear", "nearest", "bicubic", "area"], _BY_METHOD.values()))


def _real(x: Any) -> Tensor:
    return ops.cast(x, dtypes.float32)


def _largest_fit(batch: Tensor, size: Tensor) -> Tensor:
    """Return the largest size within `size` that has the images' proportions."""
    sides, known = dimensions(batch)[1:3], folded_shape(size) or (None, None)
    scale = ops.minimum(*(_real(known[axis] or size[axis]) / _real(sides[axis]) for axis in (0, 1)))
    return ops.convert_to_tensor(
        [ops.cast(ops.round(scale * _real(side)), dtypes.int32) for side in sides], name="size"
    )


def apply_resizer(
    resizer: Resizer, images: Any, size: Any, preserve_aspect_ratio: bool, name: str | None, skip_if_same: bool
) -> Tensor:
    """Check an image or a batch and a size, and resize it with `resizer`."""
    with name_scope(name, "resize", [images, size]):
        images = ops.convert_to_tensor(images, name="images")
        if images.static_shape is None:
            raise ValueError("'images' has no known rank: give it one with set_shape.")
        batch, was_batch = as_batch(images)
        try:
            size = ops.convert_to_tensor(size, dtypes.int32, "size")
        except TypeError:
            raise ValueError(f"'size' must be two int32 numbers, not {size!r}.") from None
        if not size.shape.is_compatible_with([2]):
            raise ValueError(f"'size' must be a height and a width, but has shape {size.shape}.")
        if preserve_aspect_ratio:
            size = _largest_fit(batch, size)
        known = folded_shape(size) or (None, None)
        if skip_if_same and None not in known and batch.shape.as_list()[1:3] == list(known):
            return as_given(batch, was_batch)
        return as_given(resizer(batch, size), was_batch)


def resize(
    images: Any,
    size: Any,
    method: Any = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize an image or a batch. One that has the size already is returned as it is."""

    def resize_batch(batch: Tensor, size: Tensor) -> Tensor:
        if method not in _BY_METHOD:
            raise ValueError(f"method must be one of tf.image.ResizeMethod, not {method!r}.")
        return _BY_METHOD[method](batch, size, align_corners)

    return apply_resizer(resize_batch, images, size, preserve_aspect_ratio, name, skip_if_same=True)


def fit_and_pad(resizer: Resizer, image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Resize an image with `resizer` to fit a size without distortion, and pad the rest."""
    with name_scope(None, "resize_image_with_pad", [image]):
        batch, was_batch = checked_for_target(image, target_height, target_width)
        height, width, rows, columns = map(_real, [*dimensions(batch)[1:3], target_height, target_width])
        shrinking = ops.maximum(width / columns, height / rows)
        fitted = [height / shrinking, width / shrinking]
        size = [ops.cast(ops.floor(side), dtypes.int32) for side in fitted]
        margins = list(map(ops.floor, [(target - side) / 2 for target, side in zip((rows, columns), fitted)]))
        top, left = (ops.maximum(0, ops.cast(margin, dtypes.int32)) for margin in margins)
        padded = pad_to_bounding_box(resizer(batch, size), top, left, target_height, target_width)
        return as_given(padded, was_batch)


def resize_image_with_pad(
    image: Any, target_height: Any, target_width: Any, method: Any = ResizeMethod.BILINEAR, align_corners: bool = False
) -> Tensor:
    """Resize an image to fit a size without distortion, and pad the rest."""
    resizer = functools.partial(resize, method=method, align_corners=align_corners)
    return fit_and_pad(resizer, image, target_height, target_width)


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_ind: Any = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: Any = None,
) -> Tensor:
    """Sample each box, of the image that `box_ind` names, on a grid of one size."""
    if box_ind is not None and box_indices is not None:
        raise ValueError("Give either 'box_ind' or 'box_indices', not both.")
    owners = box_indices if box_ind is None else box_ind
    return raw.CropAndResize(image, boxes, owners, crop_size, method, extrapolation_value, name=name)
