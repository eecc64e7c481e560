"""Gamma, error, zeta and Bessel functions."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.math.unary import zero_preserving
from tf1compat.ops.raw_ops import raw


def erfc(x: Any, name: str | None = None) -> Tensor:
    """Return `1 - erf(x)`, accurately for large `x`."""
    return raw.Erfc(x, name=name)


def lgamma(x: Any, name: str | None = None) -> Tensor:
    """Return the logarithm of the gamma function's magnitude."""
    return raw.Lgamma(x, name=name)


def digamma(x: Any, name: str | None = None) -> Tensor:
    """Return the derivative of `lgamma`."""
    return raw.Digamma(x, name=name)


def polygamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """Return the `a`-th derivative of `digamma` at `x`."""
    return raw.Polygamma(a, x, name=name)


def igamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """Return the lower regularised incomplete gamma function."""
    return raw.Igamma(a, x, name=name)


def igammac(a: Any, x: Any, name: str | None = None) -> Tensor:
    """Return the upper regularised incomplete gamma function."""
    return raw.Igammac(a, x, name=name)


def zeta(x: Any, q: Any, name: str | None = None) -> Tensor:
    """Return the Hurwitz zeta function."""
    return raw.Zeta(x, q, name=name)


def betainc(a: Any, b: Any, x: Any, name: str | None = None) -> Tensor:
    """Return the regularised incomplete beta function."""
    return raw.Betainc(a, b, x, name=name)


def bessel_i0e(x: Any, name: str | None = None) -> Tensor:
    """Return `exp(-abs(x)) * bessel_i0(x)`."""
    return raw.BesselI0e(x, name=name)


def bessel_i1e(x: Any, name: str | None = None) -> Tensor:
    """Return `exp(-abs(x)) * bessel_i1(x)`."""
    return zero_preserving("BesselI1e", x, name)


def bessel_i0(x: Any, name: str | None = None) -> Tensor:
    """Return the modified Bessel function of order 0."""
    with name_scope(name, "bessel_i0", [x]):
        return ops.exp(ops.abs(x)) * bessel_i0e(x)


def bessel_i1(x: Any, name: str | None = None) -> Tensor:
    """Return the modified Bessel function of order 1."""
    with name_scope(name, "bessel_i1", [x]):
        return ops.exp(ops.abs(x)) * bessel_i1e(x)


def erf(x: Any, name: str | None = None) -> Tensor:
    """Return the error function of each element."""
    return zero_preserving("Erf", x, name)


def lbeta(x: Any, name: str | None = None) -> Tensor:
    """Return the logarithm of the beta function of each vector along the last axis."""
    with name_scope(name, "lbeta", [x]):
        x = convert_to_tensor(x, name="x")
        return ops.reduce_sum(lgamma(x), [-1]) - lgamma(ops.reduce_sum(x, [-1]))
