"""Traces While into `lax.while_loop`, and Scan into `lax.scan`."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tf1compat.kernels.backend import Array, Untraceable, is_concrete, jax, jnp, lax
from tf1compat.kernels.core.tensor_lists import StaticValue, Structure, TensorList, flatten, unflatten
from tf1compat.runtime import policy
from tf1compat.runtime.ir.instructions import Instruction, LoopChunk, Scan, ScanInput, While
from tf1compat.runtime.kernel_calls import mark_absent
from tf1compat.runtime.xla.tracer import Effect, Flag, TraceFailure, Tracer, logical_and

type Leaves = list[Array]


class ProgramTracer(Tracer):
    """A Tracer of every kind of instruction."""

    def trace_instruction(self, instruction: Instruction) -> None:
        match instruction:
            case While():
                _trace_while(instruction, self)
            case LoopChunk():
                _trace_chunk(instruction, self)
            case Scan():
                try:
                    _trace_scan(instruction, self)
                except Untraceable, TraceFailure:
                    self.execute(inner for repeat in instruction.repeats for inner in repeat)
            case _:
                super().trace_instruction(instruction)


class _CheckResults(NamedTuple):
    flags: list[Flag]
    arguments: Leaves


class _BlockChecks:
    """Carries the checks of a block out of the JAX loop that runs it."""

    def __init__(self) -> None:
        self._checks: list[Effect] = []

    def collect(self, inner: Tracer) -> _CheckResults:
        """Return the traced part of a block's checks, and keep the rest."""
        if not all(effect.is_check for effect in inner.effects):
            raise Untraceable("the loop prints")
        arguments: Leaves = []
        self._checks = inner.flatten_effects(arguments)
        return _CheckResults([effect.is_skipped for effect in inner.effects], arguments)

    def replay(self, outer: Tracer, results: _CheckResults, is_stacked: bool = False) -> None:
        """Record the checks in `outer`. If `is_stacked`, `results` has a row per iteration."""
        leaves = iter(results.arguments)
        for check, flag in zip(self._checks, results.flags):
            selected = (stack[jnp.argmin(flag)] for stack in leaves) if is_stacked else leaves
            arguments = [unflatten(structure, selected) for structure in check.arguments]
            outer.check(flag.all() if is_stacked else flag, check.action, arguments, check.op)


def _flatten_each(values: Iterable[Array], keep_concrete: bool = False) -> tuple[list[Structure], list[Leaves]]:
    structures, leaves = [], list[Leaves]()
    for value in values:
        leaves.append([])
        structures.append(flatten(value, leaves[-1], keep_concrete))
    return structures, leaves


def _unflatten_each(structures: Sequence[Structure], leaves: Sequence[Leaves]) -> list[Array]:
    return [unflatten(structure, iter(part)) for structure, part in zip(structures, leaves)]


def _prepare_carry(value: Array, trip_count: int | None) -> Array:
    """Return a loop variable's initial value in the form that it keeps in every iteration."""
    if not isinstance(value, TensorList):
        return value
    value = (value.stacked() if value.table else value).flushed()
    if value.kind.growable and not value.kind.gradient_of:
        return value.grown(jnp, trip_count or 0).replace(size=jnp.asarray(value.size, np.int32))
    return value


def _create_distinct_zeros(like: Array) -> Array:
    """XLA would create equal buffers once and then copy them, which takes twice as long as filling each."""
    return jnp.broadcast_to(lax.optimization_barrier(np.zeros((), like.dtype)), like.shape)


def _set_partial(value: TensorList, is_partial: bool) -> TensorList:
    return value.replace(kind=dataclasses.replace(value.kind, partial=is_partial))


class _LoopState(NamedTuple):
    carries: list[Leaves]
    variables: Leaves
    checks: _CheckResults  # of the last iteration


