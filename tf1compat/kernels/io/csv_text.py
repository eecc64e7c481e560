"""Comma-separated records, parsed a column at a time."""

import codecs
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.formats.record_file import read_chunks
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.byte_spans import Buffer
from tf1compat.kernels.io.handles import invalid, object_vector
from tf1compat.kernels.strings.strings import parse_number

_FEWEST_FOR_NUMPY = 100
_MOST_DIGITS = {("i", 4): 9, ("i", 8): 15, ("f", 4): 22, ("f", 8): 15}  # for which a float64 is exact enough


@functools.cache
def _field_pattern(delimiter: bytes, quotes: bool) -> re.Pattern[bytes]:
    stop = re.escape(delimiter)
    field = rb'"((?:[^"]++|"")*+)"|([^"\r\n%b]*+)' if quotes else rb"((?!))|([^\r\n%b]*+)"
    return re.compile(rb"(?:%b)(%b|\Z)" % (field % stop, stop))


def split_fields(record: bytes, delimiter: bytes, quotes: bool) -> list[bytes]:
    """Return one record's fields, without their quotes."""
    fields: list[bytes] = []
    match_field, position = _field_pattern(delimiter, quotes).match, len(record) - len(record.lstrip(b"\r\n"))
    while True:
        match = match_field(record, position)
        if match is None:
            raise invalid(
                f"Field {len(fields)} of the record {record[:200]!r} is badly quoted: quotes must enclose the "
                "whole field, and only then may it hold line ends or doubled quotes." + _hint(record)
            )
        quoted, plain, more = match.groups()
        fields.append(plain if quoted is None else quoted.replace(b'""', b'"'))
        if not more:
            return fields
        position = match.end()


def _hint(text: bytes) -> str:
    if text.startswith(codecs.BOM_UTF8):
        return " It starts with a byte order mark: save the file without one."
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return " It is UTF-16: save the file as UTF-8."
    if text.count(b'"') % 2:
        return " It has an unclosed quote: a field that spans lines needs CsvDataset, not a reader of lines."
    return "" if text.strip() else " It is blank."


def _all_fields(records: list[bytes], delimiter: bytes, quotes: bool, width: int) -> list[bytes]:
    """Return the fields of all records in one list. Each record must have `width`."""
    joined = delimiter.join(records)
    if b"\n" in joined or b"\r" in joined or (quotes and b'"' in joined):
        rows = [split_fields(record, delimiter, quotes) for record in records]
        counts, fields = list(map(len, rows)), list(itertools.chain.from_iterable(rows))
    else:
        counts = [count + 1 for count in map(bytes.count, records, itertools.repeat(delimiter))]
        fields = joined.split(delimiter) if records else []
    if counts.count(width) != len(counts):
        index = next(index for index, count in enumerate(counts) if count != width)
        raise invalid(
            f"Expect {width} fields but have {counts[index]} in the record {records[index][:200]!r}, whose "
            f"delimiter should be {delimiter.decode('latin-1')!r}.{_hint(records[index])}"
        )
    return fields


def _number(field: bytes, dtype: np.dtype, index: int) -> Any:
    try:
        return parse_number(dtype, field if field.strip() or dtype.kind == "i" else b"0")  # To TF, spaces are 0.0.
    except ValueError:
        message = f"Field {index} in a record is not a valid {dtype.name}: {field[:200]!r}."
        raise invalid(message + _hint(field)) from None


def _convert(fields: list[bytes], dtype: np.dtype, index: int) -> np.ndarray:
    if dtype.hasobject:
        return object_vector(fields, len(fields))
    try:
        if b"_" not in b"".join(fields):  # Python reads 1_0 as ten.
            return np.fromiter(map(int if dtype.kind == "i" else float, fields), dtype, len(fields))
    except ValueError, OverflowError:
        pass
    return np.array([_number(field, dtype, index) for field in fields], dtype)


def _column(fields: list[bytes], default: Array, missing: bytes, index: int) -> np.ndarray:
    if default.size > 1:
        raise invalid(f"Field {index} may have one default, not {default.size}.")
    if all(fields) and not (missing and missing in fields):
        return _convert(fields, default.dtype, index)
    if not default.size:
        raise invalid(f"Field {index} is required but missing in a record.")
    present = [field not in (b"", missing) for field in fields]
    column = np.repeat(default, len(fields))
    column[present] = _convert(list(itertools.compress(fields, present)), default.dtype, index)
    return column


def _parse_plain(
    records: list[bytes], defaults: Sequence[Array], delimiter: bytes, missing: bytes, selected: Sequence[int]
) -> list[np.ndarray] | None:
    """Parse records with NumPy alone. Return None if they have quotes or line ends, or fields are lacking."""
    buffer = Buffer(records, b"\n")
    if b'"' in buffer.text or b"\r" in buffer.text or not delimiter.strip(b"\0\n"):
        return None
    stops = np.flatnonzero((buffer.array == delimiter[0]) | (buffer.array == ord("\n")))
    width, extra = divmod(len(stops) - 1, len(records))
    line_ends = np.cumsum(np.fromiter(map(len, records), np.intp, len(records)) + 1) + stops[0]
    if extra or (width <= selected[-1] if selected else width != len(defaults)):
        return None
    if (stops[width::width] != line_ends).any() or buffer.text.count(b"\n") != len(records) + 1:
        return None
    chosen = list(selected or range(width))
    starts, ends = (stops[:-1] + 1).reshape(-1, width).T[chosen], stops[1:].reshape(-1, width).T[chosen]
    numeric = [not default.dtype.hasobject for default in defaults]
    found = buffer.decimals(starts[numeric].ravel(), ends[numeric].ravel())
    numbers = zip(*(part.reshape(-1, len(records)) for part in found))
    columns = []
    for index, default, first, last in zip(chosen, defaults, starts, ends):
        if default.dtype.hasobject or default.size > 1:
            columns.append(_column(buffer.strings(first, last), default, missing, index))
            continue
        values, digits, has_point = next(numbers)
        others = digits - np.uint8(1) >= _MOST_DIGITS[default.dtype.kind, default.dtype.itemsize]
        if default.dtype.kind == "i":
            others |= has_point
        if missing:
            others |= last - first == len(missing)
        columns.append(values.astype(default.dtype))
        if others.any():
            columns[-1][others] = _column(buffer.strings(first[others], last[others]), default, missing, index)
    return columns


