"""Evaluates a function's nodes on a block. Each branch of a `cond` runs on the elements that take it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.attribute_binding import bind_attributes, unread_attributes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind, resolve_input_indices
from tf1compat.kernels.datasets import blocks
from tf1compat.kernels.datasets.blocks import Block
from tf1compat.kernels.invocation import ARGUMENT_ERRORS, ConcreteNode, convert_to_op_error
from tf1compat.runtime import policy
from tf1compat.runtime.passes.scheduling import schedule_nodes
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.vectorized.cores import on_all_cores
from tf1compat.runtime.vectorized.rules import RAGGED, RULES, Call, Uniform

_FORWARDING = (OpKind.IDENTITY, OpKind.PLACEHOLDER_WITH_DEFAULT, OpKind.NO_OP)
_SUPPORTED_KINDS = (OpKind.COMPUTE, OpKind.CONSTANT, OpKind.SWITCH, OpKind.MERGE, *_FORWARDING)
_ONLY_READS = ("Assert", "ReadFile", "MatchingFiles", "LookupTableFind", "LookupTableSize", "TensorArray")


def needed_nodes(outputs: Sequence[Tensor], inputs: Iterable[Tensor]) -> list[Operation]:
    """Return the nodes between `inputs` and `outputs`, each after its sources."""
    given = set(inputs)
    return list(schedule_nodes([tensor.op for tensor in outputs if tensor not in given], given)[1])


def has_no_effect(op: Operation) -> bool:
    """Tell whether running a node early, or again from the same random state, changes nothing."""
    if op.kernel is None or op.kind is OpKind.VARIABLE or not all(getattr(v, "pure", True) for v in op.attrs.values()):
        return False
    return op.kernel.pure or op.kernel.create_state is not None or op.type.startswith(_ONLY_READS)


def suits_blocks(op: Operation) -> bool:
    """Tell whether a VectorizedFunction can hold a node."""
    kernel: Any = op.kernel
    return (
        has_no_effect(op)
        and op.kind in _SUPPORTED_KINDS
        and not (kernel.jax_only or op.type.startswith("TensorArray") or unread_attributes(op.type, kernel, op.attrs))
    )


class _Value(NamedTuple):
    """A tensor's values for the elements whose branches it lies in."""

    rows: np.ndarray
    column: Any

    def at(self, rows: np.ndarray) -> Any:
        """Return the column for some of those elements."""
        if len(rows) == len(self.rows) or isinstance(self.column, Uniform):
            return self.column
        return blocks.take(self.column, np.searchsorted(self.rows, rows))


