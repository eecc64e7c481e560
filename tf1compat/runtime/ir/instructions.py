"""The instructions of a Program. They are immutable data: the interpreter and the tracer give them their meaning."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import Kernel, get_keyword_names, resolve_input_indices

if TYPE_CHECKING:
    import jax

type ValueId = int
type InstructionId = int
type Guard = tuple[tuple[ValueId, bool], ...]  # predicates, each with the value that it must have
type Block = tuple[Instruction, ...]
type Device = jax.Device | None  # None is JAX's default device

_instruction_ids = itertools.count()


class Traits(NamedTuple):
    """What passes and the policy may know about an instruction."""

    is_computation: bool = False  # does more than read, forward or order values
    is_pure: bool = False  # its outputs follow from its inputs, and NumPy can compute them
    is_expensive: bool = False  # worth skipping when its branch is not taken
    is_blocking: bool = False  # waits until other instructions have supplied elements
    host_only: bool = False  # cannot be part of an executable
    jax_only: bool = False  # has no NumPy form
    uses_tensor_lists: bool = False
    manages_lock: bool = False  # takes the variable lock itself, and only while it uses variables
    static_inputs: tuple[ValueId, ...] = ()  # must be concrete under tracing
    shape_only_inputs: tuple[ValueId, ...] = ()
    reads: tuple[Operation, ...] = ()  # variables, including the written ones
    writes: tuple[Operation, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Instruction:
    """Defines `outputs` from `inputs` if `guard` holds; otherwise its outputs are absent.

    A copy made by `dataclasses.replace` keeps its `id`, by which control inputs, constraints and profiles refer to it.
    """

    op: Operation
    inputs: tuple[ValueId, ...] = ()
    outputs: tuple[ValueId, ...] = ()
    guard: Guard = ()
    control_inputs: tuple[InstructionId, ...] = ()
    device: Device = None
    id: InstructionId = field(default_factory=_instruction_ids.__next__)

    @property
    def guards(self) -> tuple[Guard, ...]:
        """Every guard that the instruction evaluates."""
        return (self.guard,)

    @property
    def predicates(self) -> tuple[ValueId, ...]:
        return tuple(predicate for guard in self.guards for predicate, _ in guard)

    @property
    def uses(self) -> tuple[ValueId, ...]:
        """The inputs, followed by the predicates."""
        return self.inputs + self.predicates if self.guard else self.inputs

    @property
    def blocks(self) -> tuple[Block, ...]:
        return ()

    @functools.cached_property
    def traits(self) -> Traits:
        return self.derive_traits()

    def derive_traits(self) -> Traits:
        return Traits()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.op.type} '{self.op.name}'>"


class ControlJoin(Instruction):
    """Stands for the completion of all its control inputs."""


class BranchOutput(Instruction):
    """Copies a value out of a branch, so that its output is absent unless the branch was taken."""

    def derive_traits(self) -> Traits:
        return Traits(static_inputs=self.predicates)


class Barrier(Instruction):
    """Makes XLA compute all of its inputs before any later instruction uses one of them."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReadVariable(Instruction):
    """Reads the current value of the variable `op`."""

    allows_uninitialized: bool = False

    def derive_traits(self) -> Traits:
        return Traits(host_only=self.op.attrs["dtype"] is dtypes.string, reads=(self.op,))


class KernelInstruction(Instruction):
    """Applies the kernel of `op`."""

    @property
    def kernel(self) -> Kernel:
        assert self.op.kernel is not None  # Lowering refuses a node without one.
        return self.op.kernel

    def _derive_kernel_traits(self, operands: Sequence[ValueId]) -> Traits:
        """`operands` has an entry for each input of `op`."""
        op, kernel = self.op, self.kernel
        static: tuple[ValueId, ...] = ()
        shape_only: tuple[ValueId, ...] = ()
        if kernel.static_inputs:
            static = tuple(operands[index] for index in resolve_input_indices(kernel.static_inputs, len(operands)))
        if kernel.shape_only_inputs:
            indices = resolve_input_indices(kernel.shape_only_inputs, len(operands))
            by_value = {value for index, value in enumerate(operands) if index not in indices}
            shape_only = tuple(value for value in operands if value not in by_value)
        tensors = op.outputs if kernel.has_deferred_effects else op.inputs + op.outputs
        return Traits(
            is_computation=True,
            is_pure=not kernel.jax_only and (kernel.pure or len(shape_only) == len(operands) > 0),
            is_expensive=kernel.flops is not None,
            is_blocking=kernel.is_blocking,
            host_only=kernel.host_only or any(tensor.dtype.base_dtype is dtypes.string for tensor in tensors),
            jax_only=kernel.jax_only,
            uses_tensor_lists=kernel.uses_tensor_lists,
            static_inputs=static,
            shape_only_inputs=shape_only,
        )


