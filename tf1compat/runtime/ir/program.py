"""`Program`, the unit that passes transform, and the table of its values."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.backend import Array
from tf1compat.runtime.ir.instructions import Block, Instruction, ValueId

type Values = list[Array]  # one run's array, TensorList or None (absent) for each ValueId


class ValueTable(NamedTuple):
    """The tensor that each ValueId stands for, and the values that are constants."""

    tensors: tuple[Tensor, ...]
    constants: Mapping[ValueId, np.ndarray]

    def create_values(self, start: ValueId = 0) -> Values:
        """Return the entries from `start` on of a run's value list, with only the constants present."""
        return list(map(self.constants.get, range(start, len(self.tensors))))


class ValueTableBuilder:
    """A ValueTable under construction, starting as a copy of `table`."""

    def __init__(self, table: ValueTable = ValueTable((), {})) -> None:
        self.tensors, self.constants = list(table.tensors), dict(table.constants)

    def add(self, tensor: Tensor) -> ValueId:
        """Return a new value for `tensor`."""
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def build(self) -> ValueTable:
        return ValueTable(tuple(self.tensors), dict(self.constants))


class Program(NamedTuple):
    """Instructions that compute `outputs` from `inputs` and the constants, in an order in which they can run."""

    instructions: Block
    table: ValueTable
    inputs: tuple[ValueId, ...]
    outputs: tuple[ValueId, ...]


def find_free_values(instructions: Sequence[Instruction]) -> list[ValueId]:
    """Return the values that `instructions` use and do not define, in order of first use."""
    defined = {value for instruction in instructions for value in instruction.outputs}
    used = dict.fromkeys(value for instruction in instructions for value in instruction.uses)
    return [value for value in used if value not in defined]


def extract_program(instructions: Sequence[Instruction], table: ValueTable, live_out: Container[ValueId]) -> Program:
    """Return some instructions as a Program whose outputs are the values in `live_out` that they define."""
    inputs = tuple(value for value in find_free_values(instructions) if value not in table.constants)
    outputs = tuple(value for instruction in instructions for value in instruction.outputs if value in live_out)
    return Program(tuple(instructions), table, inputs, outputs)


def walk_instructions(instructions: Iterable[Instruction]) -> Iterator[Instruction]:
    """Yield each instruction, followed by those in its blocks."""
    for instruction in instructions:
        yield instruction
        for block in instruction.blocks:
            yield from walk_instructions(block)
