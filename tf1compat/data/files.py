"""Datasets of the lines or records of files."""

import os
from typing import Any

from tf1compat import ops
from tf1compat.data.datasets import Dataset, build, integer
from tf1compat.data.experimental.transformations import parallel_interleave
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.io.specs import TensorSpec

_STRINGS = TensorSpec([], dtypes.string)


def text(value: Any, name: str) -> Tensor:
    """Return an argument as a string tensor; None is the empty string."""
    return ops.convert_to_tensor("" if value is None else value, dtypes.string, name)


def _read_each(op_type: str, filenames: Any, compression_type: Any, num_parallel_reads: Any, **sizes: Any) -> Dataset:
    if not isinstance(filenames, Dataset):
        paths = ops.convert_to_tensor(
            os.fspath(filenames) if isinstance(filenames, os.PathLike) else filenames, dtypes.string
        )
        filenames = Dataset.from_tensor_slices(ops.reshape(paths, [-1], name="flat_filenames"))
    if not _STRINGS.is_compatible_with(filenames.element_spec):
        raise TypeError(f"`filenames` must be a dataset of scalar strings, not {filenames}.")

    def read(path: Tensor) -> Dataset:
        numbers = [integer(0 if size is None else size, name) for name, size in sizes.items()]
        return build(op_type, _STRINGS, path, text(compression_type, "compression_type"), *numbers)

    if num_parallel_reads is None:
        return filenames.flat_map(read)
    return filenames.apply(parallel_interleave(read, num_parallel_reads))


class TextLineDataset(Dataset):
    """The lines of some files, without their ends."""

    def __init__(
        self, filenames: Any, compression_type: Any = None, buffer_size: Any = None, num_parallel_reads: Any = None
    ) -> None:
        self._become(_read_each("TextLineDataset", filenames, compression_type, num_parallel_reads))


class TFRecordDataset(Dataset):
    """The records of some TFRecord files."""

    def __init__(
        self, filenames: Any, compression_type: Any = None, buffer_size: Any = None, num_parallel_reads: Any = None
    ) -> None:
        self._become(_read_each("TFRecordDataset", filenames, compression_type, num_parallel_reads))


class FixedLengthRecordDataset(Dataset):
    """The records of some files, all `record_bytes` long."""

    def __init__(
        self,
        filenames: Any,
        record_bytes: Any,
        header_bytes: Any = None,
        footer_bytes: Any = None,
        buffer_size: Any = None,
        compression_type: Any = None,
        num_parallel_reads: Any = None,
    ) -> None:
        sizes = {"record_bytes": record_bytes, "header_bytes": header_bytes, "footer_bytes": footer_bytes}
        self._become(_read_each("FixedLengthRecordDatasetV2", filenames, compression_type, num_parallel_reads, **sizes))
