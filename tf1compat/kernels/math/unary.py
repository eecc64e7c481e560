"""Elementwise functions of one tensor, with TF's derivatives."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.dtypes import DType
from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace, check_condition, convert_mask, lax
from tf1compat.kernels.math._numbers import conj, widened
from tf1compat.kernels.shape_rules import merged_shape, same_shape


def _standard(op_types: str, function: str, slope: Callable[..., Array] | None = None, **traits: Any) -> None:
    """Register a function that NumPy and JAX have under one name."""
    pullback = NO_GRADIENT if slope is None else (slope,)
    kernel(op_types, infer_shape=same_shape, pullback=pullback, **traits)(lambda xp, x: getattr(xp, function)(x))


def _from_output(op_types: str, slope: Callable[..., Array], singular: bool = False) -> Callable[..., Array]:
    """Return the pullback for a slope that follows from the output, and register it as TF's gradient ops."""

    def gradient(xp: Namespace, y: Array, g: Array) -> Array:
        factor = slope(conj(y))
        if singular:
            # Where no gradient arrives, TF passes none on, even through an infinite slope.
            factor = xp.where((g != 0) | xp.isfinite(factor), factor, 0)
        return g * factor

    kernel(op_types, infer_shape=merged_shape)(gradient)
    return lambda xp, g, _x, *, y: gradient(xp, y, g)


_standard("Neg", "negative", lambda xp, g, _x: -g, linear=True)
_standard("Abs", "abs", lambda xp, g, x: g * sign(xp, x))
_standard("Square", "square", lambda xp, g, x: g * (conj(x) * 2))
_standard("Sqrt", "sqrt", _from_output("SqrtGrad", lambda y: 0.5 / y, singular=True))
_standard("Exp", "exp", lambda xp, g, _x, *, y: g * conj(y))
_standard("Expm1", "expm1", lambda xp, g, x: g * xp.exp(conj(x)))
_standard("Log", "log", lambda xp, g, x: g / conj(x))
_standard("Log1p", "log1p", lambda xp, g, x: g / (1 + conj(x)))
_standard("Sin", "sin", lambda xp, g, x: g * xp.cos(conj(x)))
_standard("Cos", "cos", lambda xp, g, x: -g * xp.sin(conj(x)))
_standard("Tan", "tan", lambda xp, g, x: g / xp.square(xp.cos(conj(x))))
_standard("Asin", "arcsin", lambda xp, g, x: g / xp.sqrt(1 - conj(x * x)))
_standard("Acos", "arccos", lambda xp, g, x: -g / xp.sqrt(1 - conj(x * x)))
_standard("Atan", "arctan", lambda xp, g, x: g / (1 + conj(x * x)))
_standard("Sinh", "sinh", lambda xp, g, x: g * xp.cosh(conj(x)))
_standard("Cosh", "cosh", lambda xp, g, x: g * xp.sinh(conj(x)))
_standard("Tanh", "tanh", _from_output("TanhGrad", lambda y: 1 - y * y))
_standard("Asinh", "arcsinh", lambda xp, g, _x, *, y: g / xp.cosh(conj(y)))
_standard("Acosh", "arccosh", lambda xp, g, _x, *, y: g / xp.sinh(conj(y)))
_standard("Atanh", "arctanh", lambda xp, g, x: g / (1 - conj(x * x)))
_standard("Conj", "conj", lambda xp, g, _x: conj(g), linear=True)
_standard("Floor", "floor")
_standard("Ceil", "ceil")
_standard("Round Rint", "round")
_standard("IsNan", "isnan")
_standard("IsInf", "isinf")
_standard("IsFinite", "isfinite")
_standard("LogicalNot", "logical_not")
_standard("Invert", "invert")


def sign(xp: Namespace, x: Array) -> Array:
    # TF's sign of NaN is 0.
    return xp.sign(x) if x.dtype.kind == "c" else (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype)


kernel("Sign", infer_shape=same_shape, pullback=(lambda xp, g, _x: xp.zeros_like(g),))(sign)


@kernel("PopulationCount", infer_shape=same_shape, pullback=NO_GRADIENT)
def population_count(xp: Namespace, x: Array) -> Array:
    return xp.bitwise_count(x.astype(f"uint{8 * x.dtype.itemsize}"))


