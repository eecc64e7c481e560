"""Shape rules that many kernels share, and the parts from which others are written.

A rule takes a `Node` and returns a `Shape`, or a list of them for several outputs. It raises ValueError
where the shapes cannot fit.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

from tf1compat.graph.registry import Node
from tf1compat.graph.shapes import Shape, merge_shapes


def same_shape(node: Node) -> Shape:
    """The first input's shape."""
    return node.shapes[0]


def merged_shape(node: Node) -> Shape:
    """The shape that all inputs must have."""
    return functools.reduce(merge_shapes, node.shapes)


def scalar_shapes(node: Node) -> list[Shape]:
    """Every output is a scalar."""
    return [()] * node.num_outputs


def shape_from_input(index: int) -> Callable[[Node], Shape]:
    """The shape that an input spells out."""
    return lambda node: node.value_as_shape(index)


def broadcast(a: Shape, b: Shape) -> Shape:
    """Return the shape of an elementwise result."""
    if a is None or b is None:
        return None
    if a == b or not b:
        return a
    sizes: list[int | None] = []
    for x, y in itertools.zip_longest(a[::-1], b[::-1], fillvalue=1):
        if x is not None and y is not None and x != y and 1 not in (x, y):
            raise ValueError(f"Dimensions must be equal, but are {x} and {y}")
        sizes.append(y if x == 1 or (x is None and y != 1) else x)
    return tuple(sizes[::-1])


def broadcast_shape(node: Node) -> Shape:
    """All inputs broadcast together."""
    return functools.reduce(broadcast, node.shapes)


def with_rank(shape: Shape, rank: int) -> tuple[Any, ...]:
    """Return `shape`, which must have this rank."""
    if shape is not None and len(shape) != rank:
        raise ValueError(f"Shape must be rank {rank} but is rank {len(shape)}")
    return (None,) * rank if shape is None else shape


def with_rank_at_least(shape: Shape, rank: int) -> Shape:
    """Return `shape`, which must have at least this rank."""
    if shape is not None and len(shape) < rank:
        raise ValueError(f"Shape must be at least rank {rank} but is rank {len(shape)}")
    return shape


def canonical_axis(axis: Any, rank: int) -> int:
    """Return an axis counted from the front."""
    axis = int(axis.item() if hasattr(axis, "item") else axis)
    if not -rank <= axis < rank:
        raise ValueError(f"Axis {axis} is outside [{-rank}, {rank})")
    return axis % rank
