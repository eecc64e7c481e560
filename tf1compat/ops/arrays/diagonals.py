"""Building, reading and masking diagonals."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.shapes import Dimension
from tf1compat.ops.arrays.filling import ones, zeros
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def _is(value: Any, default: int) -> bool:
    return isinstance(value, int | float) and value == default


def diag(diagonal: Any, name: str | None = None) -> Tensor:
    """Make a tensor of twice the rank with this diagonal."""
    return raw.Diag(diagonal, name=name)


def diag_part(input: Any, name: str | None = None) -> Tensor:
    """Return the diagonal of a tensor whose shape is one half repeated."""
    return raw.DiagPart(input, name=name)


def matrix_diag(
    diagonal: Any, name: str | None = "diag", k: Any = 0, num_rows: Any = -1, num_cols: Any = -1, padding_value: Any = 0
) -> Tensor:
    """Make a batch of matrices with these diagonals."""
    if all(map(_is, (k, num_rows, num_cols, padding_value), (0, -1, -1, 0))):
        return raw.MatrixDiag(diagonal, name=name)
    return raw.MatrixDiagV2(diagonal, k, num_rows, num_cols, padding_value, name=name)


def matrix_diag_part(input: Any, name: str | None = "diag_part", k: Any = 0, padding_value: Any = 0) -> Tensor:
    """Return the diagonals of a batch of matrices."""
    if _is(k, 0):
        return raw.MatrixDiagPart(input, name=name)
    return raw.MatrixDiagPartV2(input, k, padding_value, name=name)


def matrix_set_diag(input: Any, diagonal: Any, name: str | None = "set_diag", k: Any = 0) -> Tensor:
    """Return a batch of matrices with their diagonals replaced."""
    if _is(k, 0):
        return raw.MatrixSetDiag(input, diagonal, name=name)
    return raw.MatrixSetDiagV2(input, diagonal, k, name=name)


def matrix_band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    """Keep so many diagonals below and above the main one, or all for a negative number."""
    return raw.MatrixBandPart(input, num_lower, num_upper, name=name)


def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Make an identity matrix, or a batch of them."""
    with name_scope(name, "eye", [num_rows, num_columns, batch_shape]):
        sides = [num_rows, num_rows if num_columns is None else num_columns]
        batch = [] if batch_shape is None else batch_shape
        if any(isinstance(side, Operators) for side in sides):
            square, length = num_columns is None, ops.minimum(*sides)
        elif all(isinstance(side, Dimension) or hasattr(side, "__index__") for side in sides):
            square, length = sides[0] == sides[1], min(sides)
        else:
            raise TypeError(f"num_rows and num_columns must be integers, not {sides}")
        if isinstance(batch, Operators) or isinstance(length, Tensor):
            batch = convert_to_tensor(batch, dtypes.int32, "shape")
            shapes = [ops.concat((batch, rest), 0) for rest in ([[length]] if square else [[length], sides])]
        else:
            shapes = [[*batch, length], [*batch, *sides]]
        diagonal = ones(shapes[0], dtype)
        return matrix_diag(diagonal) if square else matrix_set_diag(zeros(shapes[1], dtype), diagonal)
