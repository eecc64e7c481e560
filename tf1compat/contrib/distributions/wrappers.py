"""Distributions that rearrange or iterate another."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.contrib.distributions.compound import _Derived
from tf1compat.distributions.base import Distribution
from tf1compat.distributions.family import salted
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


class BatchReshape(_Derived):
    """The same distributions in a batch of another shape, which may have one -1."""

    def __init__(
        self,
        distribution: Distribution,
        batch_shape: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str | None = None,
    ) -> None:
        self._derive(distribution, locals())
        self.distribution = distribution
        self._layout = ops.reshape(ops.zeros(distribution.batch_shape_tensor(), dtypes.bool), batch_shape)

    def _batch_shape(self) -> TensorShape:
        return self._layout.shape

    def _batch_shape_tensor(self) -> Tensor:
        return ops.shape(self._layout)

    def _reshape_result(self, result: Tensor, *trailing_shapes: Tensor, sample_shape: Any = ()) -> Tensor:
        leading = ops.to_int32(sample_shape)
        return ops.reshape(result, ops.concat([leading, self.batch_shape_tensor(), *trailing_shapes], 0))

    def _evaluate(self, function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
        """Apply a method of the inner distribution to `x`, which must have the whole batch shape."""
        event = self.event_shape_tensor()
        sample_shape = ops.shape(x)[: ops.rank(x) - ops.rank(self._layout) - ops.size(event)]
        inner = ops.reshape(x, ops.concat([sample_shape, self._inner.batch_shape_tensor(), event], 0))
        return self._reshape_result(function(inner), sample_shape=sample_shape)

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        return self._reshape_result(self._inner.sample(n, seed), self.event_shape_tensor(), sample_shape=[n])

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._evaluate(self._inner.log_prob, x)

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self._evaluate(self._inner.log_cdf, x)

    def _entropy(self) -> Tensor:
        return self._reshape_result(self._inner.entropy())

    def _mean(self) -> Tensor:
        return self._reshape_result(self._inner.mean(), self.event_shape_tensor())

    def _mode(self) -> Tensor:
        return self._reshape_result(self._inner.mode(), self.event_shape_tensor())

    def _variance(self) -> Tensor:
        return self._reshape_result(self._inner.variance(), self.event_shape_tensor())

    def _covariance(self) -> Tensor:
        return self._reshape_result(self._inner.covariance(), self.event_shape_tensor(), self.event_shape_tensor())


class Autoregressive(_Derived):
    """The fixed point of `x ~ distribution_fn(x)`, in which each element depends only on those before it."""

    def __init__(
        self,
        distribution_fn: Callable[..., Distribution],
        sample0: object = None,
        num_steps: int | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Autoregressive",
    ) -> None:
        self._derive(distribution_fn() if sample0 is None else distribution_fn(sample0), locals())
        self.distribution_fn, self.sample0, self.distribution0 = distribution_fn, sample0, self._inner
        self.num_steps: Any = self.event_shape.num_elements() if num_steps is None else num_steps
        if not self.num_steps or self.num_steps < 1:
            raise ValueError(f"num_steps must be at least 1, and is required for an unknown event size: {num_steps}.")

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        # Every pass uses the same noise, so the elements that are final stay so.
        seed = salted(np.random.randint(2**32 - 1), "autoregressive") if seed is None else seed
        samples = self._inner.sample(n, seed)
        for _ in range(self.num_steps):
            samples = self.distribution_fn(samples).sample(seed=seed)
        return samples

    def _log_prob(self, x: Tensor) -> Tensor:
        return self.distribution_fn(x).log_prob(x)
