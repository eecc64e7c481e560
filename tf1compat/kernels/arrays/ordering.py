"""Kernels that rank, search, reverse and rotate."""

import math

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes, merge_sizes
from tf1compat.kernels.arrays.gathering import check_indices
from tf1compat.kernels.arrays.shaping import integers
from tf1compat.kernels.backend import Array, Namespace, check_condition, jax, lax, scatter
from tf1compat.kernels.shape_rules import canonical_axis, same_shape, with_rank, with_rank_at_least


def _top_shapes(node: Node) -> list[Shape]:
    shape = with_rank_at_least(node.shapes[0], 1)
    k = node.attrs["k"] if "k" in node.attrs else node.value(1)
    if k is not None and k < 0:
        raise ValueError(f"Need k >= 0, got {k}")
    if shape is None:
        return [None, None]
    if k is not None and shape[-1] is not None and shape[-1] < k:
        raise ValueError(f"input must have last dimension >= k = {k} but is {shape[-1]}")
    return [(*shape[:-1], None if k is None else int(k))] * 2


def _descending(x: Array) -> Array:
    """Return the positions along the last axis from the largest element down, the earlier of equals first."""
    return x.shape[-1] - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1]


def _top_positions(x: Array, k: int) -> Array:
    size = x.shape[-1]
    if k == 1:
        return x.argmax(-1)[..., None]
    if 0 < 4 * k <= size:
        chosen = x >= np.partition(x, size - k)[..., size - k, None]
        if (chosen.sum(-1) == k).all():  # Otherwise there is a tie at the edge, which only a full sort settles.
            places = (np.flatnonzero(chosen) % size).reshape((*x.shape[:-1], k))
            return np.take_along_axis(places, _descending(np.take_along_axis(x, places, -1)), -1)
    return _descending(x)[..., :k]


def _top_k_back(xp: Namespace, g: list[Array], x: Array, *_: Array, y: list[Array]) -> Array:
    starts = np.arange(math.prod(x.shape[:-1])).reshape((*x.shape[:-1], 1)) * x.shape[-1]
    return scatter(xp, xp.zeros(math.prod(x.shape), x.dtype), y[1] + starts, g[0]).reshape(x.shape)


@kernel(
    "TopKV2", infer_shape=_top_shapes, static_inputs=(1,), pullback=(_top_k_back, None), ignored_attributes=("sorted",)
)
def top_k(xp: Namespace, x: Array, k: Array) -> list[Array]:
    if xp is not np:
        return list(lax.top_k(x, int(k)))
    places = _top_positions(x, int(k))
    return [np.take_along_axis(x, places, -1), places]


@kernel("TopK", infer_shape=_top_shapes, pullback=(_top_k_back,), ignored_attributes=("sorted",))
def top_k_by_attribute(xp: Namespace, x: Array, *, k: int) -> list[Array]:
    return top_k(xp, x, k)


def _nth_shape(node: Node) -> Shape:
    shape = with_rank_at_least(node.shapes[0], 1)
    with_rank(node.shapes[1], 0)
    n, size = node.value(1), shape and shape[-1]
    if n is not None and (n < 0 or (size is not None and n >= size)):
        raise ValueError(f"n must be an index into the last axis, of size {size}, but is {n}")
    return None if shape is None else shape[:-1]


def _nth_back(xp: Namespace, g: Array, x: Array, _n: Array, *, y: Array) -> Array:
    equal = (x == y[..., None]).astype(g.dtype)
    return equal / equal.sum(-1, keepdims=True) * g[..., None]


@kernel("NthElement", infer_shape=_nth_shape, static_inputs=(1,), pullback=(_nth_back, None))
def nth_element(xp: Namespace, x: Array, n: Array, *, reverse: bool) -> Array:
    check_indices(n, x.shape[-1])
    return xp.sort(x)[..., -1 - int(n) if reverse else int(n)]


def _search(op_type: str, side: str) -> None:
    def shape(node: Node) -> Shape:
        rows, values = (with_rank(shape, 2) for shape in node.shapes)
        merge_sizes(rows[0], values[0])
        return values

    @kernel(op_type, infer_shape=shape, pullback=NO_GRADIENT)
    def search(xp: Namespace, rows: Array, values: Array) -> Array:
        if xp is not np:
            return jax.vmap(lambda row, wanted: xp.searchsorted(row, wanted, side))(rows, values)
        return np.reshape([row.searchsorted(wanted, side) for row, wanted in zip(rows, values)], values.shape)


_search("LowerBound", "left")
_search("UpperBound", "right")


@kernel("InvertPermutation", infer_shape=lambda node: with_rank(node.shapes[0], 1), pullback=NO_GRADIENT)
def invert_permutation(xp: Namespace, x: Array) -> Array:
    check_indices(x, len(x))
    inverse = scatter(xp, xp.full(len(x), -1, x.dtype), x, xp.arange(len(x), dtype=x.dtype))
    check_condition(inverse >= 0, "{} is not a permutation: an entry is repeated", x)
    return inverse


