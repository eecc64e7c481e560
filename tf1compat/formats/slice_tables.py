"""V1 checkpoints: one table per shard, with a listing under the empty key and a message per slice."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.formats import files, messages
from tf1compat.formats.checkpoint import FORMAT_VERSION, CheckpointReader, Saved, Stored
from tf1compat.formats.checkpoint_table import Table, write_table
from tf1compat.formats.tensor_proto import full_shape, list_values, listed_values, shape_to_proto
from tf1compat.formats.tensor_slice import Extents, Shape, slice_from_proto, slice_key, slice_to_proto, whole
from tf1compat.graph import dtypes, errors


def write_slice_table(path: str, tensors: Iterable[Saved]) -> None:
    """Write a V1 checkpoint, atomically."""
    listing = messages.SavedTensorSlices(meta={"versions": {"producer": FORMAT_VERSION}})
    listed: dict[str, Any] = {}
    slices: dict[bytes, tuple[Saved, Any]] = {}
    for tensor in tensors:
        shape, extents = tensor.part or (tensor.value.shape, whole(tensor.value.shape))
        if tensor.value.nbytes >= 2**31:
            message = f"'{tensor.name}' is over the 2 GB that a V1 checkpoint allows a tensor: use V2"
            raise errors.InvalidArgumentError(None, None, message)
        if tensor.name not in listed:
            listed[tensor.name] = listing.meta.tensor.add(
                name=tensor.name, shape=shape_to_proto(shape), type=tensor.dtype.as_datatype_enum
            )
        place = slice_to_proto(extents)
        listed[tensor.name].slice.append(place)
        slices[slice_key(tensor.name, extents)] = tensor, place

    def rows() -> Iterator[tuple[bytes, bytes]]:
        yield b"", listing.SerializeToString()
        for key in sorted(slices):
            tensor, place = slices[key]
            row = messages.SavedTensorSlices(data={"name": tensor.name, "slice": place})
            list_values(row.data.data, np.asarray(tensor.value), tensor.dtype)
            yield key, row.SerializeToString()

    with files.atomic_write(path, sync=os.path.exists(path)) as file:
        write_table(file, rows())


class SliceTableReader(CheckpointReader):
    """Reads a V1 checkpoint from the files that its pattern matches."""

    def __init__(self, pattern: str, paths: Sequence[str]) -> None:
        super().__init__(pattern)
        self._tables: dict[tuple[str, Extents], Table] = {}
        for table in map(Table, paths):
            with self._decoding("the list of tensors"):
                self._add(table)

    def _add(self, table: Table) -> None:
        listing = messages.SavedTensorSlices.FromString(table.get(b"") or b"")
        if not listing.HasField("meta"):
            raise ValueError("there is none. For a V2 checkpoint, give the name without '.index'")
        for tensor in listing.meta.tensor:
            found = Stored(dtypes.as_dtype(tensor.type), full_shape(tensor.shape), [])
            stored = self.tensors.setdefault(tensor.name, found)
            if stored[:2] != found[:2]:
                raise ValueError(f"the shards disagree about '{tensor.name}'")
            for extents in map(slice_from_proto, tensor.slice):
                if (tensor.name, extents) not in self._tables:
                    self._tables[tensor.name, extents] = table
                    stored.slices.append(extents)

    def _stored_size(self, name: str) -> int:
        return sum(table.size for table in {self._tables[name, piece] for piece in self.tensors[name].slices})

    def _read_slice(self, name: str, extents: Extents, shape: Shape) -> np.ndarray:
        row = self._tables[name, extents].get(slice_key(name, extents))
        if row is None:
            raise ValueError("a slice is missing")
        proto = messages.SavedTensorSlices.FromString(row).data.data
        del row
        return listed_values(proto, self.tensors[name].dtype).reshape(shape)
