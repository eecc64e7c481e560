"""The names that NumPy has removed. What changed in those that remain is in `translation/numpy1`."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy._core.printoptions import default_format_options_dict

NINF, NZERO, PZERO = -np.inf, -0.0, 0.0
sctypes = {
    "int": [np.int8, np.int16, np.int32, np.int64],
    "uint": [np.uint8, np.uint16, np.uint32, np.uint64],
    "float": [np.float16, np.float32, np.float64, np.longdouble],
    "complex": [np.complex64, np.complex128, np.clongdouble],
    "others": [bool, object, bytes, str, np.void],
}


class _Casts(dict):
    def __missing__(self, dtype: Any) -> Callable[[Any], np.ndarray]:
        return lambda value: np.asarray(value).astype(dtype)


cast = _Casts()


def asscalar(a: Any) -> Any:
    """Return an array's one element."""
    return a.item()


def asfarray(a: Any, dtype: Any = np.float64) -> np.ndarray:
    """Convert to an array of floats."""
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else np.float64)


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> np.ndarray:
    """Say, flat, which elements of `ar1` are in `ar2`."""
    return np.isin(ar1, ar2, assume_unique, invert).ravel()


def msort(a: Any) -> np.ndarray:
    """Sort along the first axis."""
    return np.sort(a, axis=0)


def find_common_type(array_types: Any, scalar_types: Any) -> np.dtype:
    """Promote the types; a scalar's counts only by its kind."""
    return np.result_type(*array_types, *(np.zeros((), t).item() if array_types else t for t in scalar_types))


def adjust(_: ModuleType) -> None:
    """Print scalars as 0.5, not np.float32(0.5). A new thread starts from the default options, so they change too."""
    default_format_options_dict["legacy"] = 125
    np.set_printoptions(legacy="1.25")
