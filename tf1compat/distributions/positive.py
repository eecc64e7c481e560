"""The gamma distribution, and those made from it."""

from typing import Any

from tf1compat import ops
from tf1compat.distributions.base import divergence
from tf1compat.distributions.family import Family, log_beta, salted
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


class Gamma(Family):
    """The gamma distribution, with a density in proportion to x ** (concentration - 1) * exp(-rate * x)."""

    _POSITIVE = ("concentration", "rate")

    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Gamma",
    ) -> None:
        self._define(locals(), "concentration", "rate")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.random_gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        x, a = self._checked(x, lambda x: x > 0), self.concentration
        return raw.Xlogy(a - 1, x) - self.rate * x - (ops.lgamma(a) - a * ops.log(self.rate))

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.igamma(self.concentration, self.rate * self._checked(x, lambda x: x > 0))

    def _entropy(self) -> Tensor:
        a = self.concentration
        return a - ops.log(self.rate) + ops.lgamma(a) + (1 - a) * ops.digamma(a)

    def _mean(self) -> Tensor:
        return self.concentration / self.rate

    def _variance(self) -> Tensor:
        return self.concentration / ops.square(self.rate)

    def _mode(self) -> Tensor:
        return self._where_defined(self.concentration > 1, (self.concentration - 1) / self.rate, "mode")


@divergence(Gamma)
def _gamma_divergence(p: Gamma, q: Gamma) -> Tensor:
    a, b, ratio = p.concentration, q.concentration, q.rate / p.rate
    return (a - b) * ops.digamma(a) + ops.lgamma(b) - ops.lgamma(a) - b * ops.log(ratio) + a * (ratio - 1)


class Exponential(Gamma):
    """The time until an event that comes at a steady `rate`."""

    def __init__(
        self, rate: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Exponential"
    ) -> None:
        with self._building(locals()):
            self._hold(rate=rate)
            self._hold(concentration=ops.ones([], self.rate.dtype))

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return -ops.log(self._open_uniform(n, seed)) / self.rate

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return -self.rate * x


class Beta(Family):
    """The beta distribution on (0, 1); `concentration1` pulls it towards one."""

    _POSITIVE = ("concentration1", "concentration0")

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Beta",
    ) -> None:
        with self._building(locals()):
            self._hold(concentration1=concentration1, concentration0=concentration0)
            self.total_concentration = self.concentration1 + self.concentration0

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        ones = ops.random_gamma([n], self._spread(self.concentration1), dtype=self.dtype, seed=seed)
        zeros = ops.random_gamma([n], self._spread(self.concentration0), dtype=self.dtype, seed=salted(seed, "beta"))
        return ones / (ones + zeros)

    def _log_prob(self, x: Tensor) -> Tensor:
        x, a, b = self._checked(x, lambda x: (x > 0) & (x < 1)), self.concentration1, self.concentration0
        return raw.Xlogy(a - 1, x) + (b - 1) * ops.log1p(-x) - log_beta(a, b)

    def _cdf(self, x: Tensor) -> Tensor:
        ones = ops.ones_like(x * self.total_concentration)
        return ops.betainc(self.concentration1 * ones, self.concentration0 * ones, x * ones)

    def _entropy(self) -> Tensor:
        a, b, total = self.concentration1, self.concentration0, self.total_concentration
        return log_beta(a, b) - (a - 1) * ops.digamma(a) - (b - 1) * ops.digamma(b) + (total - 2) * ops.digamma(total)

    def _mean(self) -> Tensor:
        return self.concentration1 / self.total_concentration

    def _variance(self) -> Tensor:
        return self._mean() * (1 - self._mean()) / (1 + self.total_concentration)

    def _mode(self) -> Tensor:
        peaked = (self.concentration1 > 1) & (self.concentration0 > 1)
        return self._where_defined(peaked, (self.concentration1 - 1) / (self.total_concentration - 2), "mode")


@divergence(Beta)
def _beta_divergence(p: Beta, q: Beta) -> Tensor:
    a, b, total = p.concentration1, p.concentration0, p.total_concentration
    return (
        log_beta(q.concentration1, q.concentration0)
        - log_beta(a, b)
        + (a - q.concentration1) * ops.digamma(a)
        + (b - q.concentration0) * ops.digamma(b)
        + (q.total_concentration - total) * ops.digamma(total)
    )


def shares_covariance(p: Tensor, scale: Tensor) -> Tensor:
    """Return scale * (diag(p) - p pᵀ), the covariance of shares whose means are `p`."""
    return scale[..., None, None] * (ops.matrix_diag(p) - p[..., None] * p[..., None, :])


class Dirichlet(Family):
    """A distribution of vectors of positive numbers that sum to one."""

    _EVENT_RANK = 1
    _POSITIVE = _PER_EVENT = ("concentration",)

    def __init__(
        self, concentration: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Dirichlet"
    ) -> None:
        with self._building(locals()):
            self._hold(concentration=concentration)
            self.total_concentration = ops.reduce_sum(self.concentration, -1)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        parts = ops.random_gamma([n], self.concentration, dtype=self.dtype, seed=seed)
        return parts / ops.reduce_sum(parts, -1, keepdims=True)

    def _log_prob(self, x: Tensor) -> Tensor:
        x = self._checked(x, lambda x: (x > 0) & (ops.abs(ops.reduce_sum(x, -1, keepdims=True) - 1) < 1e-5))
        return ops.reduce_sum(raw.Xlogy(self.concentration - 1, x), -1) - ops.lbeta(self.concentration)

    def _mean_log(self) -> Tensor:
        return ops.digamma(self.concentration) - ops.digamma(self.total_concentration)[..., None]

    def _entropy(self) -> Tensor:
        return ops.lbeta(self.concentration) - ops.reduce_sum((self.concentration - 1) * self._mean_log(), -1)

    def _mean(self) -> Tensor:
        return self.concentration / self.total_concentration[..., None]

    def _covariance(self) -> Tensor:
        return shares_covariance(self._mean(), 1 / (1 + self.total_concentration))

    def _variance(self) -> Tensor:
        return self._mean() * (1 - self._mean()) / (1 + self.total_concentration[..., None])

    def _mode(self) -> Tensor:
        excess = self.concentration - 1
        peaked = ops.reduce_all(excess > 0, -1, keepdims=True)
        return self._where_defined(peaked, excess / ops.reduce_sum(excess, -1, keepdims=True), "mode")


@divergence(Dirichlet)
def _dirichlet_divergence(p: Dirichlet, q: Dirichlet) -> Tensor:
    a, b = p.concentration, q.concentration
    return ops.reduce_sum((a - b) * p._mean_log(), -1) - ops.lbeta(a) + ops.lbeta(b)
