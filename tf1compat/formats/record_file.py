"""TFRecord files: each record is its length, a checksum of that, its bytes, and a checksum of those."""

import functools
import os
import struct
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from tf1compat.formats.checksum import crc32c, mask, masked_crc
from tf1compat.formats.files import tf_error, tf_errors, to_local_path
from tf1compat.graph import errors

# A compressed file's size doesn't bound its records, so they get protobuf's own limit on a message.
MAX_COMPRESSED_RECORD = 2**31 - 1

_CHUNK = 1 << 18
_HEADER = struct.Struct("<QI")
_FOOTER = struct.Struct("<I")
_FRAMING = _HEADER.size + _FOOTER.size
_WINDOW_BITS = {"": None, "ZLIB": zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS + 16}


def _window_bits(compression: str | bytes | None) -> int | None:
    name = os.fsdecode(compression or "")
    if name not in _WINDOW_BITS:
        raise errors.InvalidArgumentError(None, None, f"compression type {name!r} is not '', 'ZLIB' or 'GZIP'")
    return _WINDOW_BITS[name]


@functools.lru_cache(maxsize=4096)
def _header(length: int) -> bytes:
    return _HEADER.pack(length, masked_crc(length.to_bytes(8, "little")))


def _inflate(file: BinaryIO, window_bits: int) -> Iterator[bytes]:
    """Yield a file's content in bounded pieces. Streams may follow one another, as `cat a.gz b.gz` makes."""
    pending = file.read(_CHUNK)
    while pending:
        stream = zlib.decompressobj(window_bits)
        while not stream.eof:
            before = stream.copy()
            try:
                piece = stream.decompress(pending, _CHUNK)
            except zlib.error:
                # zlib drops what it had decoded before the fault; byte by byte, that is recovered.
                yield from (before.decompress(pending[i : i + 1]) for i in range(len(pending)))
                raise
            if not (piece or pending or stream.eof):
                raise EOFError("the stream ends early")
            yield piece
            pending = (stream.unused_data if stream.eof else stream.unconsumed_tail) or file.read(_CHUNK)
        while pending.startswith(b"\0"):  # Tapes and some archivers pad a file with zeros.
            pending = pending.lstrip(b"\0") or file.read(_CHUNK)


def read_chunks(path: Any, compression: str | bytes | None = "", allow_unfinished: bool = False) -> Iterator[bytes]:
    """Yield any file's content, decompressed, in pieces of at most 256 kB.

    With `allow_unfinished`, a compressed stream need not have its end, which a writer adds only when it is closed.
    """
    window_bits = _window_bits(compression)
    with tf_errors(path), open(to_local_path(path), "rb", buffering=0) as file:
        if window_bits is None:
            yield from iter(functools.partial(file.read, _CHUNK), b"")
            return
        try:
            yield from filter(None, _inflate(file, window_bits))
        except (zlib.error, EOFError) as error:
            if allow_unfinished and isinstance(error, EOFError):
                return
            message = f"{os.fsdecode(path)} can't be decompressed near byte {file.tell()}: {error}"
            raise errors.DataLossError(None, None, message) from None


def _split(buffer: bytes) -> tuple[list[bytes], int, int, str]:
    """Return the whole records in `buffer`, where they end, how many bytes the next needs, and its fault."""
    records: list[bytes] = []
    footers: list[bytes] = []
    position, size = 0, len(buffer)
    header, length, needed, fault = _header(0), 0, _HEADER.size, ""
    while (start := position + 12) <= size:
        if buffer[position:start] != header:
            length = _HEADER.unpack_from(buffer, position)[0]
            if buffer[position:start] != (header := _header(length)):
                needed, fault = 0, "its length fails the checksum"
                break
        end = start + length
        if end + 4 > size:
            needed = length + _FRAMING
            break
        position = end + 4
        records.append(buffer[start:end])
        footers.append(buffer[end:position])
    sums = mask(np.fromiter(map(crc32c, records), np.uint32, len(records)))
    if (wrong := sums != np.frombuffer(b"".join(footers), "<u4")).any():
        del records[wrong.argmax() :]
        return records, sum(map(len, records)) + _FRAMING * len(records), 0, "its data fails the checksum"
    return records, position, needed, fault


def read_record_batches(path: Any, compression: str | bytes | None = "") -> Iterator[list[bytes]]:
    """Yield a file's records in lists of about 256 kB. Damage raises DataLossError after the good records."""

    def damaged(problem: str) -> errors.DataLossError:
        message = f"corrupted record in {os.fsdecode(path)} at offset {offset}: {problem}"
        return errors.DataLossError(None, None, message)

    pieces: list[bytes] = []
    offset, held, needed = 0, 0, _HEADER.size
    for chunk in read_chunks(path, compression, allow_unfinished=True):
        pieces.append(chunk)
        held += len(chunk)
        if held < needed:
            continue
        buffer = b"".join(pieces)
        records, used, needed, fault = _split(buffer)
        if records:
            yield records
        pieces, held, offset = [buffer[used:]], held - used, offset + used
        if fault:
            if offset == 0 and not compression and buffer[:2] in (b"\x1f\x8b", b"\x78\x9c"):
                fault += ". The file looks compressed: pass its compression type"
            raise damaged(fault)
        if compression and needed > MAX_COMPRESSED_RECORD:
            raise damaged(f"it claims {needed} bytes, and the limit in a compressed file is 2 GB")
        may_overrun = not compression and needed > _CHUNK and os.path.isfile(path)
        if may_overrun and offset + needed > os.path.getsize(path):
            raise damaged("the file ends inside it")
    if held:
        raise damaged("the file ends inside it")


def read_records(path: Any, compression: str | bytes | None = "") -> Iterator[bytes]:
    """Yield a file's records one by one. `compression` is '', 'ZLIB' or 'GZIP'."""
    for batch in read_record_batches(path, compression):
        yield from batch


class RecordWriter:
    """Writes a record file. The keywords after `compression` are zlib's."""

    def __init__(
        self,
        path: Any,
        compression: str | bytes | None = "",
        *,
        level: int = zlib.Z_DEFAULT_COMPRESSION,
        mem_level: int = 9,
        strategy: int = zlib.Z_DEFAULT_STRATEGY,
    ) -> None:
        self._path = path
        bits = _window_bits(compression)
        self._deflate = zlib.compressobj(level, zlib.DEFLATED, bits, mem_level, strategy) if bits else None
        with tf_errors(path):
            self._file = open(to_local_path(path), "wb", buffering=_CHUNK)  # noqa: SIM115

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._file.closed

    def _require_open(self) -> None:
        if self._file.closed:
            raise errors.FailedPreconditionError(None, None, f"the writer of {self._path} is closed")

    def write(self, record: bytes) -> None:
        """Append one record."""
        self._require_open()
        framed = b"".join((_header(len(record)), record, _FOOTER.pack(masked_crc(record))))
        try:
            self._file.write(self._deflate.compress(framed) if self._deflate else framed)
        except OSError as error:
            raise tf_error(error, self._path) from None

    def flush(self) -> None:
        """Make every record so far visible to readers."""
        self._require_open()
        with tf_errors(self._path):
            if self._deflate:
                self._file.write(self._deflate.flush(zlib.Z_SYNC_FLUSH))
            self._file.flush()

    def close(self) -> None:
        """Finish the file. Closing again does nothing."""
        if not self._file.closed:
            with tf_errors(self._path), self._file:
                if self._deflate:
                    self._file.write(self._deflate.flush())

    def __enter__(self) -> RecordWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        # Many programs never close their writer, and TF finishes the file for them.
        if hasattr(self, "_file"):
            self.close()
