"""Projective maps of images. A transform is the first eight entries of the matrix from output to input (x, y, 1)."""

import functools
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def _as_batch(images: Any) -> tuple[Tensor, Any]:
    """Return a batch, and the index that takes it back to the given rank."""
    images = ops.convert_to_tensor(images, name="images")
    if images.shape.ndims == 4:
        return images, None
    if images.shape.ndims == 3:
        return images[None], 0
    if images.shape.ndims == 2:
        return images[None, :, :, None], (0, ..., 0)
    raise TypeError(f"Images must have a known rank of 2, 3 or 4, not shape {images.shape}.")


def _one_or_many(values: Any, rank: int, name: str) -> Tensor:
    """Return float32 values of `rank`, to which a single one is raised."""
    values = ops.convert_to_tensor(values, dtypes.float32, name)
    if values.shape.ndims not in (rank - 1, rank):
        raise TypeError(f"{name} must have rank {rank - 1} or {rank}, not shape {values.shape}.")
    return values if values.shape.ndims == rank else values[None]


def transform(
    images: Any, transforms: Any, interpolation: str = "NEAREST", output_shape: Any = None, name: str | None = None
) -> Tensor:
    """Apply one transform to all images, or one to each. What comes from outside an image is zero."""
    with name_scope(name, "transform"):
        batch, index = _as_batch(images)
        size = ops.shape(batch)[1:3] if output_shape is None else output_shape
        mapped = raw.ImageProjectiveTransformV2(
            batch, _one_or_many(transforms, 2, "transforms"), size, interpolation=interpolation.upper()
        )
        if output_shape is None:
            mapped.set_shape(batch.shape)
        return mapped if index is None else mapped[index]


def angles_to_projective_transforms(
    angles: Any, image_height: Any, image_width: Any, name: str | None = None
) -> Tensor:
    """Return the transforms that turn images anticlockwise about their centre."""
    with name_scope(name, "angles_to_projective_transforms"):
        angles = _one_or_many(angles, 1, "angles")
        cos, sin, zero = ops.cos(angles), ops.sin(angles), ops.zeros_like(angles)
        right, bottom = image_width - 1, image_height - 1
        shift_x, shift_y = (right - (cos * right - sin * bottom)) / 2, (bottom - (sin * right + cos * bottom)) / 2
        return ops.stack([cos, -sin, shift_x, sin, cos, shift_y, zero, zero], 1)


def translations_to_projective_transforms(translations: Any, name: str | None = None) -> Tensor:
    """Return the transforms that move images by [dx, dy]."""
    with name_scope(name, "translations_to_projective_transforms"):
        dx, dy = ops.unstack(_one_or_many(translations, 2, "translations"), 2, 1)
        one, zero = ops.ones_like(dx), ops.zeros_like(dx)
        return ops.stack([one, zero, -dx, zero, one, -dy, zero, zero], 1)


def rotate(images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None) -> Tensor:
    """Turn images anticlockwise about their centre, by angles in radians."""
    with name_scope(name, "rotate"):
        height, width = ops.unstack(ops.cast(ops.shape(_as_batch(images)[0])[1:3], dtypes.float32))
        return transform(images, angles_to_projective_transforms(angles, height, width), interpolation)


def translate(images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None) -> Tensor:
    """Move images by [dx, dy] pixels."""
    with name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def flat_transforms_to_matrices(transforms: Any) -> Tensor:
    """Return each transform as a 3 x 3 matrix."""
    return ops.reshape(
        ops.pad(_one_or_many(transforms, 2, "transforms"), [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3]
    )


def matrices_to_flat_transforms(transform_matrices: Any) -> Tensor:
    """Return each 3 x 3 matrix as a transform."""
    rows = ops.reshape(_one_or_many(transform_matrices, 3, "transform_matrices"), [-1, 9])
    return rows[:, :8] / rows[:, 8:]


def compose_transforms(*transforms: Any) -> Tensor:
    """Return the transform that applies these one after the other."""
    return matrices_to_flat_transforms(functools.reduce(ops.matmul, map(flat_transforms_to_matrices, transforms)))
