"""Fetching and feeding objects of a library's own classes."""

from collections.abc import Callable
from typing import Any

from tf1compat.graph import nest
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.runtime.session import Session

BaseSession = SessionInterface = Session
_registered_types: list[type] = []


def register_session_run_conversion_functions(
    tensor_type: type,
    fetch_function: Callable[[Any], tuple[list[Tensor], Callable[[list[Any]], Any]]],
    feed_function: Callable[[Any, Any], list[tuple[Tensor, Any]]] | None = None,
    feed_function_for_partial_run: Callable[[Any], list[Tensor]] | None = None,
) -> None:
    """Let `Session.run` fetch and feed instances of `tensor_type`, each of which must wrap one tensor."""
    if any(issubclass(registered, tensor_type) for registered in _registered_types):
        raise ValueError(f"{tensor_type} has already been registered.")

    def get_wrapped_tensor(instance: object) -> Tensor:
        tensors, contract = fetch_function(instance)
        marker = object()
        feeds = feed_function(instance, marker) if feed_function else [(None, marker)]
        if len(tensors) != 1 or contract([marker]) is not marker or [value for _, value in feeds] != [marker]:
            raise NotImplementedError(
                f"The conversion functions of {tensor_type.__name__} must pass one tensor's value through unchanged."
            )
        return tensors[0]

    _registered_types.append(tensor_type)
    tensor_type._as_graph_element = get_wrapped_tensor  # type: ignore[attr-defined]


class _FetchHandler:
    """The graph elements that a nested `fetches` argument refers to."""

    def __init__(self, graph: Graph, fetches: object, feeds: object, feed_handles: object = None) -> None:
        self._elements = list(dict.fromkeys(map(graph.as_graph_element, nest.flatten(fetches, True))))

    def fetches(self) -> list[Tensor]:
        """Return the distinct tensors."""
        return [element for element in self._elements if isinstance(element, Tensor)]

    def targets(self) -> list[Operation]:
        """Return the distinct operations."""
        return [element for element in self._elements if isinstance(element, Operation)]
