"""Lookup tables: one dictionary per table and session."""

import codecs
import functools
import itertools
import math
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from tf1compat.formats.files import read_bytes
from tf1compat.graph import errors
from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import EFFECT, box, shared_resource, unbox
from tf1compat.kernels.shape_rules import scalar_shapes, with_rank
from tf1compat.kernels.strings.elements import as_array
from tf1compat.kernels.strings.hash_functions import murmur
from tf1compat.kernels.strings.strings import parse_number

WHOLE_LINE, LINE_NUMBER = -2, -1


def _precondition(message: str) -> errors.OpError:
    return errors.FailedPreconditionError(None, None, message)


class Table:
    """A table that can be changed at any time."""

    key_shape: tuple[int, ...] = ()

    def __init__(self, attrs: dict[str, Any]) -> None:
        self.key_dtype, self.value_dtype = (np.dtype(attrs[k].as_numpy_dtype) for k in ("key_dtype", "value_dtype"))
        self.value_shape = tuple(attrs["value_shape"].as_list()) if "value_shape" in attrs else ()
        if len(self.value_shape) > 1:
            raise ValueError(f"A table's values must be scalars or vectors, not of shape {list(self.value_shape)}")
        self.entries: dict[Any, Any] = {}

    def _get_batch_shape(self, keys: Array) -> tuple[int, ...]:
        """Return the shape of `keys` without the axis of a vector key."""
        shape = np.shape(keys)
        batch_shape = shape[: len(shape) - len(self.key_shape)]
        if batch_shape + self.key_shape != shape:
            raise ValueError(f"The shape of the keys must end in {list(self.key_shape)}, but is {list(shape)}")
        return batch_shape

    def _keys(self, keys: Array) -> list[Any]:
        return as_array(keys).ravel().tolist()

    def _pairs(self, keys: Array, values: Array) -> Iterable[tuple[Any, Any]]:
        expected = self._get_batch_shape(keys) + self.value_shape
        if np.shape(values) != expected:
            raise ValueError(f"Expected values of shape {list(expected)}, not {list(np.shape(values))}")
        return zip(self._keys(keys), as_array(values).reshape(-1, *self.value_shape).tolist())

    def _values(self, values: Iterable[Any], shape: tuple[int, ...]) -> Array:
        found = np.array(list(values), self.value_dtype) if self.value_shape else np.fromiter(values, self.value_dtype)
        return found.reshape(shape + self.value_shape)

    def find(self, keys: Array, default: Array) -> Array:
        if np.shape(default) != self.value_shape:
            raise ValueError(f"The default must have shape {list(self.value_shape)}, not {list(np.shape(default))}")
        defaults = itertools.repeat(as_array(default).tolist())
        return self._values(map(self.entries.get, self._keys(keys), defaults), self._get_batch_shape(keys))

    def insert(self, keys: Array, values: Array) -> None:
        self.entries.update(self._pairs(keys, values))

    def remove(self, keys: Array) -> None:
        for key in self._keys(keys):
            self.entries.pop(key, None)

    def load(self, keys: Array, values: Array) -> None:
        self.entries = dict(self._pairs(keys, values))

    def export(self) -> tuple[Array, Array]:
        entries = self.entries.copy()
        return np.fromiter(entries, self.key_dtype), self._values(entries.values(), (len(entries),))


class FixedTable(Table):
    """A table that is filled once."""

    ready = False

    def find(self, keys: Array, default: Array) -> Array:
        if not self.ready:
            raise _precondition("Table not initialized: run tf.tables_initializer() first.")
        return super().find(keys, default)

    def load(self, keys: Array, values: Array) -> None:
        entries: dict[Any, Any] = {}
        for key, value in self._pairs(keys, values):
            if (first := entries.setdefault(key, value)) is not value and first != value:
                raise _precondition(f"The key {key!r} comes twice, with the values {first!r} and {value!r}.")
        if not self.ready:
            self.entries, self.ready = entries, True
        elif entries != self.entries:
            raise _precondition("Table already initialized, with other entries.")


