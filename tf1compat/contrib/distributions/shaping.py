"""Functions that turn a network's outputs into a distribution's parameters."""

import math
from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


def softplus_inverse(x: Any, name: str | None = None) -> Tensor:
    """Undo softplus, without overflow for large numbers."""
    with name_scope(name, "softplus_inverse", [x]):
        x = ops.convert_to_tensor(x, name="x")
        return x + ops.log(-ops.expm1(-x))


def fill_triangular(x: Any, upper: bool = False, name: str | None = None) -> Tensor:
    """Lay the last axis of `x` out as a triangular matrix, in TF's clockwise spiral."""
    with name_scope(name, "fill_triangular", [x]):
        x = ops.convert_to_tensor(x, name="x")
        count = x.shape.with_rank_at_least(1)[-1].value
        side = math.isqrt(2 * (count or 0))
        if side * (side + 1) // 2 != count:
            raise ValueError(f"The last axis must have a known, triangular size, not {count}.")
        parts = [x, x[..., side:][..., ::-1]] if upper else [x[..., side:], x[..., ::-1]]
        square = ops.reshape(ops.concat(parts, -1), ops.concat([ops.shape(x)[:-1], [side, side]], 0))
        square.set_shape(x.shape[:-1].concatenate([side, side]))
        return ops.matrix_band_part(square, 0 if upper else -1, -1 if upper else 0)


def fill_triangular_inverse(x: Any, upper: bool = False, name: str | None = None) -> Tensor:
    """Undo `fill_triangular`."""
    with name_scope(name, "fill_triangular_inverse", [x]):
        x = ops.convert_to_tensor(x, name="x")
        if (side := x.shape.with_rank_at_least(2)[-1].value) is None:
            raise ValueError("The last axis must have a known size.")
        # Filling a matrix with the ranks 1, 2, 3... shows where each element goes. The other entries are 0.
        count = side * (side + 1) // 2
        order = ops.argsort(ops.reshape(fill_triangular(ops.range(1, count + 1), upper), [-1]))[-count:]
        flat = ops.reshape(x, ops.concat([ops.shape(x)[:-2], [side * side]], 0))
        result = ops.gather(flat, order, axis=-1)
        result.set_shape(x.shape[:-2].concatenate([count]))
        return result


def tridiag(below: Any = None, diag: Any = None, above: Any = None, name: str | None = None) -> Tensor:
    """Return the matrices with these three diagonals."""
    with name_scope(name, "tridiag", [below, diag, above]):
        terms = [] if diag is None else [ops.matrix_diag(diag)]
        for values, is_below in ((below, True), (above, False)):
            if values is not None:
                values = ops.convert_to_tensor(values)
                padded = ops.concat([values, ops.zeros_like(values[..., :1])], -1)
                terms.append(ops.roll(ops.matrix_diag(padded), 1, -2 if is_below else -1))
        if not terms:
            raise ValueError("Give at least one of below, diag and above.")
        return sum(terms[1:], terms[0])


def matrix_diag_transform(matrix: Any, transform: Any = None, name: str | None = None) -> Tensor:
    """Apply `transform` to the diagonal of each matrix."""
    with name_scope(name, "matrix_diag_transform", [matrix]):
        matrix = ops.convert_to_tensor(matrix, name="matrix")
        return matrix if transform is None else ops.matrix_set_diag(matrix, transform(ops.matrix_diag_part(matrix)))
