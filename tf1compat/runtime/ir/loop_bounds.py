"""Finds the counters of a loop, and from them a bound on its trip count."""

from typing import NamedTuple

import numpy as np

from tf1compat.kernels.backend import Array, is_concrete
from tf1compat.kernels.core.induction_ops import COMPARISONS, CONJUNCTION, STRIDES
from tf1compat.kernels.invocation import bind_kernel
from tf1compat.runtime.ir.analysis import find_producers
from tf1compat.runtime.ir.instructions import Call, Carry, ValueId, While
from tf1compat.runtime.ir.program import Values, ValueTable


class LoopLimit(NamedTuple):
    """The loop ends when `counter` reaches `limit`, or passes it if `is_inclusive`."""

    counter: Carry
    limit: ValueId
    is_inclusive: bool


class LoopBounds:
    """The induction variables of a loop, and the limits that its condition compares them with."""

    def __init__(self, loop: While, table: ValueTable) -> None:
        self._loop, self._constants = loop, table.constants
        self._producers = find_producers(loop.condition + loop.body)
        self._strides = {carry.current: stride for carry in loop.carries if (stride := self._find_stride(carry))}
        # These are below the trip count in every iteration.
        self.iteration_counters = {
            carry.current
            for carry in loop.carries
            if self._strides.get(carry.current) == 1 and table.constants.get(carry.initial) == 0
        }
        self.limits = self._find_limits()

    def _find_stride(self, carry: Carry) -> int:
        """Return the constant that each iteration adds to a loop variable, or 0 if it is no counter."""
        update = self._producers.get(carry.updated)
        if update is None or update.op.type not in STRIDES or update.inputs[0] != carry.current or update.guard:
            return 0
        amount = self._constants.get(update.inputs[1])
        if amount is None or amount.shape != () or amount.dtype.kind != "i":
            return 0
        return STRIDES[update.op.type] * int(amount)

    def _find_limits(self) -> list[LoopLimit]:
        limits, conjuncts = [], [self._loop.predicate]
        carries = {carry.current: carry for carry in self._loop.carries}
        for test in map(self._producers.get, conjuncts):
            if test and test.op.type == CONJUNCTION:
                conjuncts += test.inputs
            elif test and test.op.type in COMPARISONS:
                direction, is_inclusive = COMPARISONS[test.op.type]
                for (counter, limit), sign in ((test.inputs, direction), (test.inputs[::-1], -direction)):
                    if self._strides.get(counter, 0) * sign > 0:
                        limits.append(LoopLimit(carries[counter], limit, is_inclusive))
        return limits

    def get_trip_count_bound(self, values: Values) -> int | None:
        """Return an upper bound on the trip count, if the concrete entries of `values` give one."""
        bounds = []
        for counter, limit, is_inclusive in self.limits:
            start, end = values[counter.initial], self._evaluate_invariant(limit, values)
            if is_concrete(start) and is_concrete(end) and np.size(end) == 1:
                bounds.append(max(0, is_inclusive - (start.item() - end.item()) // self._strides[counter.current]))
        return min(bounds, default=None)

    def _evaluate_invariant(self, value: ValueId, values: Values) -> Array:
        """Return a value that no iteration changes, or None."""
        producer = self._producers.get(value)
        if producer is None:
            return values[value] if value in self._loop.invariants else None
        if not (isinstance(producer, Call) and producer.traits.is_pure and len(producer.outputs) == 1):
            return None
        arguments = [self._evaluate_invariant(source, values) for source in producer.inputs]
        is_known = all(
            is_concrete(argument) or (argument is not None and source in producer.traits.shape_only_inputs)
            for source, argument in zip(producer.inputs, arguments)
        )
        return np.asarray(bind_kernel(producer.op)(np, *arguments)) if is_known else None
