"""Applies a function to a stream: to whole blocks where that is the same, and otherwise to each element."""

import collections
import concurrent.futures
import functools
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.graph.errors import OpError
from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.backend import Array
from tf1compat.kernels.datasets.blocks import BLOCK_BYTES, Block, Stream
from tf1compat.kernels.floating_point import kernel_floating_point
from tf1compat.runtime import policy
from tf1compat.runtime.function import GraphFunction
from tf1compat.runtime.state import RunContext, SessionState
from tf1compat.runtime.vectorized.cores import on_all_cores
from tf1compat.runtime.vectorized.programs import VectorizedFunction, has_no_effect, needed_nodes, suits_blocks
from tf1compat.runtime.vectorized.rules import Uniform


class FunctionExecutor:
    """One instance of a function. Its random nodes start afresh."""

    def __init__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], state: SessionState, pure: bool) -> None:
        nodes = needed_nodes(outputs, inputs)
        self._run, self._lock = RunContext(state), threading.Lock()
        self.block_size = policy.THRESHOLDS.min_block_size
        self._apart = False  # whether elements have proved so large that each is better run alone
        self._program = VectorizedFunction(inputs, outputs, nodes) if pure and all(map(suits_blocks, nodes)) else None
        self._make = functools.partial(GraphFunction, inputs, outputs, None if pure else state)
        # Copies of a function run side by side. Seeded numbers must all come from one, though.
        self._copies: list[GraphFunction] | None = None
        if pure and not any(op.attrs.get("seed") or op.attrs.get("seed2") for op in nodes):
            self._copies = []
        elif self._program is None:
            self._function = self._make()
            with state.variables.lock:
                for op in filter(has_no_effect, nodes):
                    state.variables.arrays.pop(op, None)

    def call(self, arguments: Sequence[Array]) -> list[Array]:
        """Return the results for one element."""
        if self._copies is None:
            if self._program is None:
                return list(map(np.asarray, self._function(*arguments)))
            return self._on_block([Uniform(np.asarray(value)) for value in arguments], 1).row(0)
        with self._lock:
            function = self._copies.pop() if self._copies else self._make(single_threaded=self._apart)
        try:
            return list(map(np.asarray, function(*arguments)))
        finally:
            self._copies.append(function)

    def _on_block(self, columns: Sequence[Any], size: int) -> Block:
        program = self._program
        assert program is not None
        with self._lock, kernel_floating_point():
            generators = dict(program.generators)
            try:
                results = program(columns, size, self._run)
            except OpError:
                if size > 1:
                    program.generators = generators
                raise
            if size > 1:
                self.block_size = policy.choose_block_size(BLOCK_BYTES // program.widest)
                if self._copies is not None and policy.should_run_elements_separately(program.widest_single):
                    self._apart, self.block_size = True, policy.THRESHOLDS.separate_block_size
            return results

    def _try(self, block: Block, shared: Sequence[Any]) -> Any:
        try:
            if block.size == 1:
                return Block.of_rows([self.call([*block.row(0), *(same.value for same in shared)])])
            return self._on_block([*block.columns, *shared], block.size)
        except OpError as error:
            return error

    def _singly(self, item: Any) -> Iterator[Any]:
        return (item.cut(i, i + 1) for i in range(item.size)) if isinstance(item, Block) else iter([item])

    def _in_blocks(self, item: Block, shared: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        if item.size == 1:
            yield item, self._try(item, shared)
            return
        start = 0
        while start < item.size:
            # Blocks of equal size, so that none is left with a few elements.
            count = -(-(item.size - start) // self.block_size)
            block = item.cut(start, start - (start - item.size) // count)
            start += block.size
            if self._apart:
                yield from on_all_cores(lambda one: (one, self._try(one, shared)), list(self._singly(block)))
                continue
            results = self._try(block, shared)
            if isinstance(results, Block) or block.size == 1:
                yield block, results
            else:
                yield from ((one, self._try(one, shared)) for one in self._singly(block))

    def _on_threads(self, singles: Iterator[Any], shared: Sequence[Any], threads: int) -> Iterator[tuple[Any, Any]]:
        pool = concurrent.futures.ThreadPoolExecutor(policy.choose_map_thread_count(threads), "tf.data map")
        pending: collections.deque[Any] = collections.deque()

        def oldest() -> tuple[Any, Any]:
            one, future = pending.popleft()
            return one, future.result() if future else one

        try:
            for one in singles:
                pending.append((one, isinstance(one, Block) and pool.submit(self._try, one, shared)))
                if len(pending) >= threads:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def apply(self, stream: Stream, captured: Sequence[Array], threads: int = 1) -> Iterator[tuple[Any, Any]]:
        """Yield blocks of the stream, each with its results or its one element's error."""
        shared = [Uniform(value) for value in captured]
        singles = (one for item in stream for one in self._singly(item))
        if self._program is not None:
            for item in stream:
                yield from self._in_blocks(item, shared) if isinstance(item, Block) else [(item, item)]
        elif threads > 1:
            yield from self._on_threads(singles, shared, threads)
        else:
            yield from ((one, self._try(one, shared) if isinstance(one, Block) else one) for one in singles)
