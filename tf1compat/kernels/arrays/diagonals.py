"""Kernels that build, read and mask the diagonals of matrices."""

import math
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.shaping import integers
from tf1compat.kernels.backend import Array, Namespace, check_condition
from tf1compat.kernels.shape_rules import with_rank, with_rank_at_least


def _zero(x: Array) -> Array:
    return np.zeros((), x.dtype)


def _main_diagonal(xp: Namespace, g: Array, *_: Array) -> Array:
    return xp.diagonal(g, 0, -2, -1)


def _square(node: Node) -> Shape:
    shape = with_rank_at_least(node.shapes[0], 1)
    return None if shape is None else (*shape, shape[-1])


@kernel("MatrixDiag BatchMatrixDiag", infer_shape=_square, linear=True, pullback=(_main_diagonal,))
def matrix_diag(xp: Namespace, diagonal: Array) -> Array:
    return xp.where(xp.eye(diagonal.shape[-1], dtype=bool), diagonal[..., None], _zero(diagonal))


def _diagonal_shape(shape: Shape) -> Shape:
    if with_rank_at_least(shape, 2) is None:
        return None
    sizes: Any = shape
    return (*sizes[:-2], None if None in sizes[-2:] else min(sizes[-2:]))


def _diag_part_back(xp: Namespace, g: Array, x: Array) -> Array:
    return matrix_set_diag(xp, np.broadcast_to(_zero(g), x.shape), g)


@kernel(
    "MatrixDiagPart BatchMatrixDiagPart",
    infer_shape=lambda node: _diagonal_shape(node.shapes[0]),
    linear=True,
    pullback=(_diag_part_back,),
)
def matrix_diag_part(xp: Namespace, x: Array) -> Array:
    return _main_diagonal(xp, x)


def _set_diag_shape(node: Node) -> Shape:
    shape, diagonal = node.shapes[0], with_rank_at_least(node.shapes[1], 1)
    diagonal = merge_shapes(_diagonal_shape(shape), diagonal)
    return shape if diagonal is None else merge_shapes(shape, (*diagonal[:-1], None, None))


@kernel(
    "MatrixSetDiag BatchMatrixSetDiag",
    infer_shape=_set_diag_shape,
    linear=True,
    pullback=(lambda xp, g, *_: xp.where(xp.eye(*g.shape[-2:], dtype=bool), _zero(g), g), _main_diagonal),
)
def matrix_set_diag(xp: Namespace, x: Array, diagonal: Array) -> Array:
    rows, columns = x.shape[-2:]
    return xp.where(
        xp.eye(rows, columns, dtype=bool), diagonal[..., None] if rows <= columns else diagonal[..., None, :], x
    )


def _doubled(node: Node) -> Shape:
    shape = with_rank_at_least(node.shapes[0], 1)
    return None if shape is None else shape * 2


def _diag_back(xp: Namespace, g: Array, _x: Array) -> Array:
    return diag_part(xp, g)


@kernel("Diag", infer_shape=_doubled, linear=True, pullback=(_diag_back,))
def diag(xp: Namespace, diagonal: Array) -> Array:
    return matrix_diag(xp, diagonal.reshape(-1)).reshape(diagonal.shape * 2)


