"""What the kernels on batches of matrices share."""

import math

from tf1compat.graph.registry import Node
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array
from tf1compat.kernels.shape_rules import with_rank_at_least


def matrix_shape(shape: Shape) -> Shape:
    """Return `shape`, which must be that of a matrix or a batch of them."""
    return with_rank_at_least(shape, 2)


def square_shape(node: Node) -> Shape:
    """The first input's shape, whose matrices must be square."""
    shape = matrix_shape(node.shapes[0])
    if shape is None:
        return None
    rows, columns = shape[-2:]
    if rows != columns and None not in (rows, columns):
        raise ValueError(f"The matrices must be square, but are {rows} by {columns}")
    return shape[:-2] + (columns if rows is None else rows,) * 2


def cubic_flops(shape: tuple[int, ...]) -> int:
    """Return the rough cost of factoring these matrices."""
    return math.prod(shape) * min(shape[-2:])


def diagonal(x: Array) -> Array:
    """Return the diagonal of each matrix."""
    return x.diagonal(0, -2, -1)
