"""The table of kernels: what each op type computes, and the traits that the runtime plans by."""

import dataclasses
import enum
import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from tf1compat.graph.shapes import Shape

NO_GRADIENT: Any = ()
ALL: Any = range(1 << 30)  # for `static` and `shape_only`: every input
F = TypeVar("F", bound=Callable[..., Any])


class OpKind(enum.Enum):
    """How lowering treats a node: COMPUTE calls its kernel, and most other kinds only route values."""

    COMPUTE = enum.auto()
    CONSTANT = enum.auto()
    PLACEHOLDER = enum.auto()
    PLACEHOLDER_WITH_DEFAULT = enum.auto()
    VARIABLE = enum.auto()
    READ_VARIABLE = enum.auto()
    IDENTITY = enum.auto()
    NO_OP = enum.auto()
    CONTROL_TRIGGER = enum.auto()
    SWITCH = enum.auto()
    MERGE = enum.auto()
    ENTER = enum.auto()
    EXIT = enum.auto()
    NEXT_ITERATION = enum.auto()
    LOOP_COND = enum.auto()
    TAPE_WRITE = enum.auto()


class Node(Protocol):
    """What a shape rule sees: a node being built, or one about to run on actual values."""

    @property
    def attrs(self) -> dict[str, Any]: ...

    @property
    def shapes(self) -> Sequence[Any]:
        """The inputs' shapes, each a `Shape`."""

    @property
    def num_outputs(self) -> int: ...

    def value(self, index: int) -> Any:
        """Return an input's value as an array, or None if it is not known."""

    def value_as_shape(self, index: int) -> Shape:
        """Return what is known of the entries of an integer vector; negative ones are unknown."""


@dataclasses.dataclass(frozen=True)
class Kernel:
    """One op type's meaning. docs/architecture.md explains each field."""

    compute: Callable[..., Any]
    infer_shape: Callable[[Node], Any] | None = None
    pullback: Any = None
    static_inputs: Sequence[int] = ()
    shape_only_inputs: Sequence[int] = ()
    accepts_missing_gradients: bool = False
    linear: bool = False
    broadcasts: bool = True  # if False, the pullback returns gradients of exactly the inputs' shapes
    host_only: bool = False
    jax_only: bool = False
    stateful: bool = False
    is_blocking: bool = False
    mutated_inputs: Sequence[int] = ()
    allows_uninitialized: bool = False
    create_state: Callable[[Any], Any] | None = None
    has_deferred_effects: bool = False
    flops: Callable[..., int] | None = None
    ignored_attributes: Sequence[str] = ()
    # For the core's own ops:
    kind: OpKind = OpKind.COMPUTE
    uses_tensor_lists: bool = False  # works on TensorArrays or tapes
    optional_inputs: Sequence[int] = ()  # inputs that may be absent: uninitialised, or from an untaken branch
    specialize: Callable[[dict[str, Any]], Kernel] | None = None  # the kernel depends on attributes

    @property
    def pure(self) -> bool:
        """Whether the outputs follow from the inputs alone."""
        return not (self.stateful or self.mutated_inputs or self.create_state or self.has_deferred_effects)


def resolve_input_indices(chosen: Sequence[int], count: int) -> list[int]:
    """Return a trait's input positions for a node with `count` inputs."""
    return list(range(count)) if chosen is ALL else [i % count for i in chosen if -count <= i < count]


@functools.cache
def get_keyword_names(function: Callable[..., Any]) -> tuple[str, ...]:
    """Return the keyword-only parameters of a kernel or pullback: the attributes that it wants."""
    code = function.__code__
    return code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]


_KERNELS: dict[str, Kernel] = {}
module_finders: list[Callable[[], Sequence[str]]] = []  # each returns the names of modules that define kernels


def kernel(op_types: str, **traits: Any) -> Callable[[F], F]:
    """Register the decorated function as the kernel of the space-separated op types."""

    def register(compute: F) -> F:
        for op_type in op_types.split():
            if op_type in _KERNELS:
                raise ValueError(f"{op_type} has a kernel already, in {_KERNELS[op_type].compute.__module__}")
            _KERNELS[op_type] = Kernel(compute, **traits)
        return compute

    return register


def _import_kernel(op_type: str) -> None:
    """Import kernel modules in order until one has registered `op_type`.

    Python's per-module import locks are the only synchronization. A lock of our own would deadlock with a thread
    that calls `find_kernel` while it imports one of these modules.
    """
    for list_modules in module_finders:
        for name in list_modules():
            importlib.import_module(name)
            if op_type in _KERNELS:
                return


def find_kernel(op_type: str, attrs: dict[str, Any] | None = None) -> Kernel | None:
    """Return the kernel for a node, or None if its type has none."""
    if op_type not in _KERNELS:
        _import_kernel(op_type)
    found = _KERNELS.get(op_type)
    return found.specialize(attrs) if found and found.specialize and attrs is not None else found


def all_kernels() -> dict[str, Kernel]:
    """Return every kernel by op type."""
    find_kernel("")
    return dict(_KERNELS)
