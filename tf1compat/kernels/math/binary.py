"""Elementwise functions of two or more tensors, with TF's derivatives."""

import functools
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, check_condition, is_concrete, lax
from tf1compat.kernels.math._numbers import conj, is_integer, quotient, truncated_quotient
from tf1compat.kernels.shape_rules import broadcast, broadcast_shape, merged_shape


def _standard(op_types: str, function: str, pullback: Any = NO_GRADIENT, **traits: Any) -> None:
    """Register a function that NumPy and JAX have under one name."""
    register = kernel(op_types, infer_shape=broadcast_shape, pullback=pullback, **traits)
    register(lambda xp, a, b: getattr(xp, function)(a, b))


def _unchanged(xp: Namespace, g: Array, _a: Array, _b: Array) -> Array:
    return g


def _selection(op_type: str, function: str, first_wins: str) -> None:
    def select(xp: Namespace, a: Array, b: Array) -> Array:
        # TF returns the first operand if either is NaN, so `maximum(0.0, x)` hides one and `maximum(x, 0.0)` does not.
        if is_integer(b) or (is_concrete(b) and not np.isnan(b).any()):
            return getattr(xp, function)(a, b)
        return xp.where(xp.isnan(b), a, getattr(xp, function)(a, b))

    # TF sends the whole gradient to the first operand on a tie.
    slopes = (
        lambda xp, g, a, b: xp.where(getattr(xp, first_wins)(a, b), g, 0),
        lambda xp, g, a, b: xp.where(getattr(xp, first_wins)(a, b), 0, g),
    )
    kernel(op_type, infer_shape=broadcast_shape, pullback=slopes)(select)


_selection("Maximum", "maximum", "greater_equal")
_selection("Minimum", "minimum", "less_equal")
_standard("Mul", "multiply", (lambda xp, g, _a, b: g * conj(b), lambda xp, g, a, _b: g * conj(a)))
_standard(
    "Atan2",
    "arctan2",
    (lambda xp, g, a, b: b * (g / (a * a + b * b)), lambda xp, g, a, b: -a * (g / (a * a + b * b))),
)
_standard("NextAfter", "nextafter", (_unchanged, lambda xp, g, _a, _b: xp.zeros_like(g)))
_standard("Less", "less")
_standard("LessEqual", "less_equal")
_standard("Greater", "greater")
_standard("GreaterEqual", "greater_equal")
_standard("LogicalAnd", "logical_and")
_standard("LogicalOr", "logical_or")
_standard("BitwiseAnd", "bitwise_and")
_standard("BitwiseOr", "bitwise_or")
_standard("BitwiseXor", "bitwise_xor")


def _term(xp: Namespace, x: Array, other: Array) -> Array:
    """XLA would gather the constants of `1 - p + 1e-10` and lose the small one, so hide them. NaN gives NaN anyway."""
    hidden = is_concrete(x) and x.dtype.kind == "f" and not is_concrete(other)
    return xp.where(other != other, other, x) if hidden else x


@kernel("Add AddV2", infer_shape=broadcast_shape, linear=True, pullback=(_unchanged, _unchanged))
def add(xp: Namespace, a: Array, b: Array) -> Array:
    return np.add(a, b) if xp is np else xp.add(_term(xp, a, b), _term(xp, b, a))


@kernel("Sub", infer_shape=broadcast_shape, linear=True, pullback=(_unchanged, lambda xp, g, _a, _b: -g))
def subtract(xp: Namespace, a: Array, b: Array) -> Array:
    return a - b if xp is np else xp.subtract(_term(xp, a, b), _term(xp, b, a))


def _comparable(a: Shape, b: Shape) -> bool:
    try:
        broadcast(a, b)
    except ValueError:
        return False
    return True


def _equality_shape(node: Node) -> Shape:
    if node.attrs.get("incompatible_shape_error", True):
        return broadcast_shape(node)
    if not _comparable(*node.shapes):
        return ()
    return None if any(shape is None or None in shape for shape in node.shapes) else broadcast_shape(node)


