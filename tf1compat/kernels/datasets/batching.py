"""Stages that gather consecutive elements into one, or take one apart."""

import collections
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat.graph.errors import OpError
from tf1compat.kernels.backend import Array
from tf1compat.kernels.datasets import sources
from tf1compat.kernels.datasets.blocks import Block, Column, Cursor, Stream, elements, rows_of, stacked
from tf1compat.kernels.datasets.recipes import Context, DatasetDefinition, stage
from tf1compat.kernels.io.handles import box, invalid, unbox
from tf1compat.kernels.io.sparse_rows import Sparse
from tf1compat.kernels.io.stacking import stack_padded


def _groups(stream: Stream, size: int, drop_remainder: bool) -> Iterator[Any]:
    """Yield blocks of a multiple of `size` elements, then the rest. An error costs its batch, as in TF."""
    cursor, held = Cursor(stream), 0
    parts: list[Block] = []
    while (error := cursor.fill()) or cursor.ready:
        if error:
            parts, held = [], 0
            yield error
        elif not held and cursor.ready >= size:
            yield cursor.take(cursor.ready - cursor.ready % size)
        else:
            parts.append(cursor.take(size - held))
            held += parts[-1].size
            if held == size:
                group, parts, held = Block.join(parts), [], 0
                yield group
    if held and not drop_remainder:
        yield Block.join(parts)


def _each_batch(group: Block, size: int, combine: Callable[[int, Column], np.ndarray]) -> Stream:
    for start in range(0, group.size, size):
        try:
            columns = group.cut(start, start + size).columns
            yield Block.of_rows([list(itertools.starmap(combine, enumerate(columns)))])
        except OpError as error:
            yield error


def _batches(stream: Stream, size: int, drop_remainder: bool, combine: Callable[..., np.ndarray]) -> Stream:
    for group in _groups(stream, size, drop_remainder):
        if isinstance(group, OpError):
            yield group
        elif combine is _stack and list not in map(type, group.columns):
            count = max(group.size // size, 1)
            yield Block([c.reshape(count, group.size // count, *c.shape[1:]) for c in group.columns], count)
        else:
            yield from _each_batch(group, size, combine)


def _stack(index: int, column: Column) -> np.ndarray:
    if not isinstance(column, list):
        return column
    if other := [row.shape for row in column if row.shape != column[0].shape]:
        raise invalid(
            f"Cannot batch tensors with different shapes in component {index}: {list(column[0].shape)} and "
            f"{list(other[0])}. Use padded_batch for these."
        )
    return stacked(column)


def no_batch_size(source: DatasetDefinition, size: Any, *others: Any) -> str | bool:
    """Complain of a batch size that is not positive."""
    return size <= 0 and "the size must be greater than zero"


@stage("BatchDatasetV2", check=no_batch_size)
def batch(context: Context, source: DatasetDefinition, size: int, drop_remainder: bool) -> Stream:
    return batched(source.open(context.but(demand=size)), size, drop_remainder)


def batched(stream: Stream, size: int, drop_remainder: bool) -> Stream:
    """Return a stream's elements stacked in batches."""
    return _batches(stream, size, drop_remainder, _stack)


@stage("PaddedBatchDatasetV2", arrays=True, check=no_batch_size)
def padded_batch(context: Context, source: Array, size: Array, drop_remainder: Array, *padding: Array) -> Stream:
    shapes = [tuple(d if d >= 0 else None for d in shape.tolist()) for shape in padding[: len(padding) // 2]]
    fillers = padding[len(padding) // 2 :]

    def pad(index: int, column: Column) -> np.ndarray:
        if isinstance(column, list) and not shapes[index]:
            column = _stack(index, column)
        return stack_padded(column, shapes[index], fillers[index], fillers[index].dtype)

    return _batches(unbox(source).open(context.but(demand=int(size))), int(size), bool(drop_remainder), pad)


def _as_sparse(row_shape: list[int], index: int, column: Column) -> np.ndarray:
    rows = rows_of(column)
    for row in rows:
        if row.ndim != len(row_shape) or any(0 <= limit < size for size, limit in zip(row.shape, row_shape)):
            raise invalid(f"An element of shape {list(row.shape)} does not fit the row shape {row_shape}.")
    longest = np.max([row.shape for row in rows], 0)
    places = [np.indices((1, *row.shape)).reshape(row.ndim + 1, -1).T for row in rows]
    indices = np.concatenate(places)
    indices[:, 0] = np.repeat(np.arange(len(rows)), [row.size for row in rows])
    shape = np.array([len(rows), *np.where(np.less(row_shape, 0), longest, row_shape)], np.int64)
    return box(Sparse(indices, np.concatenate([row.ravel() for row in rows]), shape))


@stage("DenseToSparseBatchDataset", check=no_batch_size)
def dense_to_sparse_batch(context: Context, source: DatasetDefinition, size: int, row_shape: Array) -> Stream:
    return _batches(source.open(context), size, False, functools.partial(_as_sparse, row_shape.tolist()))


def _unbatched(columns: Any, lead: int) -> Stream:
    """Yield the block whose rows are the first `lead` dimensions of the columns."""
    if len({column.shape[:lead] for column in columns}) > 1 or min(column.ndim for column in columns) < lead:
        yield invalid("To be unbatched, the components of an element must share a first dimension.")
    elif count := int(np.prod(columns[0].shape[:lead])):
        yield Block([column.reshape(count, *column.shape[lead:]) for column in columns])


@stage("UnbatchDataset")
def unbatch(context: Context, source: DatasetDefinition) -> Stream:
    for item in source.open(context):
        if isinstance(item, OpError):
            yield item
        elif list in map(type, item.columns):
            for index in range(item.size):
                yield from _unbatched(item.row(index), 1)
        else:
            yield from _unbatched(item.columns, 2)


def dataset_of(block: Block, op: Any) -> np.ndarray:
    """Return the value of a dataset that gives `block`'s elements."""
    return box(DatasetDefinition(op, sources.slices, block.columns, {}))


def _windows(stream: Stream, size: int, shift: int, stride: int, drop_remainder: bool) -> Iterator[Any]:
    """Yield windows as blocks. As in TF, an error keeps its index, and fails just the windows that include it."""
    span = (size - 1) * stride + 1
    held: collections.deque[Any] = collections.deque()
    skipping = 0

    def advance() -> Block | OpError:
        rows = list(held)[::stride]
        for _ in range(min(shift, len(held))):
            held.popleft()
        return next((row for row in rows if isinstance(row, OpError)), None) or Block.of_rows(rows)

    for element in elements(stream):
        if skipping:
            skipping -= 1
        else:
            held.append(element)
            if len(held) == span:
                skipping = max(shift - span, 0)
                yield advance()
    while held and not drop_remainder:
        yield advance()


def _bad_window(source: DatasetDefinition, *sizes: int) -> str | bool:
    return min(sizes[:3]) <= 0 and "size, shift and stride must be greater than zero"


@stage("WindowDataset", check=_bad_window)
def window(context: Context, source: DatasetDefinition, *layout: Any, op: Any) -> Stream:
    for item in _windows(source.open(context), *layout):
        if isinstance(item, Block):
            item = Block.of_rows([[dataset_of(Block([column]), op) for column in item.columns]])
        yield item


@stage("SlidingWindowDataset", check=_bad_window)
def sliding_window(context: Context, source: DatasetDefinition, size: int, shift: int, stride: int) -> Stream:
    return batched(_windows(source.open(context), size, shift, stride, True), size, False)
