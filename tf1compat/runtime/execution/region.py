"""Runs a region: on the interpreter while it is cold, and as one executable per input signature once that pays."""

import functools
import threading
from collections.abc import Iterable, Sequence

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import Array, Untraceable, is_device_array
from tf1compat.kernels.core.tensor_lists import ARRAY, Structure, TensorList, flatten
from tf1compat.kernels.floating_point import kernel_floating_point
from tf1compat.kernels.invocation import ARGUMENT_ERRORS, convert_to_op_error
from tf1compat.runtime import policy, process
from tf1compat.runtime.devices import get_platform
from tf1compat.runtime.execution.context import Executor, PlanContext
from tf1compat.runtime.execution.fallback import handle_trace_error
from tf1compat.runtime.execution.profile import BoundedCache, RegionProfile, summarize_cost
from tf1compat.runtime.interpreter import BoundInstruction, Interpreter, bind_instructions
from tf1compat.runtime.ir.analysis import add_variable_reads
from tf1compat.runtime.ir.instructions import Instruction, ValueId
from tf1compat.runtime.ir.program import Program, Values
from tf1compat.runtime.passes.partitioning import PartitionedProgram, RegionPartition, partition_program
from tf1compat.runtime.policy import RegionKind, Tier
from tf1compat.runtime.state import RunContext, VariableStore
from tf1compat.runtime.xla.executable import Executable
from tf1compat.runtime.xla.traced_function import TracedFunction
from tf1compat.runtime.xla.tracer import TraceFailure, TraceSettings

# The structure of each input, or None if all are plain arrays; and the shapes of their arrays.
type Signature = tuple[tuple[Structure, ...] | None, tuple[tuple[int, ...], ...]]


def move_to_host(values: Values, ids: Iterable[ValueId]) -> None:
    for value in ids:
        if is_device_array(values[value]):
            values[value] = np.asarray(values[value])


