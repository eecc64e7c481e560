"""`backend.function`: part of the graph as a Python function."""

import sys
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import control_dependencies, get_default_graph, get_default_session
from tf1compat.keras.engine import state


def is_sparse_matrix(value: object) -> bool:
    """Tell whether a value is one of SciPy's sparse matrices, without importing SciPy."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)


def _convert_sparse_matrix(matrix: Any, tensor: Any) -> Any:
    if not isinstance(tensor, ops.SparseTensor):
        return matrix.toarray()
    entries = matrix.tocoo()
    return np.stack([entries.row, entries.col], 1), entries.data, entries.shape


class Function:
    """Computes `outputs` from values of `inputs` and applies `updates`, in one `Session.run`."""

    def __init__(
        self, inputs: Any, outputs: Any, updates: Any = None, name: str | None = None, **session_kwargs: Any
    ) -> None:
        self.inputs, self.outputs, self.name = nest.flatten(inputs), nest.flatten(outputs), name
        self.feed_dict = session_kwargs.pop("feed_dict", None) or {}
        self.fetches = list(nest.flatten(session_kwargs.pop("fetches", [])))
        self._run_options = {
            key: session_kwargs.pop(key) for key in ("options", "run_metadata") & session_kwargs.keys()
        }
        if session_kwargs:
            raise ValueError(f"Invalid argument {next(iter(session_kwargs))!r} passed to K.function.")
        self._has_nested_inputs = nest.is_sequence(inputs) and (
            isinstance(inputs, dict) or len(self.inputs) != len(inputs)
        )
        self._is_single_input = not nest.is_sequence(inputs)
        self._structure = outputs
        graph = next((x.graph for x in self.outputs + self.inputs if hasattr(x, "graph")), get_default_graph())
        with graph.as_default(), control_dependencies(self.outputs):
            updates = [ops.assign(*update) if isinstance(update, tuple) else update for update in updates or ()]
            self.updates_op = ops.group(*updates, name=name)
            self._state = state.graph_state()
        self._has_run = False

    def __call__(self, inputs: Any) -> Any:
        if self._has_nested_inputs:
            inputs = nest.flatten(inputs)
        elif self._is_single_input and not (isinstance(inputs, list) and len(inputs) == 1):
            inputs = [inputs]
        session = get_default_session() or self._state.session
        if session is None or self._state.uninitialized or not self._has_run:
            session, self._has_run = state.get_session([self.updates_op]), True
        feeds = {}
        for tensor, value in zip(self.inputs, inputs):
            if value is None or isinstance(tensor, int):  # A fixed learning phase is an integer.
                continue
            if type(value) is not np.ndarray:
                if is_sparse_matrix(value):
                    value = _convert_sparse_matrix(value, tensor)
                elif ops.is_tensor(value):
                    value = state.batch_get_value([value])[0]
            feeds[tensor] = value
        feeds.update(self.feed_dict)
        return session.run([self._structure, self.updates_op, *self.fetches], feeds, **self._run_options)[0]


def function(inputs: Any, outputs: Any, updates: Any = None, name: str | None = None, **kwargs: Any) -> Function:
    """Return a Python function from values of `inputs` to values of `outputs`, which then runs `updates`."""
    return Function(inputs, outputs, updates, name, **kwargs)
