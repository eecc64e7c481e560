"""Runs a loop outside any executable: driven from Python, or as an executable of its own, a chunk at a time."""

import functools
import itertools
from collections.abc import Collection, Hashable

import numpy as np

from tf1compat.kernels.backend import Array, Untraceable
from tf1compat.kernels.core.tensor_lists import TensorList, flatten
from tf1compat.runtime import policy, process
from tf1compat.runtime.execution.context import Executor, PlanContext
from tf1compat.runtime.execution.fallback import handle_loop_trace_error
from tf1compat.runtime.execution.profile import BoundedCache, LoopProfile, summarize_cost
from tf1compat.runtime.execution.region import Region, create_single_instruction_region
from tf1compat.runtime.interpreter import evaluate_guard
from tf1compat.runtime.ir.instructions import LoopChunk, While
from tf1compat.runtime.ir.program import Values, extract_program, find_free_values
from tf1compat.runtime.kernel_calls import mark_absent
from tf1compat.runtime.passes.trace_requirements import LoopRequirements
from tf1compat.runtime.policy import RegionKind, Tier
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.xla.tracer import TraceFailure


def _get_shape(value: Array) -> tuple[int, ...] | None:
    return getattr(value, "shape", None)


class LoopExecutor:
    """The executor of a While instruction."""

    def __init__(self, loop: While, context: PlanContext) -> None:
        self._loop, self._context = loop, context
        self._cost = summarize_cost([loop])
        self._profiles: BoundedCache[Hashable, LoopProfile] = BoundedCache(
            policy.THRESHOLDS.max_cached_signatures,
            lambda profile: np.inf if profile.is_compiled else profile.run_count,
        )
        self._chunk_regions: dict[int | None, Region] = {}  # by the capacity of growable tensor lists
        self._capacity = 0  # It never shrinks, so that shorter inputs reuse an executable.
        self._max_interpreted_iterations = 0

    @property
    def _requirements(self) -> LoopRequirements:
        return self._context.requirements.analyze_loop(self._loop)

    @functools.cached_property
    def _block_executors(self) -> tuple[Executor, Executor]:
        loop, context = self._loop, self._context
        table, updated = context.requirements.table, set(loop.updated_values)
        condition = extract_program(loop.condition, table, {loop.predicate, *updated, *find_free_values(loop.body)})
        body = extract_program(loop.body, table, updated)
        return context.prepare_program(condition, RegionKind.LOOP_BODY), context.prepare_program(
            body, RegionKind.LOOP_BODY
        )

    def run(self, values: Values, run: RunContext) -> None:
        loop = self._loop
        if any(values[carry.initial] is None for carry in loop.carries):
            mark_absent(loop, values)
            return
        self._context.observe_shapes(loop, [values[value] for value in loop.inputs], values)
        trip_count = self._requirements.bounds.get_trip_count_bound(values)
        for carry in loop.carries:
            values[carry.current] = values[carry.initial]
        profile, is_growing = self._get_profile(values), False
        profile.run_count += 1
        for completed_count in itertools.count():
            should_compile = not is_growing and self._choose_tier(profile, completed_count, trip_count) is Tier.COMPILED
            if should_compile and self._run_chunks(values, run, trip_count):
                profile.is_compiled = True
                break
            saved_before, (condition, body) = run.saved_microseconds, self._block_executors
            condition.run(values, run)
            if not evaluate_guard(((loop.predicate, True),), values):
                break
            body.run(values, run)
            updated = [values[carry.updated] for carry in loop.carries]
            is_growing = any(_get_shape(values[c.current]) != _get_shape(new) for c, new in zip(loop.carries, updated))
            for carry, value in zip(loop.carries, updated):
                values[carry.current] = value
            run.saved_microseconds += policy.SAVED_PER_ITERATION
            profile.interpreted_microseconds += run.saved_microseconds - saved_before
            run.check_alive()
        self._max_interpreted_iterations = max(self._max_interpreted_iterations, completed_count)
        self._context.instructions[loop.id].saved_microseconds = profile.interpreted_microseconds
        for carry in loop.carries:
            values[carry.final], values[carry.current] = values[carry.current], None

    def _get_profile(self, values: Values) -> LoopProfile:
        inputs = (values[value] for value in self._loop.inputs)
        shapes = tuple(
            _get_shape(item.entry(0) if isinstance(item, TensorList) and item.size else item) for item in inputs
        )
        static = tuple(flatten(values[v], [], keep_concrete=True) for v in self._requirements.specialized_invariants)
        return self._profiles.get((shapes, static)) or self._profiles.add((shapes, static), LoopProfile())

    def _choose_tier(self, profile: LoopProfile, completed_count: int, trip_count: int | None) -> Tier:
        if not (self._requirements.is_traceable and process.state.is_xla_usable):
            return Tier.NUMPY
        summary = policy.LoopSummary(
            profile.run_count,
            profile.interpreted_microseconds,
            profile.is_compiled,
            len(self._profiles),
            completed_count,
            trip_count,
        )
        return policy.choose_loop_tier(summary, self._cost, process.state.has_compiled)

    def _create_chunk_region(self, capacity: int | None) -> Region:
        """The chunk's last output, which says whether iterations remain, is one value past the plan's table."""
        loop, table = self._loop, self._context.requirements.table
        chunk = LoopChunk(
            op=loop.op,
            inputs=(*(carry.current for carry in loop.carries), *loop.invariants),
            outputs=(*loop.outputs, len(table.tensors)),
            device=loop.device,
            loop=loop,
            capacity=capacity,
        )
        program = extract_program([chunk], table._replace(tensors=(*table.tensors, loop.op.outputs[0])), chunk.outputs)
        return create_single_instruction_region(program, self._requirements.specialized_invariants, self._context)

    def _choose_capacity(self, values: Values, lists: Collection[TensorList], trip_count: int | None) -> int | None:
        """Raise `_capacity` to fit `lists`. Return it if growable ones can be written below it, and otherwise None."""
        counters = self._requirements.bounds.iteration_counters
        is_growable = any(item.kind.growable for item in lists) and (trip_count is not None or bool(counters))
        length = max([trip_count or 0, *(int(item.size) for item in lists)])
        if is_growable and trip_count is None:  # The chunk stops when the lists are full, and the next has larger ones.
            length = max(length, self._max_interpreted_iterations, *(int(values[c]) + 1 for c in counters))
        if lists:
            self._capacity = max(self._capacity, policy.choose_list_capacity(length))
        return self._capacity if is_growable else None

    def _run_chunk(self, outer_values: Values, run: RunContext, trip_count: int | None) -> bool:
        """Advance the loop variables by one call of the loop's executable, and return whether iterations remain."""
        loop = self._loop
        values: Values = [*outer_values, None]
        inputs = (*(carry.current for carry in loop.carries), *loop.invariants)
        lists = {value: values[value] for value in inputs if isinstance(values[value], TensorList)}
        capacity = self._choose_capacity(values, lists.values(), trip_count)
        for value, item in lists.items():
            values[value] = item.stacked(self._capacity).replace(size=np.int32(item.size))
        if capacity not in self._chunk_regions:
            self._chunk_regions[capacity] = self._create_chunk_region(capacity)
        self._chunk_regions[capacity].run(values, run)
        for carry in loop.carries:
            final = values[carry.final]
            outer_values[carry.current] = (
                final.replace(size=int(final.size)) if isinstance(final, TensorList) else final
            )
        return bool(values[-1])

    def _run_chunks(self, values: Values, run: RunContext, trip_count: int | None) -> bool:
        """Run the remaining iterations as an executable that serves any length. Return False if it cannot be traced."""
        context, has_more = self._context, True
        try:
            while has_more:
                has_more = self._run_chunk(values, run, trip_count)
                run.check_alive()
        except (TraceFailure, Untraceable) as failure:
            cause = failure.cause if isinstance(failure, TraceFailure) else failure
            context.requirements = handle_loop_trace_error(context.requirements, self._loop, cause)
            self._chunk_regions = {}
            context.statistics.uncompiled.add(f"loop '{self._loop.op.name}': {cause}")
            return False
        run.saved_microseconds += policy.SAVED_PER_COMPILED_LOOP
        return True
