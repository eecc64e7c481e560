"""Keeps TensorArrays on the host in a program that discards the result of a write and only waits for it.

TF's array is a resource, so a later read sees such a write. So it does on the host, where all versions of an array
share one table. In an executable the contents travel with the flow, and the write would be lost.
"""

from tf1compat.runtime.ir.editor import Editor, edit_program
from tf1compat.runtime.ir.instructions import Call, Traits, While
from tf1compat.runtime.ir.program import Program, walk_instructions

_WRITE_TYPES = ("TensorArrayWriteV3", "TensorArrayScatterV3", "TensorArraySplitV3")


class HostCall(Call):
    """A Call that never joins an executable."""

    def derive_traits(self) -> Traits:
        return super().derive_traits()._replace(host_only=True)


def _move_arrays_to_host(editor: Editor) -> None:
    for call in editor.instructions:
        if isinstance(call, Call) and call.op.type.startswith("TensorArray"):
            fields = {name: getattr(call, name) for name in ("op", "inputs", "outputs", "guard", "control_inputs")}
            editor.replace(call, [HostCall(**fields)])


def preserve_discarded_writes(program: Program) -> Program:
    instructions = list(walk_instructions(program.instructions))
    unused_flows = {write.outputs[0] for write in instructions if write.op.type in _WRITE_TYPES and write.outputs}
    if unused_flows:
        carried = (value for loop in instructions if isinstance(loop, While) for value in loop.updated_values)
        unused_flows.difference_update(program.outputs, carried, *(instruction.uses for instruction in instructions))
    return edit_program(program, _move_arrays_to_host) if unused_flows else program
