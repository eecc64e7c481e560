"""`tf.compat.v2.image`."""

from typing import Any

from tf1compat import image as _v1
from tf1compat import ops
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters
from tf1compat.graph.nodes import Tensor
from tf1compat.image import resizing_v2
from tf1compat.ops.raw_ops import raw

ResizeMethod, resize, resize_with_pad = resizing_v2.ResizeMethod, resizing_v2.resize, resizing_v2.resize_with_pad
crop_and_resize = reorder_parameters(
    _v1.crop_and_resize, "image boxes box_indices crop_size method extrapolation_value name"
)
draw_bounding_boxes = reorder_parameters(_v1.draw_bounding_boxes, "images boxes colors name")


def extract_glimpse(
    input: Any,
    size: Any,
    offsets: Any,
    centered: bool = True,
    normalized: bool = True,
    noise: str = "uniform",
    name: str | None = None,
) -> Tensor:
    """Crop a window around each offset, filling what lies outside the image with `noise`."""
    return raw.ExtractGlimpse(input, size, offsets, centered, normalized, uniform_noise=False, noise=noise, name=name)


def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int = 0,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """Draw a random crop that covers part of one of the boxes."""
    options = aspect_ratio_range, area_range, max_attempts, use_image_if_no_bounding_boxes, name
    seed1, seed2 = ops.get_seed(seed) if seed else (0, 0)
    return _v1.sample_distorted_bounding_box(image_size, bounding_boxes, seed1, seed2, min_object_covered, *options)


__getattr__, __dir__ = inherit_names(globals(), _v1)
