"""What V1 and V2 checkpoints share: named tensors, each stored whole or as slices."""

import abc
import contextlib
import functools
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from tf1compat.formats import messages
from tf1compat.formats.files import data_loss
from tf1compat.formats.tensor_proto import storage_type
from tf1compat.formats.tensor_slice import Extents, Shape, bounds, parse_slice_spec, whole
from tf1compat.graph import dtypes, errors

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
FORMAT_VERSION = 1


class Saved(NamedTuple):
    """A tensor to write, or one slice of it."""

    name: str
    dtype: dtypes.DType
    value: Any  # anything that `np.asarray` takes, converted only when its turn comes
    part: tuple[Shape, Extents] | None = None


class Stored(NamedTuple):
    """What a checkpoint says of one tensor."""

    dtype: dtypes.DType
    shape: Shape
    slices: list[Extents]


def _overlap(first: list[range], second: list[range]) -> list[range]:
    return [range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(first, second)]


def _within(inner: list[range], outer: list[range]) -> tuple[slice, ...]:
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer))


def _volume(spans: list[range]) -> int:
    return math.prod(map(len, spans))


class CheckpointReader(abc.ABC):
    """Reads the tensors of one checkpoint by name."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.tensors: dict[str, Stored] = {}

    @abc.abstractmethod
    def _read_slice(self, name: str, extents: Extents, shape: Shape) -> np.ndarray:
        """Return one stored slice, which should have `shape`, as an array that the caller owns."""

    @abc.abstractmethod
    def _stored_size(self, name: str) -> int:
        """Return the size of the files that hold a tensor."""

    @contextlib.contextmanager
    def _decoding(self, subject: str) -> Iterator[None]:
        try:
            yield
        except (DecodeError, TypeError, ValueError) as error:
            raise data_loss(f"checkpoint {self.path}", f"in {subject}, {error}") from None

    def describe(self, name: str | bytes) -> Stored:
        """Return the type, shape and slices of a tensor."""
        name = os.fsdecode(name)
        if name not in self.tensors:
            raise errors.NotFoundError(None, None, f"Key {name} not found in checkpoint {self.path}")
        return self.tensors[name]

    def select(self, name: str, spec: str, dtype: dtypes.DType) -> Extents | None:
        """Return the slice that `spec` asks for, or None for all, once the tensor is known to fit."""
        stored = self.describe(name)
        shape, extents = parse_slice_spec(spec) if spec else (stored.shape, None)
        if (stored.dtype, stored.shape) != (dtype, shape):
            found = f"{stored.dtype.name} {list(stored.shape)}"
            message = f"'{name}' is {found} in checkpoint {self.path}, but {dtype.name} {list(shape)} is wanted"
            raise errors.InvalidArgumentError(None, None, message)
        return extents

    def read(self, name: str, extents: Extents | None = None) -> np.ndarray:
        """Return a tensor or a slice of it, however it was cut when it was saved."""
        stored = self.describe(name)
        if stored.dtype in (dtypes.variant, dtypes.resource):
            raise errors.UnimplementedError(None, None, f"'{name}' is a {stored.dtype.name}, not an array")
        with self._decoding(f"tensor '{name}'"):
            wanted = bounds(whole(stored.shape) if extents is None else extents, stored.shape)
            pieces = [(piece, bounds(piece, stored.shape)) for piece in stored.slices]
            for piece, spans in pieces:
                if spans == wanted:
                    return self._read_slice(name, piece, tuple(map(len, spans)))
            return self._assemble(name, wanted, pieces)

    def _assemble(self, name: str, wanted: list[range], pieces: list[tuple[Extents, list[range]]]) -> Any:
        pieces = [(piece, spans) for piece, spans in pieces if _volume(_overlap(spans, wanted))]
        if sum(_volume(_overlap(spans, wanted)) for _, spans in pieces) != _volume(wanted):
            message = f"the slices of '{name}' in checkpoint {self.path} don't cover the part to be read"
            raise errors.InvalidArgumentError(None, None, message)
        if _volume(wanted) > self._stored_size(name):  # an element takes a byte at least
            raise ValueError("the files are too small for its shape")
        result = np.zeros(tuple(map(len, wanted)), storage_type(self.tensors[name].dtype))
        for piece, spans in pieces:
            common = _overlap(spans, wanted)
            value = self._read_slice(name, piece, tuple(map(len, spans)))
            result[_within(common, wanted)] = value[_within(common, spans)]
        return result

    def verify(self, name: str, extents: Extents | None = None) -> None:
        """Raise whatever `read` would, keeping nothing in memory."""
        self.read(name, extents)

    @functools.cached_property
    def _key_by_variable_name(self) -> dict[str, str]:
        if OBJECT_GRAPH_KEY not in self.tensors:
            return {}
        with self._decoding("the object graph"):
            graph = messages.TrackableObjectGraph.FromString(self.get_tensor(OBJECT_GRAPH_KEY))
        return {item.full_name: item.checkpoint_key for node in graph.nodes for item in node.attributes}

    def resolve_key(self, name: str) -> str:
        """Return `name`, or the key under which an object-based checkpoint has the variable of that name."""
        return name if name in self.tensors else self._key_by_variable_name.get(name, name)

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        """Return whether the checkpoint holds a tensor of this name."""
        return os.fsdecode(tensor_str) in self.tensors

    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """Return a tensor's value."""
        value = self.read(os.fsdecode(tensor_str))
        return value if value.ndim else value[()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        """Return the shape of each tensor."""
        return {name: list(stored.shape) for name, stored in self.tensors.items()}

    def get_variable_to_dtype_map(self) -> dict[str, dtypes.DType]:
        """Return the type of each tensor."""
        return {name: stored.dtype for name, stored in self.tensors.items()}

    def debug_string(self) -> bytes:
        """Return a line for each tensor, with its type and shape."""
        lines = [
            f"{name} ({messages.DataType.Name(dtype.as_datatype_enum)}) [{','.join(map(str, shape))}]\n"
            for name, (dtype, shape, _) in sorted(self.tensors.items())
        ]
        return "".join(lines).encode()
