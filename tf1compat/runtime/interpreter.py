"""Runs instructions on NumPy values."""

import abc
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import get_keyword_names
from tf1compat.kernels.backend import Array, tracing
from tf1compat.kernels.invocation import ARGUMENT_ERRORS, convert_to_op_error
from tf1compat.runtime.ir.analysis import find_last_uses
from tf1compat.runtime.ir.instructions import (
    BranchOutput,
    Call,
    ControlJoin,
    Guard,
    Instruction,
    Merge,
    ReadVariable,
    UpdateVariable,
    ValueId,
    While,
)
from tf1compat.runtime.ir.program import Values
from tf1compat.runtime.kernel_calls import BoundKernel, BoundUpdate, ShapeObserver, mark_absent
from tf1compat.runtime.state import RunContext, is_unaliased, make_uninitialized_error

type Thunk = Callable[[Interpreter], None]


class ExecutionServices(ShapeObserver, Protocol):
    """What `execution/` supplies to the interpreter."""

    def estimate_saving(self, instruction: Call | UpdateVariable, arrays: Collection[Array], values: Values) -> float:
        """Return what compiling an instruction would save. `arrays` are a call's inputs, or the written variables."""

    def run_delegated(self, instruction: Instruction, values: Values, run: RunContext) -> None:
        """Run a loop, or an instruction that has no NumPy form."""


class HostInstruction(Instruction, abc.ABC):
    """An instruction that a cluster adds to a Program, and that runs itself."""

    @abc.abstractmethod
    def run(self, interpreter: Interpreter) -> None: ...


class BoundInstruction(NamedTuple):
    instruction: Instruction
    guard: Guard
    thunk: Thunk
    dead_values: tuple[ValueId, ...]  # freed after it has run


def evaluate_guard(guard: Guard, values: Values) -> bool:
    """Return whether every branch of `guard` is taken."""
    for predicate, side in guard:
        value = values[predicate]
        if value is None:
            return False
        if value.shape not in ((), (1,)):
            raise ValueError(f"A branch's predicate must be a scalar, but has shape {list(value.shape)}")
        if bool(value) is not side:
            return False
    return True


class Interpreter:
    """The state of one pass over some instructions. The variables that it writes are stored together, by `commit`."""

    __slots__ = ("is_profiling", "pending_writes", "run", "services", "snapshot", "values")

    def __init__(self, values: Values, run: RunContext, services: ExecutionServices, is_profiling: bool) -> None:
        self.values, self.run, self.services = values, run, services
        self.is_profiling = is_profiling  # The shapes may be new: check them, and estimate what compiling would save.
        self.pending_writes: dict[Operation, Array] = {}
        self.snapshot: dict[Operation, Array] | None = None

    def read_variable(self, variable: Operation) -> Array:
        """Return a variable's value as a NumPy array, or None if it is uninitialized."""
        if self.snapshot is not None:
            return self.snapshot[variable]
        value = self.pending_writes.get(variable)
        if value is None:
            value = self.run.state.variables.read(variable)
        return value if value is None or isinstance(value, np.ndarray | np.generic) else np.asarray(value)

    def snapshot_variables(self, variables: Iterable[Operation]) -> None:
        """Read `variables` now, so that instructions which write none can run without the lock."""
        with self.run.state.variables.lock:
            self.snapshot = {variable: self.read_variable(variable) for variable in variables}

    def find_unaliased_buffers(self, variables: Iterable[Operation]) -> set[int]:
        """Return the ids of the variables' arrays to which no value, view or other variable refers."""
        stored = self.run.state.variables.arrays
        holders = ((self.pending_writes if v in self.pending_writes else stored, v) for v in variables)
        return {id(holder[variable]) for holder, variable in holders if is_unaliased(holder, variable)}

    def commit(self) -> None:
        if self.pending_writes:
            self.run.state.variables.commit(self.pending_writes)
            self.pending_writes = {}

    def execute(self, bound_instructions: Iterable[BoundInstruction]) -> None:
        """Run each instruction. The writes before a failing one are kept, as in TF."""
        values = self.values
        try:
            for instruction, guard, thunk, dead_values in bound_instructions:
                if not guard or evaluate_guard(guard, values):
                    thunk(self)
                else:
                    mark_absent(instruction, values)
                for value in dead_values:
                    values[value] = None
        except (errors.OpError, MemoryError, *ARGUMENT_ERRORS) as error:
            self.commit()
            raise convert_to_op_error(error, instruction.op) from None
        self.commit()


