"""Blocks: consecutive elements, held as one column per component."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.graph.errors import OpError

# An array with a row per element; or, where the elements differ in shape or are large, a list of arrays.
Column = Any

BLOCK_BYTES = 2 << 20  # enough to hide Python's cost per block, and still within the processor's cache
_LARGEST_STACKED = 1 << 17


def rows_of(column: Column) -> list[np.ndarray]:
    """Return a column's elements as arrays."""
    if isinstance(column, list):
        return column
    return list(column) if column.ndim > 1 else [column[index, ...] for index in range(len(column))]


def stacked(rows: Sequence[Any]) -> np.ndarray:
    """Stack arrays of one shape."""
    if rows[0].dtype.hasobject and not rows[0].ndim:
        return np.fromiter(map(np.ndarray.item, rows), object, len(rows))
    return np.array(rows, rows[0].dtype)


def column_of(rows: Sequence[Any]) -> Column:
    """Return arrays as a column."""
    if len(rows) == 1:
        return rows[0][None]
    if rows[0].nbytes > _LARGEST_STACKED or len({row.shape for row in rows}) > 1:
        return list(rows)
    return stacked(rows)


def take(column: Column, indices: np.ndarray) -> Column:
    """Return some of a column's elements."""
    return [column[i] for i in indices.tolist()] if isinstance(column, list) else column.take(indices, 0)


def join_columns(columns: Sequence[Column]) -> Column:
    """Return columns end to end."""
    if list not in map(type, columns) and len({column.shape[1:] for column in columns}) == 1:
        return np.concatenate(columns)
    return list(itertools.chain.from_iterable(map(rows_of, columns)))


def element_bytes(column: Column) -> int:
    """Estimate the memory of one element, from the first and the last."""
    if isinstance(column, list):
        return max(element_bytes(column[0][None]), element_bytes(column[-1][None]))
    size = column.nbytes // len(column)
    if size and column.dtype.hasobject:
        ends = column.item(0), column.item(-1)
        return size // 8 * (40 + max(len(x) if type(x) is bytes else getattr(x, "nbytes", 0) for x in ends))
    return size


class Block:
    """One or more elements."""

    __slots__ = ("columns", "size")

    def __init__(self, columns: Sequence[Column], size: int | None = None) -> None:
        self.columns, self.size = columns, len(columns[0]) if size is None else size

    @staticmethod
    def of_rows(rows: Sequence[Sequence[Any]]) -> Block:
        """Make a block of elements, each a sequence of arrays."""
        return Block([column_of(column) for column in zip(*rows)], len(rows))

    @staticmethod
    def join(blocks: Sequence[Block]) -> Block:
        """Return blocks end to end."""
        if len(blocks) == 1:
            return blocks[0]
        columns = zip(*(block.columns for block in blocks))
        return Block([join_columns(parts) for parts in columns], sum(block.size for block in blocks))

    def cut(self, start: int, stop: int | None = None, step: int = 1) -> Block:
        """Return a range of the elements, without copying."""
        chosen = slice(start, stop, step)
        return Block([column[chosen] for column in self.columns], len(range(self.size)[chosen]))

    def take(self, indices: np.ndarray) -> Block:
        """Return the elements at `indices`."""
        return Block([take(column, indices) for column in self.columns], len(indices))

    def row(self, index: int) -> list[np.ndarray]:
        """Return one element."""
        return [column[index] if type(column) is list else column[index, ...] for column in self.columns]

    def element_bytes(self) -> int:
        """Estimate the memory of one element."""
        return 1 + sum(map(element_bytes, self.columns))

    def pieces(self) -> Iterator[Block]:
        """Yield parts that are cheap to copy."""
        size = max(BLOCK_BYTES // self.element_bytes(), 1)
        return (self.cut(start, start + size) for start in range(0, self.size, size))


# An error is an item too: TF reports it in its element's place, and then goes on with the next element.
Stream = Iterator[Block | OpError]


def elements(stream: Stream) -> Iterator[Any]:
    """Yield a stream's errors, and its elements one by one."""
    for item in stream:
        if isinstance(item, Block):
            yield from map(item.row, range(item.size))
        else:
            yield item


def _layout(item: Block | OpError) -> Any:
    """Return what is equal for blocks that can be joined into arrays."""
    if isinstance(item, OpError) or list in map(type, item.columns):
        return object()
    return [column.shape[1:] for column in item.columns]


def coalesced(stream: Stream, enough: Callable[[], int]) -> Stream:
    """Join small blocks until they have `enough()` elements. This reads ahead."""
    held: list[Any] = []
    count = 0
    for item in stream:
        if held and _layout(item) != _layout(held[0]):
            yield Block.join(held)
            held, count = [], 0
        if isinstance(item, OpError):
            yield item
            continue
        held.append(item)
        count += item.size
        if count >= min(enough(), BLOCK_BYTES // item.element_bytes()):
            yield Block.join(held)
            held, count = [], 0
    if held:
        yield Block.join(held)


class Cursor:
    """Reads a stream in amounts of the caller's choosing, and never further than it must."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._block = Block((), 0)
        self.ready = 0  # how many elements `take` can give

    def fill(self) -> OpError | None:
        """Make elements ready, unless the stream has ended or an error, which is returned, comes first."""
        if not self.ready:
            item = next(self._stream, None)
            if not isinstance(item, Block):
                return item
            self._block, self.ready = item, item.size
        return None

    def take(self, most: int) -> Block:
        """Return up to `most` of the ready elements."""
        start = self._block.size - self.ready
        self.ready = max(self.ready - most, 0)
        return self._block if not start and not self.ready else self._block.cut(start, start + most)


def regroup_blocks(stream: Stream, size: int) -> Stream:
    """Yield blocks of `size` elements, without reading ahead. One before an error or the end may be smaller."""
    cursor, count = Cursor(stream), 0
    parts: list[Block] = []
    while (error := cursor.fill()) or cursor.ready:
        if not error:
            parts.append(cursor.take(size - count))
            count += parts[-1].size
        if parts and (error or count == size):
            yield Block.join(parts)
            parts, count = [], 0
        if error:
            yield error
    if parts:
        yield Block.join(parts)
