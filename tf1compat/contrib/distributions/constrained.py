"""Distributions that take unconstrained parameters, such as a network's outputs."""

from tf1compat import nn, ops
from tf1compat.contrib.distributions.scalars import Chi2, InverseGamma
from tf1compat.distributions import Beta, Exponential, Gamma, Laplace, StudentT
from tf1compat.distributions.base import Distribution


def _record_arguments(distribution: Distribution, arguments: dict[str, object]) -> None:
    """Make `parameters` and `copy` use the unconstrained arguments."""
    distribution._parameters = dict(arguments)


class BetaWithSoftplusConcentration(Beta):
    """A Beta with the softplus of both concentrations."""

    def __init__(
        self,
        concentration1: object,
        concentration0: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "BetaWithSoftplusConcentration",
    ) -> None:
        super().__init__(nn.softplus(concentration1), nn.softplus(concentration0), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())


class Chi2WithAbsDf(Chi2):
    """A Chi2 with floor(|df|) degrees of freedom."""

    def __init__(
        self, df: object, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2WithAbsDf"
    ) -> None:
        super().__init__(ops.floor(ops.abs(df)), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())


class ExponentialWithSoftplusRate(Exponential):
    """An Exponential with the softplus of `rate`."""

    def __init__(
        self,
        rate: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "ExponentialWithSoftplusRate",
    ) -> None:
        super().__init__(nn.softplus(rate), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())


class GammaWithSoftplusConcentrationRate(Gamma):
    """A Gamma with the softplus of both parameters."""

    def __init__(
        self,
        concentration: object,
        rate: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "GammaWithSoftplusConcentrationRate",
    ) -> None:
        super().__init__(nn.softplus(concentration), nn.softplus(rate), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())


class InverseGammaWithSoftplusConcentrationRate(InverseGamma):
    """An InverseGamma with the softplus of both parameters."""

    def __init__(
        self,
        concentration: object,
        rate: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGammaWithSoftplusConcentrationRate",
    ) -> None:
        super().__init__(nn.softplus(concentration), nn.softplus(rate), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())


class LaplaceWithSoftplusScale(Laplace):
    """A Laplace with the softplus of `scale`."""

    def __init__(
        self,
        loc: object,
        scale: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "LaplaceWithSoftplusScale",
    ) -> None:
        super().__init__(loc, nn.softplus(scale), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())


class StudentTWithAbsDfSoftplusScale(StudentT):
    """A StudentT with floor(|df|) degrees of freedom and the softplus of `scale`."""

    def __init__(
        self,
        df: object,
        loc: object,
        scale: object,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "StudentTWithAbsDfSoftplusScale",
    ) -> None:
        super().__init__(ops.floor(ops.abs(df)), loc, nn.softplus(scale), validate_args, allow_nan_stats, name)
        _record_arguments(self, locals())
