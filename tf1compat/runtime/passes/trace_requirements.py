"""What tracing requires of each instruction: from its traits, and from the failures of earlier traces."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tf1compat.runtime import policy
from tf1compat.runtime.ir.analysis import BindingTime, BindingTimeAnalysis, compute_backward_slice
from tf1compat.runtime.ir.instructions import Instruction, InstructionId, ValueId, While
from tf1compat.runtime.ir.loop_bounds import LoopBounds
from tf1compat.runtime.ir.program import ValueTable


class TraceConstraints(NamedTuple):
    """What failed traces have shown. `execution/fallback.py` makes a stricter one after each failure."""

    static_values: Mapping[InstructionId, tuple[ValueId, ...]] = {}  # must be concrete, besides the static inputs
    requires_earlier_region: frozenset[InstructionId] = frozenset()  # its static values cannot be folded from shapes
    host_only: frozenset[InstructionId] = frozenset()
    untraceable_loops: frozenset[InstructionId] = frozenset()  # not even as executables of their own


class LoopRequirements(NamedTuple):
    bounds: LoopBounds
    is_traceable: bool
    concrete_values: frozenset[ValueId]  # to be folded while its blocks are traced
    static_invariants: tuple[ValueId, ...]  # must be concrete
    specialized_invariants: tuple[ValueId, ...]  # the same, and the flags that select branches
    limit_inputs: tuple[ValueId, ...]  # give a bound on the trip count if they are concrete


class TraceRequirements:
    """Answers, for the instructions on one value table, what can be traced and what must be concrete for that."""

    def __init__(self, table: ValueTable, constraints: TraceConstraints = TraceConstraints()) -> None:
        self.table, self.constraints = table, constraints
        self._loops: dict[While, LoopRequirements] = {}

    def is_host_only(self, instruction: Instruction) -> bool:
        """Return whether `instruction` cannot be part of a region."""
        if instruction.traits.host_only or instruction.id in self.constraints.host_only:
            return True
        if isinstance(instruction, While):
            loop = self.analyze_loop(instruction)
            return not (loop.is_traceable and loop.bounds.limits)
        return False

    def get_static_values(self, instruction: Instruction) -> tuple[ValueId, ...]:
        """Return the values that must be concrete for `instruction` to be traced."""
        learned = self.constraints.static_values.get(instruction.id, ())
        if isinstance(instruction, While):
            return self.analyze_loop(instruction).static_invariants + learned
        return instruction.traits.static_inputs + learned

    def analyze_binding_times(self, instructions: Sequence[Instruction]) -> BindingTimeAnalysis:
        traceable = [instruction for instruction in instructions if not self.is_host_only(instruction)]
        return BindingTimeAnalysis(traceable, self.table, policy.is_shape_vector)

    def choose_static_values(
        self, instructions: Sequence[Instruction], analysis: BindingTimeAnalysis, may_partition: bool
    ) -> dict[Instruction, list[ValueId]]:
        """Return the values to specialize each instruction on: shapes, axes, loop limits and some predicates.

        Both branches of any other predicate are traced, and their results selected.
        """
        traceable = [instruction for instruction in instructions if not self.is_host_only(instruction)]
        guarded = {instruction: instruction.predicates for instruction in traceable if any(instruction.guards)}
        predicates = {value for values in guarded.values() for value in values}
        specialized = {value for value in predicates if analysis.get_binding_time(value) <= BindingTime.FLAGS}
        expensive = {value for item, values in guarded.items() if item.traits.is_expensive for value in values}
        if may_partition and policy.should_specialize_predicates(len(expensive - specialized)):
            specialized |= expensive
        static = {item: list(values) for item in traceable if (values := self.get_static_values(item))}
        for instruction, values in guarded.items():
            static.setdefault(instruction, []).extend(value for value in values if value in specialized)
        for instruction in traceable:
            if isinstance(instruction, While):
                loop = self.analyze_loop(instruction)
                preferred = loop.specialized_invariants + loop.limit_inputs
                is_cheap = [analysis.get_binding_time(value) <= BindingTime.SIZES for value in preferred]
                static.setdefault(instruction, []).extend(v for v, cheap in zip(preferred, is_cheap) if cheap)
        return static

    def analyze_loop(self, loop: While) -> LoopRequirements:
        if loop not in self._loops:
            self._loops[loop] = self._compute_loop_requirements(loop)
        return self._loops[loop]

    def _compute_loop_requirements(self, loop: While) -> LoopRequirements:
        instructions, bounds = loop.condition + loop.body, LoopBounds(loop, self.table)
        chosen = self.choose_static_values(instructions, self.analyze_binding_times(instructions), may_partition=False)
        required = compute_backward_slice((v for i in instructions for v in self.get_static_values(i)), instructions)
        concrete = required | compute_backward_slice((v for values in chosen.values() for v in values), instructions)
        limits = (value for counter, limit, _ in bounds.limits for value in (counter.initial, limit))
        is_traceable = not (
            loop.id in self.constraints.untraceable_loops
            or any(map(self.is_host_only, instructions))
            or any(instruction.traits.writes for instruction in loop.condition)
            or any(carry.current in required for carry in loop.carries)
        )
        return LoopRequirements(
            bounds,
            is_traceable,
            frozenset(concrete),
            tuple(value for value in loop.invariants if value in required),
            tuple(value for value in loop.invariants if value in concrete),
            tuple(compute_backward_slice(limits, instructions).intersection(loop.inputs)),
        )
