"""Distributions that transform or discretize a simpler one."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.contrib.distributions.bijectors import elementwise
from tf1compat.contrib.distributions.bijectors.multivariate import Affine
from tf1compat.contrib.distributions.compound import _Derived
from tf1compat.contrib.distributions.vectors import _MultivariateNormal, _Triangular, _unit_scale
from tf1compat.distributions import Normal
from tf1compat.distributions.base import NOT_REPARAMETERIZED, Distribution
from tf1compat.distributions.family import Family, choose, log_beta
from tf1compat.graph.nodes import Tensor


class Kumaraswamy(Family):
    """A distribution on (0, 1) that resembles a Beta, with the cdf 1 - (1 - x ** concentration1) ** concentration0."""

    _POSITIVE = ("concentration1", "concentration0")

    def __init__(
        self,
        concentration1: object = None,
        concentration0: object = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Kumaraswamy",
    ) -> None:
        self._define(locals(), "concentration1", "concentration0")
        self.bijector = elementwise.Kumaraswamy(self.concentration1, self.concentration0, validate_args)

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        return self._quantile(ops.random_uniform(self._draws_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        return self.bijector.inverse_log_det_jacobian(x, 0)

    def _cdf(self, x: Tensor) -> Tensor:
        return self.bijector.inverse(x)

    def _quantile(self, p: Tensor) -> Tensor:
        return self.bijector.forward(p)

    def _compute_moment(self, order: int) -> Tensor:
        return self.concentration0 * ops.exp(log_beta(1 + order / self.concentration1, self.concentration0))

    def _mean(self) -> Tensor:
        return self._compute_moment(1)

    def _variance(self) -> Tensor:
        return self._compute_moment(2) - ops.square(self._compute_moment(1))

    def _entropy(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return 1 - 1 / b + (1 - 1 / a) * (ops.digamma(b + 1) + np.euler_gamma) - ops.log(a * b)

    def _mode(self) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return self._where_defined((a > 1) & (b > 1), ((a - 1) / (a * b - 1)) ** (1 / a), "mode")


class SinhArcsinh(Family):
    """A scalar `distribution`, by default a standard normal one, with adjustable skewness and tails."""

    _POSITIVE = ("scale", "tailweight")

    def __init__(
        self,
        loc: object,
        scale: object,
        skewness: object = None,
        tailweight: object = None,
        distribution: Distribution | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "SinhArcsinh",
    ) -> None:
        with self._building(locals()):
            self._hold(loc=loc, scale=scale)
            zero, one = ops.zeros([], self.loc.dtype), ops.ones([], self.loc.dtype)
            self._hold(
                skewness=zero if skewness is None else skewness, tailweight=one if tailweight is None else tailweight
            )
            self.distribution = distribution or Normal(zero, one)
            self._warp = elementwise.SinhArcsinh(self.skewness, self.tailweight)
            # Without skewness, a base value of 2 lands at `loc + 2 * scale` for any tailweight.
            self._factor = 2 * self.scale / ops.sinh(ops.asinh(2 * one) * self.tailweight)

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        return self.loc + self._factor * self._warp.forward(self.distribution.sample(self._draws_shape(n), seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        warped = (x - self.loc) / self._factor
        log_det = self._warp.inverse_log_det_jacobian(warped, 0) - ops.log(abs(self._factor))
        return self.distribution.log_prob(self._warp.inverse(warped)) + log_det

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self.distribution.log_cdf(self._warp.inverse((x - self.loc) / self._factor))


class QuantizedDistribution(_Derived):
    """The ceiling of a scalar `distribution`, clipped to the integers from `low` to `high`."""

    def __init__(
        self,
        distribution: Distribution,
        low: object = None,
        high: object = None,
        validate_args: bool = False,
        name: str = "QuantizedDistribution",
    ) -> None:
        self._derive(distribution, locals(), NOT_REPARAMETERIZED)
        self.distribution = distribution
        self.low, self.high = (None if bound is None else ops.convert_to_tensor(bound) for bound in (low, high))

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        samples = ops.ceil(self._inner.sample(n, seed))
        samples = samples if self.low is None else ops.maximum(samples, self.low)
        return samples if self.high is None else ops.minimum(samples, self.high)

    def _evaluate_clipped(self, method: str, integers: Tensor, below_low: float, from_high: float) -> Tensor:
        result = getattr(self._inner, method)(integers)
        if self.low is not None:
            result = choose(integers < self.low, ops.constant(below_low, result.dtype), result)
        return (
            result
            if self.high is None
            else choose(integers >= self.high, ops.constant(from_high, result.dtype), result)
        )

    def _log_cdf(self, y: Tensor) -> Tensor:
        return self._evaluate_clipped("log_cdf", ops.floor(y), -np.inf, 0)

    def _cdf(self, y: Tensor) -> Tensor:
        return self._evaluate_clipped("cdf", ops.floor(y), 0, 1)

    def _log_survival_function(self, y: Tensor) -> Tensor:
        return self._evaluate_clipped("log_survival_function", ops.ceil(y), 0, -np.inf)

    def _survival_function(self, y: Tensor) -> Tensor:
        return self._evaluate_clipped("survival_function", ops.ceil(y), 1, 0)

    def _log_prob(self, y: Tensor) -> Tensor:
        # The difference is taken in whichever tail has the smaller, and so more precise, values.
        log_cdf, log_survival = self._log_cdf(y), self._log_survival_function(y)
        is_upper_tail = log_survival < log_cdf
        larger = choose(is_upper_tail, self._log_survival_function(y - 1), log_cdf)
        smaller = choose(is_upper_tail, log_survival, self._log_cdf(y - 1))
        return larger + ops.log(-ops.expm1(smaller - larger))


class MultivariateNormalDiagPlusLowRank(_MultivariateNormal):
    """A normal vector whose scale matrix is a diagonal plus `U @ diag(scale_perturb_diag) @ U.T`."""

    def __init__(
        self,
        loc: object = None,
        scale_diag: object = None,
        scale_identity_multiplier: object = None,
        scale_perturb_factor: object = None,
        scale_perturb_diag: object = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagPlusLowRank",
    ) -> None:
        with self._building(locals()):
            affine = Affine(None, scale_identity_multiplier, scale_diag, None, scale_perturb_factor, scale_perturb_diag)
            self._root = (affine.scale or affine._get_operator(_unit_scale(loc).entries)).to_dense()
            self._hold_scale(loc, _Triangular(ops.cholesky(ops.matmul(self._root, self._root, transpose_b=True))))

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        noise = ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed)
        return self.loc + ops.reduce_sum(self._root * noise[..., None, :], -1)
