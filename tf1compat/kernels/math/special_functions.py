"""Gamma, error, zeta and Bessel functions."""

import functools
import math
from typing import Any

import numpy as np

from tf1compat.graph.registry import Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, lax, special
from tf1compat.kernels.math._numbers import widened
from tf1compat.kernels.shape_rules import broadcast_shape, same_shape


def _call(xp: Namespace, function: str, *arguments: Array) -> Array:
    # SciPy has no 16-bit forms, and answers some float32 calls in float64.
    return getattr(special(xp), function)(*map(widened, arguments)).astype(arguments[-1].dtype)


def _standard(op_type: str, function: str, slope: Any) -> None:
    kernel(op_type, infer_shape=same_shape, pullback=(slope,))(lambda xp, x: _call(xp, function, x))


def _i1e_slope(xp: Namespace, g: Array, x: Array, *, y: Array) -> Array:
    away = xp.abs(x) > np.finfo(widened(x).dtype).eps
    safe = xp.where(away, x, 1)
    return g * xp.where(away, _call(xp, "i0e", safe) - y * (xp.sign(safe) + 1 / safe), 0.5)


_ERF_SLOPE_AT_ZERO = 2 / math.sqrt(math.pi)

_standard("Erf", "erf", lambda xp, g, x: g * _ERF_SLOPE_AT_ZERO * xp.exp(-x * x))
_standard("Erfc", "erfc", lambda xp, g, x: g * -_ERF_SLOPE_AT_ZERO * xp.exp(-x * x))
_standard("BesselI0e", "i0e", lambda xp, g, x, *, y: g * (_call(xp, "i1e", x) - xp.sign(x) * y))
_standard("BesselI1e", "i1e", _i1e_slope)


@kernel("Lgamma", infer_shape=same_shape, pullback=(lambda xp, g, x: g * digamma(xp, x),))
def lgamma(xp: Namespace, x: Array) -> Array:
    return xp.where(xp.isinf(x), np.inf, _call(xp, "gammaln", x))


def _is_pole(xp: Namespace, x: Array) -> Array:
    return (x <= 0) & (x == xp.floor(x))


def digamma(xp: Namespace, x: Array) -> Array:
    return xp.where(_is_pole(xp, x), np.inf, _call(xp, "digamma", x))


kernel("Digamma", infer_shape=same_shape, pullback=(lambda xp, g, x: g * polygamma(xp, xp.ones_like(x), x),))(digamma)


def zeta(xp: Namespace, x: Array, q: Array) -> Array:
    value = _call(xp, "zeta", x, q) if xp is np else lax.zeta(*xp.broadcast_arrays(x, q))
    return xp.where(x < 1, np.nan, xp.where((x == 1) | _is_pole(xp, q), np.inf, value))


kernel("Zeta", infer_shape=broadcast_shape, pullback=(None, lambda xp, g, x, q: -x * zeta(xp, x + 1, q) * g))(zeta)


def polygamma(xp: Namespace, n: Array, x: Array) -> Array:
    value = _call(xp, "polygamma", n, x) if xp is np else lax.polygamma(*xp.broadcast_arrays(n, x))
    value = xp.where(_is_pole(xp, x), xp.where((n > 0) & (n % 2 == 0), -np.inf, np.inf), value)
    return xp.where((n >= 0) & (n == xp.floor(n)), value, np.nan)


kernel("Polygamma", infer_shape=broadcast_shape, pullback=(None, lambda xp, g, n, x: g * polygamma(xp, n + 1, x)))(
    polygamma
)


@kernel("Igamma", infer_shape=broadcast_shape)
def igamma(xp: Namespace, a: Array, x: Array) -> Array:
    return xp.where((a <= 0) & (x != 0), np.nan, _call(xp, "gammainc", a, x))


@kernel("Igammac", infer_shape=broadcast_shape)
def igammac(xp: Namespace, a: Array, x: Array) -> Array:
    return _call(xp, "gammaincc", a, x)


@kernel("IgammaGradA", infer_shape=broadcast_shape, jax_only=True)
def igamma_grad_a(xp: Namespace, a: Array, x: Array) -> Array:
    return lax.igamma_grad_a(*xp.broadcast_arrays(a, x))


def _betainc_shape(node: Node) -> Shape:
    """Scalars aside, the inputs have one shape."""
    return functools.reduce(merge_shapes, [shape for shape in node.shapes if shape != ()] or [()])


def _betainc_slope(xp: Namespace, g: Array, a: Array, b: Array, x: Array) -> Array:
    return g * xp.exp((b - 1) * xp.log1p(-x) + (a - 1) * xp.log(x) - _call(xp, "betaln", a, b))


@kernel("Betainc", infer_shape=_betainc_shape, pullback=(None, None, _betainc_slope))
def betainc(xp: Namespace, a: Array, b: Array, x: Array) -> Array:
    return _call(xp, "betainc", a, b, x)
