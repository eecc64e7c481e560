"""Depthwise convolution as sums of elementwise products."""

import functools
import math

import numpy as np

from tf1compat.kernels.backend import Array, jnp, lax
from tf1compat.kernels.nn.cpu.pixels import FOLD, inverted, stored, take, window_table
from tf1compat.kernels.nn.windows import Window


class Depthwise:
    """Takes images as [pixels, batch, channels] and filters as [taps, channels, multiplier]."""

    exact_zeros = True

    def __init__(self, window: Window) -> None:
        self.window = window

    def output(self, x: Array, w: Array) -> Array:
        x, w = _repeated(x, w.shape[-1]), w.reshape(len(w), 1, 1, -1)
        return stored(
            functools.reduce(lax.add, [take(x, seen) * w[tap] for tap, seen in enumerate(window_table(self.window))])
        )

    def to_input(self, w: Array, g: Array) -> Array:
        weights, uses = w.reshape(len(w), 1, -1), inverted(window_table(self.window), math.prod(self.window.image))
        terms = [
            take(g, np.where(use < 0, -1, use % len(g))) * take(weights, np.maximum(use, 0) // len(g)) for use in uses
        ]
        total = stored(functools.reduce(lax.add, terms))
        return total if w.shape[-1] == 1 else total.reshape(*total.shape[:2], *w.shape[1:]).sum(-1)

    def to_filter(self, x: Array, g: Array) -> Array:
        channels, table = x.shape[-1], window_table(self.window)
        x = _repeated(x, g.shape[-1] // channels)
        terms = min(FOLD, len(g))
        table = np.pad(table, [(0, 0), (0, -len(g) % terms)], constant_values=-1).reshape(len(table), -1, terms)
        places = np.minimum(np.arange(table[0].size), len(g) - 1).reshape(-1, 1, terms)
        products = [take(x, table[..., i].T) * take(g, places[..., i]) for i in range(terms)]
        partial = stored(functools.reduce(lax.add, products))
        return partial.sum(0).sum(1).reshape(len(table), channels, -1)


def _repeated(x: Array, times: int) -> Array:
    return x if times == 1 else stored(jnp.repeat(x, times, -1))
