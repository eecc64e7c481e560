"""Takes the nested fetches of a run apart, and puts the results together in the same form."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tf1compat.graph import nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.kernels.backend import Array, is_device_array
from tf1compat.kernels.core.tensor_lists import TensorList

Assemble = Callable[[list[Any]], Any]


def copy_fetched_value(value: Array) -> Array:
    """Return a fetched value as an array that the caller owns, or as a scalar if it has no dimensions."""
    if isinstance(value, np.ndarray):
        return value.copy() if value.ndim else value[()]
    if isinstance(value, TensorList):
        return np.float32(0)  # the flow of a TensorArray
    return np.array(value)[()] if is_device_array(value) else value


def fetch_key(fetches: Any) -> Any:
    """Return a hashable key that tells fetch structures apart."""
    if isinstance(fetches, list | tuple):
        return type(fetches), *[f if type(f) in (Tensor, Operation) else fetch_key(f) for f in fetches]
    if type(fetches) is Tensor or type(fetches) is Operation:
        return fetches
    if isinstance(fetches, Mapping):
        return type(fetches), tuple(fetches), *map(fetch_key, fetches.values())
    return (type(fetches), *map(fetch_key, nest.children(fetches))) if nest.is_sequence(fetches) else fetches


class Fetches:
    """The tensors and nodes that a structure names; `assemble` arranges the tensors' values like it."""

    def __init__(self, graph: Graph, fetches: Any) -> None:
        self._graph = graph
        self.tensors: dict[Tensor, int] = {}
        self.targets: list[Operation] = []
        self.assemble = self._visit(fetches)

    def _visit(self, fetch: Any) -> Assemble:
        if isinstance(fetch, Mapping):
            keys, parts = list(fetch), [self._visit(part) for part in fetch.values()]
            empty = (fetch.default_factory,) if hasattr(fetch, "default_factory") else ()
            kind: Any = type(fetch)
            return lambda values: kind(*empty, zip(keys, [part(values) for part in parts]))
        if isinstance(fetch, Composite) or nest.is_sequence(fetch):
            parts = [self._visit(part) for part in nest.children(fetch)]
            if type(fetch) is list:
                return lambda values: [part(values) for part in parts]
            if isinstance(fetch, Composite):
                return lambda values: fetch.fetched([part(values) for part in parts])
            return lambda values: nest.rebuild(fetch, [part(values) for part in parts])
        element = self._element(fetch)
        if isinstance(element, Operation):
            self.targets.append(element)
            return lambda values: None
        index = self.tensors.setdefault(element, len(self.tensors))
        return lambda values: copy_fetched_value(values[index])

    def _element(self, fetch: Any) -> Any:
        try:
            element = self._graph.as_graph_element(fetch)
        except TypeError as error:
            raise TypeError(f"Fetch argument {fetch!r} has invalid type {type(fetch)}: {error}") from None
        except (ValueError, KeyError) as error:
            raise ValueError(f"Fetch argument {fetch!r} cannot be interpreted as a Tensor. {error.args[0]}") from None
        if not self._graph.is_fetchable(element):
            raise ValueError(f"'{element.name}' has been marked as not fetchable: it is inside a branch or loop.")
        return element
