"""A Program as text, for debugging and for the tests of passes."""

from collections.abc import Iterable, Iterator

from tf1compat.runtime.ir.instructions import (
    Block,
    Instruction,
    KernelInstruction,
    LoopChunk,
    Merge,
    ReadVariable,
    Scan,
    UpdateVariable,
    ValueId,
    While,
)
from tf1compat.runtime.ir.program import Program, walk_instructions


def _format_values(values: Iterable[ValueId]) -> str:
    return ", ".join(f"%{value}" for value in values)


def _format_operation(instruction: Instruction) -> str:
    name, operands = type(instruction).__name__, [f"%{value}" for value in instruction.inputs]
    if isinstance(instruction, KernelInstruction):
        name += f" {instruction.op.type}"
    if isinstance(instruction, ReadVariable | UpdateVariable):
        operands[:0] = [f"@{variable.name}" for variable in instruction.traits.reads]
    if isinstance(instruction, Merge):
        operands = [
            operand + "".join(f" if {'' if side else 'not '}%{predicate}" for predicate, side in guard)
            for operand, guard in zip(operands, instruction.input_guards)
        ]
    return f"{name}({', '.join(operands)})"


def format_program(program: Program) -> str:
    """Return one line per instruction: `label: outputs = operation(inputs) if guard after labels on device`."""
    instructions = list(walk_instructions(program.instructions))
    awaited = {control for instruction in instructions for control in instruction.control_inputs}
    labels = {item.id: f"#{index}" for index, item in enumerate(i for i in instructions if i.id in awaited)}

    def format_line(instruction: Instruction) -> str:
        words = [f"{labels[instruction.id]}:"] if instruction.id in labels else []
        words += [f"{_format_values(instruction.outputs)} ="] if instruction.outputs else []
        words.append(_format_operation(instruction))
        words += [f"if {'' if side else 'not '}%{predicate}" for predicate, side in instruction.guard]
        if controls := [labels[control] for control in instruction.control_inputs if control in labels]:
            words.append(f"after {', '.join(controls)}")
        if instruction.device is not None:
            words.append(f"on {instruction.device.platform}:{instruction.device.id}")
        return " ".join(words)

    def format_block(block: Block, indent: str) -> Iterator[str]:
        for instruction in block:
            yield indent + format_line(instruction)
            loop = instruction.loop if isinstance(instruction, LoopChunk) else instruction
            if isinstance(loop, While):
                yield f"{indent}  condition({_format_values(c.current for c in loop.carries)}) -> %{loop.predicate}:"
                yield from format_block(loop.condition, indent + "    ")
                yield f"{indent}  body -> {_format_values(loop.updated_values)}:"
                yield from format_block(loop.body, indent + "    ")
            elif isinstance(instruction, Scan):
                yield f"{indent}  first of {len(instruction.repeats)} repeats:"
                yield from format_block(instruction.repeats[0], indent + "    ")

    header = f"program({_format_values(program.inputs)}) -> ({_format_values(program.outputs)}):"
    return "\n".join([header, *format_block(program.instructions, "  ")])
