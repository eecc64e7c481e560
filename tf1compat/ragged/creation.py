"""Ragged tensors from nested lists, and ragged placeholders."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.shapes import TensorShape
from tf1compat.ragged.tensor import DenseOrRagged, is_ragged, make_ragged
from tf1compat.ragged.values import RaggedTensorValue


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _split_levels(pylist: Any) -> list[list[Any]]:
    """Return the items at each depth of a nested list; the last level holds the scalars."""
    levels = [list(pylist)]
    while any(nested := [_is_list(item) for item in levels[-1]]):
        if not all(nested):
            raise ValueError("All scalars in pylist must have the same nesting depth.")
        levels.append(list(itertools.chain.from_iterable(levels[-1])))
    return levels


def _partition_list(
    pylist: Any, ragged_rank: int | None, inner_shape: Any, convert: Callable[[list[Any], list[int]], Any]
) -> tuple[Any, list[np.ndarray]]:
    """Return `convert(scalars, shape)` for the flat values, and the splits of each ragged dimension."""
    if is_ragged(pylist):
        raise TypeError("pylist must be a nested list, not a ragged tensor.")
    if not _is_list(pylist):
        if ragged_rank or (inner_shape is not None and len(inner_shape)):
            raise ValueError(f"The scalar {pylist!r} is incompatible with ragged_rank or inner_shape.")
        return convert([pylist], []), []
    levels = _split_levels(pylist)
    scalars, depth = levels[-1], len(levels)
    if ragged_rank is None:
        ragged_rank = (
            max(1 if not scalars else 0, depth - 1) if inner_shape is None else max(depth - 1 - len(inner_shape), 0)
        )
    if ragged_rank < 0 or (scalars and ragged_rank >= depth):
        raise ValueError(f"ragged_rank={ragged_rank} is invalid for a pylist of depth {depth}.")
    levels += [[]] * (ragged_rank + 1 - depth)
    sizes = [{len(item) for item in level} for level in levels[ragged_rank:-1]]
    shape = [max(size) for size in sizes] if inner_shape is None else list(inner_shape)
    if any(size != {expected} for size, expected in zip(sizes, shape)) or (scalars and len(shape) != len(sizes)):
        raise ValueError(f"The inner values of pylist do not all have the shape {shape}.")
    splits = [np.cumsum([0, *map(len, level)]) for level in levels[:ragged_rank]]
    return convert(scalars, [len(levels[ragged_rank]), *shape]), splits


def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> DenseOrRagged:
    """Return the ragged tensor of a nested list. Dimensions after the first `ragged_rank + 1` are uniform."""
    with name_scope(name, "RaggedConstant"):
        result, nested_splits = _partition_list(
            pylist, ragged_rank, inner_shape, lambda scalars, shape: ops.constant(scalars, dtype, shape, "values")
        )
        for splits in reversed(nested_splits):
            result = make_ragged(result, ops.constant(splits, row_splits_dtype))
        return result


def constant_value(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    row_splits_dtype: Any = "int64",
) -> RaggedTensorValue | np.ndarray:
    """Return what `constant` does, as NumPy arrays."""
    dtype = dtype.as_numpy_dtype if isinstance(dtype, dtypes.DType) else dtype
    result, nested_splits = _partition_list(
        pylist, ragged_rank, inner_shape, lambda scalars, shape: np.array(scalars, dtype).reshape(shape)
    )
    for splits in reversed(nested_splits):
        result = RaggedTensorValue(result, splits.astype(dtypes.as_dtype(row_splits_dtype).numpy))
    return result


def placeholder(dtype: Any, ragged_rank: int, value_shape: Any = None, name: str | None = None) -> DenseOrRagged:
    """Return a ragged tensor that each run must be fed."""
    if ragged_rank == 0:
        return ops.placeholder(dtype, value_shape, name)
    with name_scope(name, "RaggedPlaceholder"):
        result: DenseOrRagged = ops.placeholder(dtype, TensorShape([None]).concatenate(value_shape), "flat_values")
        for index in reversed(range(ragged_rank)):
            result = make_ragged(result, ops.placeholder(dtypes.int64, [None], f"row_splits_{index}"))
        return result
