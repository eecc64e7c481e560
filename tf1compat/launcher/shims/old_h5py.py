"""The strings, `.value` and default mode of h5py 2."""

import os
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import h5py
import numpy as np

from tf1compat.launcher.shims.patching import Function, adapt, add_missing


def _get_variable_length_encoding(dtype: np.dtype) -> str | None:
    string_info = h5py.check_string_dtype(dtype)
    return string_info.encoding if string_info and string_info.length is None else None


def _read_dataset(original: Function, dataset: h5py.Dataset, /, *args: Any, **kwargs: Any) -> Any:
    """Return `str` for variable-length UTF-8 strings."""
    values = original(dataset, *args, **kwargs)
    if _get_variable_length_encoding(dataset.dtype) != "utf-8":
        return values
    return np.frompyfunc(bytes.decode, 1, 1)(np.asarray(values, object))


def _iterate_rows(original: Function, dataset: h5py.Dataset) -> Iterator[Any]:
    return (_read_dataset(h5py.Dataset.__getitem__, dataset, index) for index in range(len(dataset)))


def _read_attribute(original: Function, attributes: h5py.AttributeManager, name: str, *default: Any) -> Any:
    """Return `bytes` for variable-length ASCII strings."""
    values = original(attributes, name, *default)
    if name not in attributes or _get_variable_length_encoding(attributes.get_id(name).dtype) != "ascii":
        return values
    return np.frompyfunc(lambda text: text.encode(errors="surrogateescape"), 1, 1)(np.asarray(values, object))


def _write_attribute(original: Function, attributes: h5py.AttributeManager, name: str, value: Any) -> None:
    """Store a list of `bytes` as fixed-length strings, by which Keras recognizes its lists of names."""
    is_bytes_list = isinstance(value, list | tuple) and value and all(isinstance(item, bytes) for item in value)
    original(attributes, name, np.array(value) if is_bytes_list else value)


def _open_file(original: Function, file: h5py.File, name: Any, mode: str | None = None, *args: Any, **kw: Any) -> None:
    """Create a missing file by default. An existing one stays read-only, which is the safe default."""
    if mode is None:
        mode = "x" if isinstance(name, str | bytes | os.PathLike) and not os.path.exists(name) else "r"
    original(file, name, mode, *args, **kw)


def adjust(module: ModuleType) -> None:
    """Patch h5py 3."""
    add_missing(h5py.Dataset, value=property(lambda dataset: _read_dataset(h5py.Dataset.__getitem__, dataset, ())))
    adapt(h5py.Dataset, "__getitem__ __array__", _read_dataset)
    adapt(h5py.Dataset, "__iter__", _iterate_rows)
    adapt(h5py.AttributeManager, "__getitem__ get", _read_attribute)
    adapt(h5py.AttributeManager, "__setitem__", _write_attribute)
    adapt(h5py.File, "__init__", _open_file)
