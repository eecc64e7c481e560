"""Operators, conversions and functions give NumPy 1's results, in loops and out of them."""
import logging
import math
import sys
import warnings
from numpy import *

import numpy as np

warnings.simplefilter("ignore")
arrays = [np.ones(2, dtype) for dtype in ("?", "u1", "i1", "i4", "u8", "f2", "f4", "f8", "c8")]
scalars = [True, 3, -3, 200, 70000, 1 << 40, 0.5, 1e5, 1e300, 1j]
scalars += [np.uint8(3), np.int64(3), np.int64(-300), np.float32(2), np.float64(2), np.complex128(1)]
for left in arrays + [np.uint8(2), np.int32(2), np.float32(2)]:
    print(" ".join((left * right).dtype.str[1:] + (right + left).dtype.str[1:] for right in scalars), (left / 300).dtype)


def accumulate(values, totals):
    total = 0
    for value in values:
        total += value
        totals["sum"] += value * value - 1
    return total, totals, sum(value for value in values)


print(accumulate(np.array([200, 100], np.uint8), {"sum": 0}))


def descend(weight, rate, inputs):
    for value in inputs:
        error = weight * value - 1
        weight -= rate * error * value / 2.0
    return type(weight).__name__, "%.4f" % weight


print(descend(0.0, 0.1, [1, 2.0]), descend(0.0, 0.1, np.array([1, 2], "f4")))
pixels = alias = np.array([200, 100], np.uint8)
pixels += 300
print(alias, np.maximum(np.ones(1, "f4"), np.sqrt(2)).dtype, np.clip(pixels, -1, 300).dtype, np.floor(pixels).dtype)

one = np.array([2.25])
targets = np.zeros(2)
targets[0] = one
pixels[0] = -1
print(targets, pixels, float(one), int(one), math.sqrt(one), "%.1f %s %d%%" % (one, one, one), list(map(float, [one])))
print(np.array([one, 2], dtype=float), np.array([-1], np.uint8), np.uint8(-1), targets == "auto", targets != [])

grid = np.arange(6).reshape(2, 3)
window = [slice(None)] * 2
window[1] = slice(1)
print(grid[window].shape, grid[[[0, 1], [2, 0]]], grid[[1, 0]].shape, grid.ptp(), len(grid.tostring()))
uneven = [[1, 2], [3]]
print(np.array(uneven).shape, np.shape(uneven), np.concatenate([uneven, uneven]).shape, len(np.random.permutation(uneven)))
print(np.vstack(row for row in grid).shape, np.sum(n for n in [1, 2]), np.reshape(grid, newshape=6), np.array([1], copy=False))
print(np.cross([1, 2], [3, 4]), np.unique(grid, return_inverse=True)[1].shape, np.percentile(one, 50, interpolation="lower"))
print(max(1, 2), round(2.5), product([2, 3]), array(uneven).dtype, np.fromstring(b"\x01\x02", np.uint8))
for refused in [lambda: float(targets), lambda: np.array(uneven, float), lambda: targets.__setitem__(0, grid)]:
    try:
        refused()
    except (TypeError, ValueError):
        print("refused")
logger = logging.getLogger("program")
logger.addHandler(logging.StreamHandler(sys.stdout))
logger.warning("%s %.1f", one, one)
template = "%.2f"
print(template % one, math.pow(one, 2), math.fsum(one))
