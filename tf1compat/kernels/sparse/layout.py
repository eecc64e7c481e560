"""Kernels that move, select or densify the elements of a sparse tensor."""

import functools
import math

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.arrays.gathering import check_indices, check_positions, flat_positions, take, take_positions
from tf1compat.kernels.arrays.shaping import integers, spelled_shape
from tf1compat.kernels.backend import Array, Namespace, check_condition, scatter
from tf1compat.kernels.shape_rules import canonical_axis, with_rank
from tf1compat.kernels.sparse.positions import count_and_rank, disorder, part_shapes, row_major_order, strictly_ordered


def _as_matrix(indices: Array) -> Array:
    return indices if indices.ndim == 2 else indices.reshape(-1, 1)


def _densify_back(xp: Namespace, g: Array, indices: Array, *_: Array) -> list[Array]:
    taken = take_positions(xp, g, _as_matrix(indices))
    return [None, None, taken, g.sum() - taken.sum()]


def _dense_shape(node: Node) -> Shape:
    with_rank(node.shapes[1], 1)
    return spelled_shape(node, 1)


@kernel(
    "SparseToDense",
    infer_shape=_dense_shape,
    static_inputs=(1,),
    linear=True,
    pullback=_densify_back,
)
def sparse_to_dense(
    xp: Namespace, indices: Array, shape: Array, values: Array, default: Array, *, validate_indices: bool
) -> Array:
    indices, sizes = _as_matrix(indices), tuple(integers(shape))
    if indices.shape[1] != len(sizes) or values.shape not in ((), indices.shape[:1]) or default.ndim:
        raise ValueError(f"Indices of shape {indices.shape} do not fit values of shape {values.shape} in shape {sizes}")
    check_positions(indices, sizes)
    if validate_indices:
        check_condition(strictly_ordered(xp, indices), disorder, indices)
    dense = xp.full(math.prod(sizes), default, default.dtype)
    return scatter(xp, dense, flat_positions(xp, indices, sizes), values).reshape(sizes)


def _reordered(node: Node) -> list[Shape]:
    count_and_rank(node.shapes)
    return [with_rank(node.shapes[0], 2), with_rank(node.shapes[1], 1)]


def _unsort(xp: Namespace, g: Array, indices: Array) -> Array:
    return scatter(xp, xp.zeros_like(g), row_major_order(xp, indices), g)


@kernel(
    "SparseReorder",
    infer_shape=_reordered,
    linear=True,
    pullback=(None, lambda xp, g, indices, *_: _unsort(xp, g[1], indices), None),
)
def reorder(xp: Namespace, indices: Array, values: Array, shape: Array) -> list[Array]:
    order = row_major_order(xp, indices)
    return [take(xp, indices, order), take(xp, values, order)]


