"""Convolution as one matrix product between two tables.

At each of some places, the product takes a few input pixels and gives terms of a few output pixels. How many of
each is chosen per axis, which spans im2col, col2im and what lies between. Gathering along one axis and spreading along
the other copies 3 + 3 images for a 3x3 filter where im2col copies 9, and makes the product three times as wide.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tf1compat.kernels.backend import Array
from tf1compat.kernels.nn.cpu.costs import Load, copy_cost, product_cost
from tf1compat.kernels.nn.cpu.pixels import Table, is_identity, joined, product, put, stored, take, within
from tf1compat.kernels.nn.windows import Sizes, Window

# Along an axis, a place makes so many outputs, or else takes one stride of inputs and adds to all that see them.
SPREAD = 0
_SHORT_RUN = 8  # elements


def _axis_tables(window: Window, axis: int, outputs: int) -> tuple[Table, Table, Table]:
    """Return tables of input pixels [places, a], of output pixels [places, b] and of filter taps [a, b]."""
    image, size, output = window.image[axis], window.size[axis], window.output[axis]
    stride, before = window.strides[axis], window.pads[axis][0]
    if outputs == SPREAD:
        a, b = np.arange(min(stride, size)), -np.arange(-(-size // stride))
        places: np.ndarray = np.arange(before // stride, min(-(-(image + before) // stride), output + len(b) - 1))
    else:
        a, b = np.arange((outputs - 1) * stride + size), np.arange(outputs)
        places = np.arange(0, output, outputs)
    places = places[:, None]
    return (
        within(places * stride + a - before, image),
        within(places + b, output),
        within(a[:, None] - b * stride, size),
    )


class _Blocks:
    """Lays [pixels, rows, columns] out as a block matrix [m * rows, n * columns], by a table [m, n] per axis."""

    def __init__(self, tables: Sequence[Table], sizes: Sizes) -> None:
        self._tables, self._sizes = tables, sizes
        self.m, self.n = (math.prod(table.shape[axis] for table in tables) for axis in (0, 1))

    def _staged(self, columns: int) -> list[list[Table]]:
        """Return the tables of each copy. Short runs copy slowly, so the last axis first lengthens them."""
        *others, last = self._tables
        if columns >= _SHORT_RUN or last.shape[1] in (1, self.n):
            return [[*others, last]]
        unchanged = [np.arange(size)[:, None] for size in (*self._sizes[:-1], len(last))]
        return [[*unchanged[:-1], last], [*others, unchanged[-1]]]

    def _stages(self, columns: int) -> Iterator[tuple[Table, int]]:
        sizes = self._sizes
        for tables in self._staged(columns):
            yield joined(tables, sizes), math.prod(sizes)
            sizes = tuple(map(len, tables))

    def matrix(self, x: Array) -> Array:
        for table, length in self._stages(x.shape[2]):
            blocks = take(x, table).swapaxes(1, 2)
            blocks = blocks if table.shape[1] == 1 and is_identity(table, length) else stored(blocks)
            x = blocks.reshape(len(table), x.shape[1], -1)
        return x.reshape(-1, x.shape[2])

    def summed(self, matrix: Array) -> Array:
        """The transpose of `matrix`."""
        x = matrix.reshape(self.m, -1, matrix.shape[1])
        for stage, (table, length) in reversed(list(enumerate(self._stages(x.shape[2] // self.n)))):
            x = put(x.reshape(*x.shape[:2], table.shape[1], -1).swapaxes(1, 2), table, length)
            x = stored(x) if stage else x
        return x

    def overlap(self, columns: int) -> int:
        """Return the most rows that one loop of `summed` adds up, which is what compiling costs."""
        return max(
            math.prod(int(np.bincount(table[table >= 0]).max(initial=1)) for table in tables)
            for tables in self._staged(columns)
        )

    def cost(self, rows: int, columns: int) -> float:
        total = 0.0
        for tables in self._staged(columns) if self.n > 1 else ():
            total += copy_cost(math.prod(table.size for table in tables) * rows, columns)
            columns *= math.prod(table.shape[1] for table in tables)
        return total


class ByMatrix:
    """Takes images as [pixels, batch, channels] and filters as [taps, channels, features]."""

    exact_zeros = True

    def __init__(self, window: Window, outputs: Sequence[int]) -> None:
        self.window = window
        tables = zip(*(_axis_tables(window, axis, count) for axis, count in enumerate(outputs)))
        self._input, self._output, self._filter = map(_Blocks, tables, (window.image, window.output, window.size))

    def largest(self, load: Load) -> int:
        """Return the size of the largest temporary that grows with the batch."""
        return self._input.m * load.batch * max(self._input.n * load.channels, self._output.n * load.features)

    def overlap(self, load: Load) -> int:
        """Return the most rows that one loop adds up."""
        return max(
            self._input.overlap(load.channels), self._output.overlap(load.features), self._filter.overlap(load.features)
        )

    def cost(self, load: Load) -> float:
        """Estimate the time of all three passes."""
        rows, inner, columns = self._input.m * load.batch, self._input.n * load.channels, self._output.n * load.features
        products = 2 * product_cost(rows, inner, columns) + product_cost(rows, columns, inner)
        copies = self._input.cost(load.batch, load.channels) + self._output.cost(load.batch, load.features)
        return products + 2 * (copies + self._filter.cost(load.channels, load.features))

    def output(self, x: Array, w: Array) -> Array:
        return self._output.summed(product(self._input.matrix(x), self._filter.matrix(w), (1, 0)))

    def to_input(self, w: Array, g: Array) -> Array:
        return self._input.summed(product(self._output.matrix(g), self._filter.matrix(w), (1, 1)))

    def to_filter(self, x: Array, g: Array) -> Array:
        a, b = self._input.matrix(x), self._output.matrix(g)
        # A product over the rows of both is faster with the wider matrix on the right.
        return self._filter.summed(
            product(a, b, (0, 0)) if a.shape[1] <= b.shape[1] else stored(product(b, a, (0, 0))).T
        )
