"""Stages that apply a function to elements."""

import collections
import itertools
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.graph.errors import OpError, OutOfRangeError
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import Array
from tf1compat.kernels.datasets.batching import batched, dataset_of, no_batch_size
from tf1compat.kernels.datasets.blocks import Block, Cursor, Stream, coalesced, elements, regroup_blocks
from tf1compat.kernels.datasets.recipes import Closure, Context, DatasetDefinition, stage
from tf1compat.kernels.datasets.workers import prefetch_stream
from tf1compat.kernels.io.handles import invalid, unbox

_AUTOTUNE = -1


def _cores_if_auto(count: int) -> int:
    return os.cpu_count() or 1 if count == _AUTOTUNE else count


def _applied(
    context: Context, source: DatasetDefinition, function: Closure, threads: int = 1
) -> Iterator[tuple[Any, Any]]:
    """Yield blocks with the function's results for them. An error comes in place of the results."""
    runner, stream = function.runner(context), source.open(context)
    threads = _cores_if_auto(threads)
    if function.variables:
        items = regroup_blocks(stream, max(context.demand, threads))
        pairs = (
            pair for item in items for pair in runner.apply(iter([item]), function.read_captured(context), threads)
        )
    else:
        stream = coalesced(stream, lambda: runner.block_size) if source.pure and function.pure else stream
        pairs = runner.apply(stream, function.read_captured(context), threads)
    # A function ends its dataset by raising OutOfRangeError, as a py_func does with StopIteration.
    return itertools.takewhile(lambda pair: not isinstance(pair[1], OutOfRangeError), pairs)


def _bad_threads(source: DatasetDefinition, threads: int = 1) -> str | bool:
    return threads <= 0 and threads != _AUTOTUNE and "num_parallel_calls must be greater than zero"


@stage("MapDataset ParallelMapDataset", check=_bad_threads)
def mapped(context: Context, source: DatasetDefinition, threads: int = 1, *, f: Closure) -> Stream:
    return (results for _, results in _applied(context, source, f, threads))


@stage("MapAndBatchDataset", check=no_batch_size)
def map_and_batch(
    context: Context, source: DatasetDefinition, size: int, threads: int, drop_remainder: bool, *, f: Closure
) -> Stream:
    return batched(mapped(context.but(demand=size), source, threads, f=f), size, drop_remainder)


def _verdicts(context: Context, source: DatasetDefinition, predicate: Closure) -> Iterator[tuple[Any, Any]]:
    for block, results in _applied(context, source, predicate):
        if isinstance(results, OpError):
            yield results, None
        elif getattr(results.columns[0], "ndim", 0) != 1:
            yield invalid("A predicate must return a scalar."), None
        else:
            yield block, results.columns[0]


@stage("FilterDataset")
def filtered(context: Context, source: DatasetDefinition, *, predicate: Closure) -> Stream:
    for item, kept in _verdicts(context, source, predicate):
        if kept is None or kept.all():
            yield item
        elif kept.any():
            yield item.take(np.flatnonzero(kept))


@stage("TakeWhileDataset")
def take_while(context: Context, source: DatasetDefinition, *, predicate: Closure) -> Stream:
    for item, kept in _verdicts(context, source, predicate):
        if kept is not None and not kept.all():
            if count := int(kept.argmin()):
                yield item.cut(0, count)
            return
        yield item


def _inner_streams(
    context: Context, source: DatasetDefinition, function: Closure, buffer_size: int = 0
) -> Iterator[Stream]:
    """Yield the stream of each dataset that `function` makes. With a `buffer_size`, impure ones start on threads."""
    for element in elements(mapped(context, source, f=function)):
        if isinstance(element, OpError):
            yield iter([element])
            continue
        dataset = unbox(element[0])
        stream = dataset.open(context.nested())
        yield prefetch_stream(stream, buffer_size, start=True) if buffer_size and not dataset.pure else stream


def _read_ahead(streams: Iterator[Stream], count: int) -> Iterator[Stream]:
    """Yield `streams`, with the `count` after each one already opened."""
    opened = collections.deque(itertools.islice(streams, count))
    while opened:
        opened.extend(itertools.islice(streams, 1))
        yield opened.popleft()


@stage("FlatMapDataset")
def flat_map(context: Context, source: DatasetDefinition, *, f: Closure) -> Stream:
    return itertools.chain.from_iterable(_inner_streams(context, source, f))


