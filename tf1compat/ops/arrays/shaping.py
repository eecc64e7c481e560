"""Reading and changing a tensor's shape."""

import math
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape, as_shape, is_known
from tf1compat.kernels.shape_rules import broadcast
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import is_sparse


def either_name(name: str, value: Any, old_name: str, old_value: Any) -> Any:
    """Return an argument that may also be given under an older name."""
    if old_value is not None and value is not None:
        raise ValueError(f"Cannot specify both '{old_name}' and '{name}'")
    return value if old_value is None else old_value


def shape_internal(input: Any, name: str | None = None, optimize: bool = True, out_type: Any = dtypes.int32) -> Tensor:
    """Return a tensor's shape; with `optimize`, as a constant where the static shape is known."""
    with name_scope(name, "Shape", [input]) as scope:
        if is_sparse(input):
            return raw.Cast(input.dense_shape, DstT=out_type)
        tensor = convert_to_tensor(input)
        if optimize and is_known(tensor.static_shape):
            return constant(tensor.static_shape, out_type, name=scope)
        return raw.Shape(tensor, out_type=out_type, name=scope)


def shape(input: Any, name: str | None = None, out_type: Any = dtypes.int32) -> Tensor:
    """Return a tensor's shape as a vector."""
    return shape_internal(input, name, True, out_type)


def shape_n(input: Any, out_type: Any = dtypes.int32, name: str | None = None) -> list[Tensor]:
    """Return the shape of each tensor of a list."""
    return raw.ShapeN(input, out_type=out_type, name=name)


@dispatch_composites
def size(input: Any, name: str | None = None, out_type: Any = dtypes.int32) -> Tensor:
    """Return the number of elements."""
    with name_scope(name, "Size", [input]) as scope:
        if is_sparse(input):
            return raw.Prod(raw.Cast(input.dense_shape, DstT=out_type), 0, name=scope)
        tensor = convert_to_tensor(input)
        sizes: Any = tensor.static_shape
        if is_known(sizes) or (sizes and 0 in sizes):
            return constant(0 if 0 in sizes else math.prod(sizes), out_type, name=scope)
        return raw.Size(tensor, out_type=out_type, name=scope)


@dispatch_composites
def rank(input: Any, name: str | None = None) -> Tensor:
    """Return the number of axes."""
    with name_scope(name, "Rank", [input]) as scope:
        if is_sparse(input):
            return raw.Size(input.dense_shape, name=scope)
        tensor = convert_to_tensor(input)
        if tensor.static_shape is not None:
            return constant(len(tensor.static_shape), dtypes.int32, name=scope)
        return raw.Rank(tensor, name=scope)


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    """Give the same elements another shape, in which one size may be -1."""
    return raw.Reshape(tensor, shape, name=name)


@dispatch_composites
def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Insert an axis of size 1."""
    axis = either_name("axis", axis, "dim", dim)
    if axis is None:
        raise ValueError("tf.expand_dims needs an axis.")
    return raw.ExpandDims(input, axis, name=name)


@dispatch_composites
def squeeze(input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None) -> Tensor:
    """Remove the given axes of size 1, or all of them."""
    axis = either_name("axis", axis, "squeeze_dims", squeeze_dims)
    return raw.Squeeze(input, squeeze_dims=[axis] if np.isscalar(axis) else axis, name=name)


def transpose(a: Any, perm: Any = None, name: str | None = "transpose", conjugate: bool = False) -> Tensor:
    """Permute the axes; by default, reverse them."""
    with name_scope(name, "transpose", [a]) as scope:
        if perm is None:
            a = convert_to_tensor(a, name="a")
            if a.static_shape:
                perm = np.arange(len(a.static_shape), dtype=np.int32)[::-1]
            else:
                count = raw.Rank(a)
                perm = (count - 1) - raw.Range(0, count, 1)
        build = raw.ConjugateTranspose if conjugate and a.dtype.is_complex else raw.Transpose
        return build(a, perm, name=scope)


def matrix_transpose(a: Any, name: str | None = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swap the last two axes."""
    with name_scope(name, values=[a]):
        a = convert_to_tensor(a, name="a")
        perm: Any
        if a.static_shape is None:
            count = rank(a)
            perm = ops.concat((raw.Range(0, count - 2, 1), [count - 1, count - 2]), 0)
        elif len(a.static_shape) < 2:
            raise ValueError(f"matrix_transpose needs a rank of at least 2, but the shape is {a.shape}")
        else:
            perm = [*range(len(a.static_shape) - 2), len(a.static_shape) - 1, len(a.static_shape) - 2]
        return transpose(a, perm, conjugate=conjugate)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """Return `x` with this static shape, which is checked when it runs."""
    return raw.EnsureShape(x, shape=as_shape(shape), name=name)


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Repeat a tensor along new axes and axes of size 1."""
    return raw.BroadcastTo(input, shape, name=name)


def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> Tensor:
    """Return the shape that two shape vectors broadcast to."""
    return raw.BroadcastArgs(shape_x, shape_y)


def broadcast_static_shape(shape_x: TensorShape, shape_y: TensorShape) -> TensorShape:
    """Return the shape that two static shapes broadcast to."""
    return TensorShape(broadcast(shape_x.static_shape, shape_y.static_shape))


def bitcast(input: Any, type: Any, name: str | None = None) -> Tensor:
    """Read the same bytes as another dtype."""
    return raw.Bitcast(input, type=type, name=name)
