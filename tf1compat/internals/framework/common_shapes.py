"""Static shape arithmetic."""

from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops import broadcast_static_shape as broadcast_shape


def is_broadcast_compatible(shape_x: TensorShape, shape_y: TensorShape) -> bool:
    """Return whether both ranks are known and the shapes broadcast."""
    try:
        return broadcast_shape(shape_x, shape_y).ndims is not None
    except ValueError:
        return False


def rank(tensor: Tensor) -> int | None:
    """Return the static rank of `tensor`."""
    return tensor.shape.ndims
