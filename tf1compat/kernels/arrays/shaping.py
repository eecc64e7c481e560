"""Kernels that read, fill or change a shape, and keep the elements as they are."""

import math
from typing import Any

import numpy as np

from tf1compat.graph.dtypes import DType
from tf1compat.graph.registry import ALL, NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, TensorShape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.shape_rules import (
    broadcast,
    canonical_axis,
    same_shape,
    scalar_shapes,
    with_rank,
)


def integers(vector: Array) -> list[int]:
    """Return the entries of a concrete integer array."""
    return vector.reshape(-1).tolist()


def spelled_shape(node: Node, index: int) -> Shape:
    """Return the shape that an input spells out, in which no size may be negative."""
    value = node.value(index)
    if value is None:
        return node.value_as_shape(index)
    sizes = tuple(integers(value))
    if sizes and min(sizes) < 0:
        raise ValueError(f"Dimension {min(sizes)} must be >= 0")
    return sizes


def blank(xp: Namespace, shape: Any, dtype: np.dtype) -> Array:
    """Return an array of zeros, or of empty strings."""
    return np.full(shape, b"", object) if dtype.hasobject else xp.zeros(shape, dtype)


def _rank_vectors(node: Node) -> list[Shape]:
    return [(None if shape is None else len(shape),) for shape in node.shapes]


@kernel("Shape", infer_shape=_rank_vectors, shape_only_inputs=(0,), pullback=NO_GRADIENT)
def shape_of(xp: Namespace, x: Array, *, out_type: DType) -> Array:
    return np.array(x.shape, out_type.numpy)


@kernel("ShapeN", infer_shape=_rank_vectors, shape_only_inputs=ALL, pullback=NO_GRADIENT)
def shapes_of(xp: Namespace, *xs: Array, out_type: DType) -> list[Array]:
    return [np.array(x.shape, out_type.numpy) for x in xs]


@kernel("Size", infer_shape=scalar_shapes, shape_only_inputs=(0,), pullback=NO_GRADIENT)
def size(xp: Namespace, x: Array, *, out_type: DType) -> Array:
    return np.array(math.prod(x.shape), out_type.numpy)


@kernel("Rank", infer_shape=scalar_shapes, shape_only_inputs=(0,), pullback=NO_GRADIENT)
def rank(xp: Namespace, x: Array) -> Array:
    return np.array(len(x.shape), np.int32)


