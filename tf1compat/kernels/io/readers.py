"""Readers, which take file names from a queue and give the files' records with keys."""

import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat.formats.files import read_bytes
from tf1compat.formats.record_file import read_record_batches
from tf1compat.formats.varint import decode_varints, encode_varint
from tf1compat.graph import errors
from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.io.handles import EFFECT, box, invalid, object_vector, shared_resource, unbox, wait
from tf1compat.kernels.io.queues import both_versions
from tf1compat.kernels.io.splitting import read_fixed_length, read_lines
from tf1compat.kernels.shape_rules import scalar_shapes

Pairs = Iterator[tuple[bytes, bytes]]
_flatten = itertools.chain.from_iterable


def _numbered(path: bytes, batches: Iterator[list[bytes]], first: int) -> Pairs:
    keys = map((path.replace(b"%", b"%%") + b":%d").__mod__, itertools.count(first))
    return zip(keys, _flatten(batches))


def _text_lines(path: bytes, attrs: dict[str, Any]) -> Pairs:
    return itertools.islice(_numbered(path, read_lines(path), 1), attrs["skip_header_lines"], None)


def _fixed_length(path: bytes, attrs: dict[str, Any]) -> Pairs:
    size, header, footer, hop = (attrs[f"{part}_bytes"] for part in ("record", "header", "footer", "hop"))
    if size <= 0 or min(header, footer, hop) < 0:
        raise invalid("record_bytes must be positive, and the other sizes not negative.")
    batches = read_fixed_length(path, size, header, footer, hop or size, attrs.get("encoding", ""), exact=False)
    return _numbered(path, batches, 0)


def _tf_records(path: bytes, attrs: dict[str, Any]) -> Pairs:
    offset = 0
    for record in _flatten(read_record_batches(path, attrs["compression_type"])):
        yield b"%b:%d" % (path, offset), record
        offset += len(record) + 16


def _whole_file(path: bytes, attrs: dict[str, Any]) -> Pairs:
    yield path, read_bytes(path)


_FORMATS: dict[str, Callable[[bytes, dict[str, Any]], Pairs]] = {
    "TextLineReader": _text_lines,
    "FixedLengthRecordReader": _fixed_length,
    "TFRecordReader": _tf_records,
    "WholeFileReader": _whole_file,
    "IdentityReader": lambda path, attrs: iter([(path, path)]),
}


class Reader:
    """The position of one reader. Threads take turns."""

    def __init__(self, op: Any) -> None:
        self._format, self._attrs = _FORMATS[op.type.removesuffix("V2")], op.attrs
        self.one_per_file = op.type.startswith(("WholeFile", "Identity"))
        self._free = threading.Condition()
        self._busy = False
        self.reset()

    def reset(self, files_done: int = 0, records_done: int = 0) -> None:
        """Drop the open file and set the counts."""
        self.files_done, self.records_done = files_done, records_done
        self._pairs: Pairs | None = None
        self._failure: errors.OpError | None = None

    def read(self, queue: Any, most: int, run: KernelContext, across_files: bool = False) -> list[np.ndarray]:
        """Return the keys and values of 1 to `most` records. Only the first is waited for."""
        if len(queue.dtypes) != 1 or not queue.dtypes[0].hasobject:
            raise invalid(f"A reader needs a queue of single strings, which '{queue.name}' is not.")
        with self._free:
            while self._busy:
                wait(self._free, run)
            self._busy = True
        try:
            found = self._read(queue, most, run, across_files)
        finally:
            with self._free:
                self._busy = False
                self._free.notify()
        return [object_vector(column, len(found)) for column in zip(*found)]

    def _read(self, queue: Any, most: int, run: KernelContext, across_files: bool) -> list[tuple[bytes, bytes]]:
        found: list[tuple[bytes, bytes]] = []
        while len(found) < most and self._failure is None:
            if self._pairs is None:
                if found and not (across_files and self.one_per_file and queue.on_offer() > 0):
                    break
                try:
                    path = queue.take(1, 1, run)[0][0]
                except errors.OutOfRangeError:
                    if found:  # Another reader was quicker.
                        break
                    raise
                self._pairs = self._format(unbox(path), self._attrs)
            try:
                found.extend(itertools.islice(self._pairs, most - len(found)))
            except errors.OpError as error:
                self._failure = error
            if len(found) < most or self.one_per_file:
                self._pairs = None
                self.files_done += 1
        if not found and self._failure is not None:
            failure, self._failure = self._failure, None
            raise failure
        self.records_done += len(found)
        return found

    def release(self) -> None:
        """Wake the threads that wait for their turn."""
        with self._free:
            self._free.notify_all()

    def state(self) -> bytes:
        """Return the counts as TF's ReaderBaseState message."""
        self._require_simple()
        counts = (self.files_done, self.files_done, self.records_done)
        return b"".join(bytes([8 * field]) + encode_varint(n) for field, n in enumerate(counts, 1) if n)

    def restore(self, state: bytes) -> None:
        """Undo `state`."""
        self._require_simple()
        counts, position = {8: 0, 16: 0, 24: 0}, 0
        while position < len(state) and state[position] in counts:
            (tag, count), position = decode_varints(state, position, 2)
            counts[tag] = count
        if position < len(state) or counts[8] != counts[16]:
            raise invalid("This is not the state of a reader.")
        self.reset(counts[16], counts[24])

    def _require_simple(self) -> None:
        if not self.one_per_file:
            raise errors.UnimplementedError(None, None, "Only identity and whole-file readers save their state.")


@kernel(both_versions(" ".join(_FORMATS)), infer_shape=scalar_shapes, **EFFECT)
def reader(xp: Namespace, *, op: Any, run: KernelContext) -> Array:
    return box(shared_resource(op, run, "reader", lambda: Reader(op)))


@kernel(both_versions("ReaderRead"), infer_shape=scalar_shapes, is_blocking=True, **EFFECT)
def read(xp: Namespace, handle: Array, queue: Array, *, run: KernelContext) -> list[Array]:
    return [column.reshape(()) for column in unbox(handle).read(unbox(queue), 1, run)]


@kernel(both_versions("ReaderReadUpTo"), infer_shape=lambda node: [(None,), (None,)], is_blocking=True, **EFFECT)
def read_up_to(xp: Namespace, handle: Array, queue: Array, most: Array, *, run: KernelContext) -> list[Array]:
    return unbox(handle).read(unbox(queue), int(most), run) or [np.empty(0, object)] * 2


@kernel(both_versions("ReaderNumRecordsProduced"), infer_shape=scalar_shapes, **EFFECT)
def records_done(xp: Namespace, handle: Array) -> Array:
    return np.int64(unbox(handle).records_done)


@kernel(both_versions("ReaderNumWorkUnitsCompleted"), infer_shape=scalar_shapes, **EFFECT)
def files_done(xp: Namespace, handle: Array) -> Array:
    return np.int64(unbox(handle).files_done)


@kernel(both_versions("ReaderReset"), **EFFECT)
def reset(xp: Namespace, handle: Array) -> tuple[()]:
    unbox(handle).reset()
    return ()


@kernel(both_versions("ReaderSerializeState"), infer_shape=scalar_shapes, **EFFECT)
def serialize_state(xp: Namespace, handle: Array) -> Array:
    return box(unbox(handle).state())


@kernel(both_versions("ReaderRestoreState"), **EFFECT)
def restore_state(xp: Namespace, handle: Array, state: Array) -> tuple[()]:
    unbox(handle).restore(unbox(state))
    return ()
