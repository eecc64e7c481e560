"""Cheaper draws for nodes without a seed, which owe no particular numbers. The functions mirror `seeded`.

NumPy uses its own generator. An executable hashes a counter with SplitMix64, which fuses into its consumers.
"""

import math

import numpy as np

from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.random.seeded import MANTISSA_BITS, working_dtype


def host_generator(state: np.ndarray) -> np.random.Generator:
    """Return a NumPy generator that depends on a node's key and position."""
    return np.random.Generator(np.random.SFC64(state.view(np.uint32)))


def _top_bits(state: Array, count: int, width: int) -> Array:
    # Mixing the second key in halfway keeps two nodes' streams from being shifts of one another.
    z = (lax.iota(np.uint64, count) + (state[0] + state[1])) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9) + state[2]
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z >> np.uint64(64 - width) if width < 64 else z ^ (z >> np.uint64(31))


def uniform(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw from [0, 1)."""
    width, working = MANTISSA_BITS[dtype.name], working_dtype(dtype)
    if xp is not np:
        mantissas = _top_bits(state, count, width).astype(f"i{working.itemsize}")
    elif dtype == working:
        return host_generator(state).random(count, dtype)
    else:
        mantissas = host_generator(state).integers(1 << width, size=count, dtype=np.int32)
    return mantissas.astype(working) * working.type(2.0**-width)


def bits(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw unsigned integers as wide as `dtype`."""
    unsigned = np.dtype(f"u{dtype.itemsize}")
    if xp is np:
        return host_generator(state).integers(1 << 8 * dtype.itemsize, size=count, dtype=unsigned)
    return _top_bits(state, count, 8 * dtype.itemsize).astype(unsigned)


def _by_quantile(xp: Namespace, state: Array, count: int, dtype: np.dtype, mass: float) -> Array:
    """Draw from the middle `mass` of the normal distribution."""
    centre = dtype.type(0.5 - 2.0 ** -(MANTISSA_BITS[dtype.name] + 1))  # so that neither end is reached
    spread = (uniform(xp, state, count, dtype) - centre) * dtype.type(2 * mass)
    return lax.erf_inv(spread) * dtype.type(math.sqrt(2))


def normal(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw from the standard normal distribution."""
    working = working_dtype(dtype)
    if xp is not np:
        return _by_quantile(xp, state, count, working, 1)
    return host_generator(state).standard_normal(count, working)


def truncated_normal(xp: Namespace, state: Array, count: int, dtype: np.dtype) -> Array:
    """Draw normal numbers within (-2, 2)."""
    working = working_dtype(dtype)
    if xp is not np:
        return _by_quantile(xp, state, count, working, math.erf(math.sqrt(2)))
    source = host_generator(state)
    found = source.standard_normal(count, working)
    pending = np.flatnonzero(np.abs(found) >= 2)
    while len(pending):
        found[pending] = source.standard_normal(len(pending), working)
        pending = pending[np.abs(found[pending]) >= 2]
    return found
