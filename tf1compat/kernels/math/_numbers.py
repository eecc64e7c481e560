"""Small pieces of arithmetic that several kernels need."""

import numpy as np

from tf1compat.kernels.backend import Array, Namespace, is_concrete, lax


def conj(x: Array) -> Array:
    """Return the complex conjugate, at no cost for real numbers."""
    return x.conj() if x.dtype.kind == "c" else x


def adjoint(x: Array) -> Array:
    """Return the conjugate transpose of each matrix."""
    return conj(x.swapaxes(-1, -2))


def is_integer(x: Array) -> bool:
    """Tell whether `x` holds integers."""
    return x.dtype.kind in "iu"


def widened(x: Array) -> Array:
    """Return 16-bit floats as float32, and anything else as it is."""
    return x.astype(np.float32) if x.dtype.itemsize == 2 and not is_integer(x) else x


def opaque(x: Array) -> Array:
    """Hide a traced value from XLA's algebra, which treats floats as real numbers. It is stored, so keep it small."""
    return lax.optimization_barrier(x)


def quotient(xp: Namespace, x: Array, y: Array) -> Array:
    """Divide floats, correctly rounded."""
    if xp is np:
        return x / y
    # XLA would multiply by a reciprocal, making 82 / 41 less than 2, and turn x / y / y into x / (y * y).
    if is_concrete(x) and np.size(x) > 1:  # XLA would evaluate the selection below, if y is constant too.
        x = lax.optimization_barrier(x)
    x, y = xp.broadcast_arrays(x, y)
    # These selections change nothing, as a NaN on either side gives NaN, but they hide both forms and still fuse.
    return lax.div(lax.select(y != y, y, x), lax.select(x != x, x, y))


def truncated_quotient(xp: Namespace, x: Array, y: Array) -> Array:
    """Divide integers as C does, towards zero."""
    return (x - np.fmod(x, y)) // y if xp is np else lax.div(*xp.broadcast_arrays(x, y))


def extreme(dtype: np.dtype, highest: bool) -> Array:
    """Return the value of `dtype` that no other exceeds, or that exceeds no other."""
    if dtype.kind in "iu":
        return dtype.type(np.iinfo(dtype).max if highest else np.iinfo(dtype).min)
    return dtype.type(np.inf if highest else -np.inf)
