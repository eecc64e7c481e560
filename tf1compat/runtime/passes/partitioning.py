"""Partitions a Program into as few host segments and regions as its host ops and computed shapes allow."""

import collections
import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tf1compat.runtime.ir.analysis import add_variable_reads, compute_backward_slice, find_dependencies
from tf1compat.runtime.ir.instructions import ControlJoin, Device, Instruction, ValueId
from tf1compat.runtime.ir.printer import format_program
from tf1compat.runtime.ir.program import Program, extract_program
from tf1compat.runtime.passes.trace_requirements import TraceRequirements
from tf1compat.runtime.policy import RegionKind


class HostPartition(NamedTuple):
    """Instructions that are always interpreted."""

    program: Program


class RegionPartition(NamedTuple):
    """Instructions on one device that can be one executable, once `concrete_values` are known."""

    program: Program
    kind: RegionKind
    concrete_values: frozenset[ValueId]


type Stage = HostPartition | list[RegionPartition]  # The regions of one stage are independent, on different devices.
type PartitionedProgram = list[Stage]


def _assign_stages(
    instructions: Sequence[Instruction],
    prerequisites: Mapping[Instruction, Sequence[Instruction]],
    isolated: Collection[Instruction],
    requirements: TraceRequirements,
) -> list[list[Instruction]]:
    """Return stages, of which the odd ones hold the `isolated` instructions and the even ones all others."""
    if not isolated and not any(prerequisites.values()):
        return [list(instructions)]
    dependencies = find_dependencies(instructions)
    effects: list[Instruction] = []
    for instruction in instructions:
        # A blocking instruction must not overtake the host ops that may supply its elements.
        if instruction.traits.is_blocking:
            dependencies[instruction] += effects
            effects.clear()
        if requirements.is_host_only(instruction) and not instruction.traits.is_pure:
            effects.append(instruction)
    stages: dict[Instruction, int] = {}
    for instruction in instructions:
        earliest = max(
            [
                0,
                *(stages[source] for source in dependencies[instruction]),
                *(stages[source] + 1 for source in prerequisites.get(instruction, ())),
            ]
        )
        has_wrong_parity = (earliest + (instruction in isolated)) % 2
        stages[instruction] = earliest + (has_wrong_parity and not isinstance(instruction, ControlJoin))
    # Then as late as possible: what could run before an input op belongs in the same executable as what follows it.
    last_region = max([0, *(stage for item, stage in stages.items() if stage % 2 == 0 and item.traits.is_computation)])
    latest = dict.fromkeys(instructions, max(stages.values()) + 1)
    for instruction in reversed(instructions):
        limit = latest[instruction]
        if isinstance(instruction, ControlJoin):
            stages[instruction] = limit
        elif instruction not in isolated:
            stages[instruction] = max(stages[instruction], min(last_region, limit - limit % 2))
        for source in dependencies[instruction]:
            latest[source] = min(latest[source], stages[instruction])
        for source in prerequisites.get(instruction, ()):
            latest[source] = min(latest[source], stages[instruction] - 1)
    members: list[list[Instruction]] = [[] for _ in range(max(stages.values()) + 1)]
    for instruction in instructions:
        members[stages[instruction]].append(instruction)
    return members


