"""Rough times of the steps that the forms are made of, in nanoseconds on one core. Only their ratios matter."""

from typing import NamedTuple

_PER_FLOP = 1 / 190
_PER_ELEMENT = 0.07  # read or written
_PER_RUN = 1.1  # of channels, where they are too few to fill a vector
_PER_STEP = 4000.0
_LANES = 16
_UNTHREADED = 2.4  # XLA shares one product among its threads, but not a stack of small ones, and packs each anew


class Load(NamedTuple):
    """The sizes of a convolution that its window does not tell."""

    batch: int
    channels: int
    features: int


def product_cost(rows: int, inner: int, columns: int, stack: int = 1) -> float:
    """The time of a matrix product, or of a stack of them."""
    flops = 2 * rows * inner * -(-columns // _LANES) * _LANES
    one = flops * _PER_FLOP + (rows * inner + inner * columns + rows * columns) * _PER_ELEMENT
    return _PER_STEP + one * (1 if stack == 1 else stack * _UNTHREADED)


def copy_cost(runs: int, length: int) -> float:
    """The time to gather so many runs of neighbouring elements."""
    return _PER_STEP + runs * max(2 * length * _PER_ELEMENT, min(length / 2, 1) * _PER_RUN)


def mixing_cost(rows: int, results: int, length: int) -> float:
    """The time to make each result as a weighted sum of a few rows."""
    return _PER_STEP + (rows + results) * (length * _PER_ELEMENT + 2 * _PER_RUN)