def reshaped_sizes(old: list[int], new: list[int]) -> list[int]:
    """Return `new` with its -1 worked out, so that it holds as many elements as `old`."""
    count, rest = math.prod(old), math.prod(size for size in new if size != -1)
    sizes = [count // max(rest, 1) if size == -1 else size for size in new]
    if new.count(-1) > 1 or min(new, default=0) < -1 or math.prod(sizes) != count:
        raise ValueError(f"Cannot reshape a sparse tensor of shape {old} to shape {new}")
    return sizes


def _reshape_shapes(node: Node) -> list[Shape]:
    rank = with_rank(node.shapes[2], 1)[0]
    return [(with_rank(node.shapes[0], 2)[0], rank), (rank,)]


@kernel("SparseReshape", infer_shape=_reshape_shapes, static_inputs=(1, 2), pullback=NO_GRADIENT)
def reshape(xp: Namespace, indices: Array, old: Array, new: Array) -> list[Array]:
    sizes = reshaped_sizes(integers(old), integers(new))
    strides = np.array([math.prod(sizes[axis + 1 :]) or 1 for axis in range(len(sizes))], np.int64)
    flat = flat_positions(xp, indices, tuple(integers(old)))
    return [flat[:, None] // strides % np.maximum(np.array(sizes, np.int64), 1), np.array(sizes, np.int64)]


def _concat_shapes(node: Node) -> list[Shape]:
    n = node.attrs["N"]
    counts, ranks = zip(*(count_and_rank(node.shapes[i::n]) for i in range(n)))
    return part_shapes(None if None in counts else sum(counts), functools.reduce(merge_sizes, ranks))


def _joined_positions(xp: Namespace, parts: tuple[Array, ...], concat_dim: int) -> tuple[Array, Array]:
    """Return the positions of all inputs in the joined tensor, input by input, and its shape."""
    n = len(parts) // 3
    indices, shapes = parts[:n], xp.stack(parts[2 * n :])
    along = np.arange(shapes.shape[1]) == canonical_axis(concat_dim, shapes.shape[1])
    check_condition(along | (shapes == shapes[0]), "Shapes may differ only along the axis of joining: {}", shapes)
    ends = xp.cumsum(shapes * along, 0)
    starts = ends - shapes * along
    return xp.concatenate([part + starts[i] for i, part in enumerate(indices)]), xp.where(along, ends[-1], shapes[0])


def _concat_back(xp: Namespace, g: list[Array], *parts: Array, concat_dim: int) -> list[Array]:
    n = len(parts) // 3
    slope = _unsort(xp, g[1], _joined_positions(xp, parts, concat_dim)[0])
    return [None] * n + list(xp.split(slope, np.cumsum([len(part) for part in parts[: n - 1]], dtype=int)))


@kernel("SparseConcat", infer_shape=_concat_shapes, linear=True, pullback=_concat_back)
def concat(xp: Namespace, *parts: Array, concat_dim: int) -> list[Array]:
    indices, shape = _joined_positions(xp, parts, concat_dim)
    return [*reorder(xp, indices, xp.concatenate(parts[len(parts) // 3 : 2 * len(parts) // 3]), shape), shape]


def _within(indices: Array, start: Array, size: Array) -> Array:
    return ((indices >= start) & (indices < start + size)).all(1)


def _slice_back(xp: Namespace, g: list[Array], indices: Array, values: Array, _shape: Array, *block: Array) -> Array:
    return scatter(np, np.zeros(values.shape, values.dtype), _within(indices, *block), g[1])


@kernel(
    "SparseSlice",
    infer_shape=lambda node: part_shapes(None, count_and_rank(node.shapes)[1]),
    host_only=True,
    pullback=(None, _slice_back, None, None, None),
)
def slice_(xp: Namespace, indices: Array, values: Array, shape: Array, start: Array, size: Array) -> list[Array]:
    if not shape.shape == start.shape == size.shape:
        raise ValueError(f"start and size must each have {len(shape)} entries")
    kept = _within(indices, start, size)
    return [indices[kept] - start, values[kept], np.clip(shape - start, 0, size)]


def _split_shapes(node: Node) -> list[Shape]:
    shapes = part_shapes(None, count_and_rank(node.shapes[1:])[1])
    return [shape for shape in shapes for _ in range(node.attrs["num_split"])]


@kernel("SparseSplit", infer_shape=_split_shapes, host_only=True, pullback=NO_GRADIENT)
def split(xp: Namespace, axis: Array, indices: Array, values: Array, shape: Array, *, num_split: int) -> list[Array]:
    axis = canonical_axis(axis, len(shape))
    if not 1 <= num_split <= shape[axis]:
        raise ValueError(f"Cannot split an axis of size {shape[axis]} into {num_split} parts")
    start, size, pieces = np.zeros_like(shape), shape.copy(), []
    for number in range(num_split):
        size[axis] = shape[axis] // num_split + (number < shape[axis] % num_split)
        pieces.append(slice_(np, indices, values, shape, start, size))
        start[axis] += size[axis]
    return [part for kind in zip(*pieces) for part in kind]


def _filled_shapes(node: Node) -> list[Shape]:
    count, rank = count_and_rank(node.shapes)
    with_rank(node.shapes[3], 0)
    return [(None, rank), (None,), ((node.value_as_shape(2) or (None,))[0],), (count,)]


def _fill_back(xp: Namespace, g: list[Array], *_: Array, y: list[Array]) -> list[Array]:
    return [None, g[1][y[3]], None, np.delete(g[1], y[3]).sum()]


@kernel("SparseFillEmptyRows", infer_shape=_filled_shapes, host_only=True, pullback=_fill_back)
def fill_empty_rows(xp: Namespace, indices: Array, values: Array, shape: Array, default: Array) -> list[Array]:
    check_indices(indices[:, 0], int(shape[0]))
    empty = np.bincount(indices[:, 0], minlength=shape[0]) == 0
    added = np.zeros((empty.sum(), len(shape)), np.int64)
    added[:, 0] = np.flatnonzero(empty)
    positions = np.concatenate([indices, added])
    order = np.argsort(positions[:, 0], kind="stable")
    filled = np.concatenate([values, np.full(len(added), default, values.dtype)])
    return [positions[order], filled[order], empty, np.argsort(order)[: len(indices)]]