def group_by_device(instructions: Sequence[Instruction]) -> list[list[list[Instruction]]]:
    """Return stages of groups. Each group has one device, and depends on no other group of its stage."""
    if all(instruction.device is instructions[0].device for instruction in instructions):
        return [[list(instructions)]]
    dependencies = find_dependencies(instructions)
    earliest: dict[Instruction, int] = {}
    for item in instructions:
        # Stage 0 only distributes the inputs; otherwise the tower on its device would run ahead of the others.
        after_sources = (earliest[source] + (source.device is not item.device) for source in dependencies[item])
        earliest[item] = max([int(item.traits.is_expensive), *after_sources])
    # Each instruction then moves to the busiest stage that its users allow, so that all towers work at once.
    latest = dict.fromkeys(instructions, max(earliest.values()))
    loads = collections.Counter(earliest[item] for item in instructions if item.traits.is_expensive)
    stages: dict[int, dict[Device, list[Instruction]]] = collections.defaultdict(dict)
    for item in reversed(instructions):
        stage = max(range(earliest[item], latest[item] + 1), key=lambda index: (loads[index], index))
        stages[stage].setdefault(item.device, []).append(item)
        for source in dependencies[item]:
            latest[source] = min(latest[source], stage - (source.device is not item.device))
    return [[group[::-1] for group in stages[index].values()] for index in sorted(stages)]


def _find_host_instructions(program: Program, requirements: TraceRequirements, kind: RegionKind) -> set[Instruction]:
    # In a loop that Python drives, passing a tensor list through an executable would copy it in each iteration.
    on_host = {
        item
        for item in program.instructions
        if requirements.is_host_only(item) or (kind is RegionKind.LOOP_BODY and item.traits.uses_tensor_lists)
    }
    if not on_host:
        return on_host
    # An executable outputs a copy of a variable, which is only needed where it goes on to write the variable.
    written = {variable for item in program.instructions if item not in on_host for variable in item.traits.writes}
    return add_variable_reads(on_host, [item for item in program.instructions if item.op not in written])


def partition_program(
    program: Program, requirements: TraceRequirements, kind: RegionKind, dynamic: Collection[Instruction] = ()
) -> PartitionedProgram:
    """Return the stages of `program`, with regions of `kind`.

    `dynamic` splits a region instead: those instructions go into dynamic-shape pieces, and the others into `kind`.
    """
    instructions = program.instructions
    on_host = _find_host_instructions(program, requirements, kind)
    isolated = dynamic or on_host
    analysis = requirements.analyze_binding_times([item for item in instructions if item not in on_host])
    static = requirements.choose_static_values(instructions, analysis, may_partition=True)

    def find_prerequisites(instruction: Instruction, value: ValueId) -> list[Instruction]:
        if instruction.id in requirements.constraints.requires_earlier_region and value in analysis.producers:
            return [analysis.producers[value]]
        return analysis.find_prerequisites(value)

    prerequisites = {
        instruction: [source for value in values for source in find_prerequisites(instruction, value)]
        for instruction, values in static.items()
        if instruction not in isolated
    }
    live = set(program.outputs)

    def create_region(group: list[Instruction], region_kind: RegionKind) -> RegionPartition:
        concrete = compute_backward_slice((value for item in group for value in static.get(item, ())), group)
        return RegionPartition(extract_program(group, program.table, live), region_kind, frozenset(concrete))

    stages: PartitionedProgram = []
    for index, members in reversed(
        list(enumerate(_assign_stages(instructions, prerequisites, isolated, requirements)))
    ):
        if all(isinstance(member, ControlJoin) for member in members):
            continue
        if index % 2 and not dynamic:
            segment = HostPartition(extract_program(members, program.table, live))
            live.update(segment.program.inputs)
            stages.append(segment)
            continue
        for groups in reversed(group_by_device(members)):
            regions = [create_region(group, RegionKind.DYNAMIC_SHAPE_PIECE if index % 2 else kind) for group in groups]
            live.update(value for region in regions for value in region.program.inputs)
            stages.append(regions)
    return stages[::-1]


def format_partitions(stages: PartitionedProgram) -> str:
    """Return each partition's stage number and kind, followed by its Program."""
    sections = []
    for index, stage in enumerate(stages):
        for partition in [stage] if isinstance(stage, HostPartition) else stage:
            label = "host" if isinstance(partition, HostPartition) else f"{partition.kind.name.lower()} region"
            sections.append(f"stage {index}, {label}:\n{textwrap.indent(format_program(partition.program), '  ')}")
    return "\n".join(sections)
