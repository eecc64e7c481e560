"""Checks of images and sizes: while the graph is built where they are known, and otherwise when it runs."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.routing import with_dependencies


def image_checks(image: Tensor) -> list[Any]:
    """Check for three or more dimensions, none of them empty. Return the assertions for what is not yet known."""
    if image.static_shape is not None and (len(image.static_shape) < 3 or 0 in image.static_shape):
        raise ValueError(f"An image must have at least three dimensions, none of them empty, not {image.shape}.")
    if image.shape.is_fully_defined():
        return []
    return [
        ops.assert_positive(ops.shape(image), ["An image cannot have an empty dimension."]),
        ops.assert_greater_equal(ops.rank(image), 3, message="An image must have at least three dimensions."),
    ]


def checked_image(image: Any) -> Tensor:
    """Return an image or batch that has passed `image_checks`."""
    image = ops.convert_to_tensor(image, name="image")
    return with_dependencies(image_checks(image), image)


def is_batch(image: Tensor) -> bool:
    """Tell a batch from a single image, which is what a tensor of unknown rank is taken for."""
    if image.shape.ndims not in (None, 3, 4):
        raise ValueError(f"An image or a batch must have 3 or 4 dimensions, not shape {image.shape}.")
    return image.shape.ndims == 4


def as_batch(image: Any) -> tuple[Tensor, bool]:
    """Return a batch, and whether it was one already."""
    image = ops.convert_to_tensor(image, name="image")
    if is_batch(image):
        return image, True
    batch = ops.expand_dims(image, 0)
    batch.set_shape([None] * 4)
    return batch, False


def as_given(batch: Tensor, was_batch: bool) -> Tensor:
    """Undo `as_batch`."""
    return batch if was_batch else ops.squeeze(batch, [0])


def dimensions(batch: Tensor) -> list[Any]:
    """Return a batch's four sizes: integers where they are known, otherwise tensors."""
    known = batch.shape.with_rank(4).as_list()
    if None not in known:
        return known
    return [found if size is None else size for size, found in zip(known, ops.unstack(ops.shape(batch), 4))]


def demand(condition: Any, message: str) -> list[Any]:
    """Raise ValueError if a plain condition is false; return an assertion for a tensor."""
    if ops.is_tensor(condition):
        return [ops.Assert(condition, [message])]
    if not condition:
        raise ValueError(message)
    return []


def note_sizes(batch: Tensor, *sizes: Any) -> None:
    """Add to a static shape those sizes that are not tensors."""
    batch.set_shape([None if ops.is_tensor(size) else size for size in sizes])
