"""The value of a dataset tensor: a recipe from which any number of streams can be opened."""

import copy
import secrets
import threading
import weakref
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.datasets.blocks import Stream
from tf1compat.kernels.io.handles import box, invalid, snapshot, unbox
from tf1compat.kernels.random import philox
from tf1compat.kernels.shape_rules import scalar_shapes

_MAP_TYPES = ("MapDataset", "ParallelMapDataset")
# Lets a function within a function find the variable behind an argument of the outer one.
_variable_by_argument: weakref.WeakKeyDictionary[Tensor, weakref.ref[Tensor]] = weakref.WeakKeyDictionary()


class Context:
    """What the streams of one initialisation of an iterator share."""

    def __init__(self, state: Any) -> None:
        self.state = state
        self.entropy = secrets.randbits(62) + 1  # behind every unseeded order, so that a checkpoint can hold it
        self.cancelled = threading.Event()
        self.optimized = False  # whether TF's rewrites apply, of which one changes the order of shuffles
        self.demand = 1  # how many elements the consumer takes before the program can change a variable
        self.caches: dict[Any, Any] = {}
        self._path: tuple[int, ...] = ()
        self._kept: dict[Any, Any] = {}

    def but(self, **changes: Any) -> Context:
        """Return a context that differs in some attributes."""
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def branch(self, index: int) -> Context:
        """Return the context for one of several inputs, which may all be the same dataset."""
        return self.but(_path=(*self._path, index))

    def nested(self) -> Context:
        """Return the context for a dataset that a function made."""
        return self.but(optimized=False, caches={})

    def kept(self, key: Any, make: Callable[[], Any]) -> Any:
        """Return something that outlives one pass over the data, such as a random generator."""
        if (self._path, key) not in self._kept:
            self._kept[self._path, key] = make()
        return self._kept[self._path, key]

    def seeds(self, op: Any, *given: int) -> tuple[int, ...]:
        """Return a node's two seeds, or if both are zero, new ones at each call."""
        if any(given):
            return given
        place = zlib.crc32(repr((self._path, op.name)).encode())
        seeder = self.kept((op, "seeder"), lambda: philox.Stream(self.entropy, place))
        return seeder.word(), seeder.word()

    def check_alive(self) -> None:
        """Raise if nobody is left to want elements."""
        if self.cancelled.is_set() or self.state.closed:
            raise errors.CancelledError(None, None, "The iterator was initialised anew, or its session closed.")


def _find_ref_variable(tensor: Tensor) -> Tensor | None:
    """Return the ref variable whose buffer `tensor` shares in TF, so that a function sees its later updates."""
    while tensor.op.type in ("Identity", "RefIdentity"):
        tensor = tensor.op.inputs[0]
    if tensor.op.type in ("Variable", "VariableV2"):
        return tensor
    return _variable_by_argument[tensor]() if tensor in _variable_by_argument else None


def _is_pure(value: Any) -> bool:
    """Tell whether a value holds no dataset or function with effects."""
    if isinstance(value, np.ndarray) and value.size and hasattr(value.item(0), "pure"):
        return all(item.pure for item in value.flat)
    return getattr(value, "pure", True)


class Closure:
    """A function, with the outer tensors that it uses. Ref variables are read at each call, and the others once."""

    def __init__(self, body: Any, tensors: Sequence[Tensor], values: Sequence[Array]) -> None:
        self.body = body
        self.variables = {
            i: variable for i, tensor in enumerate(tensors) if (variable := _find_ref_variable(tensor)) is not None
        }
        self._values = [None if i in self.variables else _kept(value) for i, value in enumerate(values)]
        for index, variable in self.variables.items():
            _variable_by_argument[body.inputs[index - len(tensors)]] = weakref.ref(variable)
        self.pure = body.pure and not self.variables and all(map(_is_pure, self._values))

    def read_captured(self, context: Context) -> list[Any]:
        """Return the current values of the outer tensors."""
        if not self.variables:
            return self._values
        variables = list(self.variables.values())
        read_variables = context.kept(
            (id(self.body), "variables"), lambda: self.body.make_reader(variables, context.state)
        )
        current = dict(zip(self.variables, map(np.asarray, read_variables())))
        return [current.get(index, value) for index, value in enumerate(self._values)]

    def runner(self, context: Context) -> Any:
        """Return what runs this function: a `runtime.vectorized.functions.FunctionExecutor`."""
        return context.kept(id(self.body), lambda: self.body.runner(context.state))

    def call(self, context: Context, *arguments: Array) -> list[Array]:
        """Apply the function to one element."""
        return self.runner(context).call([*arguments, *self.read_captured(context)])


class DatasetDefinition:
    """A stage with its arguments. It is `pure` if reading ahead in it has no effect that a program could see."""

    def __init__(self, op: Any, stage: Callable[..., Stream], arguments: Sequence[Any], attrs: dict[str, Any]) -> None:
        self.op, self.stage, self.arguments, self.attrs = op, stage, arguments, attrs
        self.pure = all(map(_is_pure, (*arguments, *attrs.values())))

    def open(self, context: Context) -> Stream:
        """Start a pass over the elements."""
        if context.demand != 1 and self.op.type not in _MAP_TYPES:
            context = context.but(demand=1)
        return bind_attributes(self.stage, self.attrs, op=self.op)(context, *self.arguments)


def closures(op: Any, inputs: Sequence[Array]) -> tuple[Sequence[Array], dict[str, Any]]:
    """Return a node's own inputs and its attributes, with each function joined to its share of the last inputs."""
    attrs = dict(op.attrs)
    for name in sorted(attrs, reverse=True):
        if isinstance(attrs[name], dict):
            from tf1compat.ops.io.functions import as_body

            body = op.attrs[name] = as_body(attrs[name])
            split = len(inputs) - body.captured_count
            inputs, attrs[name] = inputs[:split], Closure(body, op.inputs[split : len(inputs)], inputs[split:])
    return inputs, attrs


def _kept(value: Array) -> Array:
    """Return an input as an array that the caller of `run` can no longer edit."""
    if not hasattr(value, "ndim"):
        return box(value)
    if not value.flags.writeable and value.base is None:
        return value[...]
    return snapshot(value) if value.ndim else value.copy()[...]


def stage(op_types: str, arrays: bool = False, check: Callable[..., str | bool] | None = None) -> Callable[[Any], Any]:
    """Register a generator `function(context, *inputs, **attributes)` as the meaning of some dataset ops.

    Scalar inputs arrive as Python values unless `arrays` is set. `check(*inputs)` returns a complaint, or False.
    """

    def register(function: Any) -> Any:
        @kernel(op_types, infer_shape=scalar_shapes, host_only=True, pullback=NO_GRADIENT)
        def make(xp: Namespace, *inputs: Array, op: Any) -> Array:
            own, attrs = closures(op, inputs)
            arguments = [_kept(v) if arrays or np.ndim(v) else unbox(v) for v in own]
            if check and (complaint := check(*arguments)):
                raise invalid(f"{op.type}: {complaint}")
            return box(DatasetDefinition(op, function, arguments, attrs))

        return function

    return register