class _WhileTrace:
    """One trace of a loop of at most `trip_count` iterations.

    An empty tensor list has no element shape until the body has been traced. The body therefore sees it as `partial`,
    and returns only its writes; these are applied to buffers outside the body's trace.
    """

    def __init__(self, loop: While, outer: Tracer, initial_values: Sequence[Array], trip_count: int | None) -> None:
        self._loop, self._outer, self._trip_count = loop, outer, trip_count
        self._requirements = outer.settings.requirements.analyze_loop(loop)
        self._variables = loop.traits.writes
        initial = [_prepare_carry(value, trip_count) for value in initial_values]
        self._is_empty = [isinstance(value, TensorList) and value.buffers is None for value in initial]
        self._body_inputs, _ = _flatten_each(_set_partial(v, True) if e else v for v, e in zip(initial, self._is_empty))
        self._body_outputs: list[Structure] = []
        self._checks = _BlockChecks()
        self.iteration_work = 0.0
        self._run_body = jax.jit(self._trace_body)  # so that the body is traced only once
        self._structures, self._initial_state = self._infer_carry_structure(initial)

    def _trace_condition(self, carries: Sequence[Array], variables: Leaves) -> Tracer:
        tracer = self._outer.create_nested(dict(zip(self._variables, variables)), self._requirements.concrete_values)
        for carry, value in zip(self._loop.carries, carries):
            tracer.values[carry.current] = value
            if self._trip_count is not None and carry.current in self._requirements.bounds.iteration_counters:
                tracer.bounds[id(value)] = self._trip_count
        tracer.execute(self._loop.condition)
        return tracer

    def _trace_body(self, leaves: list[Leaves], variables: Leaves) -> _LoopState:
        tracer = self._trace_condition(_unflatten_each(self._body_inputs, leaves), variables)
        tracer.execute(self._loop.body)
        checks, self.iteration_work = self._checks.collect(tracer), tracer.work
        updated = (tracer.values[value] for value in self._loop.updated_values)
        self._body_outputs, results = _flatten_each(
            value.flushed() if isinstance(value, TensorList) and not is_empty else value
            for value, is_empty in zip(updated, self._is_empty)
        )
        return _LoopState(results, [tracer.variables[variable] for variable in self._variables], checks)

    def _iterate(self, carries: Sequence[Array], variables: Leaves) -> tuple[list[Structure], _LoopState]:
        """Return the structures of the loop variables after one more iteration, and the state."""
        visible = (v.replace(structure=None, buffers=None) if e else v for v, e in zip(carries, self._is_empty))
        state = self._run_body(_flatten_each(visible)[1], variables)
        updated = _unflatten_each(self._body_outputs, state.carries)
        for index, writes in enumerate(updated):
            if self._is_empty[index]:
                if not (isinstance(writes, TensorList) and writes.kind.partial):
                    raise Untraceable("the loop replaces one of its arrays")
                updated[index] = (
                    carries[index].plus(jnp, _set_partial(writes, False)).replace(size=writes.size).flushed()
                )
        structures, leaves = _flatten_each(updated)
        return structures, state._replace(carries=leaves)

    def _infer_carry_structure(self, initial: Sequence[Array]) -> tuple[list[Structure], _LoopState]:
        """Return the structures that the loop variables have after any iteration, and the initial state in those."""
        initial_structures, initial_leaves = _flatten_each(initial)
        variables: Leaves = [self._outer.variables.get(variable) for variable in self._variables]
        if any(value is None for value in variables):
            raise Untraceable("the loop writes a variable that is not initialized")
        structures: list[Structure] = []

        def iterate_once(leaves: list[Leaves], variables: Leaves) -> _LoopState:
            structures[:], state = self._iterate(_unflatten_each(initial_structures, leaves), variables)
            return state

        shapes = jax.eval_shape(iterate_once, initial_leaves, variables)
        carries = []
        for index, (before, after) in enumerate(zip(initial_leaves, shapes.carries)):
            has_same_structure = self._is_empty[index] or initial_structures[index] == structures[index]
            if not has_same_structure or any(a.shape != b.shape for a, b in zip(before, after)):
                raise Untraceable("a loop variable changes shape")
            carries.append([*map(jnp.asarray, before), *map(_create_distinct_zeros, after[len(before) :])])
        if any(a.shape != b.shape for a, b in zip(variables, shapes.variables)):
            raise Untraceable("a variable changes shape")
        flags, arguments = shapes.checks
        checks = _CheckResults([np.True_] * len(flags), [jnp.zeros(leaf.shape, leaf.dtype) for leaf in arguments])
        return structures, _LoopState(carries, variables, checks)

    def emit_loop(self, max_iterations: int | None = None) -> Flag:
        """Emit the loop, define its outputs, and return its predicate after the last iteration that ran.

        It also stops at a failed check, so the checks of its last iteration are the ones to report.
        """
        loop, outer = self._loop, self._outer
        is_enabled = outer.is_write_enabled()

        def should_continue(counted: tuple[Array, _LoopState]) -> Flag:
            remaining, state = counted
            tracer = self._trace_condition(_unflatten_each(self._structures, state.carries), state.variables)
            flags = [*state.checks.flags, is_enabled]
            if remaining is not None:
                flags.append(remaining > 0)
            if remaining is not None and self._trip_count is not None:  # A chunk's lists end there.
                counters = sorted(self._requirements.bounds.iteration_counters)
                flags += [tracer.values[counter] < self._trip_count for counter in counters[:1]]
            return functools.reduce(logical_and, flags, jnp.reshape(tracer.values[loop.predicate], ()))

        def iterate(counted: tuple[Array, _LoopState]) -> tuple[Array, _LoopState]:
            remaining, state = counted
            _, state = self._iterate(_unflatten_each(self._structures, state.carries), state.variables)
            return None if remaining is None else remaining - 1, state

        start = None if max_iterations is None else np.int32(max_iterations), self._initial_state
        if outer.settings.is_differentiable and self._trip_count is not None:
            # JAX differentiates only loops of a fixed length.
            _, final = lax.fori_loop(
                0, self._trip_count, lambda _, s: lax.cond(should_continue(s), iterate, lambda same: same, s), start
            )
        else:
            _, final = lax.while_loop(should_continue, iterate, start)
        self._checks.replay(outer, final.checks)
        carries = _unflatten_each(self._structures, final.carries)
        last_condition = self._trace_condition(carries, final.variables)
        for check in last_condition.effects:
            outer.check(check.is_skipped, check.action, check.arguments, check.op)
        outer.variables.update(zip(self._variables, final.variables))
        for output, value in zip(loop.outputs, carries):
            outer.values[output] = value
        return last_condition.values[loop.predicate]


