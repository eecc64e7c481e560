"""Applies Python functions to arrays of strings."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT
from tf1compat.kernels.backend import Array
from tf1compat.kernels.shape_rules import same_shape

ELEMENTWISE: dict[str, Any] = {"infer_shape": same_shape, "pullback": NO_GRADIENT}


def as_array(value: Any) -> np.ndarray:
    """Return an array, even for a bare string."""
    return np.asarray(value, object if isinstance(value, bytes) else None)


def each(function: Callable[..., Any], *inputs: Array, dtype: Any = object) -> np.ndarray:
    """Apply a function to the elements of inputs that broadcast together."""
    arrays = np.broadcast_arrays(*map(as_array, inputs)) if len(inputs) > 1 else [as_array(inputs[0])]
    found = map(function, *(array.ravel().tolist() for array in arrays))
    return np.fromiter(found, dtype, arrays[0].size).reshape(arrays[0].shape)


def encoded(text: str) -> bytes:
    """Return the bytes of a string attribute, or undo `decoded`."""
    return text.encode("utf-8", "surrogateescape")


def decoded(data: bytes) -> str:
    """Return UTF-8 as text, in which each invalid byte counts as a character."""
    return data.decode("utf-8", "surrogateescape")
