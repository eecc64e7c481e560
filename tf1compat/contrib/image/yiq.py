"""Color adjustments as one linear map in the YIQ color space."""

import numpy as np

from tf1compat import image as image_ops
from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor

_RGB_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]], np.float32)
_YIQ_TO_RGB = np.linalg.inv(_RGB_TO_YIQ)


def adjust_hsv_in_yiq(
    image: object, delta_hue: object = 0, scale_saturation: object = 1, scale_value: object = 1, name: str | None = None
) -> Tensor:
    """Rotate the hue of RGB images by `delta_hue` radians, and scale their saturation and value."""
    with name_scope(name, "adjust_hsv_in_yiq", [image]):
        pixels = ops.convert_to_tensor(image, name="image")
        angle, saturation, value = map(ops.to_float, (delta_hue, scale_saturation, scale_value))
        cosine, sine = saturation * ops.cos(angle), saturation * ops.sin(angle)
        adjustment = value * ops.stack([[1.0, 0.0, 0.0], [0.0, cosine, -sine], [0.0, sine, cosine]])
        matrix = ops.matmul(_YIQ_TO_RGB, ops.matmul(adjustment, _RGB_TO_YIQ))
        adjusted = ops.tensordot(image_ops.convert_image_dtype(pixels, dtypes.float32), matrix, [[-1], [1]])
        return image_ops.convert_image_dtype(adjusted, pixels.dtype)


def random_hsv_in_yiq(
    image: object,
    max_delta_hue: float = 0,
    lower_saturation: float = 1,
    upper_saturation: float = 1,
    lower_value: float = 1,
    upper_value: float = 1,
    seed: int | None = None,
) -> Tensor:
    """Do `adjust_hsv_in_yiq` with arguments drawn uniformly from the given ranges."""
    ranges = (-max_delta_hue, max_delta_hue), (lower_saturation, upper_saturation), (lower_value, upper_value)
    if min(lower_saturation, lower_value) < 0 or any(lower > upper for lower, upper in ranges):
        raise ValueError(f"Invalid ranges of hue, saturation and value: {ranges}.")
    return adjust_hsv_in_yiq(
        image,
        *[ops.random_uniform([], lower, upper, seed=seed) if lower < upper else lower for lower, upper in ranges],  # type: ignore[arg-type]
    )
