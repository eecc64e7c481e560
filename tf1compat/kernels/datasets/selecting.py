"""Stages that pass on some or all of their inputs' elements unchanged."""

from typing import Any

import numpy as np

from tf1compat.graph.errors import CancelledError, OpError
from tf1compat.kernels.datasets.blocks import Block, Cursor, Stream
from tf1compat.kernels.datasets.recipes import Context, DatasetDefinition, stage
from tf1compat.kernels.datasets.workers import prefetch_stream
from tf1compat.kernels.io.handles import invalid


@stage("TakeDataset")
def take(context: Context, source: DatasetDefinition, count: int) -> Stream:
    if count < 0:
        yield from source.open(context)
    elif count:
        for item in source.open(context):
            if isinstance(item, Block):
                item = item.cut(0, count)
                count -= item.size
            yield item
            if not count:
                return


@stage("SkipDataset")
def skip(context: Context, source: DatasetDefinition, count: int) -> Stream:
    for item in source.open(context) if count >= 0 else ():
        if isinstance(item, OpError):
            yield item
        else:
            if item.size > count:
                yield item.cut(count)
            count = max(count - item.size, 0)


def _bad_shard(source: DatasetDefinition, count: int, index: int) -> str | bool:
    return not 0 <= index < count and f"index {index} is not that of one of {count} shards"


@stage("ShardDataset", check=_bad_shard)
def shard(context: Context, source: DatasetDefinition, count: int, index: int) -> Stream:
    for item in source.open(context):
        if isinstance(item, OpError):
            yield item
        else:
            if item.size > index:
                yield item.cut(index, None, count)
            index = (index - item.size) % count


@stage("ConcatenateDataset")
def concatenate(context: Context, *inputs: DatasetDefinition) -> Stream:
    for index, source in enumerate(inputs):
        yield from source.open(context.branch(index))


def _cursors(context: Context, inputs: tuple[DatasetDefinition, ...]) -> list[Cursor]:
    return [Cursor(source.open(context.branch(index))) for index, source in enumerate(inputs)]


@stage("ZipDataset")
def zipped(context: Context, *inputs: DatasetDefinition) -> Stream:
    cursors = _cursors(context, inputs)
    while True:
        error = None
        for cursor in cursors:
            failure = cursor.fill()
            if not (failure or cursor.ready):
                yield from filter(None, [error])
                return
            error = error or failure
        # The partners of a failed element go with it, so that later ones still pair up.
        count = 1 if error else min(cursor.ready for cursor in cursors)
        parts = [cursor.take(count) for cursor in cursors if cursor.ready]
        yield error or Block([column for part in parts for column in part.columns], count)


@stage("DirectedInterleaveDataset")
def choose(context: Context, selector: DatasetDefinition, *inputs: DatasetDefinition) -> Stream:
    cursors = dict(enumerate(_cursors(context, inputs)))
    for item in selector.open(context):
        if isinstance(item, OpError):
            yield item
            continue
        for choice in item.columns[0].tolist():
            if not 0 <= choice < len(inputs):
                yield invalid(f"The choice {choice} is not the index of one of {len(inputs)} datasets.")
            elif cursor := cursors.get(choice):
                if (error := cursor.fill()) or cursor.ready:
                    yield error or cursor.take(1)
                else:
                    del cursors[choice]
                    if not cursors:
                        return


@stage("UniqueDataset")
def unique(context: Context, source: DatasetDefinition) -> Stream:
    seen: set[Any] = set()
    for item in source.open(context):
        if isinstance(item, OpError):
            yield item
            continue
        fresh = []
        for index, row in enumerate(item.columns[0]):
            key = row if type(row) is bytes else (row.shape, *row.ravel().tolist())
            if key not in seen:
                seen.add(key)
                fresh.append(index)
        if fresh:
            yield item.take(np.array(fresh))


@stage("IgnoreErrorsDataset")
def ignore_errors(context: Context, source: DatasetDefinition) -> Stream:
    return (item for item in source.open(context) if isinstance(item, Block | CancelledError))


@stage("PrefetchDataset", check=lambda source, size: size < -1 and "buffer_size must be -1 (AUTOTUNE) or more")
def prefetch(context: Context, source: DatasetDefinition, size: int) -> Stream:
    yield from prefetch_stream(source.open(context), size)


@stage("OptimizeDataset ModelDataset")
def settings(context: Context, source: DatasetDefinition, *rewrites: Any) -> Stream:
    return source.open(context)
