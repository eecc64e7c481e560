"""Convolution with fewer multiplications: transform image and filter, multiply point by point, transform back.

Winograd's transform works on small tiles and suits 3x3 filters. Fourier's takes the whole image, and suits larger
filters on small images. A stride first moves its phases into the channels.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from tf1compat.kernels.backend import Array, jax
from tf1compat.kernels.nn.cpu.costs import Load, copy_cost, product_cost
from tf1compat.kernels.nn.cpu.pixels import Table, is_identity, joined, product, put, stored, take, within
from tf1compat.kernels.nn.cpu.transforms import Dense, Separable, Transform
from tf1compat.kernels.nn.windows import Sizes, Window

# Where Winograd's polynomials are evaluated, by tile length. These round less than the usual 1 and 2.
_NODES: dict[int, list[float]] = {
    1: [],
    2: [0],
    3: [1, -1],
    4: [0, 1, -1],
    5: [2 / 3, -2 / 3, 1.5, -1.5],
    6: [0, 2 / 3, -2 / 3, 1.5, -1.5],
}
LONGEST_TILE = max(_NODES)
_MANY_CHANNELS, _FEW_ROWS = 32, 64
_INPUT, _FILTER, _OUTPUT = range(3)


class _Side:
    """The way to the spectrum for one of input, filter and output.

    `tables` holds, per axis, the pixels [positions, phases] that the transform is applied to.
    """

    def __init__(self, tables: Sequence[Table], sizes: Sizes, transform: Transform, points: int) -> None:
        self._table, self._length = joined(tables, sizes), math.prod(sizes)
        self._transform, self._points = transform, points
        self.phases = self._table.shape[1]
        self._copies = self.phases > 1 or not is_identity(self._table, self._length)

    def spectrum(self, x: Array, phase_axis: int) -> Array:
        """Turn [pixels, rows, columns] into a matrix per point; the phases join the rows (1) or the columns (2)."""
        blocks = take(x, self._table).swapaxes(1, phase_axis)
        blocks = stored(blocks) if self._copies else blocks
        columns = x.shape[2] * (self.phases if phase_axis == 2 else 1)
        return self._transform.apply(blocks.reshape(len(blocks), -1)).reshape(self._points, -1, columns)

    def restored(self, spectrum: Array, phase_axis: int, rows: int) -> Array:
        """The transpose of `spectrum`, for an array of so many rows."""
        inner = (rows, self.phases) if phase_axis == 2 else (self.phases, rows)
        width = spectrum.shape[2] * rows * (1 if phase_axis == 2 else self.phases)
        blocks = self._transform.transposed(spectrum.reshape(-1, width)).reshape(len(self._table), *inner, -1)
        return put(blocks.swapaxes(1, phase_axis), self._table, self._length)

    def cost(self, rows: int, columns: int) -> float:
        return self._transform.cost(self.phases * rows * columns) + self._copies * copy_cost(
            self._table.size * rows, columns
        )


class BySpectrum:
    """Takes images as [pixels, batch, channels] and filters as [taps, channels, features]."""

    exact_zeros = False

    def __init__(self, window: Window, transforms: Sequence[Transform], points: int, tiles: int) -> None:
        self.window, self._points, self._tiles = window, points, tiles
        phases = [np.arange(min(pair)) for pair in zip(window.size, window.strides)]
        inputs = [
            within(reads[:, None] * stride + phase - pads[0], image)
            for reads, stride, phase, pads, image in zip(
                _reads(window), window.strides, phases, window.pads, window.image
            )
        ]
        taps = [
            within(np.arange(0, size, stride)[:, None] + phase, size)
            for size, stride, phase in zip(window.size, window.strides, phases)
        ]
        outputs = [np.arange(n)[:, None] for n in window.output]
        sides = zip((inputs, taps, outputs), (window.image, window.size, window.output), transforms)
        self._input, self._filter, self._output = (_Side(*side, points) for side in sides)

    def largest(self, load: Load) -> int:
        """Return the size of the largest temporary that grows with the batch."""
        return self._points * self._tiles * load.batch * max(self._input.phases * load.channels, load.features)

    def cost(self, load: Load) -> float:
        """Estimate the time of all three passes."""
        rows, inner = self._tiles * load.batch, self._input.phases * load.channels
        products = 2 * product_cost(rows, inner, load.features, self._points) + product_cost(
            rows, load.features, inner, self._points
        )
        images = self._input.cost(load.batch, load.channels) + self._output.cost(load.batch, load.features)
        zeros = copy_cost(math.prod(self.window.image) * load.batch, load.channels)  # the search for them
        return products + 2 * (zeros + images + self._filter.cost(load.channels, load.features))

    def output(self, x: Array, w: Array) -> Array:
        return self._output.restored(
            product(self._input.spectrum(x, 2), self._filter.spectrum(w, 1), (1, 0)), 2, x.shape[1]
        )

    def to_input(self, w: Array, g: Array) -> Array:
        return self._input.restored(
            product(self._output.spectrum(g, 2), self._filter.spectrum(w, 1), (1, 1)), 2, g.shape[1]
        )

    def to_filter(self, x: Array, g: Array) -> Array:
        a, b = self._input.spectrum(x, 2), self._output.spectrum(g, 2)
        # Earlier versions of XLA contract the rows of a stack with a slower library, which a transposed copy avoids.
        cheap = a.shape[2] <= b.shape[2] and (a.shape[2] >= _MANY_CHANNELS or a.shape[1] <= _FEW_ROWS)
        if cheap and jax.version.__version_info__ < (0, 11):
            return self._filter.restored(product(stored(a.swapaxes(1, 2)), b, (1, 0)), 1, x.shape[2])
        return self._filter.restored(product(a, b, (0, 0)), 1, x.shape[2])


def _phase_taps(window: Window) -> Sizes:
    """Return the filter's size once the strides' phases are channels."""
    return tuple(-(-size // stride) for size, stride in zip(window.size, window.strides))


def _reads(window: Window) -> list[np.ndarray]:
    """Per axis: the positions that hold more than padding, counted in strides from the first window's corner."""
    axes = zip(window.image, window.strides, window.pads, window.output, _phase_taps(window))
    return [np.arange(pads[0] // s, min(-(-(n + pads[0]) // s), m + k - 1)) for n, s, pads, m, k in axes]


def _toom_cook(outputs: int, taps: int) -> list[np.ndarray]:
    """Return one tile's transforms along one axis: polynomials are evaluated at the nodes and at infinity."""
    length = outputs + taps - 1

    def evaluation(terms: int) -> np.ndarray:
        return np.vstack([np.vander(_NODES[length], terms, increasing=True), np.eye(terms)[-1:]])

    return [np.linalg.inv(evaluation(length)).T.round(12), evaluation(taps), evaluation(outputs)]


def _tiled(matrix: np.ndarray, starts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return [points, tiles, positions]: a tile's matrix, placed at each start."""
    offsets = within(positions - starts[:, None], matrix.shape[1])
    return np.where(offsets < 0, 0, matrix[:, offsets])


def winograd(window: Window, tile: int) -> BySpectrum | None:
    """Return the form whose input tiles are at most so long, unless the filter leaves no room in them."""
    taps = _phase_taps(window)
    if not 1 < max(taps) < tile:
        return None
    inputs, filters, outputs = [], [], []
    for k, output, reads in zip(taps, window.output, _reads(window)):
        step = 1 if k == 1 else min(tile - k + 1, output)
        of_input, of_filter, of_output = _toom_cook(step, k)
        starts = np.arange(0, output, step)
        inputs.append(_tiled(of_input, starts, reads))
        filters.append(of_filter)
        outputs.append(_tiled(of_output, starts, np.arange(output)))
    transforms: list[Transform] = [
        Separable(inputs),
        Dense((functools.reduce(np.kron, filters), 1)),
        Separable(outputs),
    ]
    points, tiles = (math.prod(matrix.shape[axis] for matrix in inputs) for axis in (0, 1))
    return BySpectrum(window, transforms, points, tiles)


def _fourier_transform(periods: Sizes, positions: Sequence[np.ndarray], side: int) -> Dense:
    """Return a 2-D transform of real data, with three real points for each complex one.

    Half-integer frequencies down the rows pair off into conjugates, so half of them suffice. Three points let a
    complex product be three real ones.
    """
    turn = 2j * np.pi * (-1 if side == _INPUT else 1)
    down = np.exp(turn / periods[0] * np.outer(np.arange(periods[0] // 2) + 0.5, positions[0]))
    across = np.exp(turn / periods[1] * np.outer(np.arange(periods[1]), positions[1]))
    first, both = np.stack([down.real, down.imag], 1), np.hstack([across, 1j * across])
    re, im = both.real, both.imag
    if side == _OUTPUT:
        second = np.vstack([re + im, im - re, -im]) * (2 / math.prod(periods))
    else:
        second = np.vstack([re, im, re + im])
    if side == _FILTER:
        whole = np.einsum("prj,gri->gpij", second.reshape(len(second), 2, -1), first)
        return Dense((whole.reshape(len(first) * len(second), -1), 1))
    return Dense((first.reshape(periods[0], -1), 1), (second, len(first)))


def fourier(window: Window) -> BySpectrum:
    """Return the form that transforms whole 2-D images."""
    taps, reads = _phase_taps(window), _reads(window)
    # What wraps around must be padding, and the two ends can share theirs.
    rows, columns = (int(max(at[-1] + 1, m + k - 1 - at[0])) for at, m, k in zip(reads, window.output, taps))
    periods = (rows + rows % 2, columns)
    positions = (reads, [np.arange(k) for k in taps], [np.arange(m) for m in window.output])
    transforms = [_fourier_transform(periods, positions[side], side) for side in (_INPUT, _FILTER, _OUTPUT)]
    return BySpectrum(window, transforms, math.prod(periods) // 2 * 3, 1)
