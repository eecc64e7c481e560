"""V2 checkpoints: `PREFIX.index`, a table of entries, and `PREFIX.data-N-of-M`, the tensors' bytes."""

import contextlib
import glob
import itertools
import math
import os
import shutil
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
from google.protobuf.message import DecodeError
from google_crc32c import extend

from tf1compat.formats import files, messages
from tf1compat.formats.checkpoint import FORMAT_VERSION, CheckpointReader, Saved, Stored
from tf1compat.formats.checkpoint_table import Table, write_table
from tf1compat.formats.checksum import crc32c, mask
from tf1compat.formats.tensor_proto import full_shape, shape_to_proto, split_strings, storage_type
from tf1compat.formats.tensor_slice import Extents, Shape, bounds, slice_from_proto, slice_key, slice_to_proto, whole
from tf1compat.formats.varint import decode_varints, encode_varint
from tf1compat.graph import dtypes, errors

# Small enough that the checksum finds the bytes still in the processor's cache.
_CHUNK = 1 << 19

Entries = dict[bytes, Any]


def _data_name(prefix: str, shard: int, count: int) -> str:
    return f"{prefix}.data-{shard:05d}-of-{count:05d}"


def data_files(prefix: str) -> list[str]:
    """Return the data files that exist for `prefix`."""
    return glob.glob(glob.escape(prefix) + ".data-?????-of-?????")


def _chunks(array: np.ndarray) -> Iterator[np.ndarray]:
    """Yield an array's bytes in order. Only a piece at a time is copied, if the array isn't contiguous."""
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    step = _CHUNK // array.itemsize
    for start in range(0, array.size, step):
        yield flat[start : start + step].view(np.uint8)


def _lengths_crc(lengths: Sequence[int]) -> int:
    # The checksum covers the lengths as fixed-size integers, though they are stored as varints.
    return crc32c(b"".join(n.to_bytes(4 if n < 2**32 else 8, "little") for n in lengths))


def _write_tensor(file: BinaryIO, array: np.ndarray, dtype: dtypes.DType) -> Any:
    offset, crc = file.tell(), 0
    chunks: Iterable[Any] = _chunks(array)
    if dtype == dtypes.string:
        lengths = [len(string) for string in array.flat]
        file.write(b"".join(map(encode_varint, lengths)))
        crc = _lengths_crc(lengths)
        chunks = [mask(crc).to_bytes(4, "little"), *array.flat]
    for chunk in chunks:
        crc = extend(crc, chunk)
        file.write(chunk)
    return messages.BundleEntryProto(
        dtype=dtype.as_datatype_enum,
        shape=shape_to_proto(array.shape),
        offset=offset,
        size=file.tell() - offset,
        crc32c=mask(crc),
    )


def _add_entry(entries: Entries, key: bytes, entry: Any) -> None:
    """Add an entry; those that list the slices of one tensor are joined."""
    known: Any = entries.setdefault(key, entry)
    if known is entry:
        return
    if not (known.slices and entry.slices and (known.dtype, known.shape) == (entry.dtype, entry.shape)):
        raise errors.InvalidArgumentError(None, None, f"two tensors are to be saved under the key {key!r}")
    known.slices.extend(entry.slices)


def _write_index(prefix: str, entries: Entries, shard_count: int, sync: bool) -> None:
    header = messages.BundleHeaderProto(num_shards=shard_count, version={"producer": FORMAT_VERSION})
    rows = sorted({**entries, b"": header}.items())
    with files.atomic_write(prefix + ".index", sync) as file:
        write_table(file, ((key, entry.SerializeToString()) for key, entry in rows))


def _second_name(source: str, target: str) -> None:
    files.remove_if_present(target)
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links
        shutil.copyfile(source, target)


def _shard_count(prefix: str) -> int | None:
    try:
        return messages.BundleHeaderProto.FromString(Table(prefix + ".index").get(b"") or b"").num_shards
    except errors.NotFoundError, errors.DataLossError, DecodeError:
        return None


