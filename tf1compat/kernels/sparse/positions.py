"""What sparse kernels share: the shapes of a sparse tensor's parts, and the order of its positions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace, scatter
from tf1compat.kernels.shape_rules import with_rank


def count_and_rank(shapes: Sequence[Shape]) -> tuple[Any, Any]:
    """Check the shapes of indices, values and dense shape; return the number of elements and of axes."""
    count, rank = with_rank(shapes[0], 2)
    return merge_sizes(count, with_rank(shapes[1], 1)[0]), merge_sizes(rank, with_rank(shapes[2], 1)[0])


def part_shapes(count: int | None, rank: int | None) -> list[Shape]:
    """Return the shapes of indices, values and dense shape."""
    return [(count, rank), (count,), (rank,)]


def row_major_order(xp: Namespace, indices: Array) -> Array:
    """Return the stable order that sorts positions."""
    return xp.lexsort(indices.T[::-1]) if indices.size else xp.arange(len(indices))


def group_numbers(xp: Namespace, indices: Array) -> Array:
    """Number the distinct positions in row-major order, and return each position's number."""
    order = row_major_order(xp, indices)
    ordered = xp.take(indices, order, 0)
    steps = xp.cumsum((ordered[1:] != ordered[:-1]).any(1))
    return scatter(xp, xp.zeros(len(indices), np.int64), order[1:], steps)


def distinct_positions(indices: Array) -> tuple[Array, Array]:
    """Return the distinct positions in row-major order, and each given position's place among them."""
    numbers = group_numbers(np, indices)
    distinct = np.empty((numbers.max(initial=-1) + 1, indices.shape[1]), np.int64)
    distinct[numbers] = indices
    return distinct, numbers


def strictly_ordered(xp: Namespace, indices: Array) -> Array:
    """Tell, for each position but the first, whether it comes after the one before it."""
    later = np.zeros(max(len(indices) - 1, 0), bool)
    for axis in reversed(range(indices.shape[1])):
        column = indices[:, axis]
        later = xp.where(column[1:] == column[:-1], later, column[1:] > column[:-1])
    return later


def disorder(indices: Array) -> str:
    """Describe the first position that is repeated or out of order."""
    place = int(np.argmin(strictly_ordered(np, indices))) + 1
    fault = "repeated" if (indices[place] == indices[place - 1]).all() else "out of order: use tf.sparse.reorder"
    return f"indices[{place}] = {indices[place].tolist()} is {fault}"
