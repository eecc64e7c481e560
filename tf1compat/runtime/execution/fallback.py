"""Turns the failure of a trace into stricter constraints, under which the instructions are partitioned again."""

from collections.abc import Iterable, Sequence

from tf1compat.runtime.ir.instructions import Instruction, KernelInstruction, ValueId, While
from tf1compat.runtime.passes.trace_requirements import TraceConstraints, TraceRequirements
from tf1compat.runtime.xla.tracer import TraceFailure


def _require_static(
    constraints: TraceConstraints, instruction: Instruction, values: Iterable[ValueId]
) -> TraceConstraints:
    required = (*constraints.static_values.get(instruction.id, ()), *values)
    return constraints._replace(static_values={**constraints.static_values, instruction.id: required})


def _find_size_inputs(instruction: KernelInstruction) -> list[ValueId]:
    """Return the inputs that could be sizes or axes: integer scalars and vectors."""
    mutated = instruction.kernel.mutated_inputs
    tensors = (tensor for index, tensor in enumerate(instruction.op.inputs) if index not in mutated)
    return [
        value
        for value, tensor in zip(instruction.inputs, tensors)
        if tensor.dtype.is_integer
        and len(tensor.static_shape or ()) <= 1
        and value not in instruction.traits.shape_only_inputs
    ]


def tighten_constraints(
    requirements: TraceRequirements, instruction: Instruction, traced_predicates: Sequence[ValueId], cause: Exception
) -> TraceRequirements:
    """Return `requirements` with the weakest constraint added that may let `instruction` be traced.

    The last resort is to run it on the host.
    """
    constraints, static = requirements.constraints, set(requirements.get_static_values(instruction))
    is_kernel = isinstance(instruction, KernelInstruction)
    if not static.issuperset(traced_predicates):
        constraints = _require_static(constraints, instruction, traced_predicates)
    elif isinstance(instruction, While) and _is_inner_failure(requirements, instruction, cause):
        assert isinstance(cause, TraceFailure)
        return tighten_constraints(requirements, cause.instruction, cause.traced_predicates, cause.cause)
    elif isinstance(instruction, KernelInstruction) and not static.issuperset(sizes := _find_size_inputs(instruction)):
        constraints = _require_static(constraints, instruction, sizes)
    elif is_kernel and static and instruction.id not in constraints.requires_earlier_region:
        constraints = constraints._replace(
            requires_earlier_region=constraints.requires_earlier_region | {instruction.id}
        )
    else:
        constraints = constraints._replace(host_only=constraints.host_only | {instruction.id})
    return TraceRequirements(requirements.table, constraints)


def _is_inner_failure(requirements: TraceRequirements, loop: While, cause: Exception) -> bool:
    return (
        isinstance(cause, TraceFailure)
        and cause.instruction.op is not loop.op
        and not requirements.is_host_only(cause.instruction)
    )


def handle_trace_error(
    requirements: TraceRequirements, failure: TraceFailure, instructions: Sequence[Instruction]
) -> TraceRequirements:
    """Tighten the constraints on the failed instruction, and on those of `instructions` that would fail likewise."""
    failed = failure.instruction
    requirements = tighten_constraints(requirements, failed, failure.traced_predicates, failure.cause)
    if failure.traced_predicates or requirements.get_static_values(failed):
        return requirements
    for other in instructions:
        is_alike = other.op.type == failed.op.type and other is not failed and other.traits.is_pure
        if is_alike and not requirements.get_static_values(other):
            requirements = tighten_constraints(requirements, other, (), failure.cause)
    return requirements


def handle_loop_trace_error(requirements: TraceRequirements, loop: While, cause: Exception) -> TraceRequirements:
    """Tighten the constraints after a loop's own executable failed to trace, or else mark the loop as untraceable."""
    tightened = tighten_constraints(requirements, loop, (), cause)
    constraints = tightened.constraints._replace(host_only=tightened.constraints.host_only | {loop.id})
    if tightened.get_static_values(loop) == requirements.get_static_values(loop):
        constraints = constraints._replace(untraceable_loops=constraints.untraceable_loops | {loop.id})
    return TraceRequirements(requirements.table, constraints)
