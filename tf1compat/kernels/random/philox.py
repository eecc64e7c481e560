"""TF's random bits: the Philox4x32-10 cipher, applied to a counter.

A generator is three uint64: the key, and the counter's low and high halves. Each count gives a block of four
32-bit words. They are held in pairs, first word high, which makes a round five array operations.
"""

import itertools
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array, Namespace, jax, jnp

_PAIR = (1 << 64) - 1
_HALF = np.uint64(32)
_ROUNDS = 10
_MULTIPLIERS = np.array([[0xCD9E8D57], [0xD2511F53]], np.uint64)
_KEY_STEPS = np.array([[[0x9E3779B9 * i], [0xBB67AE85 * i]] for i in range(_ROUNDS)], np.uint64) << _HALF
_KEY_SHIFTS = np.array([[0], [32]], np.uint64)
_CHUNK = 8192  # blocks whose rounds fit in the processor's cache
_SCRAMBLING_KEY = 0x02461E293EC8F720


def generator(seed: int, seed2: int) -> np.ndarray:
    """Return the generator for a node's seeds. Two zeros mean an unpredictable one."""
    if seed == seed2 == 0:
        seed, seed2 = np.frombuffer(os.urandom(16), np.uint64).tolist()
    return np.array([int(seed) & _PAIR, 0, int(seed2) & _PAIR], np.uint64)


def node_generator(op: Any) -> np.ndarray:
    """The `state` trait of a random kernel."""
    return generator(op.attrs["seed"], op.attrs["seed2"])


def skipped(state: Array, count: int) -> Array:
    """Return a generator moved on by `count` blocks."""
    return state + np.array([0, count, 0], np.uint64)


def _swapped(pair: Array) -> Array:
    return (pair << _HALF) | (pair >> _HALF)


def _encrypt_in_place(pairs: np.ndarray, keys: np.ndarray) -> None:
    product = np.empty_like(pairs)
    for key in keys:
        np.right_shift(pairs[::-1], _HALF, out=product)
        product *= _MULTIPLIERS
        pairs <<= _HALF
        pairs ^= product
        pairs ^= key


def _round_keys(state: Array) -> Array:
    return ((state[0] >> _KEY_SHIFTS) << _HALF) + _KEY_STEPS


def _host_blocks(state: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    keys, found = _round_keys(state), np.empty((len(offsets), 4), np.uint32)
    for start in range(0, len(offsets), _CHUNK):
        counters = _swapped(offsets[start : start + _CHUNK] + state[1])
        pairs = np.empty((2, len(counters)), np.uint64)
        pairs[0], pairs[1] = counters, _swapped(state[2])
        _encrypt_in_place(pairs, keys)
        halves = pairs.view(np.uint32)
        for word in range(4):
            found[start : start + _CHUNK, word] = halves[word // 2, 1 - word % 2 :: 2]
    return found


def _encrypt_traced(state: Array, places: Array) -> tuple[Array, Array]:
    # Encrypting a block anew for each of its words is a plain elementwise loop, which XLA compiles and
    # runs faster than one encryption whose four results are interleaved.
    a, b = _swapped((places >> np.uint64(2)) + state[1]), _swapped(state[2])
    key, other_key = state[0] << _HALF, state[0] >> _HALF << _HALF
    for step, other_step in _KEY_STEPS[:, :, 0]:
        a, b = (
            (b >> _HALF) * _MULTIPLIERS[0, 0] ^ (a << _HALF) ^ (key + step),
            (a >> _HALF) * _MULTIPLIERS[1, 0] ^ (b << _HALF) ^ (other_key + other_step),
        )
    pair = jnp.where(places & np.uint64(2), b, a)
    return (pair >> _HALF).astype(np.uint32), pair.astype(np.uint32)


def traced_pairs(state: Array, places: Array) -> tuple[Array, Array]:
    """Return the even and the odd word of the pair that holds each uint64 place of a generator's stream."""
    return jax.jit(_encrypt_traced)(state, places)


def _traced_words(state: Array, places: Array) -> Array:
    even, odd = traced_pairs(state, places)
    return jnp.where(places & np.uint64(1), odd, even)


def blocks(xp: Namespace, state: Array, offsets: Array) -> Array:
    """Return, as uint32 of shape [n, 4], the blocks at n uint64 offsets from a generator's position."""
    if xp is np:
        return _host_blocks(state, offsets)
    return _traced_words(state, (offsets[:, None] << np.uint64(2)) + np.arange(4, dtype=np.uint64))


def words(xp: Namespace, state: Array, count: int) -> Array:
    """Return a generator's next `count` uint32."""
    if xp is np:
        return _host_blocks(state, np.arange(-(-count // 4), dtype=np.uint64)).reshape(-1)[:count]
    return _traced_words(state, xp.arange(count, dtype=np.uint64))


def stateless_generator(xp: Namespace, seed: Array) -> Array:
    """Return the generator of a stateless op: TF encrypts the two seeds to find its key and counter."""
    scrambler = xp.concatenate([np.array([_SCRAMBLING_KEY], np.uint64), seed.astype(np.uint64)])
    mixed = words(xp, scrambler, 4).astype(np.uint64)
    return xp.stack([mixed[0] | mixed[1] << _HALF, np.uint64(0), mixed[2] | mixed[3] << _HALF])


class Stream:
    """One of TF's streams, read a number at a time on the host."""

    def __init__(self, seed: int = 0, seed2: int = 0, *, state: np.ndarray | None = None) -> None:
        self._state = generator(seed, seed2) if state is None else state
        self._words = itertools.chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[int]]:
        count = 64
        while True:
            yield words(np, self._state, 4 * count).tolist()
            self._state, count = skipped(self._state, count), min(2 * count, 2048)

    def __iter__(self) -> Iterator[int]:
        return self._words

    def word(self) -> int:
        """Return the next 32 bits. TF's queues and datasets shuffle by `word() % size`."""
        return next(self._words)

    def fraction(self) -> float:
        """Return a float64 in [0, 1)."""
        return ((self.word() & 0xFFFFF) << 32 | self.word()) / (1 << 52)
