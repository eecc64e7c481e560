"""TF's gradient ops for sparse tensors."""

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, scatter
from tf1compat.kernels.sparse.positions import distinct_positions


def _values_at(wanted: Array, indices: Array, values: Array) -> Array:
    """Return a sparse tensor's values at some positions, with zeros where it has none."""
    distinct, numbers = distinct_positions(np.concatenate([indices, wanted]))
    spread = scatter(np, np.zeros(len(distinct), values.dtype), numbers[: len(indices)], values)
    return spread[numbers[len(indices) :]]


def _one_per_row(node: Node, index: int) -> Shape:
    return (node.shapes[index] or (None,))[:1]


@kernel("SparseAddGrad", infer_shape=lambda node: [_one_per_row(node, 1), _one_per_row(node, 2)], host_only=True)
def add_grad(xp: Namespace, g: Array, a_indices: Array, b_indices: Array, sum_indices: Array) -> list[Array]:
    return [_values_at(indices, sum_indices, g) for indices in (a_indices, b_indices)]


@kernel("SparseSliceGrad", infer_shape=lambda node: _one_per_row(node, 1), host_only=True)
def slice_grad(xp: Namespace, g: Array, indices: Array, start: Array, kept_indices: Array) -> Array:
    return _values_at(indices, kept_indices + start, g)


@kernel("SparseFillEmptyRowsGrad", infer_shape=lambda node: [node.shapes[0], ()], host_only=True)
def fill_grad(xp: Namespace, places: Array, g: Array) -> list[Array]:
    return [g[places], np.delete(g, places).sum()]
