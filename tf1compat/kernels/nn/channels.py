"""Sums over everything but the channels, and changes between channels first and channels last."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array, Namespace


def channel_sum(xp: Namespace, x: Array, axis: int = -1) -> Array:
    """Sum over every axis but one."""
    axis %= x.ndim
    if xp is np and axis == x.ndim - 1 and x.dtype.char in "fd" and x.size:
        # NumPy adds the rows one by one, which is slower than BLAS and rounds more.
        rows = x.reshape(-1, x.shape[-1])
        return np.ones(len(rows), x.dtype) @ rows
    return xp.sum(x, axis=tuple(i for i in range(x.ndim) if i != axis))


def channels_first(data_format: str) -> bool:
    """Tell whether a format such as NCHW has the channels before the spatial axes."""
    if data_format == "NCHW_VECT_C":
        raise ValueError("The NCHW_VECT_C format is for quantised values, which tf1compat lacks")
    return data_format.startswith("NC")


def to_last(x: Array, data_format: str) -> Array:
    """Return an array of this format with its channels last."""
    return x.transpose(0, *range(2, x.ndim), 1) if channels_first(data_format) else x


def from_last(x: Array, data_format: str) -> Array:
    """Return an array with its channels last in this format."""
    return x.transpose(0, x.ndim - 1, *range(1, x.ndim - 1)) if channels_first(data_format) else x


def entries_to_last(entries: Sequence[Any], data_format: str) -> tuple[Any, ...]:
    """Reorder a shape, or any list with an entry per axis, as `to_last` does the axes."""
    return (entries[0], *entries[2:], entries[1]) if channels_first(data_format) else tuple(entries)


def entries_from_last(entries: Sequence[Any], data_format: str) -> tuple[Any, ...]:
    """Undo `entries_to_last`."""
    return (entries[0], entries[-1], *entries[1:-1]) if channels_first(data_format) else tuple(entries)