def _trace_while(loop: While, outer: Tracer) -> None:
    values, settings = outer.values, outer.settings
    initial_values = [values[carry.initial] for carry in loop.carries]
    if any(value is None for value in initial_values):
        mark_absent(loop, values)
        return
    settings.observer.observe_shapes(loop, [values[value] for value in loop.inputs], values)
    trip_count = settings.requirements.analyze_loop(loop).bounds.get_trip_count_bound(values)
    if trip_count is None:  # A gradient's loop goes back over the tapes of a loop that was bounded.
        invariants = (values[value] for value in loop.invariants)
        trip_count = min((v.capacity for v in invariants if isinstance(v, TensorList) and v.kind.tape), default=None)

    def check_duration(iteration_work: float) -> None:
        is_short = trip_count is not None and policy.should_inline_loop(
            trip_count, iteration_work, settings.is_accelerator
        )
        if not (is_short or settings.is_differentiable):
            raise Untraceable("the loop may run too long without a check for Ctrl-C")

    check_duration(0)
    trace = _WhileTrace(loop, outer, initial_values, trip_count)
    check_duration(trace.iteration_work)
    trace.emit_loop()
    outer.work += trace.iteration_work * (trip_count or 0)


def _trace_chunk(chunk: LoopChunk, outer: Tracer) -> None:
    current_values = [outer.values[carry.current] for carry in chunk.loop.carries]
    trace = _WhileTrace(chunk.loop, outer, current_values, chunk.capacity)
    max_iterations = policy.choose_chunk_iterations(trace.iteration_work, outer.settings.is_accelerator)
    outer.values[chunk.outputs[-1]] = trace.emit_loop(max_iterations)


