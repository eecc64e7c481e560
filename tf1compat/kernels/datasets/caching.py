"""`Dataset.cache`, in memory or in a file."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.formats.files import data_loss, remove_if_present, temporary_name, to_local_path
from tf1compat.formats.record_file import RecordWriter, read_records
from tf1compat.kernels.datasets.blocks import BLOCK_BYTES, Block, Column, Stream
from tf1compat.kernels.datasets.recipes import Context, DatasetDefinition, stage
from tf1compat.kernels.io.handles import object_vector
from tf1compat.kernels.io.sparse_rows import Sparse

SUFFIX = ".tf1compat-cache"


def _in_memory(context: Context, source: DatasetDefinition) -> Stream:
    if source in context.caches:
        yield from context.caches[source]
        return
    blocks: list[Block] = []
    small: list[Block] = []
    held = 0
    for item in source.open(context):
        if isinstance(item, Block):
            size = item.size * item.element_bytes()
            if small and held + size > BLOCK_BYTES:
                blocks.append(Block.join(small))
                small, held = [], 0
            small.append(item)
            held += size
        yield item
    context.caches[source] = [*blocks, Block.join(small)] if small else blocks


def _encode(value: Any) -> Iterator[bytes]:
    """Yield records: a letter for the kind of value and a count of parts, then the parts."""
    from tf1compat.formats import tensor_proto

    if isinstance(value, Sparse):
        kind, parts = b"s", [value.indices, value.values, value.dense_shape]
    elif not isinstance(value, np.ndarray):
        kind, parts = b"l", value
    elif value.size and isinstance(value.item(0), Sparse):
        kind, parts = b"o", [np.array(value.shape, np.int64), *value.flat]
    else:
        yield b"t" + tensor_proto.tensor_to_proto(value).SerializeToString()
        return
    yield b"%b%d" % (kind, len(parts))
    for part in parts:
        yield from _encode(part)


def _decode(record: bytes, following: Iterator[bytes]) -> Column:
    from tf1compat.formats import messages, tensor_proto

    kind, content = record[:1], record[1:]
    if kind == b"t":
        return tensor_proto.tensor_from_proto(messages.TensorProto.FromString(content))
    parts = [_decode(next(following, b""), following) for _ in range(int(content))]
    if kind == b"o":
        return object_vector(parts[1:]).reshape(parts[0])
    return Sparse(*parts) if kind == b"s" else parts


def _in_file(context: Context, source: DatasetDefinition, path: str) -> Stream:
    if os.path.exists(path):
        records = read_records(path)
        try:
            yield from (Block(_decode(record, records)) for record in records)
        except ValueError:
            yield data_loss(path, "it is not a whole cache. Delete it")
        return
    unfinished = temporary_name(path)
    try:
        with contextlib.closing(RecordWriter(unfinished)) as writer:
            for item in source.open(context):
                for piece in item.pieces() if isinstance(item, Block) else ():
                    for record in _encode(list(piece.columns)):
                        writer.write(record)
                yield item
        os.replace(unfinished, path)
    finally:
        remove_if_present(unfinished)


@stage("CacheDataset")
def cache(context: Context, source: DatasetDefinition, path: bytes) -> Stream:
    return _in_file(context, source, to_local_path(path) + SUFFIX) if path else _in_memory(context, source)
