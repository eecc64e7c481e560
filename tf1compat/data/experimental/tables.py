"""Datasets of rows and features: CSV files, SQLite queries and files of Examples."""

import collections
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.data.datasets import Dataset, build, flag, integer
from tf1compat.data.experimental import transformations
from tf1compat.data.files import TFRecordDataset, text
from tf1compat.graph import dtypes
from tf1compat.graph.conversion import string_array
from tf1compat.kernels.io import csv_text, files
from tf1compat.ops.core.constants import convert_n_to_tensor
from tf1compat.ops.io import specs
from tf1compat.ops.io.decoding import check_selected_columns


class CsvDataset(Dataset):
    """The records of CSV files, as a tuple of scalars. A dtype in place of a default makes its column required."""

    def __init__(
        self,
        filenames: Any,
        record_defaults: Any,
        compression_type: Any = None,
        buffer_size: Any = None,
        header: Any = False,
        field_delim: Any = ",",
        use_quote_delim: Any = True,
        na_value: Any = "",
        select_cols: Any = None,
    ) -> None:
        check_selected_columns(select_cols, record_defaults)
        inputs = [text(filenames, "filenames"), text(compression_type, "compression_type")]
        required = [ops.constant([], d) if isinstance(d, dtypes.DType) else d for d in record_defaults]
        defaults = convert_n_to_tensor(required, name="record_defaults")
        inputs += [
            integer(0 if buffer_size is None else buffer_size, "buffer_size"),
            flag(header, "header"),
            text(field_delim, "field_delim"),
            flag(use_quote_delim, "use_quote_delim"),
            text(na_value, "na_value"),
            integer([] if select_cols is None else select_cols, "select_cols"),
        ]
        spec = tuple(specs.TensorSpec([], default.dtype) for default in defaults)
        self._become(build("CSVDataset", spec, *inputs, *defaults))


class SqlDataset(Dataset):
    """The rows that a query gives. The one driver is "sqlite"."""

    def __init__(self, driver_name: Any, data_source_name: Any, query: Any, output_types: Any) -> None:
        inputs = text(driver_name, "driver_name"), text(data_source_name, "data_source_name"), text(query, "query")
        spec = specs.each(lambda dtype: specs.TensorSpec([], dtype), output_types)
        self._become(build("SqlDataset", spec, *inputs, output_types=specs.layout(spec)["output_types"]))


def _matching(file_pattern: Any) -> list[bytes]:
    """Return the files of each pattern in turn."""
    paths = [
        path
        for pattern in string_array(file_pattern).ravel()
        for path in files.matching_files(np, string_array(pattern))
    ]
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")
    return paths


def _shuffled_passes(dataset: Dataset, num_epochs: Any, shuffle: bool, buffer_size: Any, seed: Any) -> Dataset:
    dataset = dataset.shuffle(buffer_size, seed) if shuffle else dataset
    return dataset if num_epochs == 1 else dataset.repeat(num_epochs)


def _narrowest_type(fields: list[bytes]) -> dtypes.DType:
    for dtype in (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64):
        try:
            with np.errstate(over="raise"):
                np.fromiter(map(int if dtype.is_integer else float, fields), dtype.numpy)
        except ValueError, ArithmeticError:
            continue
        return dtype if fields and b"_" not in b"".join(fields) else dtypes.string
    return dtypes.string


def _column_positions(select_columns: Any, names: list[str]) -> list[int]:
    for column in select_columns:
        if column not in (range(len(names)) if isinstance(column, int) else names):
            raise ValueError(f"select_columns has {column!r}, which is none of the columns {names}.")
    positions = sorted({column if isinstance(column, int) else names.index(column) for column in select_columns})
    if len(positions) != len(select_columns):
        raise ValueError("select_columns names a column twice.")
    return positions


