"""`TensorList`, the run-time value of a TensorArray or a loop's tape, and how such values cross into executables."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array, Namespace, Untraceable, is_concrete, jnp, lax

ARRAY = "array"
Structure = Any  # hashable: None, ARRAY, a StaticValue, or the tuple that `flatten` makes of a TensorList


class StaticValue:
    """A value that tracing treats as a constant, and that compares by content."""

    def __init__(self, value: Any) -> None:
        self.value = value
        if isinstance(value, np.ndarray | np.generic):
            distinct = value if any(value.strides) else value.flat[:1]
            content = tuple(distinct.flat) if value.dtype.hasobject else distinct.tobytes()
            self._key: Any = (value.dtype, value.shape, content)
        else:
            self._key = id(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StaticValue) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


@dataclasses.dataclass(frozen=True)
class TensorListSpec:
    """What is settled when a TensorList is made."""

    growable: bool = False
    gradient_of: str | None = None  # set for gradients, whose writes add up and whose gaps are zeros
    shapes: bool = False  # holds sizes, which tracing must keep concrete
    tape: bool = False
    partial: bool = False  # stands for an array whose earlier writes are out of sight
    element_shape: Any = None
    dtype_name: str = "float32"
    identical_shapes: bool = False  # any written entry gives the shape of an unwritten one
    unbounded: bool = False  # a growable array's gradient whose capacity may be less than the array's


@dataclasses.dataclass(slots=True)
class TensorList:
    """A sequence of values, held in up to three forms at once.

    NumPy steps put entries in `table`, which all versions share: an entry is written only once. Traced steps,
    and gradients, chain them in `writes`. Executables and compiled loops hold them stacked in `buffers`.
    """

    kind: TensorListSpec
    size: Array
    capacity: int  # the length of the buffers
    table: dict[int, Any] = dataclasses.field(default_factory=dict)
    writes: Any = None  # (index, value, earlier writes)
    structure: Structure = None  # of one entry of the buffers
    buffers: list[Array] | None = None
    # Which entries of `buffers` and `writes` are written. Tapes and gradients, which need no checks, have none.
    write_mask: Array | None = None

    # In the graph it is a TensorArray's flow: a float32 scalar.
    dtype, shape, ndim = np.dtype("float32"), (), 0

    def replace(self, **changes: Any) -> TensorList:
        """Return a copy with some fields changed."""
        copy = TensorList(
            self.kind, self.size, self.capacity, self.table, self.writes, self.structure, self.buffers, self.write_mask
        )
        for name, value in changes.items():
            setattr(copy, name, value)
        return copy

    def pending(self) -> list[tuple[Array, Any]]:
        """Return the chained writes, oldest first."""
        found, link = [], self.writes
        while link:
            found.append(link[:2])
            link = link[2]
        return found[::-1]

    def written(self, index: Array, value: Any) -> TensorList:
        """Return this with one more chained write."""
        mask = self.write_mask
        if mask is not None and is_concrete(mask) and is_concrete(index):
            mask = mask | (np.arange(len(mask)) == index)
        elif mask is not None and len(mask):
            mask = lax.dynamic_update_index_in_dim(mask, np.True_, _unsigned(index), 0)
        return self.replace(writes=(index, value, self.writes), write_mask=mask)

    def is_written(self, index: Array) -> Array:
        """Tell whether the entry at `index`, which may be traced, has been written."""
        mask = self.write_mask
        if is_concrete(index) and int(index) in self.table:
            return np.True_
        if mask is None or not len(mask):
            return np.False_
        if is_concrete(index):
            return mask[int(index)] if 0 <= index < len(mask) else np.False_
        return _row(mask, index)

    def entry(self, index: int) -> Any:
        """Return a concrete entry, or None if nothing was written there."""
        if self.writes:
            table = dict(self.table)
            for position, value in self.pending():
                earlier = table.get(int(position)) if self.kind.gradient_of else None
                table[int(position)] = value if earlier is None else earlier + value
            self.table, self.writes = table, None
        value = self.table.get(index)
        if self.buffers is None or index >= self.capacity or not (value is None or self.kind.gradient_of):
            return value
        stored = unflatten(self.structure, (buffer[index] for buffer in self.buffers))
        return stored if value is None else stored + value

    def stacked(self, capacity: int | None = None) -> TensorList:
        """Return concrete entries as buffers alone, at least `capacity` long."""
        capacity = max(int(self.size), self.capacity if capacity is None else capacity)
        mask = None if self.write_mask is None else _resized(self.write_mask[:capacity], capacity)
        if not (self.table or self.writes):
            if self.buffers is None or capacity == self.capacity:
                return self.replace(capacity=capacity, write_mask=mask)
            resized = [_resized(buffer[: int(self.size)], capacity) for buffer in self.buffers]
            return self.replace(capacity=capacity, buffers=resized, write_mask=mask)
        rows: dict[int, list[Array]] = {}
        forms = set()
        for index in range(int(self.size)):
            if (value := self.entry(index)) is not None:
                structure = flatten(value, rows.setdefault(index, []), self.kind.shapes)
                forms.add((structure, tuple(leaf.shape for leaf in rows[index])))
        if len(forms) > 1:
            raise Untraceable("the entries of a TensorArray or tape differ in shape")
        if not rows:
            return TensorList(self.kind, self.size, capacity, write_mask=mask)
        buffers = [np.zeros((capacity, *leaf.shape), leaf.dtype) for leaf in next(iter(rows.values()))]
        for index, leaves in rows.items():
            for buffer, leaf in zip(buffers, leaves):
                buffer[index] = leaf
        if mask is not None:
            mask = mask | np.isin(np.arange(capacity), list(self.table))
        return TensorList(self.kind, self.size, capacity, structure=structure, buffers=buffers, write_mask=mask)

    def grown(self, xp: Namespace, capacity: int) -> TensorList:
        """Return this with room for at least so many entries."""
        if capacity <= self.capacity:
            return self
        mask, buffers = self.write_mask, self.buffers and [_resized(buffer, capacity, xp) for buffer in self.buffers]
        if mask is not None:
            mask = _resized(mask, capacity, np if is_concrete(mask) else xp)
        return self.replace(capacity=capacity, buffers=buffers, write_mask=mask)

    def flushed(self) -> TensorList:
        """Return this, under tracing, with its chained writes applied to its buffers."""
        if not self.writes:
            return self
        structure, buffers = self.structure, self.buffers
        for index, value in self.pending():
            if self.kind.unbounded and not is_concrete(index):
                raise Untraceable("the gradient of a growing TensorArray is written at a computed index")
            leaves: list[Array] = []
            form = flatten(value, leaves, self.kind.shapes)
            if buffers is None:
                structure, buffers = form, [jnp.zeros((self.capacity, *x.shape), x.dtype) for x in leaves]
            if form != structure or any(b.shape[1:] != x.shape for b, x in zip(buffers, leaves)):
                raise Untraceable("the entries of a TensorArray or tape differ in shape")
            if self.capacity:
                if self.kind.gradient_of:
                    leaves = [x + _row(b, index) for b, x in zip(buffers, leaves)]
                buffers = [lax.dynamic_update_index_in_dim(b, x, _unsigned(index), 0) for b, x in zip(buffers, leaves)]
        return self.replace(writes=None, structure=structure, buffers=buffers)

    def traced_entry(self, index: Array) -> Any:
        """Return an entry under tracing."""
        flushed = self.flushed()
        if flushed.buffers is None or not flushed.capacity or self.kind.partial:
            raise Untraceable("a TensorArray or tape is read before anything is written to it")
        rows = [_row(buffer, index) for buffer in flushed.buffers]
        if self.kind.gradient_of and self.kind.growable:  # It may be shorter than its array, and `_row` clamps.
            rows = [jnp.where(index < flushed.capacity, row, 0) for row in rows]
        return unflatten(flushed.structure, iter(rows))

    def plus(self, xp: Namespace, other: TensorList) -> TensorList:
        """Return the sum of two gradients, or of two arrays of which each holds zeros where the other was written."""
        total, other = self.grown(xp, other.capacity).replace(), other.grown(xp, self.capacity)
        total.kind = other.kind if other.kind.partial else self.kind
        if total.kind.unbounded and not (self.kind.unbounded and other.kind.unbounded):
            total.kind = dataclasses.replace(total.kind, unbounded=False)
        total.write_mask = other.write_mask  # Only a later version of an array is added to it.
        if type(self.size) is int and type(other.size) is int:
            total.size = max(self.size, other.size)
        elif total.kind.gradient_of:
            total.size = xp.maximum(self.size, other.size).astype(np.int32)
        if other.buffers is not None:
            mine, total.structure = total.buffers, other.structure
            total.buffers = other.buffers if mine is None else [a + b for a, b in zip(mine, other.buffers)]
        for index, value in [*other.table.items(), *other.pending()]:
            total.writes = (np.int32(index) if type(index) is int else index, value, total.writes)
        return total


def _unsigned(index: Array) -> Array:
    # JAX spends three more operations on an index that might be negative.
    return index.astype(np.uint32)


def _row(buffer: Array, index: Array) -> Array:
    return lax.dynamic_index_in_dim(buffer, _unsigned(index), keepdims=False)


def _resized(buffer: Array, length: int, xp: Namespace = np) -> Array:
    missing = length - buffer.shape[0]
    return xp.concatenate([buffer, xp.zeros((missing, *buffer.shape[1:]), buffer.dtype)]) if missing else buffer


def flatten(value: Any, leaves: list[Array], keep_concrete: bool = False) -> Structure:
    """Append a value's arrays to `leaves`, and return the rest of it. A Python int as a size stays behind."""
    if value is None:
        return None
    if not isinstance(value, TensorList):
        if not hasattr(value, "dtype") or value.dtype.hasobject or (keep_concrete and is_concrete(value)):
            return StaticValue(value)
        leaves.append(value)
        return ARRAY
    if value.table:
        value = value.stacked()
    size = value.size if type(value.size) is int else flatten(value.size, leaves)
    mask = flatten(value.write_mask, leaves)
    leaves += value.buffers or ()
    writes = tuple((flatten(i, leaves), flatten(v, leaves, value.kind.shapes)) for i, v in value.pending())
    count = None if value.buffers is None else len(value.buffers)
    return value.kind, size, mask, value.capacity, value.structure, count, writes


def unflatten(structure: Structure, leaves: Iterator[Array]) -> Any:
    """Undo `flatten`."""
    if structure is None or isinstance(structure, StaticValue):
        return structure and structure.value
    if structure == ARRAY:
        return next(leaves)
    kind, size, mask, capacity, entry, count, writes = structure
    size = size if type(size) is int else next(leaves)
    size = int(size) if is_concrete(size) else size
    mask = unflatten(mask, leaves)
    buffers = None if count is None else [next(leaves) for _ in range(count)]
    chain: Any = None
    for index, value in writes:
        chain = (unflatten(index, leaves), unflatten(value, leaves), chain)
    return TensorList(kind, size, capacity, {}, chain, entry, buffers, mask)