@kernel("Equal", infer_shape=_equality_shape, pullback=NO_GRADIENT)
def equal(xp: Namespace, a: Array, b: Array, *, incompatible_shape_error: bool = True) -> Array:
    return xp.equal(a, b) if incompatible_shape_error or _comparable(a.shape, b.shape) else np.False_


@kernel("NotEqual", infer_shape=_equality_shape, pullback=NO_GRADIENT)
def not_equal(xp: Namespace, a: Array, b: Array, *, incompatible_shape_error: bool = True) -> Array:
    return xp.not_equal(a, b) if incompatible_shape_error or _comparable(a.shape, b.shape) else np.True_


@kernel("ApproximateEqual", infer_shape=merged_shape, pullback=NO_GRADIENT)
def approximate_equal(xp: Namespace, a: Array, b: Array, *, tolerance: float) -> Array:
    return xp.abs(a - b) <= tolerance


@kernel("LeftShift", infer_shape=broadcast_shape, pullback=NO_GRADIENT)
def left_shift(xp: Namespace, a: Array, b: Array) -> Array:
    return xp.left_shift(a, xp.clip(b, 0, 8 * b.dtype.itemsize - 1))


@kernel("RightShift", infer_shape=broadcast_shape, pullback=NO_GRADIENT)
def right_shift(xp: Namespace, a: Array, b: Array) -> Array:
    return xp.right_shift(a, xp.clip(b, 0, 8 * b.dtype.itemsize - 1))


def _require_divisor(a: Array, b: Array) -> None:
    if is_integer(b) and a.size:
        check_condition(b != 0, "Integer division by zero")


@kernel(
    "RealDiv Div TruncateDiv",
    infer_shape=broadcast_shape,
    pullback=(lambda xp, g, _a, b: g / conj(b), lambda xp, g, _a, b, *, y: -g * conj(y) / conj(b)),
)
def divide(xp: Namespace, a: Array, b: Array) -> Array:
    _require_divisor(a, b)
    return truncated_quotient(xp, a, b) if is_integer(a) else quotient(xp, a, b)


@kernel("FloorDiv", infer_shape=broadcast_shape, pullback=NO_GRADIENT)
def floor_divide(xp: Namespace, a: Array, b: Array) -> Array:
    _require_divisor(a, b)
    # Python's 1 // 0.1 is 9; TF rounds the quotient first, and gives 10.
    return a // b if is_integer(a) else xp.floor(quotient(xp, a, b))


@kernel(
    "FloorMod",
    infer_shape=broadcast_shape,
    pullback=(_unchanged, lambda xp, g, a, b: -g * xp.floor(quotient(xp, a, b))),
)
def floor_mod(xp: Namespace, a: Array, b: Array) -> Array:
    _require_divisor(a, b)
    return xp.mod(a, b)


@kernel("Mod TruncateMod", infer_shape=broadcast_shape)
def truncate_mod(xp: Namespace, a: Array, b: Array) -> Array:
    _require_divisor(a, b)
    return xp.fmod(a, b)


def _safe_quotient(xp: Namespace, a: Array, b: Array, zero: Array) -> Array:
    """Return `a / b`, but 0 where `zero` holds; higher derivatives stay finite there too."""
    return xp.where(zero, 0, quotient(xp, a, xp.where(zero, 1, b)))


def divide_no_nan(xp: Namespace, a: Array, b: Array) -> Array:
    return _safe_quotient(xp, a, b, b == 0)


kernel(
    "DivNoNan",
    infer_shape=broadcast_shape,
    pullback=(
        lambda xp, g, _a, b: divide_no_nan(xp, g, conj(b)),
        lambda xp, g, a, b: g * conj(divide_no_nan(xp, divide_no_nan(xp, -a, b), b)),
    ),
)(divide_no_nan)


def multiply_no_nan(xp: Namespace, a: Array, b: Array) -> Array:
    return xp.where(b == 0, 0, a * b)


kernel(
    "MulNoNan",
    infer_shape=broadcast_shape,
    pullback=(lambda xp, g, _a, b: multiply_no_nan(xp, g, b), lambda xp, g, a, _b: multiply_no_nan(xp, a, g)),
)(multiply_no_nan)


