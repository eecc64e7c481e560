"""Shuffling in TF's order, and repeating, with which TF fuses it."""

import itertools
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np

from tf1compat.kernels.datasets.blocks import BLOCK_BYTES, Block, Column, Stream, rows_of
from tf1compat.kernels.datasets.recipes import Context, DatasetDefinition, stage
from tf1compat.kernels.random import philox

_MOST_PER_BLOCK = 4096


class _Pool:
    """Elements in numbered slots. A first block is used as it is, since it is often a whole dataset in memory."""

    def __init__(self, block: Block) -> None:
        self.slots = list(range(block.size))  # of the waiting elements, in the buffer's order
        self.element_bytes = block.element_bytes()
        self._held = block
        self._free: list[int] | None = None  # None while the first block is borrowed
        self._first = 0  # where `slots` starts

    def __len__(self) -> int:
        return len(self.slots) - self._first

    def _grow(self, extra: int) -> None:
        def grown(column: Column) -> Column:
            if isinstance(column, list):
                return column + [None] * extra
            larger = np.empty((len(column) + extra, *column.shape[1:]), column.dtype)
            larger[: len(column)] = column
            return larger

        waiting = self._held.take(np.array(self.slots[self._first :], np.intp)) if self._free is None else self._held
        if self._free is None:
            self.slots, self._first, self._free = list(range(waiting.size)), 0, []
        self._held = Block([grown(column) for column in waiting.columns], waiting.size + extra)
        self._free[:0] = range(self._held.size - 1, waiting.size - 1, -1)

    def add(self, block: Block, buffer_size: int) -> None:
        if self._free is None or len(self._free) < block.size:
            self._grow(block.size + min(len(self), max(buffer_size - len(self), 0) + block.size))
        assert self._free is not None
        slots = self._free[-block.size :]
        del self._free[-block.size :]
        columns: Any = self._held.columns
        for index, (held, new) in enumerate(zip(columns, block.columns)):
            if isinstance(held, list) or isinstance(new, list) or held.shape[1:] != new.shape[1:]:
                columns[index] = held = rows_of(held)
                for slot, row in zip(slots, rows_of(new)):
                    held[slot] = row if row.base is None else row.copy()
            else:
                held[slots] = new
        self.slots += slots
        self.element_bytes = block.element_bytes()

    def draw(self, count: int, buffer_size: int, words: philox.Stream) -> Block:
        """Remove `count` elements. Each is one of the first `buffer_size`, and the very first takes its place."""
        slots, first = self.slots, self._first
        spans = np.minimum(np.arange(len(self), len(self) - count, -1), buffer_size)
        partners = np.fromiter(words, np.int64, count) % spans + np.arange(first, first + count)
        for place, partner in enumerate(partners.tolist(), first):
            slots[place], slots[partner] = slots[partner], slots[place]
        drawn = slots[first : first + count]
        self._first += count
        if self._first > len(self):
            del slots[: self._first]
            self._first = 0
        if self._free is not None:
            self._free += drawn
        return self._held.take(np.array(drawn))


def _shuffled(stream: Stream, buffer_size: int, words: philox.Stream) -> Stream:
    pool: _Pool | None = None

    def drain(keep: int) -> Stream:
        while pool is not None and len(pool) > keep:
            most = min(max(BLOCK_BYTES // pool.element_bytes, 1), _MOST_PER_BLOCK)
            yield pool.draw(min(len(pool) - keep, most), buffer_size, words)

    for item in stream:
        if not isinstance(item, Block):
            yield item
        elif pool is None:
            pool = _Pool(item)
            yield from drain(buffer_size - 1)
        else:
            for piece in item.pieces():
                pool.add(piece, buffer_size)
                yield from drain(buffer_size - 1)
    yield from drain(0)


def _repeated(context: Context, one_pass: Callable[[], Stream], count: int) -> Stream:
    passes: Iterable[int] = itertools.count() if count < 0 else range(count)
    for _ in passes:
        context.check_alive()
        empty = True
        for item in one_pass():
            empty = False
            yield item
        if empty and count < 0:
            return


def _no_buffer(source: DatasetDefinition, buffer_size: int, *others: int) -> str | bool:
    return buffer_size <= 0 and "buffer_size must be greater than zero"


@stage("ShuffleDataset", check=_no_buffer)
def shuffle(
    context: Context, source: DatasetDefinition, buffer_size: int, *seeds: int, reshuffle_each_iteration: bool, op: Any
) -> Stream:
    if reshuffle_each_iteration:
        seeder = context.kept((op, seeds), lambda: philox.Stream(*context.seeds(op, *seeds)))
        seeds = seeder.word(), seeder.word()
    elif not any(seeds):
        seeds = context.kept(op, lambda: context.seeds(op, *seeds))
    return _shuffled(source.open(context), buffer_size, philox.Stream(*seeds))


@stage("ShuffleDatasetAcrossIterators", check=_no_buffer)
def shuffle_across_iterators(
    context: Context, source: DatasetDefinition, buffer_size: int, *seeds: int, shared: SimpleNamespace
) -> Stream:
    seeder = vars(shared).setdefault("seeder", philox.Stream(*seeds))
    return _shuffled(source.open(context), buffer_size, philox.Stream(seeder.word(), seeder.word()))


@stage("ShuffleAndRepeatDataset", check=_no_buffer)
def shuffle_and_repeat(
    context: Context, source: DatasetDefinition, buffer_size: int, seed: int, seed2: int, count: int, *, op: Any
) -> Stream:
    words = philox.Stream(*context.seeds(op, seed, seed2))
    return _repeated(context, lambda: _shuffled(source.open(context), buffer_size, words), count)


_NO_EFFECT = {"TakeDataset": -1, "SkipDataset": 0, "RepeatDataset": 1, "PrefetchDataset": 0}


@stage("RepeatDataset")
def repeat(context: Context, source: DatasetDefinition, count: int) -> Stream:
    if context.optimized and count != 1:
        # TF drops the stages that do nothing, and then fuses a shuffle with its repeat, which changes the order.
        while source.op.type in _NO_EFFECT and source.arguments[1] == _NO_EFFECT[source.op.type]:
            source = source.arguments[0]
        if source.op.type == "ShuffleDataset" and source.attrs["reshuffle_each_iteration"]:
            return shuffle_and_repeat(context, *source.arguments, count, op=source.op)
    return _repeated(context, lambda: source.open(context), count)