def _halved(node: Node) -> Shape:
    shape = node.shapes[0]
    if shape is None:
        return None
    if not shape or len(shape) % 2:
        raise ValueError(f"The rank must be even and positive, but is {len(shape)}")
    return merge_shapes(shape[: len(shape) // 2], shape[len(shape) // 2 :])


@kernel("DiagPart", infer_shape=_halved, linear=True, pullback=(lambda xp, g, _x: diag(xp, g),))
def diag_part(xp: Namespace, x: Array) -> Array:
    half = x.shape[: x.ndim // 2]
    return xp.diagonal(x.reshape((math.prod(half),) * 2)).reshape(half)


def _band_shape(node: Node) -> Shape:
    with_rank(node.shapes[1], 0)
    with_rank(node.shapes[2], 0)
    return node.shapes[0]


def _band_part_back(xp: Namespace, g: Array, _x: Array, lower: Array, upper: Array) -> Array:
    return band_part(xp, g, lower, upper)


@kernel(
    "MatrixBandPart BatchMatrixBandPart",
    infer_shape=_band_shape,
    linear=True,
    broadcasts=False,
    pullback=(_band_part_back, None, None),
)
def band_part(xp: Namespace, x: Array, lower: Array, upper: Array) -> Array:
    with_rank_at_least(x.shape, 2)
    rows, columns = x.shape[-2:]
    message = f"A band of {{}} lower and {{}} upper diagonals does not fit a {rows} by {columns} matrix"
    check_condition((lower <= rows) & (upper <= columns), message, lower, upper)
    offsets = xp.arange(columns, dtype=np.int32) - xp.arange(rows, dtype=np.int32)[:, None]
    return xp.where(((lower < 0) | (-offsets <= lower)) & ((upper < 0) | (offsets <= upper)), x, _zero(x))


# The V2 ops take a range `k` of diagonals, stored from the highest down and each aligned to the left.


def _band(k: Array) -> tuple[int, int]:
    low, high = integers(k)[0], integers(k)[-1]
    if low > high:
        raise ValueError(f"The lower diagonal {low} lies above the upper one, {high}")
    return low, high


def _stored_shape(shape: tuple[Any, ...], low: int, high: int) -> tuple[Any, ...]:
    """Return the shape in which these diagonals of a batch of matrices are stored."""
    rows, columns = shape[-2:]
    length = None
    if rows is not None and columns is not None:
        if (low and not -rows < low < columns) or (high and not -rows < high < columns):
            raise ValueError(f"Diagonals {low} to {high} lie outside a {rows} by {columns} matrix")
        length = min(rows + min(high, 0), columns - max(low, 0))
    return (*shape[:-2], *([high - low + 1] if low < high else []), length)


def _band_matrix_shape(stored: tuple[Any, ...], k: Array, rows: Array, columns: Array) -> tuple[Any, ...]:
    (low, high), rows, columns = _band(k), int(rows), int(columns)
    with_rank_at_least(stored, 1 + (low < high))
    batch, length = stored[: -1 - (low < high)], stored[-1]
    if length is None:
        return (*batch, None if rows < 0 else rows, None if columns < 0 else columns)
    least = length - min(high, 0), length + max(low, 0)
    if rows < 0 and columns < 0:
        rows = columns = max(least)
    shape = (*batch, least[0] if rows < 0 else rows, least[1] if columns < 0 else columns)
    merge_shapes(_stored_shape(shape, low, high), stored)
    return shape


def _band_matrix_rule(node: Node) -> Shape:
    values = [node.value(i) for i in (1, 2, 3)]
    unknown = node.shapes[0] is None or any(value is None for value in values)
    return None if unknown else _band_matrix_shape(node.shapes[0], *values)


def _with_band(xp: Namespace, shape: tuple[int, ...], outside: Array, stored: Array, k: Array) -> Array:
    low, high = _band(k)
    merge_shapes(_stored_shape(shape, low, high), stored.shape)
    if 0 in shape:
        return xp.zeros(shape, stored.dtype)
    row, column = np.ogrid[: shape[-2], : shape[-1]]
    inside = (low <= column - row) & (column - row <= high)
    stored = stored if low < high else stored[..., None, :]
    return xp.where(inside, stored[..., (high - column + row) * inside, np.minimum(row, column) * inside], outside)


@kernel("MatrixDiagV2", infer_shape=_band_matrix_rule, static_inputs=(1, 2, 3), linear=True)
def matrix_diag_v2(xp: Namespace, stored: Array, k: Array, rows: Array, columns: Array, padding: Array) -> Array:
    return _with_band(xp, _band_matrix_shape(stored.shape, k, rows, columns), padding, stored, k)


@kernel(
    "MatrixSetDiagV2", infer_shape=lambda node: with_rank_at_least(node.shapes[0], 2), static_inputs=(2,), linear=True
)
def matrix_set_diag_v2(xp: Namespace, x: Array, stored: Array, k: Array) -> Array:
    return _with_band(xp, x.shape, x, stored, k)


def _stored_rule(node: Node) -> Shape:
    shape, k = with_rank_at_least(node.shapes[0], 2), node.value(1)
    return None if shape is None or k is None else _stored_shape(shape, *_band(k))


@kernel("MatrixDiagPartV2", infer_shape=_stored_rule, static_inputs=(1,), linear=True)
def matrix_diag_part_v2(xp: Namespace, x: Array, k: Array, padding: Array) -> Array:
    low, high = _band(k)
    shape = _stored_shape(x.shape, low, high)
    offset, along = np.arange(high, low - 1, -1)[:, None], np.arange(shape[-1])
    row, column = along - np.minimum(offset, 0), along + np.maximum(offset, 0)
    inside = (row < x.shape[-2]) & (column < x.shape[-1])
    return xp.where(inside, x[..., row * inside, column * inside], padding).reshape(shape)