class Call(KernelInstruction):
    """Applies a kernel that writes no variable."""

    def derive_traits(self) -> Traits:
        return self._derive_kernel_traits(self.inputs)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class UpdateVariable(KernelInstruction):
    """Applies a kernel that writes `variables`. `inputs` has only the other inputs of `op`.

    A node with private state, such as a random counter, is its own variable.
    """

    variables: tuple[Operation, ...]

    @property
    def has_private_state(self) -> bool:
        return self.kernel.create_state is not None

    @property
    def is_sparse(self) -> bool:
        """Whether the kernel writes only some rows, and therefore masks its own writes."""
        return "write_enabled" in get_keyword_names(self.kernel.compute)

    def derive_traits(self) -> Traits:
        operands = list(self.inputs)
        for index in self.kernel.mutated_inputs:
            operands.insert(index, -1)
        traits = self._derive_kernel_traits(operands)
        holds_strings = not self.has_private_state and self.op.attrs.get("dtype") is dtypes.string
        return traits._replace(host_only=traits.host_only or holds_strings, reads=self.variables, writes=self.variables)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Merge(Instruction):
    """Outputs the input whose branch was taken, and its index."""

    input_guards: tuple[Guard, ...]

    @property
    def guards(self) -> tuple[Guard, ...]:
        return (self.guard, *self.input_guards)

    @property
    def uses(self) -> tuple[ValueId, ...]:
        return self.inputs + self.predicates

    def derive_traits(self) -> Traits:
        return Traits(is_computation=True, is_pure=True, host_only=self.op.outputs[0].dtype.base_dtype is dtypes.string)


def _combine_traits(instructions: Iterable[Instruction]) -> Traits:
    inner = [instruction.traits for instruction in instructions]
    return Traits(
        is_computation=True,
        is_expensive=True,
        manages_lock=True,
        is_blocking=any(traits.is_blocking for traits in inner),
        jax_only=any(traits.jax_only for traits in inner),
        reads=tuple(dict.fromkeys(variable for traits in inner for variable in traits.reads)),
        writes=tuple(dict.fromkeys(variable for traits in inner for variable in traits.writes)),
    )


class Carry(NamedTuple):
    """The values of one loop variable."""

    initial: ValueId
    current: ValueId
    updated: ValueId
    final: ValueId


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class While(Instruction):
    """Runs `body` for as long as `condition` makes `predicate` true. Its inputs and outputs follow from those."""

    carries: tuple[Carry, ...]
    predicate: ValueId
    condition: Block
    body: Block

    def __post_init__(self) -> None:
        instructions = self.condition + self.body
        defined = {carry.current for carry in self.carries}.union(*(inner.outputs for inner in instructions))
        used = [self.predicate, *self.updated_values, *(value for inner in instructions for value in inner.uses)]
        invariants = [value for value in dict.fromkeys(used) if value not in defined]
        object.__setattr__(self, "inputs", (*(carry.initial for carry in self.carries), *invariants))
        object.__setattr__(self, "outputs", tuple(carry.final for carry in self.carries))

    @property
    def invariants(self) -> tuple[ValueId, ...]:
        """The values from outside that the blocks use."""
        return self.inputs[len(self.carries) :]

    @property
    def updated_values(self) -> tuple[ValueId, ...]:
        return tuple(carry.updated for carry in self.carries)

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.condition, self.body

    def derive_traits(self) -> Traits:
        return _combine_traits(self.condition + self.body)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LoopChunk(Instruction):
    """Runs a limited number of a loop's iterations from its current values. Its last output says if more remain."""

    loop: While
    capacity: int | None  # the length to which the loop's growable tensor lists are padded

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.loop.blocks

    def derive_traits(self) -> Traits:
        return self.loop.traits


class ScanInput(NamedTuple):
    """One input of one repeated instruction."""

    values: tuple[ValueId, ...]  # in each repeat
    source: ValueId | None  # the first repeat's output that corresponds to it, or None if it comes from outside
    lag: int  # how many repeats earlier it is defined


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scan(Instruction):
    """Runs `repeats` in turn. They differ only in their values, so the first one is traced for all."""

    repeats: tuple[Block, ...]
    repeat_inputs: tuple[tuple[ScanInput, ...], ...]  # for each instruction of a repeat

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.repeats

    def derive_traits(self) -> Traits:
        return _combine_traits(itertools.chain.from_iterable(self.repeats))