def _hash_key(key: tuple[Any, ...]) -> int:
    """Return the hash by which TF's dense table finds the bucket of a key."""
    hashes = [murmur(part) if isinstance(part, bytes) else part % 2**64 for part in key]
    if len(hashes) == 1:
        return hashes[0]
    return functools.reduce(lambda a, b: a ^ (b + 0x9E3779B97F4A7800 + (a << 10) + (a >> 4)) % 2**64, hashes, 0)


class DenseTable(Table):
    """A table that is saved as TF's array of buckets, in which two reserved keys mark the unused ones.

    Keys are scalars or vectors; `entries` holds either kind as tuples.
    """

    def __init__(self, attrs: dict[str, Any], empty: Array, deleted: Array) -> None:
        super().__init__(attrs)
        self.key_shape = np.shape(empty)
        if len(self.key_shape) > 1 or np.shape(deleted) != self.key_shape:
            raise ValueError("empty_key and deleted_key must be two scalars, or two vectors of one length")
        self.reserved = [self._split_keys(key)[0] for key in (empty, deleted)]
        if self.reserved[0] == self.reserved[1]:
            raise ValueError("empty_key and deleted_key must differ")
        self.bucket_count, self.max_load_factor = attrs["initial_num_buckets"], attrs["max_load_factor"]
        if self.bucket_count < 4 or self.bucket_count.bit_count() != 1:
            raise ValueError(f"initial_num_buckets must be a power of two from 4 up, not {self.bucket_count}")
        if not 0 < self.max_load_factor < 1:
            raise ValueError(f"max_load_factor must be in (0, 1), not {self.max_load_factor}")

    def _split_keys(self, keys: Array) -> list[tuple[Any, ...]]:
        return list(map(tuple, as_array(keys).reshape(-1, math.prod(self.key_shape)).tolist()))

    def _keys(self, keys: Array) -> list[Any]:
        split = self._split_keys(keys)
        if any(key in split for key in self.reserved):
            raise ValueError("Neither empty_key nor deleted_key can be used as a key")
        return split

    def insert(self, keys: Array, values: Array) -> None:
        # TF makes room as if every key were new.
        capacity = len(self.entries) + math.prod(self._get_batch_shape(keys))
        super().insert(keys, values)
        while capacity > self.bucket_count * self.max_load_factor:
            self.bucket_count *= 2

    def load(self, keys: Array, values: Array) -> None:
        is_used = np.array([key not in self.reserved for key in self._split_keys(keys)], bool)
        super().load(keys.reshape(-1, *self.key_shape)[is_used], values.reshape(-1, *self.value_shape)[is_used])
        # The probe sequence reaches every bucket only if their number is a power of two.
        self.bucket_count = 1 << (max(len(is_used), 4) - 1).bit_length()

    def export(self) -> tuple[Array, Array]:
        entries, size = self.entries.copy(), self.bucket_count
        buckets: dict[int, tuple[Any, ...]] = {}
        for key in entries:
            start = _hash_key(key)
            probes = ((start + step * (step + 1) // 2) % size for step in range(size))
            buckets[next(index for index in probes if index not in buckets)] = key
        keys = np.array([buckets.get(index, self.reserved[0]) for index in range(size)], self.key_dtype)
        values = np.full((size, *self.value_shape), b"" if self.value_dtype.hasobject else 0, self.value_dtype)
        values[list(buckets)] = self._values(entries.values(), (len(entries),))
        return keys, values.reshape(size, -1)


_TABLES = "HashTable MutableHashTable MutableHashTableOfTensors MutableDenseHashTable"


def _both_versions(op_types: str) -> str:
    return " ".join(f"{name} {name}V2" for name in op_types.split())


@kernel(_both_versions(_TABLES), infer_shape=scalar_shapes, **EFFECT)
def table(xp: Namespace, *reserved_keys: Array, op: Any, run: KernelContext) -> Array:
    kind: Any = DenseTable if reserved_keys else Table if op.type.startswith("Mutable") else FixedTable
    return box(shared_resource(op, run, "table", lambda: kind(op.attrs, *reserved_keys)))


def _found_shape(node: Node) -> Shape:
    _, keys, default = node.shapes
    return None if keys is None or default is None else keys + default


@kernel(_both_versions("LookupTableFind"), infer_shape=_found_shape, **EFFECT)
def find(xp: Namespace, handle: Array, keys: Array, default: Array) -> Array:
    return unbox(handle).find(keys, default)


@kernel(_both_versions("LookupTableSize"), infer_shape=scalar_shapes, **EFFECT)
def size(xp: Namespace, handle: Array) -> Array:
    return np.int64(len(unbox(handle).entries))


@kernel(_both_versions("LookupTableExport"), **EFFECT)
def export(xp: Namespace, handle: Array) -> tuple[Array, Array]:
    return unbox(handle).export()


@kernel(_both_versions("LookupTableInsert"), **EFFECT)
def insert(xp: Namespace, handle: Array, keys: Array, values: Array) -> tuple[()]:
    unbox(handle).insert(keys, values)
    return ()


@kernel("LookupTableRemoveV2", **EFFECT)
def remove(xp: Namespace, handle: Array, keys: Array) -> tuple[()]:
    unbox(handle).remove(keys)
    return ()


@kernel(_both_versions("LookupTableImport InitializeTable"), **EFFECT)
def load(xp: Namespace, handle: Array, keys: Array, values: Array) -> tuple[()]:
    unbox(handle).load(keys, values)
    return ()


def vocabulary_lines(path: Any) -> list[bytes]:
    """Return the lines of a vocabulary file, without line ends, final blank lines or a byte order mark."""
    data = read_bytes(path)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise errors.InvalidArgumentError(None, None, f"{os.fsdecode(path)} is UTF-16: save it as UTF-8.")
    if b"\n" not in data and b"\r" in data.rstrip(b"\r"):
        raise errors.InvalidArgumentError(None, None, f"{os.fsdecode(path)} ends its lines with CR: use LF or CRLF.")
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"").rstrip(b"\n")
    return data.split(b"\n") if data else []


def _column(lines: list[bytes], index: int, delimiter: bytes, dtype: np.dtype, path: str) -> Array:
    if index == LINE_NUMBER:
        return np.arange(len(lines))
    items = []
    for number, line in enumerate(lines, 1):
        fields = [line] if index == WHOLE_LINE else line.split(delimiter)[index:]
        try:
            if not fields:
                raise ValueError(f"There is no column {index} when {line[:200]!r} is split at {delimiter!r}")
            items.append(fields[0] if dtype.hasobject else parse_number(dtype, fields[0]))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    return np.fromiter(items, dtype)


def _check_filename_shape(node: Node) -> list[Shape]:
    with_rank(node.shapes[1], 0)
    return []


@kernel(_both_versions("InitializeTableFromTextFile"), infer_shape=_check_filename_shape, **EFFECT)
def load_file(
    xp: Namespace, handle: Array, filename: Array, *, key_index: int, value_index: int, vocab_size: int, delimiter: str
) -> tuple[()]:
    target, path, stop = unbox(handle), os.fsdecode(unbox(filename)), delimiter.encode()
    if target.ready:
        return ()
    if len(stop) != 1 or not path:
        raise ValueError(f"A table needs a file name and a delimiter of one byte, not {path!r} and {delimiter!r}")
    lines = vocabulary_lines(path)[: vocab_size if vocab_size >= 0 else None]
    if b"" in lines:
        raise ValueError(f"{path}, line {lines.index(b'') + 1} is blank: remove it, since each line is an entry")
    if len(lines) < max(vocab_size, 1):
        raise ValueError(f"{path} has {len(lines)} lines, and needs {max(vocab_size, 1)}")
    keys = _column(lines, key_index, stop, target.key_dtype, path)
    target.load(keys, _column(lines, value_index, stop, target.value_dtype, path))
    return ()
