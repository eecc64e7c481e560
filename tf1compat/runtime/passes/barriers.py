"""Makes the optimizer's updates wait for all gradients.

XLA updates a variable in place only if it can prove that every reader has finished. The backward pass reads a
layer's weights after that layer's own gradient is ready, so without a barrier XLA copies them first.
"""

from tf1compat.runtime import policy
from tf1compat.runtime.ir.instructions import Barrier, UpdateVariable
from tf1compat.runtime.ir.program import Program


def insert_barriers(program: Program) -> Program:
    """Insert a Barrier on the inputs of all large updates, before the first of them."""
    instructions = program.instructions
    updates = [item for item in instructions if isinstance(item, UpdateVariable) and policy.is_large_update(item)]
    if len(updates) <= 1:
        return program
    position = instructions.index(updates[0])
    defined_later = {value for instruction in instructions[position:] for value in instruction.outputs}
    inputs = dict.fromkeys(value for update in updates for value in update.inputs if value not in defined_later)
    barrier = Barrier(op=updates[0].op, inputs=tuple(inputs), device=updates[0].device)
    return program._replace(instructions=(*instructions[:position], barrier, *instructions[position:]))