def _if_uniform(column: Any) -> Any:
    """Return a small column of integers as Uniform if its rows are equal, as computed shapes often are."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "ib" and policy.is_cheap_to_compare(column[:1].size):
        return Uniform(column[0, ...]) if (column == column[0]).all() else column
    return column


def _as_column(column: Any, size: int) -> Any:
    return np.broadcast_to(column.value, (size, *column.value.shape)) if isinstance(column, Uniform) else column


def _listed(results: Any) -> Any:
    return results if isinstance(results, list | tuple) else [results]


def _typed(column: Any, dtype: np.dtype) -> Any:
    return column.astype(dtype, copy=False) if isinstance(column, np.ndarray) else column


def _identity(same: Uniform) -> Any:
    """Return what is equal for equal values, and quick to find."""
    value = same.value
    return (
        (value.shape, value.tobytes()) if policy.is_cheap_to_compare(value.size) and not value.dtype.hasobject else same
    )


class _Node:
    """A node that computes."""

    def __init__(self, op: Operation) -> None:
        kernel: Any = op.kernel
        self.op, self.kernel = op, kernel
        count = len(op.inputs)
        self._static = resolve_input_indices(kernel.static_inputs, count)
        self._dtypes = [tensor.dtype.numpy for tensor in op.outputs]
        self._rule = RULES.get(op.type)
        self._shared = set(resolve_input_indices(self._rule.shared, count) if self._rule else ())
        self._checked: set[Any] = set()
        self.single_bytes = 0  # the size of its result, if it last ran element by element
        self._memo: tuple[Any, Any] = (None, None)

    def _each(self, call: Call, elements: list[Any]) -> list[Any]:
        op, results = self.op, []
        function = bind_attributes(self.kernel.compute, op.attrs, op=op, attrs=op.attrs, run=call.run)
        with np.errstate(all="ignore"):
            for arguments in elements:
                self._check_shapes(arguments)
                if self.kernel.create_state:
                    call.generators[op], *made = function(np, call.generators[op], *arguments)
                else:
                    made = _listed(function(np, *arguments))
                results.append(list(map(np.asarray, made, self._dtypes)))
        return results

    def _check_shapes(self, arguments: Sequence[Any]) -> None:
        signature = *[value.shape for value in arguments], *[arguments[i].tobytes() for i in self._static]
        if signature not in self._checked:
            if self.kernel.infer_shape:
                self.kernel.infer_shape(ConcreteNode(self.op, arguments))
            if policy.should_cache_signature(len(self._checked)):
                self._checked.add(signature)

    def _one_by_one(self, call: Call, columns: list[Any]) -> list[Any]:
        rows = [[c.value] * call.size if isinstance(c, Uniform) else blocks.rows_of(c) for c in columns]
        elements = list(zip(*rows)) if rows else [()] * call.size
        results = self._each(call, elements[:1])
        self.single_bytes = max((value.nbytes for value in results[0]), default=0)
        if policy.should_use_threads(self.single_bytes, call.size) and self.kernel.pure:
            results += on_all_cores(lambda element: self._each(call, [element])[0], elements[1:])
        else:
            results += self._each(call, elements[1:])
        return [_if_uniform(blocks.column_of(column)) for column in zip(*results)]

    def _by_rule(self, call: Call, columns: list[Any]) -> list[Any] | None:
        if self._rule is None:
            return None
        ragged = list in map(type, columns)
        function = RAGGED.get(self._rule.function) if ragged else self._rule.function
        if function is None:
            return None
        given = [_if_uniform(c) if i in self._shared else c for i, c in enumerate(columns)]
        if not all(isinstance(given[i], Uniform) for i in self._shared):
            return None
        self._check_shapes([c.value if isinstance(c, Uniform) else blocks.rows_of(c[:1])[0] for c in given])
        for index, column in enumerate(given):
            if index in self._shared:
                given[index] = column.value
            elif self._rule.spreads and not ragged:
                given[index] = call.spread(column)
        results = function(call, *given)
        if results is None:
            return None
        columns = list(map(_typed, _listed(results), self._dtypes))
        if self._rule.singly:
            self.single_bytes = blocks.element_bytes(columns[0])
        return columns

    def compute(self, call: Call, columns: list[Any]) -> list[Any]:
        if self.kernel.create_state is None and all(type(column) is Uniform for column in columns):
            # Most nodes of a typical function only work out shapes, which are as they were for the last block.
            key = list(map(_identity, columns))
            if key != self._memo[0] or not self.kernel.pure:
                self._memo = key, list(map(Uniform, self._each(call, [[c.value for c in columns]])[0]))
            return self._memo[1]
        self.single_bytes = 0
        results = self._by_rule(call, columns) if call.size > 1 else None
        return self._one_by_one(call, columns) if results is None else results


def _switch(data: _Value, predicate: _Value, rows: np.ndarray) -> list[_Value]:
    verdicts = _as_column(predicate.at(rows), len(rows))
    if isinstance(verdicts, list) or verdicts.size != len(rows):
        raise ValueError("A branch's predicate must be a scalar")
    sides = rows[~verdicts.ravel()], rows[verdicts.ravel()]
    return [_Value(side, data.at(side) if len(side) else None) for side in sides]


def _merge(inputs: list[_Value]) -> list[_Value]:
    taken = [(index, value) for index, value in enumerate(inputs) if len(value.rows)] or [(0, inputs[0])]
    if len(taken) == 1:
        return [taken[0][1], _Value(taken[0][1].rows, Uniform(np.array(taken[0][0], np.int32)))]
    rows, places = np.unique(np.concatenate([value.rows for _, value in taken]), return_index=True)
    joined = blocks.join_columns([_as_column(value.column, len(value.rows)) for _, value in taken])
    which = np.concatenate([np.full(len(value.rows), index, np.int32) for index, value in taken])
    return [_Value(rows, blocks.take(joined, places)), _Value(rows, which[places])]


class VectorizedFunction:
    """A function whose nodes all suit blocks, with the states of its random nodes. For one thread at a time."""

    def __init__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], nodes: Sequence[Operation]) -> None:
        self._inputs, self._outputs = inputs, outputs
        self.generators = {op: op.kernel.create_state(op) for op in nodes if op.kernel and op.kernel.create_state}
        self.widest = 1  # the bytes per element of the largest value in the last block
        last_use = {tensor: op for op in nodes for tensor in op.inputs if tensor not in outputs}
        # A parser has two constants for each feature, which would cost more than the parsing of a block.
        fixed = {op for op in nodes if op.kind is OpKind.CONSTANT and not op.control_inputs}
        self._constants = {op.outputs[0]: Uniform(op.attrs["value"]) for op in fixed}
        self._start: tuple[np.ndarray, dict[Tensor, _Value]] = np.arange(0), {}
        self._steps = [
            (op, op.kind, self._prepare(op), [tensor for tensor in set(op.inputs) if last_use.get(tensor) is op])
            for op in nodes
            if op not in fixed
        ]

    @property
    def widest_single(self) -> int:
        """The bytes of the largest result that some node makes element by element."""
        return max((node.single_bytes for _, kind, node, _ in self._steps if kind is OpKind.COMPUTE), default=0)

    @staticmethod
    def _prepare(op: Operation) -> Any:
        return (
            [Uniform(op.attrs["value"])]
            if op.kind is OpKind.CONSTANT
            else _Node(op)
            if op.kind is OpKind.COMPUTE
            else None
        )

    def __call__(self, columns: Sequence[Any], size: int, run: RunContext) -> Block:
        if len(self._start[0]) != size:
            rows = np.arange(size)
            self._start = rows, {tensor: _Value(rows, same) for tensor, same in self._constants.items()}
        everyone, constants = self._start
        values = constants | {tensor: _Value(everyone, column) for tensor, column in zip(self._inputs, columns)}
        reached: dict[Operation, np.ndarray] = {}
        self.widest = 1
        try:
            for op, kind, prepared, finished in self._steps:
                given = [values[tensor] for tensor in op.inputs]
                rows = everyone
                for other in [value.rows for value in given] + [reached.get(c, everyone) for c in op.control_inputs]:
                    rows = other if len(other) < len(rows) else rows
                if kind is OpKind.MERGE:
                    results = _merge(given)
                    rows = results[0].rows
                elif not len(rows):
                    results = [_Value(rows, None)] * len(op.outputs)
                elif kind is OpKind.SWITCH:
                    results = _switch(given[0], given[1], rows)
                else:
                    made = prepared if kind is OpKind.CONSTANT else [value.at(rows) for value in given]
                    if kind is OpKind.COMPUTE:
                        made = prepared.compute(Call(op, len(rows), run, self.generators), made)
                        sizes = (blocks.element_bytes(column) for column in made if type(column) is not Uniform)
                        self.widest = max(self.widest, max(sizes, default=0))
                    results = [_Value(rows, column) for column in made]
                reached[op] = rows
                values.update(zip(op.outputs, results))
                for tensor in finished:
                    del values[tensor]
        except (errors.OpError, MemoryError, *ARGUMENT_ERRORS) as error:
            raise convert_to_op_error(error, op) from None
        for tensor in self._outputs:
            if len(values[tensor].rows) < size:
                raise errors.InvalidArgumentError(None, tensor.op, f"The branch of '{tensor.name}' was not taken.")
        return Block([_as_column(values[tensor].column, size) for tensor in self._outputs], size)
