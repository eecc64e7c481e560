"""Flips, quarter turns, crops and pads."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.image.checks import (
    as_batch,
    as_given,
    checked_image,
    demand,
    dimensions,
    image_checks,
    is_batch,
    note_sizes,
)
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.ops.raw_ops import raw


def _flip(image: Any, axis: int, name: str) -> Tensor:
    with name_scope(None, name, [image]):
        image = checked_image(image)
        flipped = ops.reverse(image, [axis + is_batch(image)])
        flipped.set_shape(image.static_shape or [None] * 3)
        return flipped


def flip_left_right(image: Any) -> Tensor:
    """Mirror an image or a batch from left to right."""
    return _flip(image, 1, "flip_left_right")


def flip_up_down(image: Any) -> Tensor:
    """Turn an image or a batch upside down."""
    return _flip(image, 0, "flip_up_down")


def _random_flip(image: Any, axis: int, seed: int | None, name: str) -> Tensor:
    with name_scope(None, name, [image]) as scope:
        image = checked_image(image)
        if is_batch(image):
            count = ops.shape(image)[0]
            draws = ops.reshape(ops.random_uniform([count], 0, 1.0, seed=seed), [count, 1, 1, 1])
            chosen, flipped = ops.cast(ops.round(draws), image.dtype), ops.reverse(image, [axis + 1])
            return chosen * flipped + (1 - chosen) * image
        heads = ops.less(ops.random_uniform([], 0, 1.0, seed=seed), 0.5)
        result = ops.cond(heads, lambda: ops.reverse(image, [axis]), lambda: image, name=scope)
        result.set_shape(image.static_shape or [None] * 3)
        return result


def random_flip_left_right(image: Any, seed: int | None = None) -> Tensor:
    """Mirror each image from left to right, half of the time."""
    return _random_flip(image, 1, seed, "random_flip_left_right")


def random_flip_up_down(image: Any, seed: int | None = None) -> Tensor:
    """Turn each image upside down, half of the time."""
    return _random_flip(image, 0, seed, "random_flip_up_down")


def _swap_sides(image: Tensor, name: str | None = None) -> Tensor:
    return ops.transpose(image, [0, 2, 1, 3] if is_batch(image) else [1, 0, 2], name or "transpose")


def transpose(image: Any, name: str | None = None) -> Tensor:
    """Swap height and width."""
    with name_scope(name, "transpose", [image]):
        return _swap_sides(checked_image(image), name)


def rot90(image: Any, k: Any = 1, name: str | None = None) -> Tensor:
    """Turn an image or a batch anticlockwise by `k` quarters."""
    with name_scope(name, "rot90", [image, k]) as scope:
        image, k = checked_image(image), ops.convert_to_tensor(k, dtypes.int32, "k")
        k.shape.assert_has_rank(0)
        k, rows = ops.mod(k, 4), int(is_batch(image))
        turns = [
            lambda: _swap_sides(ops.reverse(image, [rows + 1])),
            lambda: ops.reverse(image, [rows, rows + 1]),
            lambda: ops.reverse(_swap_sides(image), [rows + 1]),
        ]
        cases = [(ops.equal(k, quarters), turn) for quarters, turn in enumerate(turns, 1)]
        turned = ops.case(cases, lambda: image, exclusive=True, name=scope)
        sizes = image.static_shape or (None,) * 3
        turned.set_shape([*sizes[:rows], None, None, sizes[-1]])
        return turned


def central_crop(image: Any, central_fraction: float) -> Tensor:
    """Keep this fraction of the height and of the width, around the centre."""
    with name_scope(None, "central_crop", [image]):
        image = ops.convert_to_tensor(image, name="image")
        if not 0 < central_fraction <= 1:
            raise ValueError(f"central_fraction must be in (0, 1], not {central_fraction}.")
        if central_fraction == 1:
            return image
        checked_image(image)
        rows, known = int(is_batch(image)), image.static_shape or (None,) * 3
        sides = [known[axis] or ops.shape(image)[axis] for axis in (rows, rows + 1)]

        def margin(side: Any) -> Any:
            if not ops.is_tensor(side):
                return int((side - side * central_fraction) / 2)
            length = ops.cast(side, dtypes.float64)
            return ops.cast((length - length * central_fraction) / 2, dtypes.int32)

        margins = [margin(side) for side in sides]
        kept = [side - cut * 2 for side, cut in zip(sides, margins)]
        crop = ops.slice(image, ops.stack([*[0] * rows, *margins, 0]), ops.stack([*[-1] * rows, *kept, -1]))
        note_sizes(crop, *known[:rows], *kept, known[-1])
        return crop


def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Place an image at an offset on a larger black one."""
    with name_scope(None, "pad_to_bounding_box", [image]):
        batch, was_batch = as_batch(image)
        checks = image_checks(batch)
        count, height, width, depth = dimensions(batch)
        right, below = target_width - offset_width - width, target_height - offset_height - height
        for side, margin in (("top", offset_height), ("left", offset_width), ("right", right), ("bottom", below)):
            checks += demand(margin >= 0, f"The image would stick out of the target at the {side}.")
        batch = with_dependencies(checks, batch)
        padded = ops.pad(batch, ops.reshape(ops.stack([0, 0, offset_height, below, offset_width, right, 0, 0]), [4, 2]))
        note_sizes(padded, count, target_height, target_width, depth)
        return as_given(padded, was_batch)


