"""Checks the invariants of a Program. Tests call it after every pass."""

from collections.abc import Iterable

from tf1compat.runtime.ir.instructions import Block, Instruction, InstructionId, LoopChunk, Scan, ValueId, While
from tf1compat.runtime.ir.program import Program, walk_instructions


class VerificationError(Exception):
    """A pass produced an invalid Program."""


class _Verifier:
    def __init__(self, program: Program) -> None:
        self._value_count = len(program.table.tensors)
        # Control inputs may also name instructions of the Program from which this one was extracted.
        self._pending: set[InstructionId] = set()
        for instruction in walk_instructions(program.instructions):
            if instruction.id in self._pending:
                raise VerificationError(f"{instruction} has the id of an earlier instruction")
            self._pending.add(instruction.id)

    @staticmethod
    def check_defined(user: Instruction | str, values: Iterable[ValueId], defined: set[ValueId]) -> None:
        if undefined := [value for value in values if value not in defined]:
            raise VerificationError(f"{user} uses %{undefined[0]}, which is not defined before it")

    def _define(self, instruction: Instruction, values: Iterable[ValueId], defined: set[ValueId]) -> None:
        for value in values:
            if not 0 <= value < self._value_count:
                raise VerificationError(f"{instruction} defines %{value}, which is not in the value table")
            if value in defined:
                raise VerificationError(f"{instruction} defines %{value} a second time")
            defined.add(value)

    def _verify_loop(self, loop: While, defined: set[ValueId]) -> None:
        self.verify_block(loop.condition, defined)
        self.check_defined(loop, [loop.predicate], defined)
        self.verify_block(loop.body, defined)
        self.check_defined(loop, loop.updated_values, defined)

    def verify_block(self, block: Block, defined: set[ValueId]) -> None:
        """Check a block, and add its values to `defined`."""
        for instruction in block:
            self.check_defined(instruction, instruction.uses, defined)
            if not self._pending.isdisjoint(instruction.control_inputs):
                raise VerificationError(f"{instruction} has a control input that does not precede it")
            if isinstance(instruction, While):
                inner = set(instruction.invariants)
                self._define(instruction, (carry.current for carry in instruction.carries), inner)
                self._verify_loop(instruction, inner)
            elif isinstance(instruction, LoopChunk):
                self._verify_loop(instruction.loop, set(instruction.inputs))
            elif isinstance(instruction, Scan):
                inner = set(instruction.inputs)
                for repeat in instruction.repeats:
                    self.verify_block(repeat, inner)
                self.check_defined(instruction, instruction.outputs, inner)
            self._define(instruction, instruction.outputs, defined)
            self._pending.remove(instruction.id)


def verify_program(program: Program) -> None:
    """Raise VerificationError unless ids are unique, and each value is defined once and before it is used."""
    verifier, defined = _Verifier(program), {*program.inputs, *program.table.constants}
    verifier.verify_block(program.instructions, defined)
    verifier.check_defined("The output list", program.outputs, defined)
