"""Images laid out as [pixels, batch, channels], and the tables that pick their rows.

A table is an integer array of row numbers, in which -1 stands for a row of zeros.
"""

import functools
import importlib
import math
from collections.abc import Callable, Sequence

import numpy as np

from tf1compat.kernels.backend import Array, jnp, lax
from tf1compat.kernels.nn.windows import Sizes, Window

Table = np.ndarray
FOLD = 8  # terms that one loop adds up before a reduction takes over; more of them compete for the cache


def stored(x: Array) -> Array:
    """Make XLA compute `x` once, into memory, in row-major order.

    Left alone, it repeats the computation inside each consumer, and merges it with a reshape that follows into
    a loop that divides to find each index and so is not vectorised.
    """
    layouts = importlib.import_module("jax.experimental.layout")
    return lax.optimization_barrier(layouts.with_layout_constraint(x, layouts.Layout(tuple(range(x.ndim)))))


def by_pixel(x: Array) -> Array:
    """Return a channels-last image as [pixels, batch, channels]."""
    return stored(lax.transpose(x, (*range(1, x.ndim - 1), 0, x.ndim - 1))).reshape(-1, len(x), x.shape[-1])


def by_example(x: Array, sizes: Sizes) -> Array:
    """Undo `by_pixel`, given the image's spatial sizes."""
    rank = len(sizes)
    return lax.transpose(x.reshape(*sizes, *x.shape[1:]), (rank, *range(rank), rank + 1))


def within(positions: Table, length: int) -> Table:
    """Return positions along an axis as a table: those outside it become -1."""
    return np.where((positions >= 0) & (positions < length), positions, -1)


def joined(tables: Sequence[Table], sizes: Sizes) -> Table:
    """Combine one table per spatial axis, all of the same rank, into one over the flattened pixels."""
    total = tables[0]
    for table, size in zip(tables[1:], sizes[1:]):
        outer = total.reshape([n for length in total.shape for n in (length, 1)])
        inner = table.reshape([n for length in table.shape for n in (1, length)])
        total = np.where((outer < 0) | (inner < 0), -1, outer * size + inner).reshape(
            np.multiply(total.shape, table.shape)
        )
    return total


@functools.lru_cache(64)
def window_table(window: Window) -> Table:
    """Return the pixel that each position inside the window sees at each place: [taps, output pixels]."""
    axes = zip(window.image, window.size, window.strides, window.dilations, window.pads, window.output)
    tables = [within(np.arange(k)[:, None] * d + np.arange(m) * s - pad[0], n) for n, k, s, d, pad, m in axes]
    return joined(tables, window.image)


def inverted(table: Table, length: int) -> Table:
    """Return, as [most uses, length], the flat positions in `table` that name each row."""
    flat = table.reshape(-1)
    positions = np.flatnonzero(flat >= 0)
    positions = positions[np.argsort(flat[positions], kind="stable")]
    rows = flat[positions]
    use = np.arange(len(rows)) - np.searchsorted(rows, rows)
    inverse = np.full((use.max(initial=0) + 1, length), -1)
    inverse[use, rows] = positions
    return inverse


def is_identity(table: Table, length: int) -> bool:
    """Tell whether a table names each row once, in order."""
    return table.size == length and bool((table.reshape(-1) == np.arange(length)).all())


def take(x: Array, table: Table) -> Array:
    """Return the rows of `x` that a table names, shaped [*table.shape, *x.shape[1:]]."""
    if is_identity(table, len(x)):
        return x.reshape(table.shape + x.shape[1:])
    numbers = lax.GatherDimensionNumbers(tuple(range(table.ndim, table.ndim + x.ndim - 1)), (0,), (0,))
    indices = np.maximum(table, 0).astype(np.int32)[..., None]
    rows = lax.gather(x, indices, numbers, (1, *x.shape[1:]), mode="promise_in_bounds")
    if table.min() >= 0:
        return rows
    return lax.select(lax.broadcast_in_dim(table >= 0, rows.shape, range(table.ndim)), rows, jnp.zeros_like(rows))


def put(rows: Array, table: Table, length: int) -> Array:
    """The transpose of `take`: add rows up where the table says. It gathers, since XLA scatters slowly."""
    rows = rows.reshape(math.prod(table.shape), *rows.shape[table.ndim :])
    return functools.reduce(lax.add, [take(rows, use) for use in inverted(table, length)])


def channel_sum_of(function: Callable[..., Array], *images: Array) -> Array:
    """Sum an elementwise function over pixels and batch. XLA's reductions are fast only on stored values."""
    count = images[0].size // images[0].shape[-1]
    terms = max(n for n in range(1, FOLD + 1) if count % n == 0)
    parts = [x.reshape(terms, count // terms, -1) for x in images]
    values = [function(*(lax.index_in_dim(x, i, keepdims=False) for x in parts)) for i in range(terms)]
    return stored(functools.reduce(lax.add, values)).sum(0)


def product(a: Array, b: Array, axes: tuple[int, int]) -> Array:
    """Contract one axis of each of two matrices, or of two stacks of them."""
    stack = tuple(range(a.ndim - 2))
    return lax.dot_general(a, b, (((a.ndim - 2 + axes[0],), (b.ndim - 2 + axes[1],)), (stack, stack)))
