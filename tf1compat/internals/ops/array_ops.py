"""Shape ops with optional constant folding."""

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def shape_internal(
    input: object, name: str | None = None, optimize: bool = True, out_type: dtypes.DType = dtypes.int32
) -> Tensor:
    """Return the shape of `input`; with `optimize`, as a constant if it is statically known."""
    if optimize or isinstance(input, ops.SparseTensor):
        return ops.shape(input, name, out_type)
    return raw.Shape(input, out_type=out_type, name=name)


def size_internal(
    input: object, name: str | None = None, optimize: bool = True, out_type: dtypes.DType = dtypes.int32
) -> Tensor:
    """Return the element count of `input`; with `optimize`, as a constant if it is statically known."""
    if optimize or isinstance(input, ops.SparseTensor):
        return ops.size(input, name, out_type)
    return raw.Size(input, out_type=out_type, name=name)
