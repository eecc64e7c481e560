"""NumPy 1's type promotion, expressed as casts of the operands.

Beside an array, a scalar counted by its value rather than its type, unless it was of a higher category.
Among scalars only, a Python int counted as int64 and a Python float as float64.
"""

import functools
from typing import Any

import numpy as np

_CATEGORIES = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 2}
_PYTHON_SCALARS: dict[type, Any] = {bool: np.bool_, int: np.int64, float: np.float64, complex: np.complex128}
WIDE_SCALARS = {np.int64, np.float64}
_NUMPY_VALUES = (np.ndarray, np.generic)
_INT64_RANGE = range(-(1 << 63), 1 << 63)
_MAX_FLOAT16, _MAX_FLOAT32 = 65000, 3.4e38  # NumPy 1's own thresholds


@functools.lru_cache(maxsize=1024, typed=True)
def _promote_integers(dtype: np.dtype, value: int) -> np.dtype:
    # A non-negative value also fits the signed type that holds its negation.
    return np.promote_types(dtype, np.min_scalar_type(-value - 1 if dtype.kind == "i" and value >= 0 else value))


def _promote_by_value(dtype: np.dtype, scalar: Any) -> np.dtype:
    """Return the type of an operation between an array of `dtype` and a NumPy scalar."""
    array_category, scalar_category = _CATEGORIES[dtype.kind], _CATEGORIES[scalar.dtype.kind]
    if scalar_category > array_category or not scalar_category:
        return np.promote_types(dtype, scalar.dtype)
    if array_category == 1:
        return _promote_integers(dtype, int(scalar))
    if scalar_category == 1:
        return np.promote_types(dtype, np.min_scalar_type(scalar))
    magnitude = abs(scalar.item())
    if magnitude < _MAX_FLOAT16 or not magnitude < np.inf:
        smallest: Any = np.float16
    else:
        smallest = np.float32 if magnitude < _MAX_FLOAT32 else np.float64
    return np.result_type(dtype, smallest, *([np.complex64] if scalar.dtype.kind == "c" else []))


def _convert_operand(value: Any) -> Any:
    """Return a number or a numeric array as a NumPy value, and None for anything else."""
    if isinstance(value, _NUMPY_VALUES):
        return value if value.dtype.kind in _CATEGORIES else None
    scalar_type = _PYTHON_SCALARS.get(type(value))
    return scalar_type(value) if scalar_type and (scalar_type is not np.int64 or value in _INT64_RANGE) else None


def _cast_scalar(array: np.ndarray, scalar: Any, original: Any) -> Any:
    dtype = _promote_by_value(array.dtype, scalar)
    # A Python number is kept where it gives the same type: NumPy has fast paths for `array ** 2`.
    return original if dtype == array.dtype and type(original) in _PYTHON_SCALARS else scalar.astype(dtype)


def _keeps_type(array: Any, number: float) -> bool:
    """Say, quickly, that `array` has a type that no version of NumPy changes for this Python number."""
    return (
        type(array) is np.ndarray
        and array.ndim > 0
        and array.itemsize >= 4
        and abs(number) < 1 << 16
        and array.dtype.kind in "fi"
    )


def promote_operands(left: Any, right: Any) -> tuple[Any, Any]:
    """Cast whichever operand is a scalar, so that NumPy 2 gives the result the type that NumPy 1 did."""
    if type(right) is float or type(right) is int:  # the common cases first
        if _keeps_type(left, right):
            return left, right
        if type(left) is np.float32:
            return np.float64(left), right
    elif type(left) is float or type(left) is int:
        if _keeps_type(right, left):
            return left, right
        if type(right) is np.float32:
            return left, np.float64(right)
    first, second = _convert_operand(left), _convert_operand(right)
    if first is None or second is None or (first.ndim and second.ndim):
        return left, right
    if first.ndim:
        return left, _cast_scalar(first, second, right)
    if second.ndim:
        return _cast_scalar(second, first, left), right
    return first, second
