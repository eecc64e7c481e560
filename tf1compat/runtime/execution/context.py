"""What the executors of one plan share."""

import abc
from collections.abc import Sequence
from typing import Protocol

from tf1compat.runtime.devices import Devices
from tf1compat.runtime.execution.profile import Profile
from tf1compat.runtime.ir.editor import Pass
from tf1compat.runtime.ir.instructions import Instruction
from tf1compat.runtime.ir.program import Program, Values
from tf1compat.runtime.passes.partitioning import PartitionedProgram, partition_program
from tf1compat.runtime.passes.trace_requirements import TraceRequirements
from tf1compat.runtime.policy import RegionKind
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.statistics import Statistics


class Executor(Protocol):
    def run(self, values: Values, run: RunContext) -> None:
        """Define a Program's outputs in `values`, from its inputs there."""


class PlanContext(Profile, abc.ABC):
    """The profile, constraints and settings of a plan. It is the interpreter's `ExecutionServices`.

    Executors nest: a region has loops and fallbacks, which have regions. They create each other through this class.
    """

    def __init__(
        self, program: Program, devices: Devices, statistics: Statistics, executable_passes: Sequence[Pass]
    ) -> None:
        super().__init__()
        self.devices, self.statistics, self.executable_passes = devices, statistics, executable_passes
        # Values then stay on their devices between regions.
        self.is_multi_device = bool(devices.batch_devices) or any(item.device for item in program.instructions)
        self.requirements = TraceRequirements(program.table)  # replaced after each failed trace

    @abc.abstractmethod
    def create_executor(self, stages: PartitionedProgram, fallback_count: int = 0) -> Executor:
        """`fallback_count` is the number of failed traces that led to these partitions."""

    @abc.abstractmethod
    def run_delegated(self, instruction: Instruction, values: Values, run: RunContext) -> None:
        """Run a loop, or an instruction that has no NumPy form."""

    def prepare_program(self, program: Program, kind: RegionKind, fallback_count: int = 0) -> Executor:
        """Partition `program` under the current constraints, and return its executor."""
        return self.create_executor(partition_program(program, self.requirements, kind), fallback_count)
