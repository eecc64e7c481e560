"""`contrib.learn.datasets`: downloading a data set, and reading one from CSV."""

import csv
import os
import sys
from typing import Any, NamedTuple

import numpy as np

from tf1compat.formats import files

_CHUNK = 1 << 16
_TIMEOUT_SECONDS = 60
_BAR_WIDTH = 30


class Dataset(NamedTuple):
    """Features and labels."""

    data: Any
    target: Any


class Datasets(NamedTuple):
    """A data set's three splits."""

    train: Any
    validation: Any
    test: Any


def _show_progress(name: str, done: int, total: int) -> None:
    bar = f" [{'#' * (_BAR_WIDTH * done // total):{_BAR_WIDTH}}]" if total else ""
    print(f"\r{name}{bar} {done / 1e6:.1f} MB", end="", file=sys.stderr, flush=True)


def _download(url: str, path: str) -> int:
    import urllib.request

    done = shown = 0
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response, files.atomic_write(path) as file:
        total = int(response.headers.get("Content-Length", 0))
        # Each redraw stays in a log or a notebook, so those get few.
        interval = 0 if sys.stderr.isatty() else max(total // 10, 1 << 20)
        while chunk := response.read(_CHUNK):
            done += file.write(chunk)
            if done - shown >= interval or done == total:
                _show_progress(os.path.basename(path), shown := done, total)
        print(file=sys.stderr)
        if done < total:
            raise EOFError(f"it ended after {done} of {total} bytes")
    return done


def maybe_download(filename: str, work_directory: Any, source_url: str) -> str:
    """Return the path of a file in `work_directory`, fetching it from `source_url` if it isn't there."""
    path = os.path.join(work_directory, filename)
    if not os.path.exists(path):
        import http.client
        import urllib.error

        from tf1compat.graph.errors import OpError

        files.make_directories(work_directory)
        try:
            size = _download(source_url, path)
        except (OSError, EOFError, OpError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError):
                error.close()  # It holds the response's connection.
            raise OSError(f"can't download {source_url} ({error}). Try again, or put the file at {path}") from error
        print("Successfully downloaded", filename, size, "bytes.")
    return path


def _read_rows(filename: Any) -> list[tuple[int, list[str]]]:
    """Return the line number and fields of each row that is not blank."""
    with files.tf_errors(filename), open(filename, encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        return [(reader.line_num, row) for row in reader if "".join(row).strip()]


def _parse_samples(
    filename: Any, rows: list[tuple[int, list[str]]], target_dtype: Any, features_dtype: Any, target_column: int
) -> Dataset:
    if not rows:
        raise ValueError(f"{filename} has no samples")
    features, targets, column_count = [], [], len(rows[0][1])
    for line_number, row in rows:
        try:
            if len(row) != column_count:
                raise ValueError(f"it has {len(row)} fields, but line {rows[0][0]} has {column_count}")
            targets.append(np.array(row.pop(target_column), target_dtype))
            features.append(np.array(row, features_dtype))
        except ValueError as error:
            raise ValueError(f"{filename}, line {line_number}, split at commas: {error}") from None
    return Dataset(np.array(features), np.array(targets))


def load_csv_with_header(filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    """Read a CSV file whose first row gives the numbers of samples and features."""
    return _parse_samples(filename, _read_rows(filename)[1:], target_dtype, features_dtype, target_column)


def load_csv_without_header(filename: Any, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    """Read a CSV file in which every row is a sample."""
    return _parse_samples(filename, _read_rows(filename), target_dtype, features_dtype, target_column)


def load_dataset(name: str, size: str = "small", test_with_fake_data: bool = False) -> Datasets:
    """Return MNIST, the one data set that can be had by name."""
    if name != "mnist":
        raise ValueError(f"tf1compat has no data set named {name!r}, only 'mnist'")
    from tf1compat.examples.tutorials.mnist.input_data import load_mnist

    return load_mnist()
