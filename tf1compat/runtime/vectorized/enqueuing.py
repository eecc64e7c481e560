"""Runs a queue runner's usual round (read a record, prepare it, enqueue it) for many records at a time."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph import dtypes, errors
from tf1compat.graph.defaults import GraphKeys
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.kernels.datasets.blocks import Block
from tf1compat.kernels.invocation import convert_to_op_error
from tf1compat.kernels.io.handles import idle, unbox
from tf1compat.runtime.function import GraphFunction
from tf1compat.runtime.state import RunContext, SessionState
from tf1compat.runtime.vectorized.functions import FunctionExecutor
from tf1compat.runtime.vectorized.programs import needed_nodes, suits_blocks

_SOURCES = ("ReaderReadV2", "QueueDequeueV2")


def _is_plain_handle(tensor: Tensor) -> bool:
    return tensor.dtype is dtypes.resource and not (
        tensor.op.inputs or tensor.op.control_inputs or tensor.op.kind is not OpKind.COMPUTE
    )


def _is_data(op: Operation) -> bool:
    """Tell whether a node stands for a fixed table, or for a variable that training leaves alone."""
    if op.type == "VariableV2":
        return all(v.op is not op for v in op.graph.get_collection(GraphKeys.TRAINABLE_VARIABLES))
    return op.type == "HashTableV2"


class _Enqueuer:
    def __init__(self, op: Operation, source: Operation, data: list[Tensor], state: SessionState) -> None:
        self._op, self._source, self._run = op, source, RunContext(state)
        self._handles = GraphFunction([], [op.inputs[0], *source.inputs], state)
        self._data = GraphFunction([], data, state) if data else list
        self._runner = FunctionExecutor([*source.outputs, *data], op.inputs[1:], state, pure=True)
        self._turn = threading.Lock()

    def _read(self, *handles: Any) -> Block:
        most = self._runner.block_size
        if len(handles) == 2:
            return Block(handles[0].read(handles[1], most, self._run, across_files=True))
        queue = handles[0]
        return Block.of_rows([list(map(np.asarray, row, queue.dtypes)) for row in queue.take(1, most, self._run)])

    def _round(self) -> None:
        self._run.check_alive()
        queue, *handles = map(unbox, self._handles())
        data = [np.asarray(value) for value in self._data()]
        try:
            block = self._read(*handles)
        except errors.OpError as error:
            raise convert_to_op_error(error, self._source) from None
        try:
            for _, results in self._runner.apply(iter([block]), data):
                if isinstance(results, errors.OpError):
                    raise results
                for index in range(results.size if list in map(type, results.columns) else 1):
                    queue.check_shapes([value.shape for value in results.row(index)])
                queue.put(results.columns, self._run)
        except errors.OpError as error:
            raise convert_to_op_error(error, self._op) from None

    def __call__(self) -> None:
        # More threads would only fight over the GIL; heavy nodes spread over the cores by themselves.
        with idle():
            self._turn.acquire()
        try:
            self._round()
        finally:
            self._turn.release()


def block_enqueuer(op: Operation, state: SessionState) -> Callable[[], None] | None:
    """Return a function that does what many runs of `op` would, or None if only single runs are safe."""
    if op.type != "QueueEnqueueV2" or op.control_inputs or op.context:
        return None
    sources = [node for node in needed_nodes(op.inputs[1:], ()) if node.type in _SOURCES]
    if len(sources) != 1 or sources[0].control_inputs:
        return None
    source = sources[0]
    nodes = needed_nodes(op.inputs[1:], source.outputs)
    data = [node.outputs[0] for node in nodes if _is_data(node)]
    if all(map(_is_plain_handle, [op.inputs[0], *source.inputs])) and all(
        suits_blocks(n) or _is_data(n) for n in nodes
    ):
        return _Enqueuer(op, source, data, state)
    return None
