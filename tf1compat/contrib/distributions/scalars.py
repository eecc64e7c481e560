"""Further distributions of single numbers."""

import math
from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.distributions.discrete import Discrete
from tf1compat.distributions.family import Family, choose, is_count, log_beta, salted
from tf1compat.distributions.positive import Gamma
from tf1compat.distributions.real_line import HALF_LOG_TAU, LocationScale, Normal, ndtri
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


class NormalWithSoftplusScale(Normal):
    """A normal distribution whose deviation is the softplus of `scale`."""

    def __init__(
        self,
        loc: Any,
        scale: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "NormalWithSoftplusScale",
    ) -> None:
        with self._building(locals()):
            self._hold(loc=loc, scale=nn.softplus(scale))


class Logistic(LocationScale):
    """The distribution whose cdf is a sigmoid."""

    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Logistic"
    ) -> None:
        self._define(locals(), "loc", "scale")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        u = self._open_uniform(n, seed)
        return (ops.log(u) - ops.log1p(-u)) * self.scale + self.loc

    def _log_prob(self, x: Tensor) -> Tensor:
        z = self._z(x)
        return -z - 2 * nn.softplus(-z) - ops.log(self.scale)

    def _log_cdf(self, x: Tensor) -> Tensor:
        return -nn.softplus(-self._z(x))

    def _log_survival_function(self, x: Tensor) -> Tensor:
        return -nn.softplus(self._z(x))

    def _entropy(self) -> Tensor:
        return 2 + ops.log(self._whole_scale())

    def _stddev(self) -> Tensor:
        return self._whole_scale() * (math.pi / math.sqrt(3))


