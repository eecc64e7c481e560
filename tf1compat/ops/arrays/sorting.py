"""Ranking, searching, reversing and rotating."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.shape_rules import canonical_axis
from tf1compat.ops.arrays.shaping import either_name, rank, reshape, shape, transpose
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw


def top_k(input: Any, k: Any = 1, sorted: bool = True, name: str | None = None) -> Any:
    """Return the `k` largest values along the last axis, and their indices."""
    return raw.TopKV2(input, k, sorted=sorted, name=name)


def nth_element(input: Any, n: Any, reverse: bool = False, name: str | None = None) -> Tensor:
    """Return the value that sorting would put at position `n` of the last axis."""
    return raw.NthElement(input, n, reverse=reverse, name=name)


def _descending(values: Tensor, axis: int, positions: bool) -> Tensor:
    length, count = shape(values)[axis], rank(values)
    if axis == -1 or (values.static_shape is not None and axis == len(values.static_shape) - 1):
        return top_k(values, length)[positions]
    if values.static_shape is None:
        axes, last, chosen = ops.range(count), count - 1, axis % count
        swap = ops.where_v2(ops.equal(axes, chosen), last, ops.where_v2(ops.equal(axes, last), chosen, axes))
    else:
        order, axis = np.arange(len(values.static_shape)), canonical_axis(axis, len(values.static_shape))
        order[[axis, -1]] = order[[-1, axis]]
        swap = constant(order, name="transposition")
    return transpose(top_k(transpose(values, swap), length)[positions], swap)


def _sort(values: Any, axis: Any, direction: str, positions: bool) -> Tensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"direction must be 'ASCENDING' or 'DESCENDING', not {direction!r}")
    axis = constant_value(convert_to_tensor(axis, name="axis"))
    if axis is None or np.ndim(axis):
        raise ValueError("axis must be a constant scalar")
    values = convert_to_tensor(values, name="values")
    if direction == "DESCENDING":
        return _descending(values, int(axis), positions)
    flip = raw.Invert if values.dtype.is_unsigned else raw.Neg
    result = _descending(flip(values), int(axis), positions)
    return result if positions else flip(result)


def sort(values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None) -> Tensor:
    """Sort along an axis."""
    with name_scope(name, "sort"):
        return _sort(values, axis, direction, False)


def argsort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", stable: bool = False, name: str | None = None
) -> Tensor:
    """Return the indices that sort along an axis. Equal values always keep their order."""
    with name_scope(name, "argsort"):
        return _sort(values, axis, direction, True)


def searchsorted(
    sorted_sequence: Any, values: Any, side: str = "left", out_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Return where each value would go along the last axis of a sorted tensor."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    lengths = shape(sorted_sequence)[-1], shape(values)[-1]
    rows, wanted = reshape(sorted_sequence, [-1, lengths[0]]), reshape(values, [-1, lengths[1]])
    search = raw.LowerBound if side == "left" else raw.UpperBound
    return reshape(search(rows, wanted, out_type=out_type, name=name), shape(values))


def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    """Return the permutation that undoes `x`."""
    return raw.InvertPermutation(x, name=name)


def unravel_index(indices: Any, dims: Any, name: str | None = None) -> Tensor:
    """Turn row-major offsets into coordinates, one row for each axis."""
    return raw.UnravelIndex(indices, dims, name=name)


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """Reverse along the listed axes. A list of booleans, one for each axis as before TF 1.0, works too."""
    if isinstance(axis, list | tuple) and axis and all(isinstance(flag, bool) for flag in axis):
        return raw.Reverse(tensor, axis, name=name)
    return raw.ReverseV2(tensor, axis, name=name)


reverse_v2 = reverse


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Reverse the first `seq_lengths` steps of each sequence in a batch."""
    seq_dim = either_name("seq_axis", seq_axis, "seq_dim", seq_dim)
    batch_dim = either_name("batch_axis", batch_axis, "batch_dim", batch_dim)
    return raw.ReverseSequence(input, seq_lengths, seq_dim=seq_dim, batch_dim=batch_dim, name=name)


def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    """Shift along axes, bringing what falls off one end back at the other."""
    return raw.Roll(input, shift, axis, name=name)
