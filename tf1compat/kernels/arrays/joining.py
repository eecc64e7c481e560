"""Kernels that join arrays along an axis, or cut one into parts."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.graph.registry import ALL, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.shape_rules import canonical_axis, merged_shape, with_rank


def resized(shape: tuple[Any, ...], axis: int, size: int | None) -> tuple[Any, ...]:
    """Return `shape` with another size along one axis."""
    return (*shape[:axis], size, *shape[axis + 1 :])


def cut(xp: Namespace, x: Array, sizes: Sequence[int], axis: int) -> list[Array]:
    """Return consecutive parts of `x` with these sizes along a non-negative axis."""
    if xp is not np:
        return list(lax.split(x, sizes, axis))
    before = (slice(None),) * axis
    return [x[(*before, slice(end - n, end))] for n, end in zip(sizes, itertools.accumulate(sizes))]


def _concatenated(shapes: Sequence[Shape], axis: Array) -> Shape:
    rank = next((len(shape) for shape in shapes if shape is not None), None)
    if rank is None:
        return None
    if rank == 0:
        raise ValueError("Can't concatenate scalars (use tf.stack instead)")
    ranked = [with_rank(shape, rank) for shape in shapes]
    if axis is None:
        return (None,) * rank
    axis = canonical_axis(axis, rank)
    sizes = [shape[axis] for shape in ranked]
    others: set[Any] = {resized(shape, axis, None) for shape in ranked}
    merged = functools.reduce(merge_shapes, others)
    assert merged is not None
    return resized(merged, axis, None if None in sizes else sum(sizes))


def _concat_shape(node: Node) -> Shape:
    with_rank(node.shapes[-1], 0)
    return _concatenated(node.shapes[:-1], node.value(len(node.shapes) - 1))


def _concat_back(xp: Namespace, g: Array, *inputs: Array) -> list[Array]:
    axis = int(inputs[-1]) % g.ndim
    return cut(xp, g, [x.shape[axis] for x in inputs[:-1]], axis)


@kernel("ConcatV2", infer_shape=_concat_shape, static_inputs=(-1,), linear=True, pullback=_concat_back)
def concat(xp: Namespace, *inputs: Array) -> Array:
    if xp is np:
        return np.concatenate(inputs[:-1], int(inputs[-1]))
    return lax.concatenate(inputs[:-1], int(inputs[-1]) % inputs[0].ndim)


@kernel(
    "Concat",
    infer_shape=lambda node: _concatenated(node.shapes[1:], node.value(0)),
    static_inputs=(0,),
    linear=True,
    pullback=lambda xp, g, axis, *xs: [None, *_concat_back(xp, g, *xs, axis)],
)
def concat_axis_first(xp: Namespace, axis: Array, *xs: Array) -> Array:
    return concat(xp, *xs, axis)


@kernel("ConcatOffset", infer_shape=lambda node: list(node.shapes[1:]), static_inputs=ALL)
def concat_offset(xp: Namespace, axis: Array, *shapes: Array) -> list[Array]:
    axis = canonical_axis(axis, len(shapes[0]))
    if len({(len(shape), *shape[:axis], *shape[axis + 1 :]) for shape in shapes}) > 1:
        raise ValueError(f"The shapes {[shape.tolist() for shape in shapes]} must be equal except along axis {axis}")
    offsets = np.zeros((len(shapes), len(shapes[0])), np.int32)
    offsets[1:, axis] = np.cumsum([shape[axis] for shape in shapes[:-1]])
    return list(offsets)


def _packed(node: Node) -> Shape:
    shape = merged_shape(node)
    if shape is None:
        return None
    axis = canonical_axis(node.attrs["axis"], len(shape) + 1)
    return (*shape[:axis], len(node.shapes), *shape[axis:])


def _parts(xp: Namespace, x: Array, axis: int) -> list[Array]:
    axis %= x.ndim
    if xp is not np:
        return [lax.squeeze(part, (axis,)) for part in lax.split(x, (1,) * x.shape[axis], axis)]
    before = (slice(None),) * axis
    return [x[(*before, i, ...)] for i in range(x.shape[axis])]


@kernel(
    "Pack", infer_shape=_packed, linear=True, broadcasts=False, pullback=lambda xp, g, *_xs, axis: _parts(xp, g, axis)
)
def pack(xp: Namespace, *xs: Array, axis: int) -> Array:
    if xp is np and axis == 0 and not xs[0].dtype.hasobject:
        return np.array(xs)
    return xp.stack(xs, axis)


@kernel("ParallelConcat", infer_shape=lambda node: node.attrs["shape"].static_shape)
def parallel_concat(xp: Namespace, *xs: Array) -> Array:
    return xp.concatenate(xs)


def _unpacked(node: Node) -> list[Shape]:
    shape, count = node.shapes[0], node.attrs["num"]
    if shape is None:
        return [None] * count
    axis = canonical_axis(node.attrs["axis"], len(shape))
    if shape[axis] not in (None, count):
        raise ValueError(f"Dimension must be {count} but is {shape[axis]}")
    return [shape[:axis] + shape[axis + 1 :]] * count


def _unpack_back(xp: Namespace, g: list[Array], _x: Array, *, axis: int) -> Array:
    given = next(part for part in g if part is not None)
    return pack(xp, *(xp.zeros_like(given) if part is None else part for part in g), axis=axis)


@kernel("Unpack", infer_shape=_unpacked, linear=True, pullback=(_unpack_back,))
def unpack(xp: Namespace, x: Array, *, axis: int) -> list[Array]:
    return _parts(xp, x, axis) if x.shape[axis] else []


def _rejoin(xp: Namespace, g: list[Array], x: Array, sizes: Sequence[int], axis: int) -> Array:
    parts = [xp.zeros(resized(x.shape, axis, n), x.dtype) if p is None else p for p, n in zip(g, sizes)]
    return concat(xp, *parts, axis)


def _split_shapes(node: Node) -> list[Shape]:
    shape, axis, count = node.shapes[1], node.value(0), node.attrs["num_split"]
    if shape is None or axis is None:
        return [None if shape is None else (None,) * len(shape)] * count
    axis = canonical_axis(axis, len(shape))
    size = shape[axis]
    if count < 1 or (size is not None and size % count):
        raise ValueError(f"Dimension size must be evenly divisible by {count} but is {size}")
    return [resized(shape, axis, None if size is None else size // count)] * count


def _even_sizes(x: Array, axis: Array, count: int) -> tuple[list[int], int]:
    axis = axis.item() % len(x.shape)
    return [x.shape[axis] // count] * count, axis


@kernel(
    "Split",
    infer_shape=_split_shapes,
    static_inputs=(0,),
    linear=True,
    pullback=(None, lambda xp, g, axis, x: _rejoin(xp, g, x, *_even_sizes(x, axis, len(g)))),
)
def split(xp: Namespace, axis: Array, x: Array, *, num_split: int) -> list[Array]:
    return cut(xp, x, *_even_sizes(x, axis, num_split))


def _given_sizes(shape: tuple[Any, ...], sizes: Array, axis: Array) -> tuple[list[Any], int]:
    axis, wanted = canonical_axis(axis, len(shape)), sizes.tolist()
    whole, taken = shape[axis], sum(n for n in wanted if n != -1)
    if wanted.count(-1) > 1 or min(wanted) < -1:
        raise ValueError(f"The sizes {wanted} may hold one -1 and no other negative number")
    if whole is not None and (taken > whole or (taken < whole and -1 not in wanted)):
        raise ValueError(f"The sizes {wanted} do not add up to {whole}, the size of axis {axis}")
    return [n if n != -1 else None if whole is None else whole - taken for n in wanted], axis


def _split_v_shapes(node: Node) -> list[Shape]:
    shape, sizes, axis, count = node.shapes[0], node.value(1), node.value(2), node.attrs["num_split"]
    merge_shapes(node.shapes[1], (count,))
    if shape is None or axis is None:
        return [None if shape is None else (None,) * len(shape)] * count
    if sizes is None:
        return [resized(shape, canonical_axis(axis, len(shape)), None)] * count
    sizes, axis = _given_sizes(shape, sizes, axis)
    return [resized(shape, axis, n) for n in sizes]


@kernel(
    "SplitV",
    infer_shape=_split_v_shapes,
    static_inputs=(1, 2),
    linear=True,
    pullback=(lambda xp, g, x, *where: _rejoin(xp, g, x, *_given_sizes(x.shape, *where)), None, None),
)
def split_v(xp: Namespace, x: Array, sizes: Array, axis: Array) -> list[Array]:
    return cut(xp, x, *_given_sizes(x.shape, sizes, axis))
