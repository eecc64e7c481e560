"""Datasets that have no input: tensors, numbers, Python generators, files and databases."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat.formats.record_file import read_record_batches
from tf1compat.graph import errors
from tf1compat.graph.conversion import string_array
from tf1compat.kernels.backend import Array
from tf1compat.kernels.datasets.blocks import Block, Stream
from tf1compat.kernels.datasets.recipes import Context, stage
from tf1compat.kernels.io.csv_text import parse_records, read_csv_records
from tf1compat.kernels.io.handles import invalid, object_vector, unbox
from tf1compat.kernels.io.splitting import read_fixed_length, read_lines
from tf1compat.kernels.random import philox

_NUMBERS_PER_BLOCK = 4096


@stage("TensorDataset", arrays=True)
def tensors(context: Context, *components: Array) -> Stream:
    yield Block.of_rows([components])


def _uneven(*columns: Array) -> str | bool:
    even = len({column.shape[:1] for column in columns}) == 1 and columns[0].ndim
    return not even and f"the tensors must share a first dimension, but have shapes {[c.shape for c in columns]}"


@stage("TensorSliceDataset", arrays=True, check=_uneven)
def slices(context: Context, *columns: Array) -> Stream:
    if len(columns[0]):
        yield Block(columns)


@stage("RangeDataset", check=lambda start, stop, step: not step and "step must not be zero")
def numbers(context: Context, start: int, stop: int, step: int) -> Stream:
    remaining = range(start, stop, step)
    while part := remaining[:_NUMBERS_PER_BLOCK]:
        context.check_alive()
        yield Block([np.arange(len(part)) * step + part.start])
        remaining = remaining[_NUMBERS_PER_BLOCK:]


@stage("RandomDataset")
def random_numbers(context: Context, *seeds: int, op: Any) -> Stream:
    words = philox.Stream(*context.seeds(op, *seeds))
    while True:
        context.check_alive()
        yield Block([np.fromiter(words, np.int64, _NUMBERS_PER_BLOCK)])


@stage("GeneratorDataset", arrays=True)
def generated(context: Context, *arguments: Array, generator: Any) -> Stream:
    for item in generator([argument.copy()[()] for argument in arguments]):
        yield item if isinstance(item, errors.OpError) else Block.of_rows([item])


def _from_files(paths: Any, read: Callable[[bytes], Iterator[Any]]) -> Iterator[Any]:
    """Yield what `read` gives for each file. A file that fails is left for the next."""
    for path in np.asarray(paths, object).flat:
        try:
            yield from read(path)
        except errors.OpError as error:
            yield error


def _records(paths: Any, read: Callable[[bytes], Iterator[list[bytes]]]) -> Stream:
    return _from_files(paths, lambda path: (Block([object_vector(part, len(part))]) for part in read(path)))


def _unknown_compression(paths: Any, compression: bytes, *others: Any) -> str | bool:
    return compression not in (b"", b"ZLIB", b"GZIP") and f"{compression!r} is not '', 'ZLIB' or 'GZIP'"


@stage("TextLineDataset", check=_unknown_compression)
def lines(context: Context, paths: Any, compression: bytes) -> Stream:
    return _records(paths, lambda path: read_lines(path, compression))


@stage("TFRecordDataset")
def tf_records(context: Context, paths: Any, compression: bytes) -> Stream:
    # TF reads records as uncompressed for any other name. If they are compressed, their checksums fail.
    compression = compression if compression in (b"ZLIB", b"GZIP") else b""
    return _records(paths, lambda path: read_record_batches(path, compression))


def _bad_sizes(paths: Any, compression: bytes, size: int, *margins: int) -> str | bool:
    return (size <= 0 or min(margins) < 0) and "record_bytes must be positive, and the other sizes not negative"


@stage("FixedLengthRecordDatasetV2", check=_bad_sizes)
def fixed_length(context: Context, paths: Any, compression: bytes, size: int, header: int, footer: int) -> Stream:
    return _records(paths, lambda path: read_fixed_length(path, size, header, footer, size, compression, exact=True))


@stage("CSVDataset", arrays=True)
def csv(context: Context, paths: Array, *options: Array) -> Stream:
    compression, _, header, delimiter, quotes, missing = map(unbox, options[:6])
    selected, defaults = options[6].tolist(), options[7:]

    def parse(path: bytes, records: list[bytes], first: int) -> Stream:
        # A blank line is a record only where one empty field is all that a record needs.
        filled = [r for r in records if r.strip() or delimiter in r] if len(defaults) > 1 or any(selected) else records
        try:
            if filled:
                yield Block(parse_records(filled, defaults, delimiter, quotes, missing, selected))
        except errors.OpError as error:
            if len(records) == 1:
                yield invalid(f"{os.fsdecode(path)}, record {first}: {error.message}")
            else:
                half = len(records) // 2
                yield from parse(path, records[:half], first)
                yield from parse(path, records[half:], first + half)

    def read(path: bytes) -> Stream:
        number = 1
        for records in read_csv_records(path, compression, delimiter, quotes):
            skipped = header and number == 1
            if len(records) > skipped:
                yield from parse(path, records[skipped:], number + skipped)
            number += len(records)
        if header and number == 1:
            raise invalid(f"{os.fsdecode(path)} is empty, so it has no header.")

    return _from_files(paths, read)


def _sql_column(values: tuple[Any, ...], dtype: np.dtype) -> np.ndarray:
    if dtype.hasobject:
        return string_array([v if isinstance(v, bytes) else "" if v is None else str(v) for v in values])
    return np.array([value or 0 for value in values]).astype(dtype)


@stage("SqlDataset", check=lambda driver, *others: driver != b"sqlite" and "the only driver is 'sqlite'")
def sql(context: Context, driver: bytes, path: bytes, query: bytes, *, output_types: list[Any]) -> Stream:
    import sqlite3

    try:
        with contextlib.closing(sqlite3.connect(path, check_same_thread=False)) as connection:
            cursor = connection.execute(query.decode())
            if len(cursor.description or ()) != len(output_types):
                raise ValueError(f"it does not give {len(output_types)} columns")
            while rows := list(itertools.islice(cursor, 256)):
                yield Block([_sql_column(values, t.numpy) for values, t in zip(zip(*rows), output_types)])
    except (sqlite3.Error, ValueError) as error:
        yield invalid(f"The query {query!r} failed: {error}")
