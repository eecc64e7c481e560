"""The instructions through which a Program uses shared variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tf1compat.graph.nodes import Operation
from tf1compat.runtime.cluster.replica import Replica
from tf1compat.runtime.interpreter import HostInstruction, Interpreter, bind_instructions
from tf1compat.runtime.ir.instructions import Instruction, Traits


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Exchange(HostInstruction):
    """It counts as a write of `variables`, so that no access to them moves across it."""

    variables: tuple[Operation, ...]
    replica: Replica

    def derive_traits(self) -> Traits:
        variables = tuple(dict.fromkeys(self.variables))
        return Traits(host_only=True, manages_lock=True, reads=variables, writes=variables)


class Refresh(_Exchange):
    """Brings the replica up to date before anything reads it. Its output is the position in the journal."""

    def run(self, interpreter: Interpreter) -> None:
        interpreter.values[self.outputs[0]] = np.int64(self.replica.refresh(interpreter.run))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Send(_Exchange):
    serialized_update: bytes

    def gather_arrays(self, interpreter: Interpreter) -> list[np.ndarray]:
        inputs = (np.asarray(interpreter.values[value]) for value in self.inputs)
        return [*inputs, np.frombuffer(self.serialized_update, np.uint8)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Publish(_Send):
    """Replaces instructions that write shared variables: it sends them, serialized, with their inputs."""

    is_training_step: bool  # Workers take turns at these.

    def run(self, interpreter: Interpreter) -> None:
        self.replica.update(interpreter.run, self.gather_arrays(interpreter), self.is_training_step)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Contribute(_Send):
    """Replaces a synchronous optimizer's update. Its first input is the output of `Refresh`."""

    settings: Mapping[str, Any]  # keyword arguments of `Replica.contribute`

    def run(self, interpreter: Interpreter) -> None:
        position, *arrays = self.gather_arrays(interpreter)
        # They may outlive this run, and the caller may edit a fed array after it.
        copies = [array.copy() for array in arrays]
        self.replica.contribute(interpreter.run, copies, based_on=int(position), **self.settings)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Exclusive(_Exchange):
    """Runs an instruction that cannot be serialized, such as a loop, while no other task writes."""

    instruction: Instruction
    written_names: tuple[str, ...]

    def run(self, interpreter: Interpreter) -> None:
        with self.replica.alone(interpreter.run, self.written_names):
            interpreter.execute(bind_instructions([self.instruction], self.outputs))
