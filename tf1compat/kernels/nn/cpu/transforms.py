"""Constant linear maps of an array's leading axis, each with its transpose and its cost."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from tf1compat.kernels.backend import Array, lax
from tf1compat.kernels.nn.cpu.costs import mixing_cost, product_cost
from tf1compat.kernels.nn.cpu.pixels import inverted, product, stored, take


class Transform(Protocol):
    def apply(self, x: Array) -> Array:
        """Map the rows of a matrix."""

    def transposed(self, y: Array) -> Array:
        """Map them by the transpose."""

    def cost(self, columns: int) -> float:
        """Estimate the time of either."""


class Dense:
    """A matrix, applied to each of so many equal groups of the rows. Several can be chained."""

    def __init__(self, *stages: tuple[np.ndarray, int]) -> None:
        self._stages = [(matrix.astype(np.float32), groups) for matrix, groups in stages]

    @staticmethod
    def _run(stages: Sequence[tuple[np.ndarray, int]], x: Array) -> Array:
        y = x
        for matrix, groups in stages:
            stack = () if groups == 1 else (groups,)
            y = product(lax.broadcast(matrix, stack), y.reshape(*stack, matrix.shape[1], -1), (1, 0))
        return y.reshape(-1, x.shape[1])

    def apply(self, x: Array) -> Array:
        return self._run(self._stages, x)

    def transposed(self, y: Array) -> Array:
        return self._run([(matrix.T, groups) for matrix, groups in self._stages[::-1]], y)

    def cost(self, columns: int) -> float:
        total = 0.0
        for matrix, groups in self._stages[::-1]:
            total += product_cost(len(matrix), matrix.shape[1], columns, groups)
            columns = columns * max(matrix.shape[1] * groups // len(self._stages[0][0]), 1)
        return total


def _mixed(x: Array, targets: np.ndarray, sources: np.ndarray, weights: np.ndarray, length: int) -> Array:
    """Return so many rows, adding `weights * x[sources]` into `targets`."""
    x, terms = stored(x), inverted(targets, length)
    # A missing term is zero times a row that the sum reads anyway.
    rows = sources[np.where(terms < 0, terms[0], terms)]
    factors = np.where(terms < 0, 0, weights[terms]).astype(np.float32)
    return functools.reduce(lax.add, [take(x, row) * factor[:, None] for row, factor in zip(rows, factors)])


class Separable:
    """A mostly zero matrix [..., pixels] along each spatial axis, each applied by one elementwise loop.

    The matrices' leading axes are interleaved: two of [a, b, pixels] give rows in the order [a0, a1, b0, b1].
    """

    def __init__(self, matrices: Sequence[np.ndarray]) -> None:
        self._matrices = matrices

    def _sizes(self, done: int) -> list[int]:
        return [m.size // m.shape[-1] if axis < done else m.shape[-1] for axis, m in enumerate(self._matrices)]

    def _numbering(self, done: int) -> np.ndarray:
        """Return the place in memory of each row, once so many axes are done."""
        sizes, rank = self._sizes(done), len(self._matrices)
        numbers = np.arange(math.prod(sizes))
        if done == rank:
            shapes = np.array([matrix.shape[:-1] for matrix in self._matrices])
            axes = np.arange(shapes.size).reshape(-1, rank).T.ravel().tolist()
            numbers = numbers.reshape(shapes.T.ravel().tolist()).transpose(axes)
        return numbers.reshape(sizes)

    @functools.cached_property
    def _stages(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        stages = []
        for axis, matrix in enumerate(self._matrices):
            flat = matrix.reshape(-1, matrix.shape[-1])
            rows, columns = np.nonzero(flat)
            targets, sources = (np.moveaxis(self._numbering(n), axis, -1) for n in (axis + 1, axis))
            stages.append(
                (
                    targets[..., rows].ravel(),
                    sources[..., columns].ravel(),
                    np.tile(flat[rows, columns], targets.size // len(flat)),
                )
            )
        return stages

    def apply(self, x: Array) -> Array:
        for axis, (targets, sources, weights) in enumerate(self._stages):
            x = _mixed(x, targets, sources, weights, math.prod(self._sizes(axis + 1)))
        return stored(x)

    def transposed(self, y: Array) -> Array:
        for axis, (targets, sources, weights) in reversed(list(enumerate(self._stages))):
            y = _mixed(y, sources, targets, weights, math.prod(self._sizes(axis)))
        return stored(y)

    def cost(self, columns: int) -> float:
        counts = [math.prod(self._sizes(done)) for done in range(len(self._matrices) + 1)]
        return sum(mixing_cost(before, after, columns) for before, after in itertools.pairwise(counts))
