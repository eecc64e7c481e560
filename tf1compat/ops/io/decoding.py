"""Ops on files, and on strings that hold raw bytes, CSV or tensors."""

import itertools
from typing import Any

from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import raw


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """Return a file's content."""
    return raw.ReadFile(filename, name=name)


def write_file(filename: Any, contents: Any, name: str | None = None) -> Operation:
    """Write a file, making its directory if need be."""
    return raw.WriteFile(filename, contents, name=name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """Return the sorted paths that match one or several glob patterns."""
    return raw.MatchingFiles(pattern, name=name)


def decode_raw(
    input_bytes: Any = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: Any = None,
) -> Tensor:
    """Read each string as a vector of numbers."""
    if out_type is None or (input_bytes is None) == (bytes is None):
        raise ValueError("decode_raw needs `out_type`, and one of `input_bytes` and `bytes`.")
    strings = bytes if input_bytes is None else input_bytes
    return raw.DecodeRaw(strings, out_type=out_type, little_endian=little_endian, name=name)


def check_selected_columns(select_cols: Any, record_defaults: Any) -> None:
    """Refuse a choice of CSV columns unless it rises, and has a default for each."""
    if select_cols is None:
        return
    if any(a >= b for a, b in itertools.pairwise([-1, *select_cols])):
        raise ValueError(f"select_cols must be rising and not negative, but is {select_cols}.")
    if len(select_cols) != len(record_defaults):
        raise ValueError("select_cols and record_defaults must be of one length.")


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """Split CSV records into one tensor per column. A column with an empty default is required."""
    check_selected_columns(select_cols, record_defaults)
    return raw.DecodeCSV(
        records,
        record_defaults,
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=select_cols,
        name=name,
    )


def decode_compressed(bytes: Any, compression_type: str = "", name: str | None = None) -> Tensor:
    """Decompress each string, as "ZLIB" or "GZIP"."""
    return raw.DecodeCompressed(bytes, compression_type=compression_type, name=name)


def decode_json_example(json_examples: Any, name: str | None = None) -> Tensor:
    """Turn Examples in JSON into serialised ones."""
    return raw.DecodeJSONExample(json_examples, name=name)


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """Return a tensor as a serialised TensorProto."""
    return raw.SerializeTensor(tensor, name=name)


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """Undo `serialize_tensor`."""
    return raw.ParseTensor(serialized, out_type=out_type, name=name)
