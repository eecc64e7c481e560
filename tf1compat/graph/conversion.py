"""Python and NumPy values as arrays of a TF dtype, by TF's rules for constants."""

from typing import Any

import numpy as np

from tf1compat.graph import dtypes
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.shapes import Dimension, TensorShape

_KINDS = "bifc"  # a Python value may move to the right in this list, but a bool stays a bool
_NARROWED = {np.dtype("float64"): dtypes.float32, np.dtype("int64"): dtypes.int32}


def _encode(item: Any) -> bytes:
    if isinstance(item, str | bytes | bytearray):
        return item.encode("utf-8", "surrogateescape") if isinstance(item, str) else bytes(item)
    raise TypeError(f"Expected string, got {item!r} of type '{type(item).__name__}' instead.")


def string_array(value: Any) -> np.ndarray:
    """Return text or bytes, nested to any depth, as an object array of bytes."""
    source = np.array(value, dtype=object)  # NumPy's own string types would drop trailing zero bytes
    result = np.empty(source.shape, object)
    result.reshape(-1)[:] = [item if type(item) is bytes else _encode(item) for item in source.flat]
    return result


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | TensorShape):
        return [_plain(item) for item in value]
    if isinstance(value, Dimension):
        if value.value is None:
            raise TypeError("Cannot convert an unknown Dimension to a Tensor: use tf.shape for its size.")
        return value.value
    return value


def _starts_with_string(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return isinstance(value, str | bytes)


def _ends_in_records(value: Any) -> bool:
    """Tell whether the innermost sequences are 1-tuples, in which TF writes the elements of quantized types."""
    while isinstance(value, list) and value:
        value = value[0]
    return isinstance(value, tuple) and len(value) == 1


def _kind(dtype: DType) -> str:
    return "b" if dtype.is_bool else "f" if dtype.is_floating else "c" if dtype.is_complex else "i"


def as_array(value: Any, dtype: DType | None = None) -> tuple[np.ndarray, DType]:
    """Return a new array that holds `value`, and its dtype."""
    if value is None:
        raise ValueError("None values not supported.")
    from_numpy = hasattr(value, "__array__")
    # NumPy's own string types pad every element to the longest, and decode bytes that are mixed with text.
    is_text = _starts_with_string(value)
    array = np.asarray(value, object) if is_text else np.asarray(value)
    if array.dtype.hasobject and not (from_numpy or is_text):
        array = np.asarray(_plain(value))
    if array.dtype.kind in "SUO" and not (array.dtype.hasobject and from_numpy and dtype not in (None, dtypes.string)):
        if dtype not in (None, dtypes.string):
            raise TypeError(f"Expected {dtype.name}, got {value!r:.200} of type '{type(value).__name__}' instead.")
        try:
            return string_array(array if from_numpy or is_text else value), dtypes.string
        except TypeError:
            raise TypeError(f"Failed to convert object of type {type(value)} to Tensor: {value!r:.200}") from None
    if dtype is None:
        dtype = as_dtype(array.dtype)
        if not from_numpy:
            dtype = _NARROWED.get(array.dtype, dtype)
            if dtype is dtypes.int32 and array.size and not np.array_equal(array, array.astype(np.int32)):
                dtype = dtypes.int64
    elif array.size and (dtype.numpy.hasobject or not from_numpy):
        have, want = _kind(as_dtype(array.dtype)), _kind(dtype)
        if dtype.numpy.hasobject or _KINDS.index(have) > _KINDS.index(want):
            raise TypeError(f"Expected {dtype.name}, got {value!r:.200} of type '{type(value).__name__}' instead.")
    if dtype.is_quantized and _ends_in_records(value):
        array = array[..., 0]
    if array.dtype == dtype.numpy:
        return np.array(array, order="C"), dtype
    with np.errstate(all="ignore"):
        return array.astype(dtype.numpy, order="C"), dtype
