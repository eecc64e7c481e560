"""Traces instructions into JAX, collecting their checks and side effects for after the executable has run."""

import contextlib
import functools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from tf1compat.graph.nodes import Operation
from tf1compat.graph.shapes import element_count
from tf1compat.kernels.backend import Array, Untraceable, is_concrete, jax, jnp, lax, tracing
from tf1compat.kernels.core.tensor_lists import TensorList, flatten, unflatten
from tf1compat.runtime import policy
from tf1compat.runtime.devices import matmul_precision
from tf1compat.runtime.ir.instructions import (
    Barrier,
    BranchOutput,
    Call,
    ControlJoin,
    Instruction,
    Merge,
    ReadVariable,
    Scan,
    UpdateVariable,
    ValueId,
)
from tf1compat.runtime.ir.program import Values
from tf1compat.runtime.kernel_calls import BoundKernel, BoundUpdate, ShapeObserver, count_flops, mark_absent
from tf1compat.runtime.passes.trace_requirements import TraceRequirements
from tf1compat.runtime.state import make_uninitialized_error
from tf1compat.runtime.xla.stacked_rows import StackedRows

type Flag = Array  # True, False, or a traced boolean scalar


class TraceFailure(Exception):
    """`instruction` could not be traced while `traced_predicates`, of its guards, were not concrete."""

    def __init__(self, instruction: Instruction, traced_predicates: Sequence[ValueId], cause: Exception) -> None:
        super().__init__(f"{instruction.op.type} '{instruction.op.name}': {cause}")
        self.instruction, self.traced_predicates, self.cause = instruction, traced_predicates, cause


class Effect(NamedTuple):
    """The host calls `action(*arguments)` after the executable has run, unless `is_skipped`."""

    op: Operation
    is_skipped: Flag
    action: Callable[..., None]
    arguments: Sequence[Array]
    is_check: bool  # The action raises the error of a failed check.


class TraceSettings(NamedTuple):
    """What all the tracers of one trace share."""

    requirements: TraceRequirements
    observer: ShapeObserver
    is_accelerator: bool = False
    is_differentiable: bool = False  # JAX may differentiate the result, as it may for `to_jax`.


def logical_and(a: Flag, b: Flag) -> Flag:
    return b if a is True else a if b is True else jnp.logical_and(a, b)


def _create_stand_in(value: Array) -> Array:
    """Return a NumPy array that takes no memory in place of a traced one."""
    return np.broadcast_to(np.zeros((), value.dtype), value.shape) if isinstance(value, jax.core.Tracer) else value


def _select(flag: Flag, on_true: Array, on_false: Array) -> Array:
    if on_true is on_false or (is_concrete(on_true) and is_concrete(on_false) and np.array_equal(on_true, on_false)):
        return on_true
    if isinstance(on_true, TensorList) and isinstance(on_false, TensorList):
        lists = on_true.flushed(), on_false.flushed()
        filled = lists[1] if lists[0].buffers is None else lists[0]
        zeros = filled.buffers and [jnp.zeros_like(buffer) for buffer in filled.buffers]
        on_true, on_false = (
            item.replace(structure=filled.structure, buffers=zeros) if item.buffers is None else item for item in lists
        )
    true_leaves: list[Array] = []
    false_leaves: list[Array] = []
    structure = flatten(on_true, true_leaves)
    if structure != flatten(on_false, false_leaves) or any(
        a.shape != b.shape for a, b in zip(true_leaves, false_leaves)
    ):
        raise Untraceable("the branches of a cond differ in shape")
    return unflatten(structure, (jnp.where(flag, a, b) for a, b in zip(true_leaves, false_leaves)))


