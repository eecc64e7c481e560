"""The store of the variables and resources that exist outside sessions."""

import functools
import weakref
from collections.abc import Callable, Hashable, Iterable

from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation
from tf1compat.runtime.state import SessionState


class EagerState(SessionState):
    """A session state that is never closed, so each entry is removed when its owner is collected."""

    def __init__(self) -> None:
        super().__init__()
        self.devices._soft = True  # TF runs a function elsewhere if the requested device is unavailable.

    def resource[T](self, key: Hashable, create: Callable[[], T]) -> T:
        # An eager op runs once, and its output tensor owns the resource.
        if isinstance(key, Operation) and key.graph.executes_eagerly:
            return create()
        return super().resource(key, create)

    def discard(self, nodes: Iterable[Operation]) -> None:
        """Free the values and resources of `nodes`. Takes no lock, since finalizers call it."""
        for node in nodes:
            self.variables.arrays.pop(node, None)
            if hasattr(resource := self._resources.pop(node, None), "release"):
                resource.release()

    def discard_with(self, owner: object, graph: Graph) -> None:
        """Free the random states and resources of the nodes of `graph` when `owner` is collected."""
        weakref.finalize(owner, lambda: self.discard(graph.get_operations())).atexit = False


@functools.cache
def get_eager_state() -> EagerState:
    """Return the process's store."""
    return EagerState()
