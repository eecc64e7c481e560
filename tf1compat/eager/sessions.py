"""Runs a graph whose variables are eager ones."""

from typing import Any

from tf1compat.eager.state import get_eager_state
from tf1compat.eager.tensors import VariableHandle
from tf1compat.graph.graphs import Graph
from tf1compat.runtime.session import Session


class EagerSession(Session):
    """A session that reads and writes the eager variable store."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph=graph)
        self._state = get_eager_state()
        self._checked_capture_count = 0

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Compute `fetches`, after any checkpoint restore that waits for the first use of a captured variable."""
        if self._checked_capture_count != len(captures := self.graph.eager_captures):
            self._checked_capture_count = len(captures)
            for tensor in list(captures):
                if isinstance(tensor, VariableHandle):
                    tensor.run_deferred_restore()
        return super().run(fetches, feed_dict, options, run_metadata)

    def close(self) -> None:
        """Keep the store open: it outlives every session."""