def _publish(prefix: str, shards: list[str], entries: Entries) -> None:
    """Make the finished files `shards` the checkpoint at `prefix`, which is loadable at every moment.

    An index and its data can't be replaced in one step. But the data's name holds the number of shards,
    which the index states. So to overwrite a checkpoint, the new one first goes live with one more shard,
    an unused one, under names that the old index doesn't refer to. Each step of an overwrite is synced
    to disk before the next deletes anything.
    """
    count, old_count = len(shards), _shard_count(prefix)
    is_overwrite = old_count is not None

    def commit_index(data_paths: list[str]) -> None:
        if is_overwrite:
            files.sync_to_disk(*data_paths, os.path.dirname(prefix))
        _write_index(prefix, entries, len(data_paths), is_overwrite)

    try:
        if old_count == count:
            interim_names = [_data_name(prefix, shard, count + 1) for shard in range(count + 1)]
            for source, name in zip(shards, interim_names):
                _second_name(source, name)
            files.write_bytes(interim_names[-1], b"")
            commit_index(interim_names)
        names = [_data_name(prefix, shard, count) for shard in range(count)]
        for source, name in zip(shards, names):
            os.replace(source, name)
        commit_index(names)
    finally:
        live = _shard_count(prefix)
        for path in data_files(prefix) if live else []:
            if not path.endswith(f"-of-{live:05d}"):
                files.remove_if_present(path)


def write_bundle(prefix: str, tensors: Iterable[Saved]) -> None:
    """Write a checkpoint of one shard, atomically."""
    files.make_directories(os.path.dirname(prefix))
    temporary = files.temporary_name(prefix + ".data")
    entries: Entries = {}
    with files.tf_errors(prefix):
        try:
            with open(temporary, "wb") as file:
                for name, dtype, value, part in tensors:
                    if not name:
                        raise errors.InvalidArgumentError(None, None, "a saved tensor needs a name")
                    key, entry = name.encode(), _write_tensor(file, np.asarray(value), dtype)
                    if part and part[1] != whole(part[0]):
                        shape, slices = shape_to_proto(part[0]), [slice_to_proto(part[1])]
                        listing = messages.BundleEntryProto(dtype=entry.dtype, shape=shape, slices=slices)
                        _add_entry(entries, key, listing)
                        key = slice_key(name, part[1])
                    _add_entry(entries, key, entry)
            _publish(prefix, [temporary], entries)
        finally:
            files.remove_if_present(temporary)


def merge_bundles(sources: Sequence[str], prefix: str, delete_old_dirs: bool) -> None:
    """Turn several checkpoints into the shards of one. Their files are moved, not copied."""
    shards: list[str] = []
    entries: Entries = {}
    for source in sources:
        reader = BundleReader(source)
        for key, entry in reader.entries.items():
            if not entry.slices:
                entry.shard_id += len(shards)
            _add_entry(entries, key, entry)
        shards += [_data_name(source, shard, reader.shard_count) for shard in range(reader.shard_count)]
    files.make_directories(os.path.dirname(prefix))
    with files.tf_errors(prefix):
        _publish(prefix, shards, entries)
        for source in sources:
            files.remove_if_present(source + ".index")
            if delete_old_dirs and os.path.dirname(source) != os.path.dirname(prefix):
                with contextlib.suppress(OSError):  # it holds other files still
                    os.rmdir(os.path.dirname(source))