def _unravelled(node: Node) -> Shape:
    indices, rank = node.shapes[0], with_rank(node.shapes[1], 1)[0]
    return None if indices is None else (rank, *indices)


@kernel("UnravelIndex", infer_shape=_unravelled, pullback=NO_GRADIENT)
def unravel_index(xp: Namespace, indices: Array, dims: Array) -> Array:
    check_condition(dims > 0, "Every size must be positive, but the shape is {}", dims)
    check_condition((indices >= 0) & (indices < dims.prod()), "An index of {} lies outside shape {}", indices, dims)
    dims = dims.reshape((-1,) + (1,) * indices.ndim)
    return indices // (xp.cumprod(dims[::-1], 0)[::-1] // dims) % dims


def _distinct_axes(axes: Array, rank: int) -> tuple[int, ...]:
    chosen = tuple(canonical_axis(axis, rank) for axis in integers(axes))
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"An axis is given more than once in {integers(axes)}")
    return chosen


def _reversed(node: Node) -> Shape:
    with_rank(node.shapes[1], 1)
    if node.shapes[0] is not None and (axes := node.value(1)) is not None:
        _distinct_axes(axes, len(node.shapes[0]))
    return node.shapes[0]


def _reverse_back(xp: Namespace, g: Array, _x: Array, axes: Array) -> Array:
    return reverse(xp, g, axes)


@kernel(
    "ReverseV2",
    infer_shape=_reversed,
    static_inputs=(1,),
    linear=True,
    broadcasts=False,
    pullback=(_reverse_back, None),
)
def reverse(xp: Namespace, x: Array, axes: Array) -> Array:
    reversed_axes = _distinct_axes(axes, x.ndim)
    if xp is np and list(reversed_axes) == [x.ndim - 2] and x.shape[-1] <= 4:
        # On a view of an image flipped left to right, every later NumPy op would loop over one pixel at a time.
        return x.take(np.arange(x.shape[-2])[::-1], -2)
    return xp.flip(x, reversed_axes)


@kernel("Reverse", infer_shape=same_shape, static_inputs=(1,), linear=True)
def reverse_by_flags(xp: Namespace, x: Array, flags: Array) -> Array:
    merge_shapes(flags.shape, (x.ndim,))
    return reverse(xp, x, np.flatnonzero(flags))


def _reversed_sequences(node: Node) -> Shape:
    shape, batch = node.shapes[0], with_rank(node.shapes[1], 1)[0]
    if shape is None:
        return None
    canonical_axis(node.attrs["seq_dim"], len(shape))
    axis = canonical_axis(node.attrs["batch_dim"], len(shape))
    return (*shape[:axis], merge_sizes(shape[axis], batch), *shape[axis + 1 :])


def _reverse_sequence_back(
    xp: Namespace, g: Array, _x: Array, lengths: Array, *, seq_dim: int, batch_dim: int
) -> Array:
    return reverse_sequence(xp, g, lengths, seq_dim=seq_dim, batch_dim=batch_dim)


@kernel(
    "ReverseSequence",
    infer_shape=_reversed_sequences,
    linear=True,
    broadcasts=False,
    pullback=(_reverse_sequence_back, None),
)
def reverse_sequence(xp: Namespace, x: Array, lengths: Array, *, seq_dim: int, batch_dim: int) -> Array:
    steps = np.arange(x.shape[seq_dim], dtype=lengths.dtype)
    check_condition(
        (lengths >= 0) & (lengths <= len(steps)), f"seq_lengths must lie in [0, {len(steps)}]: {{}}", lengths
    )
    source = xp.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    rows = xp.moveaxis(x, (batch_dim, seq_dim), (0, 1))[np.arange(len(lengths))[:, None], source]
    return xp.moveaxis(rows, (0, 1), (batch_dim, seq_dim))


def _rolled(node: Node) -> Shape:
    if len(merge_shapes(node.shapes[1], node.shapes[2]) or ()) > 1:
        raise ValueError("shift and axis must be scalars or vectors")
    return with_rank_at_least(node.shapes[0], 1)


def _roll_back(xp: Namespace, g: Array, _x: Array, shift: Array, axes: Array) -> Array:
    return roll(xp, g, -shift, axes)


@kernel(
    "Roll",
    infer_shape=_rolled,
    static_inputs=(2,),
    linear=True,
    broadcasts=False,
    pullback=(_roll_back, None, None),
)
def roll(xp: Namespace, x: Array, shift: Array, axes: Array) -> Array:
    for amount, axis in zip(shift.reshape(-1), integers(axes)):
        x = xp.roll(x, amount, canonical_axis(axis, x.ndim))
    return x
