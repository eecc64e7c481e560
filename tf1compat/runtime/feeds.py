"""Checks and converts what callers pass in a feed_dict."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tf1compat.graph import dtypes, nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.conversion import string_array
from tf1compat.graph.graphs import Graph
from tf1compat.graph.operators import Operators
from tf1compat.graph.shapes import compatible


def is_nested_key(key: Any) -> bool:
    """Tell whether a feed_dict key stands for several tensors."""
    return isinstance(key, tuple | Composite)


def expand(items: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    """Give each tensor of a tuple or sparse key its own value."""
    for key, value in items:
        if isinstance(key, Composite):
            yield from zip(key.components(), value)
        elif isinstance(key, tuple):
            parts = value if isinstance(value, np.ndarray) or not nest.is_sequence(value) else nest.children(value)
            if not hasattr(parts, "__len__") or len(parts) != len(key):
                raise ValueError(f"The feed for {key} must have {len(key)} parts, like the key.")
            yield from expand(zip(key, parts))
        else:
            yield key, value


def _unwrap_single_elements(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_unwrap_single_elements(item) for item in value]
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _convert_numbers(value: object, dtype: np.dtype) -> np.ndarray:
    try:
        return np.asarray(value, dtype, order="C")
    except ValueError:
        # NumPy 1 accepted an array of one element among numbers, as lists of Q-learning targets have.
        return np.asarray(_unwrap_single_elements(value), dtype, order="C")


class Feed:
    """Converts the values that are fed to one tensor."""

    def __init__(self, graph: Graph, key: Any) -> None:
        try:
            self.tensor = tensor = graph.as_graph_element(key, allow_operation=False)
        except (TypeError, ValueError, KeyError) as error:
            raise TypeError(f"Cannot interpret feed_dict key as Tensor: {error.args[0]}") from None
        if not graph.is_feedable(tensor):
            raise ValueError(f"Tensor {tensor} may not be fed.\n  {tensor.op.format_source_location()}")
        self._dtype = tensor.dtype.numpy
        self._fitting_shape: Any = None

    def _convert(self, value: Any) -> Any:
        dtype, where = self.tensor.dtype, self.tensor.op.format_source_location
        if isinstance(value, Operators):
            raise TypeError(f"The value of a feed cannot be a tf.Tensor object: run {value!r} first.\n  {where()}")
        if dtype.base_dtype is dtypes.string:
            return string_array(value)
        try:
            array = _convert_numbers(value, self._dtype)
        except OverflowError as error:
            if not isinstance(value, int):
                return np.asarray(value).astype(self._dtype)
            raise TypeError(
                f"Cannot feed {value} to '{self.tensor.name}' ({dtype.name}): {error}\n  {where()}"
            ) from None
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"Cannot feed this value to '{self.tensor.name}' ({dtype.name}): {error}\n  {where()}"
            ) from None
        return array

    def __call__(self, value: Any) -> Any:
        if type(value) is not np.ndarray or value.dtype is not self._dtype or self._dtype.hasobject:
            if not self.tensor.dtype.is_numpy_compatible:
                return value
            value = self._convert(value)
        if value.shape != self._fitting_shape:
            tensor = self.tensor
            if not compatible(value.shape, tensor.static_shape):
                raise ValueError(
                    f"Cannot feed value of shape {value.shape} for Tensor '{tensor.name}', "
                    f"which has shape '{tensor.shape}'\n  {tensor.op.format_source_location()}"
                )
            self._fitting_shape = value.shape
        return value.view()  # A view tells `Assign` that the memory is someone else's.
