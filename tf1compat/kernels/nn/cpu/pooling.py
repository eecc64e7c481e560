"""Pooling over small windows, as elementwise work on rows picked by tables."""

import functools
import math

import numpy as np

from tf1compat.kernels.backend import Array, jnp, lax
from tf1compat.kernels.nn.cpu.pixels import Table, by_example, by_pixel, inverted, stored, take, window_table
from tf1compat.kernels.nn.windows import Window


def _rows(x: Array) -> Array:
    """Return an image as [pixels, everything else], whose long rows vectorise whatever the channels."""
    return stored(by_pixel(x).reshape(-1, len(x) * x.shape[-1]))


def _image(rows: Array, sizes: tuple[int, ...], batch: int) -> Array:
    return by_example(rows.reshape(len(rows), batch, -1), sizes)


def _without_padding(window: Window) -> Table:
    """Return the window's table with the padding replaced by the last pixel inside, which changes no maximum."""
    table = window_table(window)
    return np.where(table < 0, table.max(0), table)


def _uses(window: Window) -> list[tuple[Table, Table]]:
    """For each time that pixels are seen: by which place, and at which position inside its window."""
    places = math.prod(window.output)
    uses = inverted(window_table(window), math.prod(window.image))
    return [(np.where(use < 0, -1, use % places), np.where(use < 0, -1, use // places)) for use in uses]


def maxima(x: Array, window: Window) -> Array:
    """Return each window's maximum."""
    rows = _rows(x)
    return _image(
        stored(functools.reduce(lax.max, [take(rows, seen) for seen in _without_padding(window)])),
        window.output,
        len(x),
    )


def to_first_maxima(x: Array, y: Array, g: Array, window: Window) -> Array:
    """Send each window's gradient to the first pixel that holds its maximum."""
    # Without the barrier XLA would keep the forward pass's picks, which costs more than picking again.
    rows, best, slopes = lax.optimization_barrier((_rows(x), _rows(y), _rows(g)))
    winner = jnp.full(best.shape, window.taps, np.int32)
    for tap, seen in reversed(list(enumerate(window_table(window)))):
        named = np.where(seen < 0, window.taps, tap).astype(np.int32)[:, None]
        hit = take(rows, np.maximum(seen, 0)) == best
        winner = jnp.where(hit if seen.min() >= 0 else hit & (named == tap), np.int32(tap), winner)
    winner = stored(winner)
    terms = [
        jnp.where(
            take(winner, np.maximum(place, 0)) == tap.astype(np.int32)[:, None], take(slopes, np.maximum(place, 0)), 0
        )
        for place, tap in _uses(window)
    ]
    return _image(functools.reduce(lax.add, terms), window.image, len(x))


def sums(x: Array, window: Window) -> Array:
    """Return each window's sum."""
    rows = _rows(x)
    return _image(
        stored(functools.reduce(lax.add, [take(rows, seen) for seen in window_table(window)])), window.output, len(x)
    )


def to_all(g: Array, window: Window) -> Array:
    """The transpose of `sums`."""
    slopes = _rows(g)
    return _image(functools.reduce(lax.add, [take(slopes, place) for place, _ in _uses(window)]), window.image, len(g))
