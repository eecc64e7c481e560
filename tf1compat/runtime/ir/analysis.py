"""Data-flow analyses of a block: producers, dependencies, liveness and binding times."""

import collections
import enum
from collections.abc import Callable, Collection, Iterable, Sequence

from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.runtime.ir.instructions import Instruction, InstructionId, ReadVariable, ValueId
from tf1compat.runtime.ir.program import ValueTable


def find_producers(instructions: Iterable[Instruction]) -> dict[ValueId, Instruction]:
    """Return the instruction that defines each value."""
    return {value: instruction for instruction in instructions for value in instruction.outputs}


def find_value_uses(instruction: Instruction) -> Sequence[ValueId]:
    """Return the values of which `instruction` reads more than the shape."""
    shape_only = instruction.traits.shape_only_inputs
    return [value for value in instruction.uses if value not in shape_only] if shape_only else instruction.uses


def compute_backward_slice(values: Iterable[ValueId], instructions: Sequence[Instruction]) -> set[ValueId]:
    """Return `values`, and all values from which pure instructions compute them."""
    sources = set(values)
    for instruction in reversed(instructions):
        if not sources.isdisjoint(instruction.outputs) and instruction.traits.is_pure:
            sources.update(find_value_uses(instruction))
    return sources


def add_variable_reads(selected: set[Instruction], instructions: Iterable[Instruction]) -> set[Instruction]:
    """Return `selected`, with those of `instructions` that read a variable for one of them."""
    inputs = {value for instruction in selected for value in instruction.inputs}
    return selected | {read for read in instructions if isinstance(read, ReadVariable) and read.outputs[0] in inputs}


def find_dependencies(instructions: Sequence[Instruction]) -> dict[Instruction, list[Instruction]]:
    """Return what each instruction must follow: by data, by control, and by the order of variable accesses."""
    producers = find_producers(instructions)
    preceding: dict[InstructionId, Instruction] = {}
    writers: dict[Operation, Instruction] = {}
    readers: dict[Operation, list[Instruction]] = collections.defaultdict(list)
    dependencies: dict[Instruction, list[Instruction]] = {}
    for instruction in instructions:
        traits = instruction.traits
        sources = [producers[value] for value in instruction.uses if value in producers]
        sources += [preceding[control] for control in instruction.control_inputs if control in preceding]
        sources += [writers[variable] for variable in traits.reads if variable in writers]
        for variable in traits.writes:
            sources += readers.pop(variable, ())
            writers[variable] = instruction
        for variable in traits.reads:
            readers[variable].append(instruction)
        dependencies[instruction], preceding[instruction.id] = sources, instruction
    return dependencies


def find_last_uses(instructions: Sequence[Instruction], live_out: Collection[ValueId]) -> list[tuple[ValueId, ...]]:
    """Return, for each instruction, the values defined in the block that are dead after it."""
    unseen = {value for instruction in instructions for value in instruction.outputs}.difference(live_out)
    last_uses = []
    for instruction in reversed(instructions):
        dead = unseen.intersection(instruction.uses + instruction.outputs)
        unseen -= dead
        last_uses.append(tuple(dead))
    return last_uses[::-1]


class BindingTime(enum.IntEnum):
    """What must be known for a value to be concrete under tracing."""

    SHAPES = 0  # constants and shapes only
    FLAGS = 1  # the values of boolean inputs
    SIZES = 2  # the values of small integer inputs
    MIXED = 3  # shapes, and values that an earlier region computes
    COMPUTED = 4  # the value itself, from an earlier region


class BindingTimeAnalysis:
    """The BindingTime of each value that some traceable instructions use."""

    def __init__(
        self, instructions: Sequence[Instruction], table: ValueTable, is_shape_vector: Callable[[Tensor], bool]
    ) -> None:
        self._table, self._is_shape_vector = table, is_shape_vector
        self.producers = find_producers(instructions)
        self._times: dict[ValueId, BindingTime] = {}
        shape_derived: set[ValueId] = set()
        for instruction in instructions:
            time = BindingTime.COMPUTED
            if instruction.traits.is_pure:
                sources = find_value_uses(instruction)
                time = max(map(self.get_binding_time, sources), default=BindingTime.SHAPES)
                if instruction.traits.shape_only_inputs or not shape_derived.isdisjoint(sources):
                    if time > BindingTime.SIZES:
                        time = BindingTime.MIXED if all(map(self._is_cheap_to_bind, sources)) else BindingTime.COMPUTED
                    if time is not BindingTime.COMPUTED:
                        shape_derived.update(instruction.outputs)
            for value in instruction.outputs:
                self._times[value] = time

    def _is_cheap_to_bind(self, value: ValueId) -> bool:
        return self._is_shape_vector(self._table.tensors[value]) or self.get_binding_time(value) <= BindingTime.FLAGS

    def get_binding_time(self, value: ValueId) -> BindingTime:
        if value in self._times:
            return self._times[value]
        if value in self._table.constants:
            return BindingTime.SHAPES
        tensor = self._table.tensors[value]
        if tensor.dtype.is_bool and not tensor.static_shape:
            return BindingTime.FLAGS
        return BindingTime.SIZES if self._is_shape_vector(tensor) else BindingTime.COMPUTED

    def find_prerequisites(self, value: ValueId) -> list[Instruction]:
        """Return the instructions that must run in an earlier region for `value` to be concrete."""
        prerequisites, worklist, visited = [], [value], {value}
        for current in worklist:
            time = self.get_binding_time(current)
            if time is BindingTime.COMPUTED and current in self.producers:
                prerequisites.append(self.producers[current])
            elif time is BindingTime.MIXED:
                sources = set(find_value_uses(self.producers[current])) - visited
                visited |= sources
                worklist += sources
        return prerequisites
