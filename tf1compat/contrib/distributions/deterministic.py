"""Distributions with all their mass at one point."""

from tf1compat import ops
from tf1compat.distributions.base import NOT_REPARAMETERIZED
from tf1compat.distributions.family import Family
from tf1compat.graph.nodes import Tensor


class Deterministic(Family):
    """The constant `loc`. A value within `atol + rtol * |loc|` counts as equal to it."""

    _REPARAMETERIZATION = NOT_REPARAMETERIZED

    def __init__(
        self,
        loc: object,
        atol: object = None,
        rtol: object = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Deterministic",
    ) -> None:
        with self._building(locals()):
            self._hold(loc=loc)
            self.atol, self.rtol = (ops.cast(0 if value is None else value, self.loc.dtype) for value in (atol, rtol))
            self._tolerance = self.atol + self.rtol * abs(self.loc)

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        return ops.broadcast_to(self.loc, self._draws_shape(n))

    def _prob(self, x: Tensor) -> Tensor:
        is_equal = abs(x - self.loc) <= self._tolerance
        return ops.cast(ops.reduce_all(is_equal, -1) if self._EVENT_RANK else is_equal, self.dtype)

    def _cdf(self, x: Tensor) -> Tensor:
        if self._EVENT_RANK:
            raise NotImplementedError
        return ops.cast(x >= self.loc - self._tolerance, self.dtype)

    def _entropy(self) -> Tensor:
        return ops.zeros(self.batch_shape_tensor(), self.dtype)

    def _mean(self) -> Tensor:
        return self.loc

    _mode = _mean

    def _variance(self) -> Tensor:
        return ops.zeros_like(self.loc)


class VectorDeterministic(Deterministic):
    """The constant vector `loc`."""

    _EVENT_RANK = 1
    _PER_EVENT = ("loc",)

    def __init__(
        self,
        loc: object,
        atol: object = None,
        rtol: object = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "VectorDeterministic",
    ) -> None:
        super().__init__(loc, atol, rtol, validate_args, allow_nan_stats, name)