def _whole_rounds(cursors: list[Cursor], length: int) -> Stream:
    """Yield as one block all the rounds for which every cursor has elements ready."""
    if cursors and (rounds := min(1024, *(cursor.ready // length for cursor in cursors))):
        joined = Block.join([cursor.take(rounds * length) for cursor in cursors])
        yield joined.take(np.arange(joined.size).reshape(len(cursors), rounds, length).swapaxes(0, 1).ravel())


def _bad_cycle(source: DatasetDefinition, cycle: int, length: int, *others: Any) -> str | bool:
    return min(_cores_if_auto(cycle), length) <= 0 and "cycle_length and block_length must be greater than zero"


@stage("InterleaveDataset ParallelInterleaveDataset ParallelInterleaveDatasetV2", check=_bad_cycle)
def interleave(
    context: Context, source: DatasetDefinition, cycle: int, length: int, *hints: Any, f: Closure, op: Operation
) -> Stream:
    if op.type.startswith("Parallel") and not f.pure:
        # Generators and py_funcs often wait, or work without the GIL, so they gain from TF's threads.
        streams = _read_ahead(_inner_streams(context, source, f, 2 * length), _cores_if_auto(cycle))
    else:
        streams = _inner_streams(context, source, f)
    waiting = map(Cursor, streams)
    slots: list[Cursor | None] = [None] * _cores_if_auto(cycle)
    more = True
    while more or any(slots):
        if all(slots) or not more:
            yield from _whole_rounds([cursor for cursor in slots if cursor], length)
        for index, cursor in enumerate(slots):
            if cursor is None and more:
                cursor = slots[index] = next(waiting, None)
                more = cursor is not None
            wanted = length
            while cursor and wanted:
                if error := cursor.fill():
                    yield error
                elif cursor.ready:
                    part = cursor.take(wanted)
                    wanted -= part.size
                    yield part
                else:
                    cursor = slots[index] = None


@stage("ScanDataset", arrays=True)
def scan(context: Context, source: Array, *initial: Array, f: Closure) -> Stream:
    state = list(initial)
    for element in elements(unbox(source).open(context)):
        try:
            if isinstance(element, OpError):
                raise element
            results = f.call(context, *state, *element)
        except OutOfRangeError:
            return
        except OpError as error:
            yield error
        else:
            state = results[: len(state)]
            yield Block.of_rows([results[len(state) :]])


def _keyed(context: Context, source: DatasetDefinition, key_func: Closure) -> Iterator[tuple[Any, Any]]:
    """Yield each element with its key, and each error with None."""
    for block, keys in _applied(context, source, key_func):
        if isinstance(keys, OpError):
            yield None, keys
        else:
            yield from zip(keys.columns[0].tolist(), map(block.row, range(block.size)))


@stage("GroupByWindowDataset")
def group_by_window(
    context: Context,
    source: DatasetDefinition,
    *,
    key_func: Closure,
    reduce_func: Closure,
    window_size_func: Closure,
    op: Any,
) -> Stream:
    groups: dict[int, list[Any]] = {}
    sizes: dict[int, int] = {}

    def flush(key: int) -> Stream:
        window = dataset_of(Block.of_rows(groups.pop(key)), op)
        return unbox(reduce_func.call(context, np.array(key), window)[0]).open(context.nested())

    for key, element in _keyed(context, source, key_func):
        if key is None:
            yield element
            continue
        if key not in sizes:
            sizes[key] = int(window_size_func.call(context, np.array(key))[0])
            if sizes[key] <= 0:
                raise invalid(f"Window size must be greater than zero, but got {sizes[key]}.")
        groups.setdefault(key, []).append(element)
        if len(groups[key]) == sizes[key]:
            yield from flush(key)
    for key in sorted(groups):
        yield from flush(key)


@stage("ExperimentalGroupByReducerDataset")
def group_by_reducer(
    context: Context,
    source: DatasetDefinition,
    *,
    key_func: Closure,
    init_func: Closure,
    reduce_func: Closure,
    finalize_func: Closure,
) -> Stream:
    states: dict[int, list[Array]] = {}
    for key, element in _keyed(context, source, key_func):
        if key is None:
            yield element
        else:
            state = states[key] if key in states else init_func.call(context, np.array(key))
            states[key] = reduce_func.call(context, *state, *element)
    for key in sorted(states):
        yield Block.of_rows([finalize_func.call(context, *states[key])])