@kernel(
    "Reciprocal Inv",
    infer_shape=same_shape,
    pullback=(_from_output("ReciprocalGrad InvGrad", lambda y: -y * y, singular=True),),
)
def reciprocal(xp: Namespace, x: Array) -> Array:
    return 1 / x


@kernel(
    "Rsqrt", infer_shape=same_shape, pullback=(_from_output("RsqrtGrad", lambda y: -0.5 * y * y * y, singular=True),)
)
def rsqrt(xp: Namespace, x: Array) -> Array:
    return 1 / np.sqrt(x) if xp is np else lax.rsqrt(x)


@kernel("Sigmoid", infer_shape=same_shape, pullback=(_from_output("SigmoidGrad", lambda y: y * (1 - y)),))
def sigmoid(xp: Namespace, x: Array) -> Array:
    return 1 / (1 + np.exp(-widened(x))) if xp is np else lax.logistic(x)


def _converted(xp: Namespace, x: Array, dtype: np.dtype) -> Array:
    if x.dtype.kind == "c" and dtype.kind != "c":
        x = x.real
    if x.dtype.kind == "b" and dtype.kind not in "iub":
        return convert_mask(xp, x, dtype)
    if dtype.kind not in "iu" or x.dtype.kind in "iub":
        return x.astype(dtype)
    # TF inherits x86's conversion: narrow types wrap, and what int32 or int64 cannot hold becomes their minimum.
    if dtype == np.uint64:
        return x.astype(dtype)
    wide: np.dtype = np.dtype(np.int32 if dtype.itemsize < 4 or dtype == np.int32 else np.int64)
    lowest = np.iinfo(wide).min
    x = widened(x)
    return xp.where(xp.abs(x) < -float(lowest), x.astype(wide), wide.type(lowest)).astype(dtype)


@kernel(
    "Cast", infer_shape=same_shape, linear=True, pullback=(lambda xp, g, _x, *, SrcT: _converted(xp, g, SrcT.numpy),)
)
def cast(xp: Namespace, x: Array, *, DstT: DType) -> Array:
    if x.dtype.hasobject != DstT.numpy.hasobject:
        source = "string" if x.dtype.hasobject else x.dtype.name
        message = f"Cast {source} to {DstT.name} is not supported: use tf.string_to_number or tf.as_string."
        raise errors.UnimplementedError(None, None, message)
    return _converted(xp, x, DstT.numpy)


def _complex_type(x: Array) -> np.dtype:
    return np.result_type(x.dtype, np.complex64)


@kernel("Real", infer_shape=same_shape, linear=True, pullback=(lambda xp, g, _x: g.astype(_complex_type(g)),))
def real(xp: Namespace, x: Array) -> Array:
    return x.real


@kernel("Imag", infer_shape=same_shape, linear=True, pullback=(lambda xp, g, _x: g * 1j,))
def imag(xp: Namespace, x: Array) -> Array:
    return x.imag


@kernel("Angle", infer_shape=same_shape, pullback=(lambda xp, g, x: g * 1j / conj(x),))
def angle(xp: Namespace, x: Array) -> Array:
    return xp.angle(x)


@kernel("ComplexAbs", infer_shape=same_shape, pullback=(lambda xp, g, x, *, y: g * x / xp.where(y == 0, 1, y),))
def complex_abs(xp: Namespace, x: Array) -> Array:
    return xp.abs(x)


def _require_finite(xp: Namespace, x: Array, message: str) -> Array:
    def describe(nan: Array, inf: Array) -> str:
        found = " and ".join(name for name, present in (("Inf", inf), ("NaN", nan)) if present)
        return f"{message} : Tensor had {found} values"

    nan, inf = xp.isnan(x).any(), xp.isinf(x).any()
    check_condition(~(nan | inf), describe, nan, inf)
    return x


def _checked_gradient(xp: Namespace, g: Array, _x: Array, *, message: str) -> Array:
    return _require_finite(xp, g, f"The gradient is not finite. {message}")


@kernel("CheckNumerics", infer_shape=same_shape, pullback=(_checked_gradient,))
def check_numerics(xp: Namespace, x: Array, *, message: str) -> Array:
    return _require_finite(xp, x, message)
