"""Queues that several tasks use by one `shared_name`, as scripts do for barriers and to stop their ps tasks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import box
from tf1compat.kernels.io.queues import Queue
from tf1compat.runtime.cluster.coordination import Store
from tf1compat.runtime.cluster.messages import pack_arrays, unpack_arrays
from tf1compat.runtime.cluster.tasks import Task
from tf1compat.runtime.interpreter import HostInstruction, Interpreter
from tf1compat.runtime.ir.editor import Editor, edit_program
from tf1compat.runtime.ir.instructions import Traits
from tf1compat.runtime.ir.program import Program

_CHANGING = ("Queue", "Accumulator", "Barrier", "MutableHashTable", "MutableHashTableOfTensors", "DenseHashTable")


class _StoredQueue(Queue):
    """A first-in, first-out queue in the store. It has no capacity, so an enqueue never waits."""

    def __init__(self, op: Operation, name: str, store: Store) -> None:
        self._store, self._prefix = store, f"queues/{hashlib.sha256(name.encode()).hexdigest()}"
        super().__init__(op.name, op.attrs)

    def _count(self, counter: str, amount: int = 0) -> int:
        return self._store.add(f"{self._prefix}/{counter}", amount)

    @property
    def closed(self) -> bool:
        return self._count("closed") > 0

    @closed.setter
    def closed(self, closed: bool) -> None:
        self._count("closed", int(closed))

    def size(self) -> int:
        return max(self._count("added") - self._count("taken"), 0)

    def put(self, columns: Sequence[Any], run: KernelContext, on_credit: bool = False) -> None:
        if self.closed:
            raise errors.CancelledError(None, None, f"Queue '{self.name}' is closed.")
        for element in zip(*map(self._rows, columns)):
            self._store.set_if_absent(f"{self._prefix}/{self._count('added', 1) - 1}", pack_arrays(element))

    @staticmethod
    def _rows(column: Any) -> list[Any]:
        return [box(row) if isinstance(row, bytes) else row for row in column]

    def _take_one(self, run: KernelContext) -> Any:
        """Return the first element, or None if the queue is closed and empty."""
        while True:
            run.check_alive()
            key = f"{self._prefix}/{self._count('taken')}"
            data = self._store.get(key, wait=True)
            if data and self._store.set_if_absent(f"{key} is taken", b"yes"):
                self._count("taken", 1)
                self._store.delete(key)
                return tuple(array[()] for array in unpack_arrays(data))
            if not data and self.closed and not self.size():
                return None

    def take(self, least: int, most: int, run: KernelContext, or_rest: bool = False) -> list[Any]:
        elements: list[Any] = []
        while len(elements) < most and (element := self._take_one(run)):
            elements.append(element)
        if len(elements) < (1 if or_rest else least):
            message = f"Queue '{self.name}' is closed and has insufficient elements (requested {least})."
            raise errors.OutOfRangeError(None, None, message)
        return elements


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OpenSharedQueue(HostInstruction):
    """Outputs the handle of a `_StoredQueue`."""

    task: Task

    def derive_traits(self) -> Traits:
        return Traits(host_only=True)

    def run(self, interpreter: Interpreter) -> None:
        store = self.task.replica.store(interpreter.run)
        interpreter.values[self.outputs[0]] = box(_StoredQueue(self.op, self.task.name_of(self.op), store))


def open_shared_queues(program: Program, task: Task) -> Program:
    """Return `program` with each queue that has a shared name and a shared task kept in the store."""

    def replace_queues(editor: Editor) -> None:
        for item in editor.instructions:
            op, kind = item.op, item.op.type.removesuffix("V2")
            is_named = op.attrs.get("shared_name") or op.attrs.get("use_node_name_sharing")
            is_resource = kind.endswith(_CHANGING) and item.traits.is_computation
            if not (is_resource and is_named and "job:" in op.device and task.shares(op)):
                continue
            if kind == "FIFOQueue":
                opener = OpenSharedQueue(
                    op=op, outputs=item.outputs, guard=item.guard, control_inputs=item.control_inputs, task=task
                )
                editor.replace(item, [opener])
            elif len(task.workers) > 1:
                message = f"Tasks can share variables and a FIFOQueue, but '{op.name}' on {op.device} is a {kind}."
                raise errors.UnimplementedError(None, op, message)

    return edit_program(program, replace_queues)
