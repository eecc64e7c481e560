"""The three 64-bit hashes that TF's buckets depend on: FarmHash's fingerprint, MurmurHash64A and SipHash-2-4."""

import functools
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array

MASK = (1 << 64) - 1
_K0, _K1, _K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F
_MURMUR, _MURMUR_SEED = 0xC6A4A7935BD1E995, 0xDECAFCAFFE
_SIP_START = struct.unpack(">4Q", b"somepseudorandomlygeneratedbytes")
_SHORT = 64  # up to this length a fingerprint has no loop
_MANY, _MANY_OF_ONE_LENGTH = 512, 24  # from these counts on, arrays beat a loop

Word = Any  # a Python integer, or a uint64 array with an entry per string


def _rotate(x: Word, bits: int) -> Word:
    x = x & MASK
    return (x >> bits | x << 64 - bits) & MASK


def _fold(x: Word) -> Word:
    x = x & MASK
    return x ^ x >> 47


def _mix(u: Word, v: Word, factor: int) -> Word:
    return _fold((v ^ _fold((u ^ v) * factor)) * factor) * factor & MASK


def _short_fingerprint(read: Callable[[int, int], Word], size: int) -> Word:
    """`read(offset, width)` gives a little-endian number from the string."""
    factor = _K2 + 2 * size
    if size == 0:
        return _K2
    if size < 4:
        y, z = read(0, 1) + (read(size // 2, 1) << 8), size + (read(size - 1, 1) << 2)
        return _fold(y * _K2 ^ z * _K0) * _K2 & MASK
    if size < 8:
        return _mix(size + (read(0, 4) << 3), read(size - 4, 4), factor)
    if size <= 16:
        a, b = read(0, 8) + _K2, read(size - 8, 8)
        return _mix(_rotate(b, 37) * factor + a, (_rotate(a, 25) + b) * factor, factor)
    a, b, c = read(0, 8) * (_K1 if size <= 32 else _K2), read(8, 8), read(size - 8, 8) * factor
    y = _rotate(a + b, 43) + _rotate(c, 30) + read(size - 16, 8) * _K2
    z = _mix(y, a + _rotate(b + _K2, 18) + c, factor)
    if size <= 32:
        return z
    e, f = read(16, 8) * factor, read(24, 8)
    g, h = (y + read(size - 32, 8)) * factor, (z + read(size - 24, 8)) * factor
    return _mix(_rotate(e + f, 43) + _rotate(g, 30) + h, e + _rotate(f + a, 18) + g, factor)


def _absorb(words: Sequence[int], a: int, b: int) -> tuple[int, int]:
    first, total = a + words[0], a + sum(words[:3])
    return (total + words[3]) & MASK, (_rotate(b + first + words[3], 21) + _rotate(total, 44) + first) & MASK


def _long_fingerprint(data: bytes) -> int:
    y = 81 * _K1 + 113
    x, z = 81 * _K2 + int.from_bytes(data[:8], "little"), _fold(y * _K2 + 113) * _K2
    v0 = v1 = w0 = w1 = 0
    factor, boost, last = _K1, 1, len(data) - 64
    for offset in [*range(0, last, 64), last]:
        if offset == last:
            factor, boost = _K1 + 2 * (z & 0xFF), 9
            w0 += (len(data) - 1) & 63
            v0, w0 = v0 + w0, v0 + 2 * w0
        words = struct.unpack_from("<8Q", data, offset)
        x = _rotate(x + y + v0 + words[1], 37) * factor ^ w1 * boost
        y = _rotate(y + v1 + words[6], 42) * factor + v0 * boost + words[5]
        x, z = _rotate(z + w0, 33) * factor, x
        v0, v1 = _absorb(words[:4], v1 * factor, z + w0)
        w0, w1 = _absorb(words[4:], x + w1, y + words[2])
    return _mix(_mix(v0, w0, factor) + _fold(y) * _K0 + z, _mix(v1, w1, factor) + x, factor)


@functools.lru_cache(1 << 16)
def _remembered_fingerprint(data: bytes) -> int:
    return _short_fingerprint(lambda offset, width: int.from_bytes(data[offset : offset + width], "little"), len(data))


def fingerprint(data: bytes) -> int:
    """Return FarmHash's Fingerprint64."""
    return _remembered_fingerprint(data) if len(data) <= _SHORT else _long_fingerprint(data)


def _equal_length_fingerprints(strings: Array, size: int) -> Any:
    if not 0 < size <= _SHORT or len(strings) < _MANY_OF_ONE_LENGTH:
        return np.fromiter(map(fingerprint, strings), np.uint64, len(strings))
    joined = b"".join(strings.tolist())

    def read(offset: int, width: int) -> Word:
        return np.ndarray(len(strings), f"<u{width}", joined, offset, (size,)).astype(np.uint64)

    return _short_fingerprint(read, size)


def fingerprints(strings: Array) -> np.ndarray:
    """Return the uint64 fingerprint of each string of a vector."""
    items = strings.tolist()
    if len(items) < _MANY:
        all_short = max(map(len, items), default=0) <= _SHORT
        return np.fromiter(map(_remembered_fingerprint if all_short else fingerprint, items), np.uint64, len(items))
    sizes = np.fromiter(map(len, items), np.int64, len(items))
    order, found = np.argsort(sizes), np.empty(len(strings), np.uint64)
    for group in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
        found[group] = _equal_length_fingerprints(strings[group], int(sizes[group[0]]))
    return found


def chain(first: Word, second: Word) -> Word:
    """Return the fingerprint of two fingerprints."""
    mixed = (first ^ _MURMUR ^ _fold(second * _MURMUR) * _MURMUR) * _MURMUR
    return _fold(_fold(mixed) * _MURMUR)


def _words_and_tail(data: bytes) -> tuple[tuple[int, ...], int]:
    count = len(data) // 8
    return struct.unpack_from(f"<{count}Q", data), int.from_bytes(data[8 * count :], "little")


def murmur(data: bytes) -> int:
    """Return MurmurHash64A with TF's seed."""
    words, tail = _words_and_tail(data)
    state = _MURMUR_SEED ^ len(data) * _MURMUR
    for word in words:
        state = (state ^ _fold(word * _MURMUR) * _MURMUR) * _MURMUR & MASK
    if len(data) % 8:
        state = (state ^ tail) * _MURMUR
    return _fold(_fold(state) * _MURMUR)


def _sip_rounds(count: int, a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    for _ in range(count):
        a, c = a + b, c + d
        b, d = _rotate(b, 51) ^ a, _rotate(d, 48) ^ c
        a, c = _rotate(a, 32) + d, c + b
        b, d, c = _rotate(b, 47) ^ c, _rotate(d, 43) ^ a, _rotate(c, 32)
    return a & MASK, b & MASK, c, d & MASK


def siphash(key: Sequence[int], data: bytes) -> int:
    """Return SipHash-2-4 under a key of two words."""
    words, tail = _words_and_tail(data)
    a, b, c, d = (start ^ key[index % 2] & MASK for index, start in enumerate(_SIP_START))
    for word in (*words, tail | (len(data) & 0xFF) << 56):
        a, b, c, d = _sip_rounds(2, a, b, c, d ^ word)
        a ^= word
    a, b, c, d = _sip_rounds(4, a, b, c ^ 0xFF, d)
    return a ^ b ^ c ^ d
