"""Divides a Program as TF divides a graph between a worker and its parameter servers.

The instructions that write shared variables, and those placed beside them, leave the Program: every task replays
them from the journal. All other instructions run in this process alone.
"""

import collections
from collections.abc import Collection, Iterable, Mapping, Sequence

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.runtime.cluster.exchanges import Contribute, Exclusive, Publish, Refresh
from tf1compat.runtime.cluster.tasks import Task
from tf1compat.runtime.cluster.updates import is_serializable, serialize_update
from tf1compat.runtime.ir.analysis import find_dependencies, find_producers
from tf1compat.runtime.ir.editor import redirect_control_inputs
from tf1compat.runtime.ir.instructions import ControlJoin, Guard, Instruction, InstructionId, ReadVariable, ValueId
from tf1compat.runtime.ir.program import Program, ValueTableBuilder

# Who runs an instruction: the worker (None), the update under a guard, or the synchronous one with that start marker.
type Side = Guard | Instruction | None
type Group = tuple[int, Side]  # a phase and a side


def _find_reachable(start: Instruction, edges: Mapping[Instruction, Sequence[Instruction]]) -> set[Instruction]:
    reachable, worklist = {start}, [start]
    for instruction in worklist:
        neighbors = set(edges[instruction]) - reachable
        reachable |= neighbors
        worklist += neighbors
    return reachable


def _make_unsupported_error(instruction: Instruction) -> errors.OpError:
    op = instruction.op
    message = f"SyncReplicasOptimizer cannot apply an update that has a branch, loop or effect, as '{op.name}'."
    return errors.UnimplementedError(None, op, message)


def _find_markers(program: Program, op_type: str) -> list[Instruction]:
    return [item for item in program.instructions if item.op.type == op_type and item.traits.is_computation]


class _Division:
    """The group of each instruction. The members of a group need nothing from another side between them."""

    def __init__(self, program: Program, task: Task) -> None:
        self._instructions, self._live_out, self._task = program.instructions, set(program.outputs), task
        self.dependencies = find_dependencies(self._instructions)
        self._dependents: dict[Instruction, list[Instruction]] = {item: [] for item in self._instructions}
        self._users: dict[ValueId, list[Instruction]] = collections.defaultdict(list)
        for instruction in self._instructions:
            for source in self.dependencies[instruction]:
                self._dependents[source].append(instruction)
            for value in instruction.uses:
                self._users[value].append(instruction)
        updates: dict[Instruction, Side] = {
            item: item.guard
            for item in self._instructions
            if item.traits.writes
            and not item.outputs
            and is_serializable(item)
            and all(map(task.shares, item.traits.writes))
        }
        for start, end in zip(_find_markers(program, "ReplicaGradients"), _find_markers(program, "ReplicaUpdate")):
            updates |= dict.fromkeys(self._find_between(start, end), start)
        # A value that two groups use, or that the worker uses too, is computed by the worker after all.
        excluded: set[Instruction] = set()
        while True:
            operands = self._find_operands(updates, excluded)
            self.groups = self._assign_phases(updates | operands)
            escaping = {item for item in [*updates, *operands] if not self._has_only_local_uses(item, self.groups)}
            if not escaping:
                return
            if not escaping.issubset(operands):
                raise _make_unsupported_error(next(item for item in updates if item in escaping))
            excluded |= escaping

    def _find_between(self, start: Instruction, end: Instruction) -> set[Instruction]:
        between = _find_reachable(start, self._dependents) & _find_reachable(end, self.dependencies)
        for item in between - {start, end}:
            if not isinstance(item, ControlJoin) and not (is_serializable(item) and item.guard == start.guard):
                raise _make_unsupported_error(item)
        return between

    def _has_only_local_uses(self, instruction: Instruction, labels: Mapping[Instruction, object]) -> bool:
        users = (user for value in instruction.outputs for user in self._users[value])
        return self._live_out.isdisjoint(instruction.outputs) and all(
            labels.get(u) == labels[instruction] for u in users
        )

    def _find_operands(
        self, updates: dict[Instruction, Side], excluded: Collection[Instruction]
    ) -> dict[Instruction, Side]:
        """Return the instructions that compute from shared variables only for their updates, such as Adam's powers."""
        candidates = dict(updates)
        for item in reversed(self._instructions):
            if (
                item in candidates
                or item in excluded
                or not item.outputs
                or item.traits.writes
                or not is_serializable(item)
            ):
                continue
            candidates[item] = item.guard
            is_colocated = self._task.shares(item.op) and (
                isinstance(item, ReadVariable) or not item.traits.is_expensive
            )
            if not (is_colocated and self._has_only_local_uses(item, candidates)):
                del candidates[item]
        operands: dict[Instruction, Side] = {}
        variable_derived: set[ValueId] = set()
        for item in self._instructions:
            is_derived = item.traits.reads or not variable_derived.isdisjoint(item.inputs)
            if item in candidates and item not in updates and is_derived:
                operands[item] = item.guard
                variable_derived.update(item.outputs)
        return operands

    def _assign_phases(self, sides: dict[Instruction, Side]) -> dict[Instruction, Group]:
        phases: dict[Instruction, int] = {}
        for item in self._instructions:
            sources = self.dependencies[item]
            if isinstance(item, ControlJoin) and sources and item not in sides:
                sides[item] = sides.get(max(sources, key=phases.__getitem__))
            phases[item] = max([0, *(phases[source] + (sides.get(source) != sides.get(item)) for source in sources)])
        # Then as late as possible, so that a run sends the fewest journal entries.
        remote = [item for item in self._instructions if sides.get(item) is not None]
        last_phase = max([0, *(phases[item] for item in remote)])
        for item in reversed(remote):
            limits = (phases[other] - (sides.get(other) != sides[item]) for other in self._dependents[item])
            phases[item] = min([last_phase, *limits])
        return {item: (phases[item], sides.get(item)) for item in self._instructions}