class Region:
    """The executor of a RegionPartition."""

    def __init__(self, partition: RegionPartition, context: PlanContext, fallback_count: int = 0) -> None:
        self.program, self._kind, self._concrete_values = partition
        self._context, self._fallback_count = context, fallback_count
        self._requirements = context.requirements  # those under which it was partitioned
        instructions = self.program.instructions
        self._concrete_inputs = self._concrete_values.intersection(self.program.inputs)
        self._variables = list(dict.fromkeys(variable for item in instructions for variable in item.traits.reads))
        self._source_cost = summarize_cost(instructions)
        self._is_expensive_read = self._source_cost.is_expensive and not self._source_cost.writes_variables
        self.profiles: BoundedCache[Signature | None, RegionProfile] = BoundedCache(
            policy.THRESHOLDS.max_cached_signatures, lambda profile: profile.run_count
        )
        self._compile_count = 0
        self._compile_lock = threading.RLock()
        self._fallback: Executor | None = None  # replaces this region after a failed trace
        self._pieces: Executor | None = None  # runs the infrequent signatures of a region with dynamic shapes
        self._has_tried_split = False
        self._last_interpreted: RegionProfile | None = None
        self._consecutive_run_count = 0  # of that signature, on NumPy

    @functools.cached_property
    def _is_on_accelerator(self) -> bool:
        return get_platform(self.program.instructions[0].device) != "cpu"

    @functools.cached_property
    def _bound_instructions(self) -> list[BoundInstruction]:
        return bind_instructions(self.program.instructions, self.program.outputs)

    @functools.cached_property
    def optimized_program(self) -> Program:
        """The program as it is traced."""
        return functools.reduce(lambda program, apply: apply(program), self._context.executable_passes, self.program)

    @functools.cached_property
    def _optimized_cost(self) -> policy.RegionCost:
        return self._source_cost._replace(compile_cost=policy.get_compile_cost(self.optimized_program.instructions))

    def run(self, values: Values, run: RunContext) -> None:
        if started := self.start(values, run):
            started[0].finish(started[1], values)

    def start(self, values: Values, run: RunContext) -> tuple[Executable, Sequence[Array]] | None:
        """Begin to run. If an executable is now running, return it with the results to pass to its `finish`."""
        if self._fallback:
            self._fallback.run(values, run)
            return None
        if self._context.is_multi_device:
            move_to_host(values, self._concrete_inputs)
        try:
            signature, arrays = self._compute_signature(values)
        except Untraceable:
            self._interpret(values, run, self.profiles.get(None) or self.profiles.add(None, RegionProfile()))
            return None
        profile = self.profiles.get(signature) or self.profiles.add(signature, RegionProfile())
        store = run.state.variables
        if (
            profile.latest_executable or self._choose_tier(profile, arrays, store) is Tier.COMPILED
        ) and self._can_use_xla():
            if started := self._start_executable(profile, signature, arrays, store):
                profile.run_count += 1
                return started
            if self._fallback:
                return self.start(values, run)
        self._interpret(values, run, profile)
        if profile.unexpected_failure and policy.get_forced_tier() is Tier.COMPILED:
            raise profile.unexpected_failure  # The interpreter accepted the inputs, so a kernel's JAX form is at fault.
        return None

    def _compute_signature(self, values: Values) -> tuple[Signature, list[Array]]:
        """Return the signature of the inputs, and the arrays that an executable takes for them."""
        inputs = [values[value] for value in self.program.inputs]
        if not self._concrete_inputs:
            shapes = tuple([item.shape for item in inputs if type(item) is np.ndarray and not item.dtype.hasobject])
            if len(shapes) == len(inputs):
                return (None, shapes), inputs
        may_stack = self._kind in policy.STEP_KINDS or self._kind is RegionKind.SINGLE_INSTRUCTION
        if not may_stack and any(isinstance(item, TensorList) and (item.table or item.writes) for item in inputs):
            raise Untraceable("stacking a tensor list in each iteration would take quadratic time")
        arrays: list[Array] = []
        concrete = self._concrete_inputs
        structures = tuple(
            [flatten(item, arrays, value in concrete) for value, item in zip(self.program.inputs, inputs)]
        )
        has_only_arrays = all(structure is ARRAY for structure in structures)
        return (None if has_only_arrays else structures, tuple([array.shape for array in arrays])), arrays

    def _choose_tier(self, profile: RegionProfile, arrays: Sequence[Array], store: VariableStore) -> Tier:
        if profile.is_untraceable:
            return Tier.NUMPY
        accelerator_elements = 0
        if self._source_cost.is_expensive and self._is_on_accelerator:
            variables = (store.arrays.get(variable) for variable in self._variables)
            accelerator_elements = sum(getattr(array, "size", 0) for array in (*arrays, *variables))
        summary = policy.RegionSummary(
            profile.run_count,
            profile.saved_microseconds,
            len(self.profiles),
            self._compile_count,
            self._fallback_count,
            accelerator_elements,
        )
        # A region that runs only once never pays for the executable's passes.
        cost = self._optimized_cost if profile.run_count else self._source_cost
        return policy.choose_tier(summary, cost, self._kind, process.state.has_compiled)

    def _should_return_to_executable(self, profile: RegionProfile, store: VariableStore) -> bool:
        if self._is_on_accelerator or self._kind not in policy.STEP_KINDS or not profile.saved_microseconds:
            return True
        arrays = map(store.arrays.get, self._variables)
        run_count = self._consecutive_run_count if profile is self._last_interpreted else 0
        host_sizes = (array.size for array in arrays if isinstance(array, np.ndarray))
        if not policy.should_return_to_executable(host_sizes, run_count * profile.saved_microseconds):
            return False
        self._last_interpreted = None
        return True

    def _can_use_xla(self) -> bool:
        if not process.state.is_xla_usable and self._kind is RegionKind.SINGLE_INSTRUCTION:
            op = self.program.instructions[0].op
            message = (
                f"{op.type} needs XLA, which cannot run in a process that was forked after a step was compiled. "
                "Fork earlier, or call multiprocessing.set_start_method('spawn')."
            )
            raise errors.FailedPreconditionError(None, op, message)
        return process.state.is_xla_usable

    def _start_executable(
        self, profile: RegionProfile, signature: Signature, arrays: Sequence[Array], store: VariableStore
    ) -> tuple[Executable, Sequence[Array]] | None:
        """Call the executable for the variables' current shapes. Neither a compile nor a long read holds the lock."""
        while True:
            with store.lock:
                executable = profile.latest_executable
                if executable is None or executable.store_version != store.version:
                    if executable and not self._should_return_to_executable(profile, store):
                        return None
                    shapes = tuple([getattr(store.read(variable), "shape", None) for variable in self._variables])
                    if executable := profile.executables.get(shapes):
                        profile.latest_executable = executable
                        executable.transfer_variables(store)
                if executable is None:
                    variables = {variable: store.read(variable) for variable in self._variables}
                elif profile.is_long_read:
                    snapshot = executable.snapshot_variables(store)
                    break
                else:
                    return executable, executable.start(store, arrays)
            with self._compile_lock:
                if shapes not in profile.executables:
                    if self._fallback or not (executable := self._compile(profile, signature, arrays, variables)):
                        return None
                    profile.executables[shapes] = executable
            del variables  # so that each host array is freed as soon as it has been copied
        return executable, executable.start_on_snapshot(snapshot, arrays)

    def _compile(
        self, profile: RegionProfile, signature: Signature, arrays: Sequence[Array], variables: dict[Operation, Array]
    ) -> Executable | None:
        context, instructions = self._context, self.program.instructions
        device, structures = instructions[0].device, signature[0] or [ARRAY] * len(self.program.inputs)
        try:
            with context.statistics.time_compile():
                process.start_jax()
                process.state.has_compiled = True
                settings = TraceSettings(self._requirements, context, self._is_on_accelerator)
                function = TracedFunction(
                    self.optimized_program, self._concrete_values, structures, arrays, variables, settings
                )
                executable = Executable(function, device, context.devices, context.is_multi_device)
        except TraceFailure as failure:
            self._handle_failure(profile, failure)
            return None
        except Untraceable as reason:
            self._handle_failure(profile, TraceFailure(instructions[-1], (), reason))
            return None
        self._compile_count += 1
        context.statistics.count_compile(
            "from the cache" if executable.is_from_disk else self._describe_cause(signature)
        )
        return executable

    def _describe_cause(self, signature: Signature) -> str:
        compiled_shapes = [key[1] for key, profile in self.profiles.copy().items() if key and profile.latest_executable]
        if not compiled_shapes:
            return "first"
        return "new static value" if signature[1] in compiled_shapes else "new shape"

    def _handle_failure(self, profile: RegionProfile, failure: TraceFailure) -> None:
        """Install a fallback under stricter constraints, or leave this signature to the interpreter."""
        context, cause = self._context, failure.cause
        if self._kind is RegionKind.SINGLE_INSTRUCTION:
            if isinstance(cause, (errors.OpError, *ARGUMENT_ERRORS)) and not failure.instruction.blocks:
                raise convert_to_op_error(cause, failure.instruction.op) from None
            raise failure
        if isinstance(cause, Untraceable | TraceFailure) or failure.traced_predicates:
            if policy.may_fall_back(self._fallback_count):
                context.requirements = handle_trace_error(context.requirements, failure, self.program.instructions)
                kind = RegionKind.TOP_LEVEL if self._kind in policy.STEP_KINDS else self._kind
                self._fallback = context.prepare_program(self.program, kind, self._fallback_count + 1)
                return
        elif isinstance(cause, errors.OpError):
            return  # The interpreter will raise it, after the instructions that precede it.
        elif policy.get_forced_tier() and not isinstance(cause, ValueError):
            profile.unexpected_failure = failure
        context.statistics.uncompiled.add(str(failure))
        profile.is_untraceable = True

    def _interpret(self, values: Values, run: RunContext, profile: RegionProfile) -> None:
        profile.run_count += 1
        self._consecutive_run_count = self._consecutive_run_count + 1 if profile is self._last_interpreted else 1
        self._last_interpreted = profile
        if self._context.is_multi_device:
            move_to_host(values, self.program.inputs)
        if not self._has_tried_split and policy.should_split_region(len(self.profiles), self._kind):
            self._has_tried_split, self._pieces = True, self._split_dynamic_instructions()
        saved_before = run.saved_microseconds
        if self._pieces:
            self._pieces.run(values, run)
            profile.saved_microseconds = run.saved_microseconds - saved_before
            return
        interpreter = Interpreter(values, run, self._context, profile.run_count == 1)
        with kernel_floating_point():
            if self._variables and self._is_expensive_read:
                interpreter.snapshot_variables(self._variables)
                interpreter.execute(self._bound_instructions)
            elif self._variables:
                with run.state.variables.lock:
                    interpreter.execute(self._bound_instructions)
            else:
                interpreter.execute(self._bound_instructions)
        if interpreter.is_profiling:
            profile.saved_microseconds = run.saved_microseconds - saved_before
            may_snapshot = self._is_expensive_read and not (self._context.is_multi_device or self._is_on_accelerator)
            profile.is_long_read = may_snapshot and policy.is_long_run(profile.saved_microseconds)
        run.saved_microseconds = saved_before + profile.saved_microseconds

    def _split_dynamic_instructions(self) -> Executor | None:
        """Separate the instructions whose shapes change from the rest, which can then be compiled once."""
        instructions, profiles = self.program.instructions, self._context.instructions
        dynamic = {instruction for instruction in instructions if profiles[instruction.id].has_dynamic_shapes}
        if not dynamic:
            return None
        for stage in self._partition_around(dynamic):
            for piece in stage if isinstance(stage, list) else ():
                members = piece.program.instructions
                saving = sum(profiles[member.id].saved_microseconds for member in members)
                if not policy.is_worth_a_piece(saving, any(member.traits.jax_only for member in members)):
                    dynamic.update(members)
        if not any(item.traits.is_computation for item in instructions if item not in dynamic):
            return None
        return self._context.create_executor(self._partition_around(dynamic))

    def _partition_around(self, dynamic: set[Instruction]) -> PartitionedProgram:
        dynamic = add_variable_reads(dynamic, self.program.instructions)
        return partition_program(self.program, self._context.requirements, RegionKind.STATIC_SHAPE_PIECE, dynamic)


def create_single_instruction_region(
    program: Program, static_values: Iterable[ValueId], context: PlanContext
) -> Region:
    """Return a region that is always compiled, specialized on `static_values`."""
    return Region(RegionPartition(program, RegionKind.SINGLE_INSTRUCTION, frozenset(static_values)), context)