def _check_delimiter(delimiter: bytes) -> None:
    if len(delimiter) != 1:
        raise invalid(f"field_delim must be one character, not {delimiter!r}.")


def parse_records(
    records: list[bytes],
    defaults: Sequence[Array],
    delimiter: bytes,
    quotes: bool,
    missing: bytes,
    selected: Sequence[int],
) -> list[np.ndarray]:
    """Return one vector per default: the `selected` columns, or all."""
    _check_delimiter(delimiter)
    defaults = list(map(np.asarray, defaults))
    with np.errstate(all="ignore"):
        if len(records) >= _FEWEST_FOR_NUMPY and (
            columns := _parse_plain(records, defaults, delimiter, missing, selected)
        ):
            return columns
    if selected:
        widths = set(map(bytes.count, records, itertools.repeat(delimiter)))
        if len(widths) == 1 and max(widths) >= selected[-1] and not any(b'"' in r for r in records):
            width = max(widths) + 1
            fields = _all_fields(records, delimiter, quotes, width)
        else:
            width = selected[-1] + 1
            rows = [split_fields(record, delimiter, quotes)[:width] for record in records]
            if short := [record for record, row in zip(records, rows) if len(row) < width]:
                raise invalid(f"The record {short[0][:200]!r} has no column {width - 1}.{_hint(short[0])}")
            fields = list(itertools.chain.from_iterable(rows))
    else:
        width = len(defaults)
        fields = _all_fields(records, delimiter, quotes, width)
    with np.errstate(over="ignore"):
        return [
            _column(fields[index::width], default, missing, index)
            for index, default in zip(selected or range(width), defaults)
        ]


def _read_whole_lines(path: bytes, compression: str | bytes) -> Iterator[bytes]:
    """Yield a file's content, without a byte order mark, in pieces that split no line and no CRLF."""
    pending: list[bytes] = []
    for index, chunk in enumerate(read_chunks(path, compression)):
        chunk = chunk if index else chunk.removeprefix(codecs.BOM_UTF8)
        if end := max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1:
            yield b"".join([*pending, chunk[:end]])
            pending.clear()
        pending.append(chunk[end:])
    if last := b"".join(pending):
        yield last


@functools.cache
def _compile_open_field_pattern(delimiter: bytes) -> re.Pattern[bytes]:
    """Return the pattern of a line that ends inside a quoted field.

    As in TF, a quote opens a field only at its start, and closes it only before a delimiter or a line end.
    """
    parts = {b"stop": re.escape(delimiter)}
    parts[b"open"] = rb'"(?:[^"]++|"[^\r\n%(stop)b])*+' % parts
    return re.compile(rb'(?:(?:%(open)b"|(?!")[^%(stop)b]*+)%(stop)b)*+%(open)b' % parts)


def read_csv_records(path: bytes, compression: str | bytes, delimiter: bytes, quotes: bool) -> Iterator[list[bytes]]:
    """Yield lists of a file's records. A line end in a quoted field belongs to its record."""
    _check_delimiter(delimiter)
    ends_in_quoted_field = _compile_open_field_pattern(delimiter).fullmatch
    pending: list[bytes] = []  # the lines of an unfinished record
    for text in _read_whole_lines(path, compression):
        if not pending and not (quotes and b'"' in text):
            yield text.splitlines()
            continue
        records = []
        for line in text.splitlines(keepends=True):
            if ends_in_quoted_field(b'"' + line if pending else line):
                pending.append(line)
            else:
                records.append(b"".join([*pending, line.rstrip(b"\r\n")]))
                pending.clear()
        if records:
            yield records
    if pending:
        yield [b"".join(pending)]


def _shapes(node: Node) -> list[Shape]:
    for shape in node.shapes[1:]:
        if shape:
            merge_shapes(shape, (0,) if shape[0] == 0 else (1,))
    return [node.shapes[0]] * node.num_outputs


@kernel("DecodeCSV", infer_shape=_shapes, host_only=True, pullback=NO_GRADIENT)
def decode_csv(
    xp: Namespace,
    records: Array,
    *defaults: Array,
    field_delim: str,
    use_quote_delim: bool,
    na_value: str,
    select_cols: list[int],
) -> list[Array]:
    lines = records.ravel().tolist()
    if not all(lines):
        raise invalid(f"Expect {len(defaults)} fields but have 0 in a record. It is blank.")
    delimiter, missing = (text.encode("utf-8", "surrogateescape") for text in (field_delim, na_value))
    columns = parse_records(lines, defaults, delimiter, use_quote_delim, missing, select_cols)
    return [column.reshape(records.shape) for column in columns]
