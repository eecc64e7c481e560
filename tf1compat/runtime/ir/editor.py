"""Collects a pass's replacements of instructions, and builds the new Program from them."""

import collections
import dataclasses
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation
from tf1compat.graph.signatures import get_op_signature
from tf1compat.runtime.ir.analysis import find_producers
from tf1compat.runtime.ir.instructions import Block, Call, Instruction, InstructionId, ReadVariable, ValueId, While
from tf1compat.runtime.ir.program import Program, ValueTableBuilder

type Pass = Callable[[Program], Program]


def redirect_control_inputs(
    instructions: Sequence[Instruction], redirections: Mapping[InstructionId, Sequence[InstructionId]]
) -> Block:
    """Return `instructions` with each control input that is in `redirections` replaced by its entries."""

    def redirect(instruction: Instruction) -> Instruction:
        if not any(control in redirections for control in instruction.control_inputs):
            return instruction
        controls = (new for old in instruction.control_inputs for new in redirections.get(old, (old,)))
        return dataclasses.replace(
            instruction, control_inputs=tuple(new for new in dict.fromkeys(controls) if new != instruction.id)
        )

    return tuple(map(redirect, instructions))


class Editor:
    """A block, and the replacements that one pass has requested in it."""

    def __init__(self, instructions: Block, live_out: Collection[ValueId], table: ValueTableBuilder) -> None:
        self.instructions, self.live_out, self.table = instructions, live_out, table
        self._replacements: dict[Instruction, Sequence[Instruction]] = {}

    @functools.cached_property
    def producers(self) -> dict[ValueId, Instruction]:
        return find_producers(self.instructions)

    @functools.cached_property
    def use_counts(self) -> collections.Counter[ValueId]:
        return collections.Counter([*self.live_out, *(value for user in self.instructions for value in user.uses)])

    def find_instructions(self, op_type: str) -> Iterator[Instruction]:
        """Yield the instructions that compute nodes of `op_type`."""
        return (item for item in self.instructions if item.op.type == op_type and item.traits.is_computation)

    def find_loops(self) -> Iterator[While]:
        return (instruction for instruction in self.instructions if isinstance(instruction, While))

    def get_producer(self, value: ValueId, op_type: str) -> Instruction | None:
        """Return the instruction that defines `value`, if its node has `op_type`."""
        producer = self.producers.get(value)
        return producer if producer and producer.op.type == op_type else None

    def edit_body(self, loop: While) -> Editor:
        """Return an editor of the body of `loop`."""
        return Editor(loop.body, loop.updated_values, self.table)

    def create_call(
        self,
        origin: Instruction,
        op_type: str,
        inputs: Sequence[ValueId],
        outputs: Sequence[ValueId | DType],
        **attrs: object,
    ) -> Call:
        """Return a Call with the guard, control inputs and source location of `origin`, on a node outside the graph.

        Each entry of `outputs` is an existing value, or the dtype of a new one.
        """
        tensors, signature = self.table.tensors, get_op_signature(op_type)
        op = Operation(
            origin.op.graph,
            op_type,
            origin.op.name,
            [tensors[value] for value in inputs],
            [output if isinstance(output, DType) else tensors[output].dtype.base_dtype for output in outputs],
            (signature.defaults if signature else {}) | attrs,
        )
        op._built_at, op.device = origin.op._built_at, origin.op.device
        op.infer_shapes()
        values = (self.table.add(t) if isinstance(output, DType) else output for output, t in zip(outputs, op.outputs))
        return Call(
            op=op, inputs=tuple(inputs), outputs=tuple(values), guard=origin.guard, control_inputs=origin.control_inputs
        )

    def replace(self, old: Instruction, new: Sequence[Instruction]) -> None:
        """Put `new` at the position of `old`. Control dependencies on `old` move to the last of them."""
        self._replacements[old] = new

    def apply_edits(self) -> Block:
        """Return the edited block, or the same object if there are no edits."""
        if not self._replacements:
            return self.instructions
        replacements = dict(self._replacements)
        edited = [new for old in self.instructions for new in replacements.get(old, (old,))]
        used = {*self.live_out, *(value for instruction in edited for value in instruction.uses)}
        dead_reads = {
            read
            for read in edited
            if isinstance(read, ReadVariable) and self.use_counts[read.outputs[0]] and read.outputs[0] not in used
        }
        replacements |= dict.fromkeys(dead_reads, ())
        redirections: dict[InstructionId, list[InstructionId]] = {}
        for old in filter(replacements.__contains__, self.instructions):
            inherited = [new for control in old.control_inputs for new in redirections.get(control, (control,))]
            redirections[old.id] = [last.id for last in replacements[old][-1:]] or inherited
        return redirect_control_inputs([item for item in edited if item not in dead_reads], redirections)


def edit_program(program: Program, edit: Callable[[Editor], None]) -> Program:
    """Return `program` after `edit` has been applied to every loop body, innermost first, and to the top level."""

    def edit_block(editor: Editor) -> Block:
        for loop in editor.find_loops():
            if (body := edit_block(editor.edit_body(loop))) is not loop.body:
                editor.replace(loop, [dataclasses.replace(loop, body=body)])
        editor = Editor(editor.apply_edits(), editor.live_out, editor.table)
        edit(editor)
        return editor.apply_edits()

    table = ValueTableBuilder(program.table)
    instructions = edit_block(Editor(program.instructions, program.outputs, table))
    if instructions is program.instructions:
        return program
    return program._replace(instructions=instructions, table=table.build())


def rewrite_pass(edit: Callable[[Editor], None]) -> Pass:
    """Turn a function that edits one block into a pass."""

    @functools.wraps(edit)
    def apply(program: Program) -> Program:
        return edit_program(program, edit)

    return apply
