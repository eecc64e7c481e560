"""Finds the features of many Examples with NumPy alone, where they are encoded as every protobuf library does it."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tf1compat.kernels.io.byte_spans import MARGIN, Buffer

_FIRST, _SECOND = 0x0A, 0x12  # the tags of a message's first two fields, where these have a length
_LONGEST_KEY = 120


class Spans(NamedTuple):
    """Where features lie. Each array has a row per key and a column per record."""

    buffer: Buffer
    starts: np.ndarray  # of the Feature message; equal to its end where it is absent
    payloads: np.ndarray  # of its one string, or its one packed run of numbers
    ends: np.ndarray
    kinds: np.ndarray  # the tag of the list that holds that payload; 0 if the feature has another form


def _field(data: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the tags at `places`, and where each field's content starts and ends."""
    starts = places + 2
    lengths = data[1:].take(places, mode="clip")
    longer, ends = (lengths > 0x7F).nonzero()[0], starts + lengths
    for shift in range(7, 42, 7):
        if not len(longer):
            break
        more = data.take(starts[longer], mode="clip").astype(np.intp)
        ends[longer] += ((more - 1) << shift) + 1  # Less the flag of the byte before, and plus this byte.
        starts[longer] += 1
        longer = longer[more > 0x7F]
    return data.take(places, mode="clip"), starts, ends


def _entries(data: np.ndarray, sizes: np.ndarray) -> list[np.ndarray] | None:
    """Return the record, start and end of every map entry. All records are walked in step."""
    limits = np.cumsum(sizes) + MARGIN
    tags, places, ends = _field(data, limits - sizes)
    if (tags != _FIRST).any() or (ends != limits).any():
        return None
    rows = np.arange(len(sizes))
    found: list[tuple[np.ndarray, ...]] = []
    while True:
        if not (going := places < limits).all():
            if (places > limits).any():
                return None
            rows, places, limits = rows[going], places[going], limits[going]
            if len(rows) * 64 < len(sizes):
                # Walking a few long records is slower than protobuf.
                return None if len(rows) or not found else _checked(found)
        tags, starts, places = _field(data, places)
        found.append((tags, rows, starts, places))


def _checked(steps: list[tuple[np.ndarray, ...]]) -> list[np.ndarray] | None:
    tags, *entries = map(np.concatenate, zip(*steps))
    return entries if (tags == _FIRST).all() else None


def _hashes(words: np.ndarray) -> np.ndarray:
    total = np.zeros(len(words), np.uint64)
    for column in words.T:
        total += column
        total *= np.uint64(0x9E3779B97F4A7C15)
    return total


@functools.lru_cache(maxsize=64)
def _key_table(keys: tuple[bytes, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.uint64] | None:
    """Return the keys, each after its length, as rows of words; masks by length; and a perfect hash table."""
    width = (max(map(len, keys)) + 8) // 8 * 8
    padded = b"".join((bytes([len(key)]) + key).ljust(width, b"\0") for key in keys)
    words = np.frombuffer(padded, np.uint64).reshape(len(keys), -1)
    masks = ((np.arange(width) <= np.arange(256)[:, None]) * np.uint8(255)).view(np.uint64)
    for bits in range(8, 23):
        slots = _hashes(words) >> np.uint64(64 - bits)
        if len(set(slots.tolist())) == len(keys):
            table = np.zeros(1 << bits, np.int32)
            table[slots] = np.arange(len(keys))
            return words, masks, table, np.uint64(64 - bits)
    return None


def locate(records: Sequence[bytes], keys: Sequence[bytes]) -> Spans | None:
    """Return where each record has each key, or None if some record is malformed or encoded unusually."""
    lookup = _key_table(tuple(keys)) if keys and max(map(len, keys)) <= _LONGEST_KEY else None
    if lookup is None:
        return None
    buffer = Buffer(records)
    data = buffer.array
    if (entries := _entries(data, np.fromiter(map(len, records), np.intp, len(records)))) is None:
        return None
    rows, places, ends = entries
    key_lengths = data.take(places + 1)
    tags, starts, stops = _field(data, places + 2 + key_lengths)
    if not ((data.take(places) == _FIRST) & (key_lengths < 0x80) & (tags == _SECOND) & (stops == ends)).all():
        return None
    kinds, lists, list_stops = _field(data, starts)
    tags, payloads, stops = _field(data, lists)
    kinds *= (list_stops == ends) & (tags == _FIRST) & (stops == ends)

    wanted, masks, table, shift = lookup
    words = buffer.windows(places + 1, 8 * wanted.shape[1]).view(np.uint64) & masks.take(key_lengths, 0)
    codes = table.take((_hashes(words) >> shift).view(np.intp))
    differences = functools.reduce(np.bitwise_or, (words ^ wanted.take(codes, 0)).T)
    # The later of two entries with one key counts. Unwanted ones go to a spare row; absent ones read a spare entry.
    chosen = np.full((len(keys) + 1) * len(records), len(rows))
    chosen[np.where(differences, len(keys), codes).astype(np.intp) * len(records) + rows] = np.arange(len(rows))
    chosen = chosen.reshape(-1, len(records))[:-1]
    return Spans(
        buffer, *(np.append(part, part.dtype.type(0)).take(chosen) for part in (starts, payloads, ends, kinds))
    )