def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Cut a rectangle out of an image."""
    with name_scope(None, "crop_to_bounding_box", [image]):
        batch, was_batch = as_batch(image)
        checks = image_checks(batch)
        count, height, width, depth = dimensions(batch)
        for offset in (offset_width, offset_height):
            checks += demand(offset >= 0, "A crop's offsets cannot be negative.")
        for target in (target_width, target_height):
            checks += demand(target > 0, "A crop's height and width must be positive.")
        checks += demand(width >= target_width + offset_width, "The crop reaches past the image's width.")
        checks += demand(height >= target_height + offset_height, "The crop reaches past the image's height.")
        batch = with_dependencies(checks, batch)
        crop = ops.slice(
            batch, ops.stack([0, offset_height, offset_width, 0]), ops.stack([-1, target_height, target_width, -1])
        )
        note_sizes(crop, count, target_height, target_width, depth)
        return as_given(crop, was_batch)


def checked_for_target(image: Any, target_height: Any, target_width: Any) -> tuple[Tensor, bool]:
    """Return `as_batch(image)`, once the image and the size that it is to get have been checked."""
    batch, was_batch = as_batch(image)
    checks = image_checks(batch)
    for target in (target_width, target_height):
        checks += demand(target > 0, "The target's height and width must be positive.")
    return with_dependencies(checks, batch), was_batch


def _at_least_zero(x: Any) -> Any:
    return ops.maximum(x, 0) if ops.is_tensor(x) else max(x, 0)


def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Bring an image to a size by cutting or padding equally on opposite sides."""
    with name_scope(None, "resize_image_with_crop_or_pad", [image]):
        batch, was_batch = checked_for_target(image, target_height, target_width)
        given = (target_height, target_width)
        targets = [with_dependencies([batch.op], size) if ops.is_tensor(size) else size for size in given]
        sides = dimensions(batch)[1:3]

        def cut_and_margin(axis: int) -> tuple[Any, Any]:
            growth = targets[axis] - sides[axis]
            return _at_least_zero(-growth // 2), _at_least_zero(growth // 2)

        (cut_left, left), (cut_top, top) = cut_and_margin(1), cut_and_margin(0)
        kept = [ops.minimum(*pair) if any(map(ops.is_tensor, pair)) else min(pair) for pair in zip(targets, sides)]
        padded = pad_to_bounding_box(crop_to_bounding_box(batch, cut_top, cut_left, *kept), top, left, *targets)
        checks = []
        for size, target in zip(dimensions(padded)[1:3], targets):
            checks += demand(ops.equal(size, target) if ops.is_tensor(target) else True, "The size is not the target.")
        return as_given(with_dependencies(checks, padded), was_batch)


def extract_glimpse(
    input: Any,
    size: Any,
    offsets: Any,
    centered: bool = True,
    normalized: bool = True,
    uniform_noise: bool = True,
    name: str | None = None,
) -> Tensor:
    """Cut a window around a point of each image, with noise where it sticks out."""
    return raw.ExtractGlimpse(input, size, offsets, centered, normalized, uniform_noise, name=name)


def extract_patches(images: Any, sizes: Any, strides: Any, rates: Any, padding: str, name: str | None = None) -> Tensor:
    """Return each window over a batch of images, flattened into the last axis."""
    return ops.extract_image_patches(images, sizes, strides, rates, padding, name)