def xdivy(xp: Namespace, a: Array, b: Array) -> Array:
    return _safe_quotient(xp, a, b, a == 0)


kernel(
    "Xdivy",
    infer_shape=broadcast_shape,
    pullback=(
        lambda xp, g, a, b: g * _safe_quotient(xp, b.dtype.type(1), b, a == 0),
        lambda xp, g, a, b: g * xdivy(xp, -a, b * b),
    ),
)(xdivy)


@kernel(
    "Xlogy",
    infer_shape=broadcast_shape,
    pullback=(
        lambda xp, g, a, b: g * xp.log(xp.where(a == 0, 1, b)),
        lambda xp, g, a, b: g * xdivy(xp, a, b),
    ),
)
def xlogy(xp: Namespace, a: Array, b: Array) -> Array:
    return a * xp.log(xp.where(a == 0, 1, b))


_LARGEST_MULTIPLIED_POWER = 4
_SQUARE_ROOT_EXPONENT = 0.5


def _exponent_slope(xp: Namespace, g: Array, a: Array, _b: Array, *, y: Array) -> Array:
    has_logarithm = a != 0 if a.dtype.kind == "c" else a > 0
    return g * conj(y) * xp.log(xp.where(has_logarithm, conj(a), 1))


def power(xp: Namespace, a: Array, b: Array) -> Array:
    if is_integer(b):
        check_condition(b >= 0, "Integers to negative integer powers are not allowed")
    if is_concrete(b) and b.ndim == 0 and b in range(1, _LARGEST_MULTIPLIED_POWER + 1):
        # Squares and cubes are the usual case, and multiplying is many times faster than pow().
        return functools.reduce(xp.multiply, [a] * int(b.real))
    if is_concrete(b) and b.ndim == 0 and b.dtype.kind == "f" and b == _SQUARE_ROOT_EXPONENT:
        # TF rewrites this constant exponent to Sqrt, which differs from pow() at -inf and -0.0.
        return xp.sqrt(a)
    if xp is not np and is_integer(b):
        # JAX reads only the low six bits of an exponent. Integer powers wrap around, so the others matter.
        result = xp.ones_like(a)
        for _ in range(0, 8 * b.dtype.itemsize, 5):
            result, a, b = result * xp.power(a, b % 32), xp.power(a, 32), b // 32
        return result
    return xp.power(a, b)


kernel(
    "Pow",
    infer_shape=broadcast_shape,
    pullback=(lambda xp, g, a, b: g * conj(b * power(xp, a, b - 1)), _exponent_slope),
)(power)


@kernel(
    "SquaredDifference",
    infer_shape=broadcast_shape,
    pullback=(lambda xp, g, a, b: 2 * g * (a - b), lambda xp, g, a, b: 2 * g * (b - a)),
)
def squared_difference(xp: Namespace, a: Array, b: Array) -> Array:
    difference = a - b
    return conj(difference) * difference


@kernel(
    "Complex",
    infer_shape=broadcast_shape,
    linear=True,
    pullback=(lambda xp, g, _a, _b: g.real, lambda xp, g, _a, _b: g.imag),
)
def make_complex(xp: Namespace, a: Array, b: Array) -> Array:
    a, b = xp.broadcast_arrays(a, b)
    if xp is not np:
        return lax.complex(a, b)
    # `a + 1j * b` would turn an infinite imaginary part into a NaN real one.
    result = a.astype(np.result_type(a.dtype, np.complex64))
    result.imag = b
    return result


def _to_every_term(xp: Namespace, g: Array, *terms: Array) -> list[Array]:
    return [g] * len(terms)


@kernel("AddN", infer_shape=merged_shape, linear=True, pullback=_to_every_term)
@kernel(
    "AccumulateNV2",
    infer_shape=lambda node: merge_shapes(merged_shape(node), node.attrs["shape"].static_shape),
    linear=True,
    pullback=_to_every_term,
)
def add_n(xp: Namespace, *terms: Array) -> Array:
    return functools.reduce(xp.add, terms)