def _create_input_reader(outer: Tracer, scan_input: ScanInput) -> Callable[[Array], Array]:
    """Return a function from the repeat's index to the value of an input from outside the Scan."""
    values = [outer.values[value] for value in scan_input.values]
    first = values[0]
    if all(
        v is first or (is_concrete(v) and is_concrete(first) and StaticValue(v) == StaticValue(first)) for v in values
    ):
        return lambda _: first
    if any(v is None or isinstance(v, TensorList) or v.dtype.hasobject or v.shape != first.shape for v in values):
        raise Untraceable("an input differs in shape between repeats")
    return outer.rows.create_reader(values)


def _trace_scan(scan: Scan, outer: Tracer) -> None:
    # An input without a lag is defined earlier in its own repeat.
    inputs = dict.fromkeys(item for items in scan.repeat_inputs for item in items if item.lag)
    readers = {item: _create_input_reader(outer, item) for item in inputs if item.source is None}
    carried = {item: item.source for item in inputs if item.source is not None}
    initial_windows = [[outer.values[value] for value in item.values[: item.lag]] for item in carried]
    if not all(hasattr(v, "astype") and not v.dtype.hasobject for window in initial_windows for v in window):
        raise Untraceable("a carried value is no array")
    copies = list(zip(*scan.repeats))
    generators = [[copy.op for copy in group] for group in copies if group[0].traits.writes]
    live_out = set(scan.outputs)
    exports = [
        ids for group in copies for ids in zip(*(copy.outputs for copy in group)) if not live_out.isdisjoint(ids)
    ]
    export_structures: list[Structure] = []
    checks, repeat_work = _BlockChecks(), [0.0]

    def trace_repeat(windows: list[Leaves], row: tuple[Array, Leaves]) -> tuple[list[Leaves], _LoopState]:
        index, generator_states = row
        tracer = outer.create_nested({ops[0]: s for ops, s in zip(generators, generator_states)}, outer.concrete_values)
        current = {item: read(index) for item, read in readers.items()}
        current.update(zip(carried, (window[0] for window in windows)))
        for instruction, items in zip(scan.repeats[0], scan.repeat_inputs):
            # Two inputs may share a value in the first repeat only, so each instruction gets its own again.
            lagged = {item for item in items if item.lag}
            if len({item.values[0] for item in lagged}) < len(lagged):
                raise Untraceable("inputs that differ share a value in the first repeat")
            for item in lagged:
                tracer.values[item.values[0]] = current[item]
            tracer.execute([instruction])
        shifted = [[*window[1:], tracer.values[source]] for window, source in zip(windows, carried.values())]
        if any(getattr(new[-1], "shape", None) != value.shape for new, old in zip(shifted, windows) for value in old):
            raise Untraceable("a carried value changes shape")
        export_structures[:], exported = _flatten_each((tracer.values[ids[0]] for ids in exports), keep_concrete=True)
        repeat_work[0] = tracer.work
        return shifted, _LoopState(exported, [tracer.variables[ops[0]] for ops in generators], checks.collect(tracer))

    indices = np.arange(len(scan.repeats), dtype=np.uint32)
    generator_states = [jnp.stack([outer.variables[op] for op in ops]) for ops in generators]
    _, stacked = lax.scan(trace_repeat, initial_windows, (indices, generator_states))
    for ids, structure, stacks in zip(exports, export_structures, stacked.carries):
        for index, value in enumerate(ids):
            if value in live_out:
                outer.values[value] = unflatten(structure, (outer.rows.take_row(stack, index) for stack in stacks))
    for ops, stack in zip(generators, stacked.variables):
        outer.variables.update(zip(ops, stack))
    checks.replay(outer, stacked.checks, is_stacked=True)
    outer.work += repeat_work[0] * len(scan.repeats)