class BundleReader(CheckpointReader):
    """Reads a V2 checkpoint."""

    def __init__(self, prefix: str) -> None:
        super().__init__(prefix)
        # A data file stays open once used, so a trainer that deletes the checkpoint can't break a restore.
        self._open: dict[int, BinaryIO] = {}
        self._lock = threading.Lock()
        rows = dict(Table(prefix + ".index").items())
        with self._decoding("the index"):
            header = messages.BundleHeaderProto.FromString(rows.pop(b"", b""))
            if not 0 < header.num_shards < 100_000:
                raise ValueError("the header is missing")
            self.shard_count: int = header.num_shards
            self.entries = {key: messages.BundleEntryProto.FromString(row) for key, row in rows.items()}
            for key, entry in self.entries.items():
                if not key.startswith(b"\0"):
                    shape = full_shape(entry.shape)
                    slices = list(dict.fromkeys(map(slice_from_proto, entry.slices))) or [whole(shape)]
                    self.tensors[key.decode()] = Stored(dtypes.as_dtype(entry.dtype), shape, slices)
            self._check_disjoint()
        if header.endianness != header.LITTLE or header.version.min_consumer > FORMAT_VERSION:
            message = f"checkpoint {prefix} is big-endian, or of a later format than TF 1.15's"
            raise errors.UnimplementedError(None, None, message)

    def _check_disjoint(self) -> None:
        # Entries that shared bytes could make a small file unpack to any size.
        places = sorted((e.shard_id, e.offset, e.size) for e in self.entries.values() if e.size)
        if any(a[0] == b[0] and a[1] + a[2] > b[1] for a, b in itertools.pairwise(places)):
            raise ValueError("two tensors claim the same bytes")

    @contextlib.contextmanager
    def _data(self, shard: int) -> Iterator[BinaryIO]:
        path = _data_name(self.path, shard, self.shard_count)
        with self._lock, files.tf_errors(path):
            if shard not in self._open:
                self._open[shard] = open(path, "rb")  # noqa: SIM115
                weakref.finalize(self, self._open[shard].close)
            yield self._open[shard]

    def _locate(self, name: str, extents: Extents, shape: Shape) -> Any:
        """Return a slice's entry, once its size is known to agree with `shape` and with the data file."""
        entry, dtype = self.entries[name.encode()], self.tensors[name].dtype
        if entry.slices:
            entry = self.entries.get(slice_key(name, extents))
        if entry is None or full_shape(entry.shape) != shape or entry.dtype != dtype.as_datatype_enum:
            raise ValueError("a slice is missing, or has another shape or type")
        count, element = math.prod(shape), storage_type(dtype)
        if entry.size < count if element.hasobject else entry.size != count * element.itemsize:
            raise ValueError(f"{entry.size} bytes can't be a tensor of shape {list(shape)}")
        if not 0 <= entry.shard_id < self.shard_count:
            raise ValueError(f"there is no shard {entry.shard_id}")
        with self._data(entry.shard_id) as file:
            if not 0 <= entry.offset <= os.fstat(file.fileno()).st_size - entry.size:
                raise ValueError(f"{file.name} ends before the tensor does")
        return entry

    def _stored_size(self, name: str) -> int:
        total = 0
        for shard in range(self.shard_count):
            with contextlib.suppress(errors.NotFoundError), self._data(shard) as file:
                total += os.fstat(file.fileno()).st_size
        return total

    def _read_checked(self, entry: Any, chunks: Iterable[Any]) -> None:
        crc = 0
        with self._data(entry.shard_id) as file:
            file.seek(entry.offset)
            for chunk in chunks:
                file.readinto(chunk)  # type: ignore[attr-defined]
                crc = extend(crc, chunk)
        _require_crc(crc, entry.crc32c)

    def _read_strings(self, entry: Any, count: int) -> np.ndarray:
        with self._data(entry.shard_id) as file:
            file.seek(entry.offset)
            content = file.read(entry.size)
        lengths, end = decode_varints(content, 0, count)
        strings = split_strings(content, end + 4, lengths)
        _require_crc(extend(_lengths_crc(lengths), content[end:]), entry.crc32c)
        return strings

    def _read_slice(self, name: str, extents: Extents, shape: Shape) -> np.ndarray:
        entry, element = self._locate(name, extents, shape), storage_type(self.tensors[name].dtype)
        if element.hasobject:
            return self._read_strings(entry, math.prod(shape)).reshape(shape)
        array = np.empty(shape, element)
        self._read_checked(entry, _chunks(array))
        return array

    def verify(self, name: str, extents: Extents | None = None) -> None:
        """Raise whatever `read` would, keeping nothing in memory."""
        dtype, shape, slices = self.describe(name)
        extents = whole(shape) if extents is None else extents
        if extents not in slices or dtype.numpy.hasobject:
            super().verify(name, extents)
            return
        with self._decoding(f"tensor '{name}'"):
            entry = self._locate(name, extents, tuple(map(len, bounds(extents, shape))))
            scratch = np.empty(min(entry.size, _CHUNK), np.uint8)
            self._read_checked(entry, (scratch[:left] for left in range(entry.size, 0, -_CHUNK)))


def _require_crc(crc: int, stored: int) -> None:
    if mask(crc) != stored:
        raise ValueError("the data fails its checksum")
