"""Warps of images by a field of displacements."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.image.checks import dimensions


def _cell_and_share(places: Tensor, size: Any, dtype: Any) -> tuple[Tensor, Tensor]:
    below = ops.clip_by_value(ops.floor(places), 0, ops.cast(size - 2, places.dtype))
    share = ops.minimum(ops.maximum(ops.cast(0, dtype), ops.cast(places - below, dtype)), 1)
    return ops.cast(below, dtypes.int32), share[..., None]


def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> Tensor:
    """Give each pixel the value found at its own place minus its flow, [dy, dx], interpolated linearly."""
    with name_scope(name):
        image, flow = ops.convert_to_tensor(image), ops.convert_to_tensor(flow)
        batch, height, width, depth = dimensions(image)
        rows, columns = (ops.cast(ops.range(size), flow.dtype) for size in (height, width))
        top, down = _cell_and_share(rows[:, None] - flow[..., 0], height, image.dtype)
        left, right = _cell_and_share(columns - flow[..., 1], width, image.dtype)
        pixels, corner = (
            ops.reshape(image, [-1, depth]),
            (ops.range(batch)[:, None, None] * height + top) * width + left,
        )

        def across(start: Tensor) -> Tensor:
            first = ops.gather(pixels, start)
            return first + right * (ops.gather(pixels, start + 1) - first)

        upper = across(corner)
        return upper + down * (across(corner + width) - upper)
