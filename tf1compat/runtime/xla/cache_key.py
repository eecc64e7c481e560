"""A digest of everything that decides what a TracedFunction compiles to, computed without tracing it."""

import dataclasses
import functools
import hashlib
import os
import platform
import sys
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from tf1compat.graph.dtypes import DType
from tf1compat.graph.shapes import TensorShape
from tf1compat.kernels.backend import jax
from tf1compat.kernels.core.tensor_lists import StaticValue, TensorListSpec
from tf1compat.runtime.ir.instructions import ControlJoin, Instruction, LoopChunk, While
from tf1compat.runtime.xla.traced_function import TracedFunction

_PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


class _UncacheableError(Exception):
    """Something in the function has no stable description."""


@functools.cache
def describe_environment() -> str:
    """Describe the code that traces an executable, and the hardware that it is compiled for."""
    import jaxlib
    from numpy._core._multiarray_umath import __cpu_features__

    sources = [
        (os.path.join(directory, name), status.st_size, status.st_mtime_ns)
        for layer in ("kernels", "runtime")
        for directory, _, names in os.walk(os.path.join(_PACKAGE_DIRECTORY, layer))
        for name in names
        if name.endswith(".py") and (status := os.stat(os.path.join(directory, name)))
    ]
    versions = (jax.version.__version__, jaxlib.__version__, np.__version__, sys.version)
    # XLA divides work among the cores that the process may use.
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    devices = [(device.device_kind, device.client.platform_version) for device in jax.devices()]
    hardware = (platform.machine(), core_count, __cpu_features__, devices)
    return repr((sorted(sources), versions, hardware, os.environ.get("XLA_FLAGS")))


def _describe_constant(value: object) -> object:
    if value is None or isinstance(value, str | bytes | int | float | DType | TensorShape):
        return value
    if isinstance(value, StaticValue):
        return "static", _describe_constant(value.value)
    if isinstance(value, np.ndarray | np.generic):
        if not any(value.strides) and value.size:
            return value.shape, value.dtype.name, value.flat[0]
        content = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
        return value.shape, value.dtype.name, content
    if isinstance(value, dict):
        return _describe_constant(list(value.items()))
    if isinstance(value, TensorListSpec):
        return _describe_constant(dataclasses.astuple(value))
    if isinstance(value, list | tuple):
        return [_describe_constant(item) for item in value]
    raise _UncacheableError


class _ProgramDescriber:
    """Numbers values and variables by first appearance, so that equal instructions of other graphs match."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def renumber(self, items: Iterable[Hashable]) -> list[int]:
        return [self._numbers.setdefault(item, len(self._numbers)) for item in items]

    def describe_block(self, block: Sequence[Instruction]) -> list[object]:
        return [self._describe_instruction(item) for item in block if not isinstance(item, ControlJoin)]

    def _describe_instruction(self, instruction: Instruction) -> object:
        op = instruction.op
        if op.kernel and not op.kernel.compute.__module__.startswith("tf1compat."):
            raise _UncacheableError
        attrs = {name: value for name, value in op.attrs.items() if name not in ("shared_name", "frame_name")}
        description: list[object] = [
            type(instruction).__name__,
            op.type,
            _describe_constant(attrs),
            [(tensor.dtype, tensor.static_shape) for tensor in op.outputs],
            [self.renumber(group) for group in (instruction.uses, instruction.outputs, instruction.traits.reads)],
            [[side for _, side in guard] for guard in instruction.guards],
            [self.describe_block(block) for block in instruction.blocks],
        ]
        if isinstance(instruction, LoopChunk):
            description.append(instruction.capacity)
            instruction = instruction.loop
        if isinstance(instruction, While):
            description += [self.renumber(group) for group in (*instruction.carries, [instruction.predicate])]
        return description


def compute_cache_key(function: TracedFunction, options: object) -> str | None:
    """Return the digest, or None if the function cannot be cached."""
    describer, program = _ProgramDescriber(), function.program
    groups = (
        function.variables,
        program.inputs,
        function.constant_arguments,
        function.embedded_constants,
        program.outputs,
    )
    try:
        parts = [
            describe_environment(),
            options,
            function.arguments,
            [describer.renumber(group) for group in groups],
            _describe_constant([*function.input_structures, *function.embedded_constants.values()]),
            describer.describe_block(program.instructions),
        ]
    except _UncacheableError:
        return None
    return hashlib.sha256(repr(parts).encode()).hexdigest()