def _reshaped(node: Node) -> Shape:
    given, value = node.shapes[0], node.value(1)
    with_rank(node.shapes[1], 1)
    if value is None:
        sizes = node.value_as_shape(1)
    else:
        sizes = tuple(None if d == -1 else d for d in integers(value))
        if any(d is not None and d < 0 for d in sizes):
            raise ValueError(f"A size must be at least -1, but the shape is {integers(value)}")
    if sizes is None or given is None or sizes.count(None) > 1:
        return sizes
    count, rest = (math.prod(d for d in shape if d is not None) for shape in (given, sizes))
    if None in given:
        if None not in sizes and count and rest % count:
            raise ValueError(f"Cannot reshape a multiple of {count} elements to shape {list(sizes)}")
    elif None not in sizes:
        if count != rest:
            raise ValueError(f"Cannot reshape a tensor with {count} elements to shape {list(sizes)}")
    elif rest:
        if count % rest:
            raise ValueError(f"Cannot reshape {count} elements into a multiple of {rest}")
        return tuple(count // rest if d is None else d for d in sizes)
    return sizes


def _reshape_back(xp: Namespace, g: Array, x: Array, *_: Array) -> Array:
    return g.reshape(x.shape)


@kernel("Reshape", infer_shape=_reshaped, static_inputs=(1,), linear=True, pullback=(_reshape_back, None))
def reshape(xp: Namespace, x: Array, shape: Array) -> Array:
    sizes = integers(shape)
    if 0 in sizes and -1 in sizes:
        # Beside an empty axis, TF works the free size out from the axes that are not empty.
        free = math.prod(d or 1 for d in x.shape) // math.prod(d for d in sizes if d > 0)
        sizes[sizes.index(-1)] = 0 if x.shape.count(0) > sizes.count(0) else free
    if sizes.count(-1) > 1:
        raise ValueError(f"Only one size may be -1, but the shape is {sizes}")
    return x.reshape(sizes)


def _with_new_axis(shape: tuple[Any, ...], axis: Array) -> tuple[Any, ...]:
    at = canonical_axis(axis, len(shape) + 1)
    return (*shape[:at], 1, *shape[at:])


def _expanded(node: Node) -> Shape:
    shape, axis = node.shapes[0], node.value(1)
    return None if shape is None or axis is None else _with_new_axis(shape, axis)


@kernel("ExpandDims", infer_shape=_expanded, static_inputs=(1,), linear=True, pullback=(_reshape_back, None))
def expand_dims(xp: Namespace, x: Array, axis: Array) -> Array:
    return x.reshape(_with_new_axis(x.shape, axis))


def _squeezed(shape: Shape, axes: list[int]) -> Shape:
    if shape is None or (not axes and None in shape):
        return None
    if not axes:
        return tuple(d for d in shape if d != 1)
    chosen = {canonical_axis(axis, len(shape)) for axis in axes}
    for axis in chosen:
        if shape[axis] not in (1, None):
            raise ValueError(f"Can not squeeze dim[{axis}], expected a dimension of 1, got {shape[axis]}")
    return tuple(d for i, d in enumerate(shape) if i not in chosen)


@kernel(
    "Squeeze",
    infer_shape=lambda node: _squeezed(node.shapes[0], node.attrs["squeeze_dims"]),
    linear=True,
    pullback=(_reshape_back,),
)
def squeeze(xp: Namespace, x: Array, *, squeeze_dims: list[int]) -> Array:
    return x.reshape(_squeezed(x.shape, squeeze_dims))


def _transposed(node: Node) -> Shape:
    shape, perm = node.shapes[0], node.value(1)
    length = with_rank(node.shapes[1], 1)[0]
    if length is None and shape is None:
        return None
    sizes = shape if length is None else with_rank(shape, length)
    if perm is None:
        return (None,) * len(sizes)
    return tuple(sizes[canonical_axis(axis, len(sizes))] for axis in integers(perm))


def _transpose_back(xp: Namespace, g: Array, _x: Array, perm: Array) -> Array:
    return g.transpose(np.argsort(perm).tolist())


@kernel(
    "Transpose",
    infer_shape=_transposed,
    static_inputs=(1,),
    linear=True,
    broadcasts=False,
    pullback=(_transpose_back, None),
)
def transpose(xp: Namespace, x: Array, perm: Array) -> Array:
    axes = integers(perm)
    if sorted(axes) != list(range(len(axes))):
        raise ValueError(f"{axes} is not a permutation of the axes")
    return x.transpose(axes)


@kernel(
    "ConjugateTranspose",
    infer_shape=_transposed,
    static_inputs=(1,),
    linear=True,
    pullback=(lambda xp, g, x, perm: _transpose_back(xp, g, x, perm).conj(), None),
)
def conjugate_transpose(xp: Namespace, x: Array, perm: Array) -> Array:
    return transpose(xp, x.conj() if x.dtype.kind == "c" else x, perm)


def _filled(node: Node) -> Shape:
    with_rank(node.shapes[0], 1)
    with_rank(node.shapes[1], 0)
    return spelled_shape(node, 0)


@kernel("Fill", infer_shape=_filled, static_inputs=(0,), linear=True, pullback=(None, lambda xp, g, _dims, _value: g))
def fill(xp: Namespace, dims: Array, value: Array) -> Array:
    return xp.full(integers(dims), value, value.dtype)


@kernel("Empty", infer_shape=lambda node: spelled_shape(node, 0), static_inputs=(0,), ignored_attributes=("init",))
def empty(xp: Namespace, shape: Array, *, dtype: DType) -> Array:
    return blank(xp, integers(shape), dtype.numpy)


@kernel("ZerosLike", infer_shape=same_shape, shape_only_inputs=(0,), pullback=NO_GRADIENT)
def zeros_like(xp: Namespace, x: Array) -> Array:
    return blank(xp, x.shape, x.dtype)


@kernel("OnesLike", infer_shape=same_shape, shape_only_inputs=(0,), pullback=NO_GRADIENT)
def ones_like(xp: Namespace, x: Array) -> Array:
    return xp.ones(x.shape, x.dtype)


def _broadcast_target(node: Node) -> Shape:
    with_rank(node.shapes[1], 1)
    given, target = node.shapes[0], spelled_shape(node, 1)
    if given is None or target is None:
        return target
    extra = len(target) - len(given)
    if extra < 0:
        raise ValueError(f"Cannot broadcast shape {TensorShape(given)} to the lower rank {len(target)}")
    return merge_shapes(target, (None,) * extra + tuple(None if d == 1 else d for d in given))


@kernel(
    "BroadcastTo",
    infer_shape=_broadcast_target,
    static_inputs=(1,),
    linear=True,
    pullback=(lambda xp, g, _x, _: g, None),
)
def broadcast_to(xp: Namespace, x: Array, shape: Array) -> Array:
    return xp.broadcast_to(x, integers(shape))


def _longer_vector(node: Node) -> Shape:
    lengths = [with_rank(shape, 1)[0] for shape in node.shapes]
    return (None if None in lengths else max(lengths),)


@kernel("BroadcastArgs", infer_shape=_longer_vector, static_inputs=(0, 1))
def broadcast_args(xp: Namespace, a: Array, b: Array) -> Array:
    return np.array(broadcast(tuple(integers(a)), tuple(integers(b))), a.dtype)


@kernel("BroadcastGradientArgs", infer_shape=lambda node: [(None,), (None,)], static_inputs=(0, 1))
def broadcast_gradient_args(xp: Namespace, a: Array, b: Array) -> list[Array]:
    length = len(broadcast_args(xp, a, b))
    return [np.flatnonzero(np.array([1] * (length - len(s)) + integers(s)) == 1) for s in (a, b)]


@kernel(
    "EnsureShape",
    infer_shape=lambda node: merge_shapes(node.shapes[0], node.attrs["shape"].static_shape),
    linear=True,
    pullback=(lambda xp, g, _x: g,),
)
def ensure_shape(xp: Namespace, x: Array, *, shape: TensorShape) -> Array:
    merge_shapes(x.shape, shape.static_shape)
    return x


def _bitcast_shape(shape: Shape, before: int, after: int) -> Shape:
    if shape is None or before == after:
        return shape
    if before > after:
        return (*shape, before // after)
    if not shape or shape[-1] not in (None, after // before):
        raise ValueError(f"Cannot bitcast: the last dimension must be {after // before}")
    return shape[:-1]


@kernel(
    "Bitcast",
    infer_shape=lambda node: _bitcast_shape(node.shapes[0], node.attrs["T"].size, node.attrs["type"].size),
)
def bitcast(xp: Namespace, x: Array, *, type: DType) -> Array:
    shape = _bitcast_shape(x.shape, x.dtype.itemsize, type.size)
    if xp is not np and x.dtype.kind != "c" and not type.is_complex:
        return lax.bitcast_convert_type(x, type.numpy)
    flat = np.ascontiguousarray(x) if xp is np else xp.asarray(x)
    return flat.reshape(-1).view(type.numpy).reshape(shape)