def _bind_read(read: ReadVariable) -> Thunk:
    variable, (output,) = read.op, read.outputs

    def run_read(interpreter: Interpreter) -> None:
        interpreter.values[output] = value = interpreter.read_variable(variable)
        if value is None and not read.allows_uninitialized:
            raise make_uninitialized_error(variable)

    return run_read


def _bind_call(call: Call) -> Thunk:
    kernel, needs_context = BoundKernel(call), "run" in get_keyword_names(call.kernel.compute)
    function, is_delegated = kernel.function, call.traits.jax_only

    def run_call(interpreter: Interpreter) -> None:
        values = interpreter.values
        if (arguments := kernel.gather_arguments(values)) is None:
            return
        if interpreter.is_profiling:
            interpreter.services.observe_shapes(call, arguments, values)
        if is_delegated:
            _delegate(call, interpreter)
        elif needs_context:
            kernel.store_results(values, function(np, *arguments, run=interpreter.run))
        else:
            kernel.store_results(values, function(np, *arguments))
        if interpreter.is_profiling:
            interpreter.run.saved_microseconds += interpreter.services.estimate_saving(call, arguments, values)

    return run_call


def _bind_update(update: UpdateVariable) -> Thunk:
    kernel, is_sparse = BoundUpdate(update), update.is_sparse
    needs_context = "run" in get_keyword_names(update.kernel.compute)

    def run_update(interpreter: Interpreter) -> None:
        values, keywords = interpreter.values, dict[str, object]()
        if needs_context:
            keywords["run"] = interpreter.run
        if is_sparse:  # An update of some rows must not copy the variable.
            keywords["write_enabled"] = True
            tracing.mutable_buffers = interpreter.find_unaliased_buffers(update.variables)
        observer = interpreter.services if interpreter.is_profiling else None
        try:
            written = kernel.apply_update(
                lambda arguments: kernel.function(np, *arguments, **keywords),
                values,
                interpreter.read_variable,
                observer,
            )
        finally:
            if is_sparse:
                tracing.mutable_buffers = ()
        interpreter.pending_writes.update(written)
        if observer and written:
            interpreter.run.saved_microseconds += observer.estimate_saving(update, written.values(), values)

    return run_update


def _bind_merge(merge: Merge) -> Thunk:
    branches = [(value, guard, np.int32(i)) for i, (value, guard) in enumerate(zip(merge.inputs, merge.input_guards))]
    output, index_output = merge.outputs

    def run_merge(interpreter: Interpreter) -> None:
        values = interpreter.values
        for value, guard, index in branches:
            if values[value] is not None and evaluate_guard(guard, values):
                values[output], values[index_output] = values[value], index
                return
        mark_absent(merge, values)

    return run_merge


def _bind_copy(copy: BranchOutput) -> Thunk:
    def run_copy(interpreter: Interpreter) -> None:
        interpreter.values[copy.outputs[0]] = interpreter.values[copy.inputs[0]]

    return run_copy


def _delegate(instruction: Instruction, interpreter: Interpreter) -> None:
    interpreter.commit()
    interpreter.services.run_delegated(instruction, interpreter.values, interpreter.run)


def _bind_instruction(instruction: Instruction) -> Thunk:
    match instruction:
        case Call():
            return _bind_call(instruction)
        case ReadVariable():
            return _bind_read(instruction)
        case UpdateVariable() if not instruction.traits.jax_only:
            return _bind_update(instruction)
        case UpdateVariable() | While():
            return lambda interpreter: _delegate(instruction, interpreter)
        case Merge():
            return _bind_merge(instruction)
        case BranchOutput():
            return _bind_copy(instruction)
        case HostInstruction():
            return instruction.run
    raise TypeError(f"{instruction} can only be traced")


def bind_instructions(instructions: Sequence[Instruction], live_out: Collection[ValueId]) -> list[BoundInstruction]:
    """Return a closure for each instruction, so that a run dispatches on no instruction type."""
    return [
        BoundInstruction(instruction, instruction.guard, _bind_instruction(instruction), dead_values)
        for instruction, dead_values in zip(instructions, find_last_uses(instructions, live_out))
        if not isinstance(instruction, ControlJoin)
    ]
