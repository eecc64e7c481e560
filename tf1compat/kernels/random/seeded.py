"""Turns Philox bits into numbers exactly as TF does. Each function returns a vector of `count` draws."""

import functools
import math
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.random import philox

RESERVED = 256  # TF moves a generator on by this many blocks for each number drawn
MANTISSA_BITS = {"bfloat16": 7, "float16": 10, "float32": 23, "float64": 52}
_SINE_TERMS = [(-1) ** (n // 2) * math.tau**n / math.factorial(n) for n in range(11, 0, -2)]


def working_dtype(dtype: np.dtype) -> np.dtype:
    """Return the type in which numbers of `dtype` are computed."""
    return dtype if dtype.itemsize == 8 else np.dtype(np.float32)


def _words_each(dtype: np.dtype) -> int:
    return 2 if dtype.itemsize == 8 else 1


def joined(high: Array, low: Array) -> Array:
    """Return the uint64 that two words make."""
    return high.astype(np.uint64) << np.uint64(32) | low.astype(np.uint64)


def fractions(words: Array, dtype: np.dtype) -> Array:
    """Return numbers in [0, 1) whose mantissas are the low bits of each word, or of each two."""
    bits, working = MANTISSA_BITS[dtype.name], working_dtype(dtype)
    if dtype.itemsize == 8:
        words = joined(words[0::2], words[1::2])
    mantissas = (words & words.dtype.type((1 << bits) - 1)).view(f"i{working.itemsize}")
    return mantissas.astype(working) * working.type(2.0**-bits)


def _sine(xp: Namespace, turns: Array) -> Array:
    """Return sin(2 pi turns) to float32's precision, by a polynomial: XLA's own sine is not vectorised."""
    near = turns - xp.floor(turns + 0.25)
    folded = xp.minimum(near, 0.5 - near)
    square = folded * folded
    return folded * functools.reduce(lambda total, term: total * square + term, _SINE_TERMS)


def _radius(xp: Namespace, fraction: Array) -> Array:
    return xp.sqrt(xp.log(xp.maximum(fraction, 1e-7)) * -2)


def box_muller(xp: Namespace, words: Array, dtype: np.dtype) -> Array:
    """Return a normal number for each word, or each two for float64."""
    pairs = fractions(words, working_dtype(dtype)).reshape(-1, 2)
    radius, angle = _radius(xp, pairs[:, 0]), pairs[:, 1] * math.tau
    return xp.stack([xp.sin(angle) * radius, xp.cos(angle) * radius], axis=1).reshape(-1)


def _traced_normal(xp: Namespace, state: Array, places: Array) -> Array:
    """Return `box_muller`'s float32 at each place of a stream, by elementwise operations alone."""
    length, turns = (fractions(word, np.dtype(np.float32)) for word in philox.traced_pairs(state, places))
    return _radius(xp, length) * _sine(xp, xp.where(places & np.uint64(1), turns - 0.75, turns))


def uniform(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw from [0, 1)."""
    return fractions(philox.words(xp, state, count * _words_each(dtype)), dtype)


def bits(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw unsigned integers as wide as `dtype`."""
    words = philox.words(xp, state, count * _words_each(dtype))
    return joined(words[1::2], words[0::2]) if dtype.itemsize == 8 else words


def normal(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw from the standard normal distribution."""
    if xp is not np and dtype.itemsize < 8:
        return _traced_normal(xp, state, xp.arange(count, dtype=np.uint64))
    return box_muller(xp, philox.words(xp, state, (count + count % 2) * _words_each(dtype)), dtype)[:count]


def _absorb(xp: Namespace, found: Array, filled: Array, drawn: Array) -> tuple[Array, Array]:
    """Append the acceptable numbers in each column of `drawn` to the `filled` that its column of `found` has."""
    slots = np.arange(len(found), dtype=np.int32)[:, None]
    for row in drawn:
        accepted = xp.abs(row) < 2
        found, filled = xp.where(accepted & (filled == slots), row, found), filled + accepted
    return found, filled


def _host_truncated(state: Array, starts: Array, width: int, dtype: np.dtype) -> Array:
    def candidates(offsets: Array) -> Array:
        return box_muller(np, philox.blocks(np, state, offsets).reshape(-1), dtype).reshape(-1, width)

    found = candidates(starts)
    pending = np.flatnonzero((np.abs(found) >= 2).view(f"u{width}"))  # a group's flags, as one integer
    drawn, filled, tried = found[pending], np.zeros(len(pending), np.int32), 0
    while len(pending):
        fuller, filled = _absorb(np, found[pending].T.copy(), filled, drawn.T.copy())
        found[pending] = fuller.T
        pending, filled, tried = pending[filled < width], filled[filled < width], tried + 1
        drawn = candidates(starts[pending] + np.uint64(tried))
    return found


def _traced_truncated(xp: Namespace, state: Array, starts: Array, width: int, dtype: np.dtype) -> Array:
    def attempt(carried: Any) -> Any:
        found, filled, drawn, offsets = carried
        if width == 4:
            fresh = _traced_normal(xp, state, offsets * np.uint64(4) + np.arange(4, dtype=np.uint64)[:, None])
        else:
            fresh = box_muller(xp, philox.blocks(xp, state, offsets).reshape(-1), dtype).reshape(-1, width).T
        # Candidates wait a turn in the loop's state, or XLA would compute them again for every slot.
        return *_absorb(xp, found, filled, drawn), fresh, offsets + np.uint64(1)

    rejected = xp.full((width, len(starts)), 2, working_dtype(dtype))
    first = rejected, xp.zeros(len(starts), np.int32), rejected, starts
    return lax.while_loop(lambda carried: (carried[1] < width).any(), attempt, first)[0].T


def truncated_normal(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw normal numbers within (-2, 2). Each group of a block's worth rejects along a stream of its own."""
    width = 4 // _words_each(dtype)
    starts = xp.arange(-(-count // width), dtype=np.uint64) * np.uint64(width * RESERVED // 4)
    groups = (
        _host_truncated(state, starts, width, dtype) if xp is np else _traced_truncated(xp, state, starts, width, dtype)
    )
    return groups.reshape(-1)[:count]
