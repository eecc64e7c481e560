"""What execution has observed: run counts, shapes and estimated savings. The policy decides from these."""

import collections
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence

import numpy as np

from tf1compat.kernels.backend import Array, is_concrete
from tf1compat.kernels.core.tensor_lists import TensorList
from tf1compat.kernels.invocation import check_shapes
from tf1compat.runtime import policy
from tf1compat.runtime.ir.instructions import Call, Instruction, InstructionId, UpdateVariable, While
from tf1compat.runtime.ir.program import Values
from tf1compat.runtime.kernel_calls import count_flops
from tf1compat.runtime.xla.executable import Executable


class BoundedCache[Key, Entry](dict[Key, Entry]):
    """A cache that drops its less valuable half when it is full, so that one-off entries never evict a frequent one."""

    def __init__(self, max_size: int, get_priority: Callable[[Entry], float]) -> None:
        super().__init__()
        self._max_size, self._get_priority = max_size, get_priority

    def add(self, key: Key, entry: Entry) -> Entry:
        """Store `entry` unless another thread has stored one for `key`, and return the stored one."""
        if len(self) >= self._max_size:
            ranked = sorted(self.copy().items(), key=lambda item: self._get_priority(item[1]))
            for evicted, _ in ranked[: self._max_size // 2]:
                self.pop(evicted, None)
        return self.setdefault(key, entry)


class RegionProfile:
    """The history of a region for one input signature."""

    __slots__ = (
        "executables",
        "is_long_read",
        "is_untraceable",
        "latest_executable",
        "run_count",
        "saved_microseconds",
        "unexpected_failure",
    )

    def __init__(self) -> None:
        self.run_count, self.saved_microseconds, self.is_untraceable = 0, 0.0, False
        self.is_long_read = False  # It writes no variable, and other threads should not wait for it.
        self.unexpected_failure: Exception | None = None  # of a trace in a forced tier, which tests must see
        self.executables: dict[Hashable, Executable] = {}  # by the shapes of the variables
        self.latest_executable: Executable | None = None


class LoopProfile:
    """The history of a loop for all inputs that one executable would serve, whatever their lengths."""

    __slots__ = ("interpreted_microseconds", "is_compiled", "run_count")

    def __init__(self) -> None:
        self.run_count, self.interpreted_microseconds, self.is_compiled = 0, 0.0, False


class InstructionProfile:
    __slots__ = ("has_dynamic_shapes", "saved_microseconds", "signature")

    def __init__(self) -> None:
        self.signature: list[object] | None = None  # the latest shapes and static values
        self.has_dynamic_shapes = False
        self.saved_microseconds = 0.0  # for that signature; 0 until it has been estimated


def _get_max_size(arrays: Iterable[Array]) -> int:
    return max((getattr(array, "size", 0) for array in arrays if is_concrete(array)), default=0)


class Profile:
    """The InstructionProfiles of one plan, from what the interpreter and the tracer report."""

    def __init__(self) -> None:
        self.instructions: dict[InstructionId, InstructionProfile] = collections.defaultdict(InstructionProfile)

    def observe_shapes(self, instruction: Instruction, arguments: Sequence[Array], values: Values) -> None:
        """Record the shapes that `instruction` is about to run on. If they are new, apply its shape rule to them."""
        is_loop = isinstance(instruction, While)
        if is_loop:
            signature = [a.capacity if isinstance(a, TensorList) else getattr(a, "shape", None) for a in arguments]
        else:
            signature = [getattr(argument, "shape", None) for argument in arguments]
            signature += [np.asarray(values[value]).tobytes() for value in instruction.traits.static_inputs]
        profile = self.instructions[instruction.id]
        if signature != profile.signature:
            if not is_loop:
                check_shapes(instruction.op, arguments)
            profile.has_dynamic_shapes = profile.signature is not None
            profile.signature, profile.saved_microseconds = signature, 0.0

    def estimate_saving(self, instruction: Call | UpdateVariable, arrays: Collection[Array], values: Values) -> float:
        """Return what compiling an instruction would save. `arrays` are a call's inputs, or the written variables."""
        profile = self.instructions[instruction.id]
        if not profile.saved_microseconds:
            input_size = _get_max_size(values[value] for value in instruction.inputs)
            output_size = _get_max_size(values[value] for value in instruction.outputs)
            if isinstance(instruction, Call):
                flops = count_flops(instruction, list(arrays))
                profile.saved_microseconds = policy.estimate_call_saving(instruction, input_size, output_size, flops)
            else:
                profile.saved_microseconds = policy.estimate_update_saving(
                    instruction,
                    [np.size(array) for array in arrays],
                    input_size,
                    output_size,
                    profile.has_dynamic_shapes,
                )
        return profile.saved_microseconds


def summarize_cost(instructions: Sequence[Instruction]) -> policy.RegionCost:
    traits = [instruction.traits for instruction in instructions]
    return policy.RegionCost(
        policy.get_compile_cost(instructions),
        writes_variables=any(item.writes for item in traits),
        is_expensive=any(item.is_expensive for item in traits),
        has_jax_only=any(item.jax_only for item in traits),
    )
