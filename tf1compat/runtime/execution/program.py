"""Runs the stages of a partitioned Program in turn."""

from collections.abc import Sequence

import numpy as np

from tf1compat.runtime.devices import Devices
from tf1compat.runtime.execution.context import Executor, PlanContext
from tf1compat.runtime.execution.loop import LoopExecutor
from tf1compat.runtime.execution.region import Region, create_single_instruction_region, move_to_host
from tf1compat.runtime.interpreter import Interpreter, bind_instructions
from tf1compat.runtime.ir.editor import Pass
from tf1compat.runtime.ir.instructions import Instruction, While
from tf1compat.runtime.ir.program import Program, Values, extract_program
from tf1compat.runtime.passes.partitioning import HostPartition, PartitionedProgram
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.statistics import Statistics


class HostSegment:
    """The executor of a HostPartition. Its instructions may block, so only those that use variables hold the lock."""

    def __init__(self, program: Program, context: PlanContext) -> None:
        self.program, self._context = program, context
        self._instructions = [
            ((bound,), bool(bound.instruction.traits.reads) and not bound.instruction.traits.manages_lock)
            for bound in bind_instructions(program.instructions, program.outputs)
        ]
        context.statistics.host_ops.update(
            item.op.type
            for item in program.instructions
            if item.traits.is_computation and not item.traits.uses_tensor_lists
        )

    def run(self, values: Values, run: RunContext) -> None:
        interpreter = Interpreter(values, run, self._context, is_profiling=True)
        if self._context.is_multi_device:
            move_to_host(values, self.program.inputs)
        saved_before = run.saved_microseconds
        with np.errstate(all="ignore"):  # Not `kernel_floating_point`: host ops start threads, which would inherit it.
            for block, needs_lock in self._instructions:
                if needs_lock:
                    with run.state.variables.lock:
                        interpreter.execute(block)
                else:
                    interpreter.execute(block)
        run.saved_microseconds = saved_before  # A host op cannot be compiled, so it saves nothing.


class ConcurrentRegions:
    """Regions on different devices, all started before any is waited for."""

    def __init__(self, regions: Sequence[Region]) -> None:
        self.regions = regions

    def run(self, values: Values, run: RunContext) -> None:
        for executable, results in filter(None, [region.start(values, run) for region in self.regions]):
            executable.finish(results, values)


class ProgramExecutor:
    def __init__(self, stages: PartitionedProgram, context: PlanContext, fallback_count: int) -> None:
        self.stages: list[Executor] = []
        for stage in stages:
            if isinstance(stage, HostPartition):
                self.stages.append(HostSegment(stage.program, context))
            else:
                regions = [Region(partition, context, fallback_count) for partition in stage]
                self.stages.append(ConcurrentRegions(regions) if len(regions) > 1 else regions[0])

    def run(self, values: Values, run: RunContext) -> None:
        for stage in self.stages:
            stage.run(values, run)


class ExecutionContext(PlanContext):
    """The PlanContext that knows every kind of executor."""

    def __init__(
        self, program: Program, devices: Devices, statistics: Statistics, executable_passes: Sequence[Pass]
    ) -> None:
        super().__init__(program, devices, statistics, executable_passes)
        self._delegates: dict[Instruction, Executor] = {}

    def create_executor(self, stages: PartitionedProgram, fallback_count: int = 0) -> ProgramExecutor:
        return ProgramExecutor(stages, self, fallback_count)

    def run_delegated(self, instruction: Instruction, values: Values, run: RunContext) -> None:
        if instruction not in self._delegates:
            self._delegates[instruction] = self._create_delegate(instruction)
        self._delegates[instruction].run(values, run)
        if self.is_multi_device:
            move_to_host(values, instruction.outputs)

    def _create_delegate(self, instruction: Instruction) -> Executor:
        if isinstance(instruction, While):
            return LoopExecutor(instruction, self)
        program = extract_program([instruction], self.requirements.table, instruction.outputs)
        static_values = self.requirements.get_static_values(instruction) + instruction.predicates
        return create_single_instruction_region(program, static_values, self)
