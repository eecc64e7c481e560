"""Rolls the repeated instructions of an unrolled graph back into a Scan, so that XLA compiles them once."""

import collections
from collections.abc import Container, Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tf1compat.kernels.core.tensor_lists import StaticValue
from tf1compat.runtime import policy
from tf1compat.runtime.ir.instructions import (
    Block,
    ControlJoin,
    Instruction,
    KernelInstruction,
    Merge,
    ReadVariable,
    Scan,
    ScanInput,
    ValueId,
)
from tf1compat.runtime.ir.program import Program, find_free_values


class _Repetition(NamedTuple):
    start: int
    period: int
    repeat_count: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.period * self.repeat_count)


def _make_attribute_key(value: object) -> Hashable:
    if isinstance(value, dict):  # Seeds live in a random node's state; the kernel asks only whether there are any.
        return tuple((k, bool(v) if k in ("seed", "seed2") else _make_attribute_key(v)) for k, v in value.items())
    return StaticValue(value) if isinstance(value, np.ndarray) else repr(value)


def _make_token(instruction: Instruction) -> Hashable:
    """Return what two instructions must share to be repeats of each other."""
    op, traits = instruction.op, instruction.traits
    if isinstance(instruction, ReadVariable):
        return op, len(instruction.guard)
    writes_variable = any(variable is not op for variable in traits.writes)
    if not isinstance(instruction, KernelInstruction | Merge) or traits.uses_tensor_lists or writes_variable:
        return instruction
    sides = tuple(tuple(side for _, side in guard) for guard in instruction.guards)
    return op.type, _make_attribute_key(op.attrs), len(instruction.inputs), sides, op.device


def _find_repetitions(tokens: np.ndarray) -> list[_Repetition]:
    """Return the long repetitions, starting with those that save the most instructions."""
    repetitions = []
    for period in policy.get_reroll_periods(len(tokens)):
        matches = tokens[period:] == tokens[:-period]
        edges = np.flatnonzero(np.diff(matches, prepend=False, append=False)).reshape(-1, 2)
        counts = (edges[:, 1] - edges[:, 0]) // period + 1
        is_long = policy.should_reroll(counts, period)
        repetitions += [_Repetition(int(s), period, int(n)) for s, n in zip(edges[is_long, 0], counts[is_long])]
    return sorted(repetitions, key=lambda repetition: -repetition.period * (repetition.repeat_count - 1))


def _trim_repetition(repetition: _Repetition) -> Iterator[_Repetition]:
    """Yield the repetition, and then shorter ones: its first and last repeats are often wired differently."""
    start, period, count = repetition
    for leading, trailing in ((0, 0), (1, 0), (0, 1), (1, 1), (2, 2)):
        yield _Repetition(start + leading * period, period, count - leading - trailing)


def _match_input(values: tuple[ValueId, ...], origins: Mapping[ValueId, tuple[int, ValueId]]) -> ScanInput | None:
    """Match an input that comes from outside, or from one instruction a fixed number of repeats earlier."""
    repeat_index, source = origins.get(values[-1], (-1, None))
    lag = len(values) - 1 - repeat_index
    expected = [None] * lag + [(index, source) for index in range(len(values) - lag)]
    if [origins.get(value) for value in values] != expected or (source is not None and not policy.is_short_lag(lag)):
        return None
    return ScanInput(values, source, lag)


def _create_scan(instructions: Block, period: int, live_out: Container[ValueId]) -> Scan | None:
    """Return the Scan for some repeats, or None if they are wired differently."""
    repeats = tuple(instructions[start : start + period] for start in range(0, len(instructions), period))
    origins = {
        value: (repeat_index, first_value)
        for repeat_index, repeat in enumerate(repeats)
        for instruction, first in zip(repeat, repeats[0])
        for value, first_value in zip(instruction.outputs, first.outputs)
    }
    repeat_inputs = []
    for copies in zip(*repeats):
        matches = [_match_input(values, origins) for values in zip(*(copy.uses for copy in copies))]
        if None in matches:
            return None
        repeat_inputs.append(tuple(filter(None, matches)))
    return Scan(
        op=instructions[0].op,
        inputs=tuple(find_free_values(instructions)),
        outputs=tuple(value for value in origins if value in live_out),
        device=instructions[0].device,
        repeats=repeats,
        repeat_inputs=tuple(repeat_inputs),
    )


def reroll_loops(program: Program) -> Program:
    """Replace each long repetition by a Scan. ControlJoins are dropped, since an executable has no use for them."""
    instructions = tuple(item for item in program.instructions if not isinstance(item, ControlJoin))
    if not policy.get_reroll_periods(len(instructions)):
        return program._replace(instructions=instructions)
    token_ids: dict[Hashable, int] = {}
    tokens = np.array([token_ids.setdefault(_make_token(item), len(token_ids)) for item in instructions])
    use_counts = collections.Counter([*program.outputs, *(value for item in instructions for value in item.uses)])
    is_rerolled = np.zeros(len(instructions), bool)
    scans: dict[int, Scan] = {}
    for repetition in (trimmed for whole in _find_repetitions(tokens) for trimmed in _trim_repetition(whole)):
        if is_rerolled[repetition.span].any():
            continue
        members = instructions[repetition.span]
        inner_counts = collections.Counter(value for member in members for value in member.uses)
        live_out = {value for member in members for value in member.outputs if use_counts[value] > inner_counts[value]}
        if scan := _create_scan(members, repetition.period, live_out):
            scans[repetition.start], is_rerolled[repetition.span] = scan, True
    kept = (
        scans.get(index, item) for index, item in enumerate(instructions) if index in scans or not is_rerolled[index]
    )
    return program._replace(instructions=tuple(kept))
