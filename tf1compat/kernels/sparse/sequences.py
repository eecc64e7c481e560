"""Kernels that read the last axis of a sparse tensor as a set or as a sequence."""

import collections
import operator
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes, merge_sizes
from tf1compat.kernels.arrays.gathering import check_positions
from tf1compat.kernels.backend import Array, Namespace, check_condition
from tf1compat.kernels.shape_rules import with_rank_at_least
from tf1compat.kernels.sparse.positions import count_and_rank, disorder, part_shapes, strictly_ordered

_Rows = dict[tuple[int, ...], list[Any]]
_SET_OPERATIONS = {
    "a-b": operator.sub,
    "b-a": lambda a, b: b - a,
    "intersection": operator.and_,
    "union": operator.or_,
}


def _rows(*parts: Array, validate: bool = False) -> tuple[_Rows, tuple[int, ...]]:
    """Return the values along the last axis of a dense or sparse tensor by row, and the shape of the rows."""
    shape = parts[0].shape if len(parts) == 1 else tuple(parts[2].tolist())
    with_rank_at_least(shape, 2)
    if len(parts) == 1:
        return {row: parts[0][row].tolist() for row in np.ndindex(shape[:-1])}, shape[:-1]
    indices, values, _ = parts
    check_positions(indices if validate else indices[:, :-1], shape)
    if validate:
        check_condition(strictly_ordered(np, indices), disorder, indices)
    rows = collections.defaultdict(list)
    for row, value in zip(indices[:, :-1].tolist(), values.tolist()):
        rows[tuple(row)].append(value)
    return rows, shape[:-1]


def _set_operation(op_type: str, first_parts: int) -> None:
    def rank_of(shapes: Any) -> int | None:
        if len(shapes) == 3:
            return count_and_rank(shapes)[1]
        return None if with_rank_at_least(shapes[0], 2) is None else len(shapes[0])

    def shape(node: Node) -> list[Shape]:
        return part_shapes(None, merge_sizes(rank_of(node.shapes[:first_parts]), rank_of(node.shapes[first_parts:])))

    @kernel(op_type, infer_shape=shape, host_only=True, pullback=NO_GRADIENT)
    def combine(xp: Namespace, *parts: Array, set_operation: str, validate_indices: bool) -> list[Array]:
        a, a_shape = _rows(*parts[:first_parts], validate=validate_indices)
        b, b_shape = _rows(*parts[first_parts:], validate=validate_indices)
        merge_shapes(a_shape, b_shape)
        indices, values = [], []
        for row in sorted(a.keys() | b.keys()):
            members = sorted(_SET_OPERATIONS[set_operation](set(a.get(row, ())), set(b.get(row, ()))))
            indices += [(*row, place) for place in range(len(members))]
            values += members
        positions = np.array(indices, np.int64).reshape(-1, len(a_shape) + 1)
        dtype = parts[first_parts // 2].dtype
        return [positions, np.array(values, dtype), np.array([*a_shape, positions[:, -1].max(initial=-1) + 1])]


_set_operation("DenseToDenseSetOperation", 1)
_set_operation("DenseToSparseSetOperation", 1)
_set_operation("SparseToSparseSetOperation", 3)


@kernel("SetSize", infer_shape=lambda node: None, host_only=True, pullback=NO_GRADIENT)
def set_size(xp: Namespace, *parts: Array, validate_indices: bool) -> Array:
    rows, shape = _rows(*parts, validate=validate_indices)
    sizes = np.zeros(shape, np.int32)
    for row, members in rows.items():
        sizes[row] = len(set(members))
    return sizes


def _levenshtein(a: list[Any], b: list[Any]) -> int:
    """Count the edits between two sequences, a whole column of the table at a time, as the bits of integers."""
    if not a:
        return len(b)
    matches: dict[Any, int] = collections.defaultdict(int)
    for place, item in enumerate(a):
        matches[item] |= 1 << place
    every = (1 << len(a)) - 1
    rising, falling = every, 0  # where the column goes up by one, and where down
    for item in b:
        same = matches[item] | falling
        same |= ((same & rising) + rising) ^ rising
        grown, shrunk = (falling | ~(same | rising)) << 1 | 1, (rising & same) << 1
        rising, falling = (shrunk | ~(same | grown)) & every, grown & same & every
    return len(b) + rising.bit_count() - falling.bit_count()


def _distances_shape(node: Node) -> Shape:
    merge_sizes(count_and_rank(node.shapes[:3])[1], count_and_rank(node.shapes[3:])[1])
    shapes = node.value(2), node.value(5)
    return None if any(shape is None for shape in shapes) else tuple(np.maximum(*shapes)[:-1].tolist())


@kernel("EditDistance", infer_shape=_distances_shape, host_only=True, pullback=NO_GRADIENT)
def edit_distance(xp: Namespace, *parts: Array, normalize: bool) -> Array:
    (guesses, guess_shape), (truths, truth_shape) = _rows(*parts[:3]), _rows(*parts[3:])
    distances = np.zeros(np.maximum(guess_shape, truth_shape), np.float32)
    for row in guesses.keys() | truths.keys():
        truth = truths.get(row, [])
        distance = _levenshtein(truth, guesses.get(row, []))
        distances[row] = distance if not normalize else distance / len(truth) if truth else np.inf
    return distances
