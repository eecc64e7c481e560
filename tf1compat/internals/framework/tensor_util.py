"""Static values of tensors."""

from typing import Any

from tf1compat.graph.constant_folding import folded_shape
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops import convert_to_tensor


def constant_value_as_shape(tensor: object) -> TensorShape:
    """Return the statically known entries of an integer vector as a shape."""
    return TensorShape(folded_shape(convert_to_tensor(tensor)))


def TensorShapeProtoToList(shape: Any) -> list[int]:
    """Return the sizes in a TensorShapeProto."""
    return [dim.size for dim in shape.dim]
