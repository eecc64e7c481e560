"""Constructors of static shapes."""

from typing import Any

from tf1compat.graph.shapes import TensorShape


def scalar() -> TensorShape:
    """Return a scalar's shape."""
    return TensorShape([])


def vector(length: Any) -> TensorShape:
    """Return a vector's shape."""
    return TensorShape([length])


def matrix(rows: Any, cols: Any) -> TensorShape:
    """Return a matrix's shape."""
    return TensorShape([rows, cols])
