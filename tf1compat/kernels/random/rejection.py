"""Gamma, Poisson and bounded normal draws, which reject candidates, and so run on the host."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, special
from tf1compat.kernels.random import philox, seeded, unseeded
from tf1compat.kernels.random.draws import RANDOM, sizes_of
from tf1compat.kernels.shape_rules import broadcast_shape, shape_from_input

_FLOAT64 = np.dtype(np.float64)


class _Lanes:
    """TF gives each output a stream of its own. This reads any subset of them at once."""

    def __init__(self, state: np.ndarray, count: int) -> None:
        self._state, self._offsets = state, np.arange(count, dtype=np.uint64) * np.uint64(seeded.RESERVED)

    def reader(self, decode: Callable[[Array], Array], dtype: np.dtype) -> Callable[[Array], Array]:
        """Return a function giving each chosen lane's next number. TF uses up a block from its end."""
        width = 16 // dtype.itemsize
        held, left = np.empty((len(self._offsets), width), dtype), np.zeros(len(self._offsets), np.intp)

        def read(lanes: Array) -> Array:
            spent = lanes[left[lanes] == 0]
            if len(spent):
                held[spent] = decode(philox.blocks(np, self._state, self._offsets[spent]).reshape(-1)).reshape(
                    -1, width
                )
                self._offsets[spent] += np.uint64(1)
                left[spent] = width
            left[lanes] -= 1
            return held[lanes, left[lanes]]

        return read

    def uniform(self, dtype: np.dtype) -> Callable[[Array], Array]:
        """Return a reader of numbers in [0, 1)."""
        return self.reader(lambda words: seeded.fractions(words, dtype), dtype)


def _samples_shape(node: Node) -> Shape:
    outer = node.value_as_shape(0)
    return None if outer is None or node.shapes[1] is None else outer + node.shapes[1]


def _per_parameter(draw: Callable[..., Array], state: Array, shape: Array, parameters: Array) -> tuple[Array, Array]:
    sizes = sizes_of(shape)
    each = np.repeat(parameters, math.prod(sizes))
    drawn = draw(_Lanes(state, len(each)), each).reshape(parameters.size, math.prod(sizes))
    return philox.skipped(state, len(each) * seeded.RESERVED), drawn.T.reshape(sizes + parameters.shape)


def _marsaglia_tsang(lanes: _Lanes, alpha: Array) -> Array:
    uniform = lanes.uniform(_FLOAT64)
    normal = lanes.reader(lambda words: seeded.box_muller(np, words, _FLOAT64), _FLOAT64)
    found = np.where(np.isposinf(alpha), np.inf, np.where(alpha == 0, 0, np.nan))
    exponential = np.flatnonzero(alpha == 1)
    found[exponential] = -np.log1p(-uniform(exponential))
    d = alpha + np.where(alpha < 1, 2 / 3, -1 / 3)
    waiting = np.isfinite(alpha) & (alpha > 0) & (alpha != 1)
    while len(pending := np.flatnonzero(waiting)):
        x = normal(pending)
        v = (1 + x / 3 / np.sqrt(d[pending])) ** 3
        pending, x, v = pending[v > 0], x[v > 0], v[v > 0]
        u = uniform(pending)
        accepted = (u < 1 - 0.0331 * x**4) | (np.log(u) < x * x / 2 + d[pending] * (1 - v + np.log(v)))
        done = pending[accepted]
        found[done], waiting[done] = d[done] * v[accepted], False
        small = done[alpha[done] < 1]
        found[small] *= uniform(small) ** (1 / alpha[small])
    return found


@kernel("RandomGammaGrad", infer_shape=broadcast_shape, host_only=True)
def gamma_slope(xp: Namespace, alpha: Array, sample: Array) -> Array:
    """How a sample moves with alpha while its quantile stays: minus d(cdf)/d(alpha), over the density."""
    functions, a, x = special(np), alpha.astype(np.float64), sample.astype(np.float64)
    h = 1e-5 * np.minimum(a, np.sqrt(a))
    # Each tail is differenced where it is small, and so precise.
    fall = np.where(
        x < a,
        functions.gammainc(a - h, x) - functions.gammainc(a + h, x),
        functions.gammaincc(a + h, x) - functions.gammaincc(a - h, x),
    )
    return np.where(x == 0, 0, fall / (2 * h) / np.exp((a - 1) * np.log(x) - x - functions.gammaln(a)))


@kernel(
    "RandomGamma",
    infer_shape=_samples_shape,
    host_only=True,
    create_state=philox.node_generator,
    pullback=(None, lambda xp, g, _shape, alpha, *, y: g * gamma_slope(xp, alpha, y)),
    ignored_attributes=["seed", "seed2"],
)
def gamma(xp: Namespace, state: Array, shape: Array, alpha: Array) -> tuple[Array, Array]:
    return _per_parameter(_marsaglia_tsang, state, shape, np.asarray(alpha, np.float64))


def _counts(lanes: _Lanes, rate: Array) -> Array:
    """Multiply uniform numbers for small rates, as Knuth does; for others use Hörmann's transformed rejection."""
    uniform = lanes.uniform(rate.dtype)
    found, product = np.where(np.isfinite(rate), 0, rate), np.ones_like(rate)
    pending = np.flatnonzero(rate < 10)
    while len(pending):
        product[pending] *= uniform(pending)
        pending = pending[product[pending] > np.exp(-rate[pending])]
        found[pending] += 1
    pending = np.flatnonzero(np.isfinite(rate) & (rate >= 10))
    while len(pending):
        mean = rate[pending]
        b = 0.931 + 2.53 * np.sqrt(mean)
        a = 0.02483 * b - 0.059
        u, v = uniform(pending) - 0.5, uniform(pending)
        edge = 0.5 - np.abs(u)
        found[pending] = k = np.floor((2 * a / edge + b) * u + mean + 0.43)
        surely = (edge >= 0.07) & (v <= 0.9277 - 3.6224 / (b - 2))
        never = (k < 0) | ((edge < 0.013) & (v > edge))
        height = np.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b))
        under = height <= k * np.log(mean) - mean - special(np).gammaln(k + 1)
        pending = pending[~(surely | (under & ~never))]
    return found


@kernel(
    "RandomPoisson RandomPoissonV2",
    infer_shape=_samples_shape,
    host_only=True,
    ignored_attributes=["seed", "seed2"],
    **RANDOM,
)
def poisson(xp: Namespace, state: Array, shape: Array, rate: Array) -> tuple[Array, Array]:
    working = np.float32 if rate.dtype == np.float16 else np.float64
    return _per_parameter(_counts, state, shape, np.asarray(rate, working))


@kernel(
    "ParameterizedTruncatedNormal",
    infer_shape=shape_from_input(0),
    host_only=True,
    ignored_attributes=["seed", "seed2"],
    **RANDOM,
)
def bounded_normal(xp: Namespace, state: Array, shape: Array, *parameters: Array) -> tuple[Array, Array]:
    from scipy.stats import truncnorm

    sizes = sizes_of(shape)
    columns: list[Any] = [np.reshape(p, (-1,) + (1,) * (len(sizes) - 1)).astype(np.float64) for p in parameters]
    mean, deviation, low, high = columns
    if not ((deviation > 0).all() and (low < high).all()):
        raise ValueError("stdevs must be positive, and minvals less than maxvals")
    bounds = (low - mean) / deviation, (high - mean) / deviation
    drawn = truncnorm.rvs(*bounds, mean, deviation, sizes, random_state=unseeded.host_generator(state))
    return philox.skipped(state, drawn.size), drawn
