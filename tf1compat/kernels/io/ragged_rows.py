"""Ragged tensors as single objects, so that datasets can hold, batch and unbatch them.

The object is a list: the flat values, and then the row splits of each ragged dimension, outermost first.
"""

import itertools
import math

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.handles import box, object_vector
from tf1compat.kernels.shape_rules import scalar_shapes


@kernel("BoxRagged", infer_shape=scalar_shapes, host_only=True, pullback=NO_GRADIENT)
def box_ragged(xp: Namespace, *arrays: Array) -> Array:
    return box([np.array(array) for array in arrays])


def _slice_rows(values: Array, nested_splits: list[Array], start: int, stop: int) -> list[Array]:
    sliced = []
    for splits in nested_splits:
        sliced.append(splits[start : stop + 1] - splits[start])
        start, stop = splits[start], splits[stop]
    return [np.array(values[start:stop]), *sliced]


@kernel("BoxRaggedRows", infer_shape=lambda node: (None,), host_only=True, pullback=NO_GRADIENT)
def box_ragged_rows(xp: Namespace, values: Array, splits: Array, *inner_splits: Array) -> Array:
    return object_vector(_slice_rows(values, list(inner_splits), *bounds) for bounds in itertools.pairwise(splits))


def _to_splits(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)])


@kernel("UnboxRagged", host_only=True, pullback=NO_GRADIENT)
def unbox_ragged(xp: Namespace, boxed: Array) -> list[Array]:
    parts = boxed.ravel().tolist()
    if not boxed.ndim:
        return parts[0]
    values, *nested_splits = zip(*parts)
    batch_splits = [np.arange(math.prod(boxed.shape[:axis]) + 1) * boxed.shape[axis] for axis in range(1, boxed.ndim)]
    row_counts = [len(splits) - 1 for splits in nested_splits[0]] if nested_splits else list(map(len, values))
    inner_splits = [_to_splits(np.concatenate([np.diff(splits) for splits in level])) for level in nested_splits]
    return [np.concatenate(values), *batch_splits, _to_splits(row_counts), *inner_splits]