def make_csv_dataset(
    file_pattern: Any,
    batch_size: Any,
    column_names: Any = None,
    column_defaults: Any = None,
    label_name: str | None = None,
    select_columns: Any = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: Any = None,
    shuffle: bool = True,
    shuffle_buffer_size: Any = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    num_parallel_reads: Any = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
) -> Dataset:
    """Return batches of CSV records as dictionaries, with names and types found from the files unless given."""
    paths = _matching(file_pattern)

    def rows(path: bytes) -> Iterator[list[bytes]]:
        records = itertools.chain.from_iterable(
            csv_text.read_csv_records(path, compression_type or "", field_delim.encode(), use_quote_delim)
        )
        return (
            csv_text.split_fields(record, field_delim.encode(), use_quote_delim)
            for record in records
            if record.strip(b" ")
        )

    if column_names is None:
        headers = {tuple(next(rows(path), ())) for path in paths}
        if not header or len(headers) > 1 or () in headers:
            raise ValueError("Without column_names, every file must start with the same header.")
        column_names = [name.decode() for name in headers.pop()]
    if len(set(column_names)) != len(column_names):
        raise ValueError(f"Cannot have duplicate column names: {column_names}")
    chosen = range(len(column_names)) if select_columns is None else _column_positions(select_columns, column_names)
    if column_defaults is None:
        body = (row for path in paths for row in itertools.islice(rows(path), int(header), None))
        sample = list(itertools.islice(body, num_rows_for_inference))
        if odd := [row for row in sample if len(row) != len(column_names)]:
            raise ValueError(
                f"Split at field_delim={field_delim!r}, the columns are {column_names}, but a record is {odd[0]}."
            )
        types = [_narrowest_type([r[i] for r in sample if r[i] not in (b"", na_value.encode())]) for i in chosen]
        column_defaults = [ops.constant(["" if dtype is dtypes.string else 0], dtype) for dtype in types]
    names = [column_names[index] for index in chosen]
    if len(column_defaults) != len(names):
        raise ValueError(f"There are {len(column_defaults)} column_defaults for the columns {names}.")
    if label_name is not None and label_name not in names:
        raise ValueError(f"`label_name` must be one of the columns {names}.")

    def read(path: Any) -> Dataset:
        options = header, field_delim, use_quote_delim, na_value, None if select_columns is None else chosen
        records = CsvDataset(path, column_defaults, compression_type, None, *options)
        return records.apply(transformations.ignore_errors()) if ignore_errors else records

    def named(*columns: Any) -> Any:
        features = collections.OrderedDict(zip(names, columns))
        return features if label_name is None else (features, features.pop(label_name))

    dataset = Dataset.from_tensor_slices(paths)
    dataset = dataset.shuffle(len(paths), shuffle_seed) if shuffle else dataset
    dataset = dataset.interleave(read, 1 if num_parallel_reads is None else num_parallel_reads)
    dataset = _shuffled_passes(dataset, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    return dataset.batch(batch_size, num_epochs is None).map(named).prefetch(prefetch_buffer_size)


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Any = TFRecordDataset,
    label_key: str | None = None,
    reader_args: Any = None,
    num_epochs: Any = None,
    shuffle: bool = True,
    shuffle_buffer_size: Any = 10000,
    shuffle_seed: Any = None,
    prefetch_buffer_size: Any = None,
    reader_num_threads: Any = None,
    parser_num_threads: Any = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Return batches of parsed Examples from the files that match some patterns."""
    if isinstance(reader, type) and issubclass(reader, ops.ReaderBase):
        raise TypeError("`reader` must make a Dataset, as tf.data.TFRecordDataset does.")
    if label_key and label_key not in features:
        raise ValueError(f"`label_key` must be one of the features, not {label_key!r}.")
    dataset = Dataset.list_files(file_pattern, shuffle, shuffle_seed)
    dataset = dataset.interleave(lambda path: reader(path, *(reader_args or ())), reader_num_threads or 1)
    if dataset.output_types == (dtypes.string, dtypes.string):
        dataset = dataset.map(lambda key, value: value)
    dataset = _shuffled_passes(dataset, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    dataset = dataset.batch(batch_size, drop_final_batch or num_epochs is None)
    dataset = dataset.apply(transformations.parse_example_dataset(features))
    if label_key:
        dataset = dataset.map(lambda parsed: (parsed, parsed.pop(label_key)))
    return dataset.prefetch(prefetch_buffer_size)
