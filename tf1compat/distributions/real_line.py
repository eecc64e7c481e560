"""Distributions of real numbers, given by a place and a width."""

import math
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.distributions.base import divergence
from tf1compat.distributions.family import Family, choose, log_beta, salted
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.routing import with_dependencies

HALF_LOG_TAU = 0.5 * math.log(2 * math.pi)


def ndtr(z: Tensor) -> Tensor:
    """Return the standard normal cdf."""
    return 0.5 * ops.erfc(z * -math.sqrt(0.5))


def log_ndtr(z: Tensor) -> Tensor:
    """Return the logarithm of `ndtr`; in the lower tail, where that underflows, by its asymptotic series."""
    edge = -20 if z.dtype.size == 8 else -10
    far, near = ops.minimum(z, edge), ops.maximum(z, edge)
    r = 1 / ops.square(far)
    tail = -0.5 / r - ops.log(-far) - HALF_LOG_TAU + ops.log1p(r * (r * (3 - 15 * r) - 1))
    return ops.where(z > 0, ops.log1p(-ndtr(-ops.maximum(z, 0))), ops.where(z > edge, ops.log(ndtr(near)), tail))


def ndtri(p: Tensor) -> Tensor:
    """Undo `ndtr`."""
    return p.graph.create_op("Ndtri", [p], [p.dtype.base_dtype], attrs={"T": p.dtype.base_dtype}).outputs[0]


class LocationScale(Family):
    """A symmetric distribution, moved to `loc` and stretched by `scale`."""

    _POSITIVE: tuple[str, ...] = ("scale",)

    def _z(self, x: Tensor) -> Tensor:
        with name_scope("standardize", values=[x]):
            return (x - self.loc) / self.scale

    def _mode(self) -> Tensor:
        return self.loc * ops.ones_like(self.scale)

    def _mean(self) -> Tensor:
        return self._mode()

    def _whole_scale(self) -> Tensor:
        return self.scale * ops.ones_like(self.loc)


class Normal(LocationScale):
    """The normal distribution, of mean `loc` and standard deviation `scale`."""

    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Normal"
    ) -> None:
        self._define(locals(), "loc", "scale")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed) * self.scale + self.loc

    def _log_prob(self, x: Tensor) -> Tensor:
        return -0.5 * ops.square(self._z(x)) - (HALF_LOG_TAU + ops.log(self.scale))

    def _cdf(self, x: Tensor) -> Tensor:
        return ndtr(self._z(x))

    def _log_cdf(self, x: Tensor) -> Tensor:
        return log_ndtr(self._z(x))

    def _survival_function(self, x: Tensor) -> Tensor:
        return ndtr(-self._z(x))

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return log_ndtr(-self._z(x))

    def _quantile(self, p: Tensor) -> Tensor:
        return ndtri(p) * self.scale + self.loc

    def _entropy(self) -> Tensor:
        return (HALF_LOG_TAU + 0.5) + ops.log(self._whole_scale())

    def _stddev(self) -> Tensor:
        return self._whole_scale()


@divergence(Normal)
def _normal_divergence(a: Normal, b: Normal) -> Tensor:
    one, two, half = (ops.constant(value, a.dtype) for value in (1, 2, 0.5))
    ours, theirs = ops.square(a.scale), ops.square(b.scale)
    ratio = ours / theirs
    return ops.squared_difference(a.loc, b.loc) / (two * theirs) + half * (ratio - one - ops.log(ratio))


class Laplace(LocationScale):
    """The double exponential distribution."""

    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Laplace"
    ) -> None:
        self._define(locals(), "loc", "scale")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        number = self.dtype.as_numpy_dtype
        u = ops.random_uniform(self._draws_shape(n), np.nextafter(number(-1), number(0)), 1.0, self.dtype, seed)
        return self.loc - self.scale * ops.sign(u) * ops.log1p(-ops.abs(u))

    def _log_prob(self, x: Tensor) -> Tensor:
        return -ops.abs(self._z(x)) - ops.log(2 * self.scale)

    @staticmethod
    def _log_below(z: Tensor) -> Tensor:
        return ops.where(z < 0, z - math.log(2), ops.log1p(-0.5 * ops.exp(-ops.abs(z))))

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self._log_below(self._z(x))

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return self._log_below(-self._z(x))

    def _entropy(self) -> Tensor:
        return 1 + ops.log(2 * self._whole_scale())

    def _stddev(self) -> Tensor:
        return math.sqrt(2) * self._whole_scale()


class StudentT(LocationScale):
    """Student's t distribution with `df` degrees of freedom."""

    _POSITIVE = ("df",)

    def __init__(
        self,
        df: Any,
        loc: Any,
        scale: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "StudentT",
    ) -> None:
        self._define(locals(), "df", "loc", "scale")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        normal, df = ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed), self._spread(self.df)
        chi_squared = ops.random_gamma([n], 0.5 * df, 0.5, self.dtype, salted(seed, "student_t"))
        return normal * ops.rsqrt(chi_squared / df) * self.scale + self.loc

    def _log_normalization(self) -> Tensor:
        return ops.log(ops.abs(self.scale) * ops.sqrt(self.df)) + log_beta(0.5 * self.df, ops.constant(0.5, self.dtype))

    def _log_prob(self, x: Tensor) -> Tensor:
        return -0.5 * (self.df + 1) * ops.log1p(ops.square(self._z(x)) / self.df) - self._log_normalization()

    def _cdf(self, x: Tensor) -> Tensor:
        z = (x - self.loc) / ops.abs(self.scale)
        t = self.df / (z * z + self.df)
        tail = 0.5 * ops.betainc(0.5 * self.df * ops.ones_like(t), 0.5 * ops.ones_like(t), t)
        return choose(z < 0, tail, 1 - tail)

    def _entropy(self) -> Tensor:
        half = 0.5 * self.df
        return self._spread(self._log_normalization() + (half + 0.5) * (ops.digamma(half + 0.5) - ops.digamma(half)))

    def _mode(self) -> Tensor:
        return ops.identity(self.loc)

    def _mean(self) -> Tensor:
        return self._where_defined(self.df > 1, self._spread(self.loc), "mean")

    def _variance(self) -> Tensor:
        finite = self.df > 2
        value = self._spread(ops.square(self.scale) * self.df / ops.where(finite, self.df - 2, ops.ones_like(self.df)))
        return self._where_defined(self.df > 1, choose(finite, value, ops.constant(np.inf, self.dtype)), "variance")


class Uniform(Family):
    """The even distribution over [low, high)."""

    def __init__(
        self,
        low: Any = 0.0,
        high: Any = 1.0,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Uniform",
    ) -> None:
        with self._building(locals()):
            self._hold(low=with_dependencies([ops.assert_less(low, high)], low) if validate_args else low, high=high)

    def range(self, name: str = "range") -> Tensor:
        """Return high - low."""
        with self._name_scope(name):
            return self.high - self.low

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        unit = ops.random_uniform(self._draws_shape(n), dtype=self.dtype, seed=seed)
        return self.low + self.range() * unit

    def _prob(self, x: Tensor) -> Tensor:
        outside = (x < self.low) | (x >= self.high)
        return choose(ops.is_nan(x), x, ops.cast(~outside, self.dtype) / self.range())

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.clip_by_value((x - self.low) / self.range(), 0, 1)

    def _entropy(self) -> Tensor:
        return ops.log(self.range())

    def _mean(self) -> Tensor:
        return (self.low + self.high) / 2

    def _stddev(self) -> Tensor:
        return self.range() / math.sqrt(12)
