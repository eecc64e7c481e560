"""Elementwise functions of one tensor."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.raw_ops import raw


def is_sparse(x: Any) -> bool:
    """Tell whether `x` is a SparseTensor, without loading that class for the common dense case."""
    return isinstance(x, Composite) and isinstance(x, ops.SparseTensor)


def zero_preserving(op_type: str, x: Any, name: str | None) -> Any:
    """Apply an op that maps 0 to 0, and so needs only the stored values of a SparseTensor."""
    if not is_sparse(x):
        return getattr(raw, op_type)(x, name=name)
    return ops.SparseTensor(x.indices, getattr(raw, op_type)(x.values, name=name), x.dense_shape)


@dispatch_composites
def abs(x: Any, name: str | None = None) -> Any:
    """Return the magnitude of each element; that of a complex number is real."""
    if is_sparse(x):
        return ops.SparseTensor(x.indices, abs(x.values, name), x.dense_shape)
    with name_scope(name, "Abs", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        if x.dtype.is_complex:
            return raw.ComplexAbs(x, Tout=x.dtype.real_dtype, name=scope)
        return raw.Abs(x, name=scope)


@dispatch_composites
def round(x: Any, name: str | None = None) -> Tensor:
    """Round each element to the nearest whole number, halves to even."""
    x = convert_to_tensor(x, name="x")
    return x if x.dtype.is_integer else raw.Round(x, name=name)


@dispatch_composites
def log_sigmoid(x: Any, name: str | None = None) -> Tensor:
    """Return `log(sigmoid(x))`, accurately for very negative `x`."""
    with name_scope(name, "LogSigmoid", [x]) as scope:
        return raw.Neg(raw.Softplus(-convert_to_tensor(x, name="x")), name=scope)


def reciprocal_no_nan(x: Any, name: str | None = None) -> Tensor:
    """Return `1 / x`, and 0 where `x` is 0."""
    with name_scope(name, "reciprocal_no_nan", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        return raw.DivNoNan(constant(1, x.dtype, name="one"), x, name=scope)


@dispatch_composites
def negative(x: Any, name: str | None = None) -> Tensor:
    """Return `-x`."""
    return zero_preserving("Neg", x, name)


@dispatch_composites
def sign(x: Any, name: str | None = None) -> Tensor:
    """Return -1, 0 or 1 by the sign of each element."""
    return zero_preserving("Sign", x, name)


@dispatch_composites
def square(x: Any, name: str | None = None) -> Tensor:
    """Return `x * x`."""
    return zero_preserving("Square", x, name)


@dispatch_composites
def sqrt(x: Any, name: str | None = None) -> Tensor:
    """Return the square root of each element."""
    return zero_preserving("Sqrt", x, name)


def tanh(x: Any, name: str | None = None) -> Tensor:
    """Return the hyperbolic tangent of each element."""
    return zero_preserving("Tanh", x, name)


def exp(x: Any, name: str | None = None) -> Tensor:
    """Return e raised to each element."""
    return raw.Exp(x, name=name)


def expm1(x: Any, name: str | None = None) -> Tensor:
    """Return `exp(x) - 1`, accurately near zero."""
    return raw.Expm1(x, name=name)


def log(x: Any, name: str | None = None) -> Tensor:
    """Return the natural logarithm of each element."""
    return raw.Log(x, name=name)


def log1p(x: Any, name: str | None = None) -> Tensor:
    """Return `log(1 + x)`, accurately near zero."""
    return raw.Log1p(x, name=name)


def rsqrt(x: Any, name: str | None = None) -> Tensor:
    """Return `1 / sqrt(x)`."""
    return raw.Rsqrt(x, name=name)


def reciprocal(x: Any, name: str | None = None) -> Tensor:
    """Return `1 / x`."""
    return raw.Reciprocal(x, name=name)


def sigmoid(x: Any, name: str | None = None) -> Tensor:
    """Return `1 / (1 + exp(-x))`."""
    return raw.Sigmoid(x, name=name)


def sin(x: Any, name: str | None = None) -> Tensor:
    """Return the sine of each element."""
    return raw.Sin(x, name=name)


def cos(x: Any, name: str | None = None) -> Tensor:
    """Return the cosine of each element."""
    return raw.Cos(x, name=name)


def tan(x: Any, name: str | None = None) -> Tensor:
    """Return the tangent of each element."""
    return raw.Tan(x, name=name)


def asin(x: Any, name: str | None = None) -> Tensor:
    """Return the inverse sine of each element."""
    return raw.Asin(x, name=name)


def acos(x: Any, name: str | None = None) -> Tensor:
    """Return the inverse cosine of each element."""
    return raw.Acos(x, name=name)


def atan(x: Any, name: str | None = None) -> Tensor:
    """Return the inverse tangent of each element."""
    return raw.Atan(x, name=name)


def sinh(x: Any, name: str | None = None) -> Tensor:
    """Return the hyperbolic sine of each element."""
    return raw.Sinh(x, name=name)


def cosh(x: Any, name: str | None = None) -> Tensor:
    """Return the hyperbolic cosine of each element."""
    return raw.Cosh(x, name=name)


def asinh(x: Any, name: str | None = None) -> Tensor:
    """Return the inverse hyperbolic sine of each element."""
    return raw.Asinh(x, name=name)


def acosh(x: Any, name: str | None = None) -> Tensor:
    """Return the inverse hyperbolic cosine of each element."""
    return raw.Acosh(x, name=name)


def atanh(x: Any, name: str | None = None) -> Tensor:
    """Return the inverse hyperbolic tangent of each element."""
    return raw.Atanh(x, name=name)


def floor(x: Any, name: str | None = None) -> Tensor:
    """Round each element down."""
    return raw.Floor(x, name=name)


def ceil(x: Any, name: str | None = None) -> Tensor:
    """Round each element up."""
    return raw.Ceil(x, name=name)


def rint(x: Any, name: str | None = None) -> Tensor:
    """Round each element to the nearest whole number, halves to even."""
    return raw.Rint(x, name=name)


def is_nan(x: Any, name: str | None = None) -> Tensor:
    """Tell which elements are NaN."""
    return raw.IsNan(x, name=name)


def is_inf(x: Any, name: str | None = None) -> Tensor:
    """Tell which elements are infinite."""
    return raw.IsInf(x, name=name)


def is_finite(x: Any, name: str | None = None) -> Tensor:
    """Tell which elements are neither infinite nor NaN."""
    return raw.IsFinite(x, name=name)


def logical_not(x: Any, name: str | None = None) -> Tensor:
    """Negate each truth value."""
    return raw.LogicalNot(x, name=name)


def invert(x: Any, name: str | None = None) -> Tensor:
    """Flip every bit of each integer."""
    return raw.Invert(x, name=name)