class Tracer:
    """The state of the trace of one block. Nothing may raise inside an executable: its donated variables would be lost.

    It traces straight-line instructions. `control_flow.ProgramTracer` adds those with blocks.
    """

    def __init__(
        self,
        values: Values,
        variables: dict[Operation, Array],
        concrete_values: Collection[ValueId],
        settings: TraceSettings,
    ) -> None:
        self.values, self.variables, self.settings = values, variables, settings
        self.concrete_values = concrete_values  # folded whatever their size, since an instruction needs them
        self.effects: list[Effect] = []
        self.work = 0.0  # of the instructions traced so far, in floating-point operations
        self._checks_passed: Flag = True
        self._current: Instruction
        # Kernels reach these two through `backend.tracing.effects`.
        self.rows = StackedRows()
        self.bounds: dict[int, int] = {}  # by the id of a loop's traced counter: the value that it stays below

    def create_nested(self, variables: dict[Operation, Array], concrete_values: Collection[ValueId]) -> Self:
        """Return a tracer for a block that sees this one's values, with some `variables` replaced."""
        return type(self)(list(self.values), self.variables | variables, concrete_values, self.settings)

    def _is_never_taken(self, guard: Iterable[tuple[ValueId, bool]]) -> bool:
        predicates = ((self.values[predicate], side) for predicate, side in guard)
        return any(value is None or (is_concrete(value) and bool(value) is not side) for value, side in predicates)

    def _evaluate_guard(self, guard: Sequence[tuple[ValueId, bool]]) -> Flag:
        if self._is_never_taken(guard):
            return False
        traced = (
            (self.values[value].reshape(()), side) for value, side in guard if not is_concrete(self.values[value])
        )
        return functools.reduce(logical_and, (flag if side else ~flag for flag, side in traced), True)

    def is_write_enabled(self) -> Flag:
        """Return whether the current instruction's branch is taken and no check has failed before it."""
        return logical_and(self._checks_passed, self._evaluate_guard(self._current.guard))

    def check(
        self, is_ok: Flag, fail: Callable[..., None], arguments: Sequence[Array], op: Operation | None = None
    ) -> None:
        """Record a check: see `backend.check_condition`."""
        is_taken = self._evaluate_guard(self._current.guard)
        is_ok = is_ok if is_taken is True else is_ok | ~is_taken
        self.effects.append(Effect(op or self._current.op, is_ok, fail, arguments, is_check=True))
        self._checks_passed = logical_and(self._checks_passed, is_ok)

    def defer(self, action: Callable[..., None], arguments: Sequence[Array]) -> None:
        """Record a side effect: see `backend.defer_effect`."""
        is_taken = self._evaluate_guard(self._current.guard)
        is_skipped = np.False_ if is_taken is True else ~is_taken
        self.effects.append(Effect(self._current.op, is_skipped, action, arguments, is_check=False))

    def flatten_effects(self, leaves: list[Array]) -> list[Effect]:
        """Append the effects' traced arguments to `leaves`, and return the effects with structures in their place."""
        return [
            effect._replace(
                is_skipped=None, arguments=[flatten(v, leaves, keep_concrete=True) for v in effect.arguments]
            )
            for effect in self.effects
        ]

    @contextlib.contextmanager
    def _collect_effects(self) -> Iterator[None]:
        outer, tracing.effects = tracing.effects, self
        try:
            with jax.default_matmul_precision(matmul_precision()):
                yield
        finally:
            tracing.effects = outer

    def execute(self, instructions: Iterable[Instruction]) -> None:
        """Trace each instruction. A branch whose predicate is not concrete is traced too, with its effects masked."""
        with self._collect_effects():
            for instruction in instructions:
                self._current = instruction
                try:
                    if instruction.guard and self._is_never_taken(instruction.guard):
                        mark_absent(instruction, self.values)
                    else:
                        self.trace_instruction(instruction)
                except Exception as error:
                    if isinstance(error, TraceFailure) and isinstance(instruction, Scan):
                        raise  # The fallback needs the instruction that was there before rerolling.
                    predicates = {value: self.values[value] for value in instruction.predicates}
                    traced = [value for value, flag in predicates.items() if flag is not None and not is_concrete(flag)]
                    raise TraceFailure(instruction, traced, error) from error

    def trace_instruction(self, instruction: Instruction) -> None:
        values = self.values
        match instruction:
            case Call():
                self._trace_call(instruction)
            case UpdateVariable():
                self._trace_update(instruction)
            case ReadVariable():
                values[instruction.outputs[0]] = value = self.variables.get(instruction.op)
                if value is None and not instruction.allows_uninitialized:
                    raise make_uninitialized_error(instruction.op)
            case Merge():
                self._trace_merge(instruction)
            case BranchOutput():
                values[instruction.outputs[0]] = values[instruction.inputs[0]]
            case Barrier():
                matrices = [
                    v for v in instruction.inputs if isinstance(values[v], jax.core.Tracer) and values[v].ndim > 1
                ]
                for value, array in zip(matrices, lax.optimization_barrier([values[v] for v in matrices])):
                    values[value] = array
            case ControlJoin():
                pass
            case _:
                raise Untraceable(f"{instruction} runs only on the host")

    def _check_static_values(self, instruction: Instruction) -> None:
        if not all(is_concrete(self.values[v]) for v in self.settings.requirements.get_static_values(instruction)):
            raise Untraceable("a shape or axis is computed from values")

    def _trace_call(self, call: Call) -> None:
        values, kernel = self.values, BoundKernel(call)
        if (arguments := kernel.gather_arguments(values)) is None:
            return
        self._check_static_values(call)
        self.settings.observer.observe_shapes(call, arguments, values)
        if not self._fold_call(call, kernel, arguments):
            kernel.store_results(values, kernel.function(jnp, *arguments))
            output_size = sum(math.prod(getattr(values[output], "shape", ())) for output in call.outputs)
            self.work += policy.estimate_work(count_flops(call, arguments), output_size)

    def _fold_call(self, call: Call, kernel: BoundKernel, arguments: Sequence[Array]) -> bool:
        """Compute a call on NumPy if its inputs are known and its results are small or needed, and say if that held."""
        traits = call.traits
        if not traits.is_pure or not all(
            is_concrete(argument) or value in traits.shape_only_inputs
            for value, argument in zip(call.inputs, arguments)
        ):
            return False
        is_taped_shape = traits.uses_tensor_lists and len(traits.shape_only_inputs) == len(call.inputs) == 1
        is_required = is_taped_shape or any(output in self.concrete_values for output in call.outputs)
        if not (is_required or all(policy.should_fold(element_count(t.static_shape) or 0) for t in call.op.outputs)):
            return False
        kernel.store_results(self.values, kernel.function(np, *map(_create_stand_in, arguments)))
        results = (self.values[output] for output in call.outputs)
        return is_required or all(is_concrete(result) and policy.should_fold(np.size(result)) for result in results)

    def _trace_update(self, update: UpdateVariable) -> None:
        kernel = BoundUpdate(update)
        if kernel.gather_arguments(self.values) is None:
            return
        self._check_static_values(update)
        keywords = {"write_enabled": self.is_write_enabled()} if update.is_sparse else {}

        def apply_update(observer: ShapeObserver | None) -> dict[Operation, Array]:
            return kernel.apply_update(
                lambda arguments: kernel.function(jnp, *arguments, **keywords),
                self.values,
                self.variables.get,
                observer,
            )

        with jax.enable_x64(update.has_private_state or jax.config.jax_enable_x64):  # Generators count in 64 bits.
            written = apply_update(self.settings.observer)
        if len(written) > 1 and policy.is_large_update(update):
            # The variable is updated before its slots: side by side, XLA would copy each slot that both read.
            variable = update.variables[0]
            old = self.variables[variable]
            self._write_variables(update, {variable: written[variable]})
            new, *slots = lax.optimization_barrier([self.variables[item] for item in update.variables])
            self.variables.update(zip(update.variables, [old, *slots]))
            written = apply_update(None)
            self.variables[variable] = new
            del written[variable]
        self._write_variables(update, written)

    def _write_variables(self, update: UpdateVariable, written: dict[Operation, Array]) -> None:
        if update.is_sparse:
            is_enabled = True
        else:
            is_enabled = self._evaluate_guard(update.guard) if update.has_private_state else self.is_write_enabled()
        for variable, new in written.items():
            old = self.variables.get(variable)
            if is_enabled is not True and (old is None or old.shape != new.shape):
                raise Untraceable("a variable that may not be written changes shape")
            self.variables[variable] = new if is_enabled is True else jnp.where(is_enabled, new, old)

    def _trace_merge(self, merge: Merge) -> None:
        branches = [
            (self._evaluate_guard([part for part in guard if part not in merge.guard]), self.values[value], np.int32(i))
            for i, (value, guard) in enumerate(zip(merge.inputs, merge.input_guards))
            if self.values[value] is not None and not self._is_never_taken(guard)
        ]
        branches.sort(key=lambda branch: branch[0] is True)
        _, result, result_index = branches.pop() if branches else (None, None, None)
        for is_taken, value, index in branches:
            result, result_index = _select(is_taken, value, result), jnp.where(is_taken, index, result_index)
        self.values[merge.outputs[0]], self.values[merge.outputs[1]] = result, result_index
