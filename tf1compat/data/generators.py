"""Turns what a Python generator yields into elements."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.conversion import string_array
from tf1compat.graph.shapes import compatible
from tf1compat.kernels.core.effects import python_error
from tf1compat.ops.io import specs


class Generator:
    """A node's attribute: calls the user's function anew for each pass."""

    pure = False

    def __init__(self, function: Callable[..., Any], spec: Any) -> None:
        self._function, self._spec = function, spec
        self._components = [(part.dtype, part.shape.static_shape) for part in specs.leaves(spec)]

    def _convert(self, item: Any) -> list[np.ndarray]:
        arrays = []
        for value, (dtype, sizes) in zip(specs.leaves_up_to(self._spec, item), self._components):
            # Always a copy: generators often fill one buffer again and again.
            array = string_array(value) if dtype.numpy.hasobject else np.array(value, dtype.numpy)
            if array.shape != sizes and not compatible(array.shape, sizes):
                raise ValueError(f"it has the shape {array.shape}, not {sizes}")
            arrays.append(array)
        return arrays

    def __call__(self, arguments: list[Any]) -> Iterator[Any]:
        try:
            for item in self._function(*arguments):
                try:
                    element: Any = self._convert(item)
                except (TypeError, ValueError, OverflowError) as error:
                    message = f"`generator` yielded {item!r:.300}, which does not fit {self._spec}: {error}"
                    element = errors.InvalidArgumentError(None, None, message)
                yield element
        except Exception as error:
            yield python_error(error)