def _create_exchange(
    members: Sequence[Instruction],
    side: Guard | Instruction,
    controls: tuple[InstructionId, ...],
    journal_position: ValueId,
    tensors: Sequence[Tensor],
    task: Task,
) -> Instruction:
    """Return the instruction that replaces a group."""
    markers = [item for item in members if item.traits.is_computation and not is_serializable(item)]
    update = [item for item in members if is_serializable(item)]
    if not (update or markers):
        return ControlJoin(op=members[-1].op, control_inputs=controls)
    producers = find_producers(members)
    inputs = tuple(dict.fromkeys(value for item in update for value in item.inputs if value not in producers))
    variables = tuple(variable for item in update for variable in item.traits.reads)
    if not isinstance(side, Instruction):
        return Publish(
            op=update[-1].op,
            inputs=inputs,
            guard=side,
            control_inputs=controls,
            variables=variables,
            replica=task.replica,
            serialized_update=serialize_update(update, inputs, tensors, task.name_of),
            # Initializing and restoring are no training steps.
            is_training_step=not all(item.op.kernel and item.op.kernel.allows_uninitialized for item in update),
        )
    if len(markers) != 2:
        raise _make_unsupported_error(members[-1])
    return Contribute(
        op=side.op,
        inputs=(journal_position, *side.inputs, *inputs),
        guard=side.guard,
        control_inputs=controls,
        variables=variables,
        replica=task.replica,
        serialized_update=serialize_update(update, side.outputs + inputs, tensors, task.name_of),
        settings=side.op.attrs | {"optimizer": side.op.name},
    )


def _filter_shared(variables: Iterable[Operation], task: Task) -> tuple[Operation, ...]:
    return tuple(op for op in variables if not (op.kernel and op.kernel.create_state) and task.shares(op))


def _make_exclusive(instruction: Instruction, task: Task) -> Instruction:
    """Return a worker's instruction, wrapped in Exclusive if it writes a shared variable."""
    if not (written := _filter_shared(instruction.traits.writes, task)):
        return instruction
    return Exclusive(
        id=instruction.id,
        op=instruction.op,
        inputs=instruction.inputs,
        outputs=instruction.outputs,
        guard=instruction.guard,
        control_inputs=instruction.control_inputs,
        variables=instruction.traits.reads,
        replica=task.replica,
        instruction=instruction,
        written_names=tuple(map(task.name_of, written)),
    )


def split_shared_updates(program: Program, task: Task) -> Program:
    """Return `program` with its shared variables written through the journal."""
    variables = _filter_shared((variable for item in program.instructions for variable in item.traits.reads), task)
    if not variables and not _find_markers(program, "ReplicaGradients"):
        return program
    division, table = _Division(program, task), ValueTableBuilder(program.table)
    journal_position = table.add(table.tensors[0])  # Only host instructions use it, and none looks at its tensor.
    first_op = variables[0] if variables else program.instructions[0].op
    result: list[Instruction] = [
        Refresh(op=first_op, outputs=(journal_position,), variables=variables, replica=task.replica)
    ]
    groups: dict[Group, list[Instruction]] = collections.defaultdict(list)
    for instruction in program.instructions:
        groups[division.groups[instruction]].append(instruction)
    redirections: dict[InstructionId, list[InstructionId]] = {}
    for (_, side), members in sorted(groups.items(), key=lambda item: item[0][0]):
        if side is None:
            result += [_make_exclusive(member, task) for member in members]
            continue
        controls = tuple(source.id for member in members for source in division.dependencies[member])
        result.append(_create_exchange(members, side, controls, journal_position, table.tensors, task))
        redirections |= {member.id: [result[-1].id] for member in members}
    return program._replace(instructions=redirect_control_inputs(result, redirections), table=table.build())
