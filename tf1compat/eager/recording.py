"""Records the eager ops that depend on watched tensors."""

import contextlib
import threading
from collections.abc import Iterator

from tf1compat.eager.tensors import VariableHandle
from tf1compat.graph.nodes import Operation, Tensor


class Tape:
    """Ops in execution order. Tensors are identified by `id`, and kept alive by `watched` and by the ops."""

    def __init__(self, persistent: bool = False, watches_variables: bool = True) -> None:
        self.persistent, self._watches_variables = persistent, watches_variables
        self.operations: list[Operation] = []
        self.watched: list[Tensor] = []
        self.tracked_ids: set[int] = set()

    def watch(self, tensor: Tensor) -> None:
        """Record the ops that use `tensor` from now on."""
        if id(tensor) not in self.tracked_ids:
            self.tracked_ids.add(id(tensor))
            self.watched.append(tensor)

    def tracks(self, tensor: Tensor) -> bool:
        """Return whether an op that uses `tensor` must be recorded. A trainable variable becomes watched."""
        if id(tensor) in self.tracked_ids:
            return True
        if type(tensor) is VariableHandle and tensor.trainable and self._watches_variables:
            self.watch(tensor)
            return True
        return False

    def record(self, op: Operation) -> None:
        """Append `op` if one of its inputs is tracked."""
        if op.outputs and sum(map(self.tracks, op.inputs)):  # Every input is visited, to watch each variable.
            self.operations.append(op)
            self.tracked_ids.update(map(id, op.outputs))


class _Recording(threading.local):
    tapes: tuple[Tape, ...] = ()


recording = _Recording()


def start_recording(tape: Tape) -> None:
    """Add `tape` to this thread's active tapes."""
    recording.tapes = (*recording.tapes, tape)


def stop_recording(tape: Tape) -> None:
    """Remove `tape` from this thread's active tapes."""
    recording.tapes = tuple(other for other in recording.tapes if other is not tape)


@contextlib.contextmanager
def record_only_on(*tapes: Tape) -> Iterator[None]:
    """Replace the active tapes for a block. Without arguments, nothing is recorded."""
    outer_tapes, recording.tapes = recording.tapes, tapes
    try:
        yield
    finally:
        recording.tapes = outer_tapes