class Cauchy(LocationScale):
    """The Cauchy distribution, whose tails are too heavy for a mean."""

    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Cauchy"
    ) -> None:
        self._define(locals(), "loc", "scale")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return self._quantile(ops.random_uniform(self._draws_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        return -ops.log1p(ops.square(self._z(x))) - ops.log(math.pi * self.scale)

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.atan(self._z(x)) / math.pi + 0.5

    def _quantile(self, p: Tensor) -> Tensor:
        return self.loc + self.scale * ops.tan(math.pi * (p - 0.5))

    def _entropy(self) -> Tensor:
        return ops.log(4 * math.pi * self._whole_scale())

    def _mean(self) -> Tensor:
        if not self.allow_nan_stats:
            raise ValueError("The Cauchy distribution has no mean or deviation.")
        return ops.fill(self.batch_shape_tensor(), ops.constant(np.nan, self.dtype))

    _stddev = _mean


class HalfNormal(Family):
    """The size of a normal number of mean zero."""

    _POSITIVE = ("scale",)

    def __init__(
        self, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "HalfNormal"
    ) -> None:
        self._define(locals(), "scale")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.abs(ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed) * self.scale)

    def _prob(self, x: Tensor) -> Tensor:
        return 2 * ops.exp(-0.5 * ops.square(x / self.scale) - HALF_LOG_TAU) / self.scale * ops.cast(x >= 0, self.dtype)

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.erf(nn.relu(x) / self.scale / math.sqrt(2))

    def _quantile(self, p: Tensor) -> Tensor:
        return self.scale * ndtri((p + 1) / 2)

    def _entropy(self) -> Tensor:
        return ops.log(self.scale / 2) + (HALF_LOG_TAU + 0.5)

    def _mean(self) -> Tensor:
        return self.scale * math.sqrt(2 / math.pi)

    def _mode(self) -> Tensor:
        return ops.zeros_like(self.scale)

    def _variance(self) -> Tensor:
        return ops.square(self.scale) * (1 - 2 / math.pi)


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal numbers."""

    def __init__(self, df: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2") -> None:
        with self._building(locals()):
            self._hold(df=df)
            self._hold(concentration=0.5 * self.df, rate=ops.constant(0.5, self.df.dtype))


class InverseGamma(Family):
    """The reciprocal of a gamma-distributed number."""

    _POSITIVE = ("concentration", "rate")

    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGamma",
    ) -> None:
        self._define(locals(), "concentration", "rate")

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return 1 / ops.random_gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        x, a = self._checked(x, lambda x: x > 0), self.concentration
        return a * ops.log(self.rate) - ops.lgamma(a) - (a + 1) * ops.log(x) - self.rate / x

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.igammac(self.concentration, self.rate / self._checked(x, lambda x: x > 0))

    def _entropy(self) -> Tensor:
        a = self.concentration
        return a + ops.log(self.rate) + ops.lgamma(a) - (1 + a) * ops.digamma(a)

    def _mean(self) -> Tensor:
        return self._where_defined(self.concentration > 1, self.rate / (self.concentration - 1), "mean")

    def _variance(self) -> Tensor:
        a = self.concentration
        return self._where_defined(a > 2, ops.square(self.rate / (a - 1)) / (a - 2), "variance")

    def _mode(self) -> Tensor:
        return self.rate / (1 + self.concentration)


class RelaxedBernoulli(Family):
    """A smooth stand-in for a Bernoulli: numbers in (0, 1) that near the ends as the temperature falls."""

    _POSITIVE = ("temperature",)

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedBernoulli",
    ) -> None:
        with self._building(locals()):
            self._hold(temperature=temperature)
            self._hold_odds(logits, probs)
            self.distribution = Logistic(self.logits / self.temperature, 1 / self.temperature)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.sigmoid(self.distribution.sample(n, seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        one, zero = ops.log(x), ops.log1p(-x)
        return self.distribution.log_prob(one - zero) - one - zero

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self.distribution.log_cdf(ops.log(x) - ops.log1p(-x))


class Poisson(Discrete):
    """The number of events in unit time, when they come independently at `rate`."""

    _POSITIVE = ("rate",)

    def __init__(
        self,
        rate: Any = None,
        log_rate: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Poisson",
    ) -> None:
        if (rate is None) == (log_rate is None):
            raise ValueError("Must specify exactly one of `rate` and `log_rate`.")
        with self._building(locals()):
            self._hold(
                rate=ops.exp(log_rate) if rate is None else rate,
                log_rate=ops.log(rate) if log_rate is None else log_rate,
            )

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.random_poisson(self.rate, [n], self.dtype, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._checked(x, is_count) * self.log_rate - ops.lgamma(1 + x) - self.rate

    def _cdf(self, x: Tensor) -> Tensor:
        return ops.igammac(1 + self._checked(x, is_count), self.rate)

    def _mean(self) -> Tensor:
        return ops.identity(self.rate)

    _variance = _mean

    def _mode(self) -> Tensor:
        return ops.floor(self.rate)


class _Trials(Discrete):
    """A count in a series of trials, each of which succeeds with probability `probs`."""

    def _define_trials(self, arguments: dict[str, Any]) -> None:
        with self._building(arguments):
            self._hold(total_count=arguments["total_count"])
            self._hold_odds(arguments["logits"], arguments["probs"])

    def _log_sequence(self, successes: Tensor, failures: Tensor) -> Tensor:
        return -successes * nn.softplus(-self.logits) - failures * nn.softplus(self.logits)

    def _at_most(self, successes: Tensor, failures: Tensor) -> Tensor:
        """Return the probability of at most so many successes before so many failures."""
        ones = ops.ones_like(successes + failures + self.logits)
        return ops.betainc(failures * ones, (successes + 1) * ones, ops.sigmoid(-self.logits) * ones)


class Binomial(_Trials):
    """The number of successes in `total_count` trials."""

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Binomial",
    ) -> None:
        self._define_trials(locals())

    def _log_prob(self, x: Tensor) -> Tensor:
        rest = self.total_count - self._checked(x, lambda x: is_count(x) & (x <= self.total_count))
        return self._log_sequence(x, rest) - log_beta(x + 1, rest + 1) - ops.log1p(self.total_count)

    def _cdf(self, x: Tensor) -> Tensor:
        rest = self.total_count - x
        certain = ops.equal(rest, 0)
        return choose(certain, ops.ones([], self.dtype), self._at_most(x, rest + ops.cast(certain, self.dtype)))

    def _mean(self) -> Tensor:
        return self.total_count * self.probs

    def _variance(self) -> Tensor:
        return self._mean() * (1 - self.probs)

    def _mode(self) -> Tensor:
        return ops.floor((1 + self.total_count) * self.probs)


class NegativeBinomial(_Trials):
    """The number of successes before `total_count` failures."""

    _POSITIVE = ("total_count",)

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "NegativeBinomial",
    ) -> None:
        self._define_trials(locals())

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        rate = ops.random_gamma([n], self.total_count, ops.exp(-self.logits), self.dtype, seed)
        return ops.random_poisson(rate, [], self.dtype, salted(seed, "negative_binom"))

    def _log_prob(self, x: Tensor) -> Tensor:
        x, failures = self._checked(x, is_count), self.total_count
        return self._log_sequence(x, failures) - log_beta(x + 1, failures) - ops.log(x + failures)

    def _cdf(self, x: Tensor) -> Tensor:
        return self._at_most(self._checked(x, is_count), self.total_count)

    def _mean(self) -> Tensor:
        return self.total_count * ops.exp(self.logits)

    def _variance(self) -> Tensor:
        return self._mean() / ops.sigmoid(-self.logits)

    def _mode(self) -> Tensor:
        return ops.floor(nn.relu(self.total_count - 1) * ops.exp(self.logits))


class Geometric(Discrete):
    """The number of failures before the first success."""

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Geometric",
    ) -> None:
        with self._building(locals()):
            self._hold_odds(logits, probs)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.floor(ops.log(self._open_uniform(n, seed)) / ops.log1p(-self.probs))

    def _log_prob(self, x: Tensor) -> Tensor:
        failures = ops.floor(self._checked(x, is_count))
        return raw.Xlogy(failures, 1 - self.probs) + ops.log(self.probs)

    def _cdf(self, x: Tensor) -> Tensor:
        return -ops.expm1(nn.relu(1 + ops.floor(self._checked(x, is_count))) * ops.log1p(-self.probs))

    def _entropy(self) -> Tensor:
        return nn.softplus(self.logits) / self.probs - self.logits

    def _mean(self) -> Tensor:
        return ops.exp(-self.logits)

    def _variance(self) -> Tensor:
        return self._mean() / self.probs

    def _mode(self) -> Tensor:
        return ops.zeros_like(self.probs)
