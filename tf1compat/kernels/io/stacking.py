"""Joins elements into a batch, with or without padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.graph.errors import DataLossError
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.io.handles import invalid


def zero_of(dtype: np.dtype) -> Any:
    """Return the value that pads by default."""
    return b"" if dtype.hasobject else dtype.type(0)


def stack_padded(rows: Sequence[Any], shape: Shape, filler: Any, dtype: np.dtype) -> np.ndarray:
    """Stack `rows`, padded to `shape`, and where that has None to the longest row."""
    assert shape is not None
    found = {rows.shape[1:]} if isinstance(rows, np.ndarray) else {getattr(row, "shape", ()) for row in rows}
    if any(len(sizes) != len(shape) for sizes in found):
        raise invalid(f"Elements of shapes {sorted(found)} cannot be padded to a shape of rank {len(shape)}.")
    longest = [max(sizes) for sizes in zip(*found)] or [0] * len(shape)
    target = tuple(most if size is None else size for size, most in zip(shape, longest))
    if any(most > size for most, size in zip(longest, target)):
        raise DataLossError(None, None, f"An element of shape {longest} is larger than the padded {list(target)}.")
    if found == {target}:
        return np.asarray(rows, dtype)
    batch = np.full((len(rows), *target), filler, dtype)
    if isinstance(rows, np.ndarray):
        batch[tuple(map(slice, rows.shape))] = rows
    elif len(target) == 1 and len(rows):
        lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        batch[np.arange(target[0]) < lengths[:, None]] = np.concatenate(rows)
    else:
        for place, row in zip(batch, rows):
            place[tuple(map(slice, row.shape))] = row
    return batch
