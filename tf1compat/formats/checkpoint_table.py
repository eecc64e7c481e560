"""The sorted key-value table, in LevelDB's layout, that holds a V2 index or a whole V1 checkpoint.

A table is data blocks, an index block with the place of each, and a footer with the place of that.
Within a block each key is stored as the length it shares with the previous one, and the rest.
"""

import bisect
import itertools
import operator
import os
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from google_crc32c import extend

from tf1compat.formats.checksum import crc32c, mask, masked_crc
from tf1compat.formats.files import data_loss, tf_errors
from tf1compat.formats.varint import decode_varints, encode_varint

_MAGIC = struct.pack("<Q", 0xDB4775248B80FB57)
_FOOTER_SIZE = 48
_TRAILER = struct.Struct("<BI")  # compression, checksum
_UNCOMPRESSED, _SNAPPY = 0, 1
_MAX_SNAPPY_EXPANSION = 22  # at best, 3 bytes stand for 64
_BLOCK_SIZE = 1 << 18
_RESTART_INTERVAL = 16
# A key is stored whole every 16 entries, so real keys unpack to at most 16 times their block.
_MAX_KEY_EXPANSION = 64

Entry = tuple[bytes, bytes]


def _encode_block(entries: list[Entry], restart_interval: int) -> bytes:
    pieces: list[bytes] = []
    restarts, size, previous = [0], 0, b""
    for number, (key, value) in enumerate(entries):
        if number and number % restart_interval == 0:
            restarts.append(size)
            previous = b""
        shared = sum(1 for _ in itertools.takewhile(bool, map(operator.eq, previous, key)))
        head = b"".join(map(encode_varint, (shared, len(key) - shared, len(value)))) + key[shared:]
        pieces += head, value
        size, previous = size + len(head) + len(value), key
    return b"".join([*pieces, struct.pack(f"<{len(restarts) + 1}I", *restarts, len(restarts))])


def write_table(file: BinaryIO, entries: Iterable[Entry]) -> None:
    """Write entries, which must come in the order of their keys."""

    def write_block(block_entries: list[Entry], restart_interval: int) -> bytes:
        block, offset = _encode_block(block_entries, restart_interval), file.tell()
        file.write(block)
        file.write(_TRAILER.pack(_UNCOMPRESSED, mask(extend(crc32c(block), b"\0"))))
        return encode_varint(offset) + encode_varint(len(block))

    index: list[Entry] = []
    pending: list[Entry] = []
    size = 0
    for key, value in entries:
        pending.append((key, value))
        size += len(key) + len(value)
        if size >= _BLOCK_SIZE:
            index.append((key, write_block(pending, _RESTART_INTERVAL)))
            pending, size = [], 0
    if pending:
        index.append((pending[-1][0], write_block(pending, _RESTART_INTERVAL)))
    places = write_block([], 1) + write_block(index, 1)
    file.write(places.ljust(_FOOTER_SIZE - len(_MAGIC), b"\0") + _MAGIC)


def _decompress_block(content: bytes, compression: int) -> bytes:
    if compression == _UNCOMPRESSED:
        return content
    if compression != _SNAPPY:
        raise ValueError(f"a block has the unknown compression type {compression}")
    import cramjam

    (size,), _ = decode_varints(content, 0, 1)
    if size > _MAX_SNAPPY_EXPANSION * len(content):
        raise ValueError(f"a compressed block of {len(content)} bytes claims to hold {size}")
    try:
        return bytes(cramjam.snappy.decompress_raw(content))
    except cramjam.DecompressionError as error:
        raise ValueError(f"a block can't be decompressed: {error}") from None


def _decode_block(block: bytes) -> Iterator[Entry]:
    end = len(block) - 4 - 4 * int.from_bytes(block[-4:], "little")
    if end < 0:
        raise ValueError("a block has more restart points than bytes")
    position, key, allowance = 0, b"", _MAX_KEY_EXPANSION * len(block)
    while position < end:
        (shared, fresh, value_size), start = decode_varints(block, position, 3)
        position = start + fresh + value_size
        allowance -= shared + fresh
        if shared > len(key) or position > end or allowance < 0:
            raise ValueError("an entry does not fit its block")
        key = key[:shared] + block[start : start + fresh]
        yield key, block[start + fresh : position]


class Table:
    """Reads a table a block at a time. Any damage raises DataLossError."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._cached: tuple[int, dict[bytes, bytes]] = (-1, {})
        with tf_errors(path), open(path, "rb") as file:
            self.size = file.seek(0, os.SEEK_END)
            file.seek(max(self.size - _FOOTER_SIZE, 0))
            footer = file.read()
        if len(footer) != _FOOTER_SIZE or not footer.endswith(_MAGIC):
            raise data_loss(path, "it is cut short, or is no checkpoint table at all")
        try:
            index = self._block(*decode_varints(footer, 0, 4)[0][2:])
            self._places = [decode_varints(place, 0, 2)[0] for place in index.values()]
        except ValueError as error:
            raise data_loss(path, str(error)) from None
        self._last_keys = list(index)
        if any(sum(first) > second[0] for first, second in itertools.pairwise(self._places)):
            raise data_loss(path, "its blocks overlap")

    def _block(self, offset: int, size: int) -> dict[bytes, bytes]:
        if offset + size + _TRAILER.size > self.size:
            raise data_loss(self.path, f"the block at offset {offset} lies outside the file")
        with tf_errors(self.path), open(self.path, "rb") as file:
            file.seek(offset)
            block = file.read(size + _TRAILER.size)
        if masked_crc(block[:-4]) != int.from_bytes(block[-4:], "little"):
            raise data_loss(self.path, f"the block at offset {offset} fails its checksum")
        try:
            return dict(_decode_block(_decompress_block(block[:size], block[size])))
        except ValueError as error:
            raise data_loss(self.path, f"at offset {offset}, {error}") from None

    def items(self) -> Iterator[Entry]:
        """Yield every entry."""
        for place in self._places:
            yield from self._block(*place).items()

    def get(self, key: bytes) -> bytes | None:
        """Return the value stored under `key`, if any."""
        number = bisect.bisect_left(self._last_keys, key)
        if number == len(self._places):
            return None
        cached_number, block = self._cached
        if cached_number != number:
            block = self._block(*self._places[number])
            if self._places[number][1] <= 2 * _BLOCK_SIZE:
                self._cached = number, block
        return block.get(key)
