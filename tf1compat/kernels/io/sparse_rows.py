"""Sparse tensors as single objects, so that queues and datasets can hold, batch and unbatch them."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import EFFECT, box, invalid, object_vector
from tf1compat.kernels.shape_rules import scalar_shapes


class Sparse:
    """The three arrays of a sparse tensor."""

    __slots__ = ("dense_shape", "indices", "values")

    def __init__(self, indices: np.ndarray, values: np.ndarray, dense_shape: np.ndarray) -> None:
        self.indices, self.values, self.dense_shape = indices, values, dense_shape

    @property
    def nbytes(self) -> int:
        return self.indices.nbytes + self.values.nbytes

    def rows(self) -> list[Sparse]:
        """Split along the first dimension."""
        if len(self.dense_shape) < 2:
            raise invalid("A sparse tensor must have rank 2 or more to be split into rows.")
        order = np.argsort(self.indices[:, 0], kind="stable")
        indices, values = self.indices[order], self.values[order]
        bounds = np.searchsorted(indices[:, 0], np.arange(self.dense_shape[0] + 1)).tolist()
        if bounds[0] or bounds[-1] != len(values):
            raise invalid(f"A sparse tensor has an index outside its {self.dense_shape[0]} rows.")
        return [Sparse(indices[a:b, 1:], values[a:b], self.dense_shape[1:]) for a, b in itertools.pairwise(bounds)]


def join_sparse(parts: Sequence[Sparse], lead: tuple[int, ...]) -> list[np.ndarray]:
    """Return the arrays of one sparse tensor that holds `parts`, arranged in the shape `lead`."""
    if not lead:
        return [parts[0].indices, parts[0].values, parts[0].dense_shape]
    if len({len(part.dense_shape) for part in parts}) != 1:
        raise invalid("Sparse tensors must have one rank, and be at least one, to be batched.")
    rows = np.repeat(np.arange(len(parts)), [len(part.values) for part in parts])
    return [
        np.column_stack([*np.unravel_index(rows, lead), np.concatenate([part.indices for part in parts])]),
        np.concatenate([part.values for part in parts]),
        np.concatenate([lead, np.array([part.dense_shape for part in parts]).max(0)]),
    ]


def _triple_shapes(node: Node) -> list[Shape]:
    return [(None, None), (None,), (None,)]


@kernel("BoxSparse", infer_shape=scalar_shapes, host_only=True, pullback=NO_GRADIENT)
def box_sparse(xp: Namespace, *arrays: Array) -> Array:
    return box(Sparse(*map(np.array, arrays)))


@kernel("BoxSparseRows", infer_shape=lambda node: (None,), host_only=True, pullback=NO_GRADIENT)
def box_sparse_rows(xp: Namespace, *arrays: Array) -> Array:
    return object_vector(Sparse(*arrays).rows())


@kernel("UnboxSparse", infer_shape=_triple_shapes, host_only=True, pullback=NO_GRADIENT)
def unbox_sparse(xp: Namespace, boxed: Array) -> list[Array]:
    return join_sparse(boxed.ravel().tolist(), boxed.shape)


def _tensors_map(op: Any, run: KernelContext) -> tuple[dict[int, Sparse], Any]:
    key = ("sparse tensors", op.attrs["container"], op.attrs["shared_name"] or op.name)
    return run.state.resource(key, lambda: ({}, itertools.count()))


@kernel("AddSparseToTensorsMap", infer_shape=scalar_shapes, **EFFECT)
@kernel("AddManySparseToTensorsMap", infer_shape=lambda node: (None,), **EFFECT)
def add_to_map(xp: Namespace, *arrays: Array, op: Any, run: KernelContext) -> Array:
    stored, numbers = _tensors_map(op, run)
    whole, many = Sparse(*map(np.array, arrays)), "Many" in op.type
    added = {next(numbers): part for part in (whole.rows() if many else [whole])}
    stored.update(added)
    return np.array(list(added), np.int64).reshape((-1,) * many)


@kernel("TakeManySparseFromTensorsMap", infer_shape=_triple_shapes, **EFFECT)
def take_from_map(xp: Namespace, handles: Array, *, op: Any, run: KernelContext) -> list[Array]:
    stored = _tensors_map(op, run)[0]
    try:
        return join_sparse([stored.pop(number) for number in handles.tolist()], handles.shape)
    except KeyError as error:
        raise invalid(f"No sparse tensor is stored under the handle {error}.") from None
