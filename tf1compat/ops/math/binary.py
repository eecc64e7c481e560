"""Elementwise functions of two or more tensors. All of them broadcast, except the sums of lists."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.core.constants import convert_n_to_tensor_or_indexed_slices, convert_to_tensor
from tf1compat.ops.raw_ops import raw


def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x + y`."""
    return raw.Add(x, y, name=name)


def subtract(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x - y`."""
    return raw.Sub(x, y, name=name)


def multiply(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x * y`."""
    return raw.Mul(x, y, name=name)


def pow(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x` raised to `y`."""
    return raw.Pow(x, y, name=name)


def realdiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y` for floating-point or complex numbers."""
    return raw.RealDiv(x, y, name=name)


def floor_div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y`, rounded down."""
    return raw.FloorDiv(x, y, name=name)


def truncatediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y` for integers, rounded towards zero."""
    return raw.TruncateDiv(x, y, name=name)


def floormod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the remainder of `x / y`, with the sign of `y`."""
    return raw.FloorMod(x, y, name=name)


def truncatemod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the remainder of `x / y`, with the sign of `x`."""
    return raw.TruncateMod(x, y, name=name)


def maximum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the larger of each pair."""
    return raw.Maximum(x, y, name=name)


def minimum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the smaller of each pair."""
    return raw.Minimum(x, y, name=name)


def squared_difference(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `(x - y) ** 2`."""
    return raw.SquaredDifference(x, y, name=name)


def xlogy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x * log(y)`, and 0 where `x` is 0."""
    return raw.Xlogy(x, y, name=name)


def xdivy(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y`, and 0 where `x` is 0."""
    return raw.Xdivy(x, y, name=name)


def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    """Return the angle of each point `(x, y)`, in radians."""
    return raw.Atan2(y, x, name=name)


def nextafter(x1: Any, x2: Any, name: str | None = None) -> Tensor:
    """Return the next float after `x1`, going towards `x2`."""
    return raw.NextAfter(x1, x2, name=name)


def equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where `x == y`."""
    return raw.Equal(x, y, name=name)


def not_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where `x != y`."""
    return raw.NotEqual(x, y, name=name)


def less(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where `x < y`."""
    return raw.Less(x, y, name=name)


def less_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where `x <= y`."""
    return raw.LessEqual(x, y, name=name)


def greater(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where `x > y`."""
    return raw.Greater(x, y, name=name)


def greater_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where `x >= y`."""
    return raw.GreaterEqual(x, y, name=name)


def logical_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where both are true."""
    return raw.LogicalAnd(x, y, name=name)


def logical_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Tell where either is true."""
    return raw.LogicalOr(x, y, name=name)


def bitwise_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the bits set in both."""
    return raw.BitwiseAnd(x, y, name=name)


def bitwise_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the bits set in either."""
    return raw.BitwiseOr(x, y, name=name)


def bitwise_xor(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return the bits set in exactly one."""
    return raw.BitwiseXor(x, y, name=name)


def left_shift(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Shift the bits of `x` left by `y` places."""
    return raw.LeftShift(x, y, name=name)


def right_shift(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Shift the bits of `x` right by `y` places, keeping the sign."""
    return raw.RightShift(x, y, name=name)


@dispatch_composites
def logical_xor(x: Any, y: Any, name: str | None = "LogicalXor") -> Tensor:
    """Tell where exactly one is true."""
    return logical_and(logical_or(x, y), raw.LogicalNot(logical_and(x, y)), name=name)


def _operands(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    x = convert_to_tensor(x, name="x")
    return x, convert_to_tensor(y, x.dtype, name="y")


@dispatch_composites
def truediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y` as Python 3 does: integers are first made floats."""
    with name_scope(name, "truediv", [x, y]) as scope:
        x, y = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
        if x.dtype.base_dtype is not y.dtype.base_dtype:
            raise TypeError(f"x and y must have the same dtype, got {x.dtype!r} != {y.dtype!r}")
        if x.dtype.is_integer:
            dtype = quotient_type(x.dtype)
            x, y = ops.cast(x, dtype), ops.cast(y, dtype)
        return raw.RealDiv(x, y, name=scope)


def quotient_type(dtype: dtypes.DType) -> dtypes.DType:
    """Return the type that true division gives."""
    if not dtype.is_integer:
        return dtype.base_dtype
    return dtypes.float32 if dtype.size <= 2 else dtypes.float64


@dispatch_composites
def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y`. Without a name this is Python's operator, so plain numbers give a plain number."""
    return x / y if name is None else truediv(x, y, name)


@dispatch_composites
def div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y` as Python 2 does: integers are rounded down."""
    with name_scope(name, "div", [x, y]) as scope:
        x, y = _operands(x, y)
        return (realdiv if x.dtype.is_floating or x.dtype.is_complex else floor_div)(x, y, scope)


@dispatch_composites
def floordiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x // y`."""
    with name_scope(name, "floordiv", [x, y]) as scope:
        return raw.FloorDiv(x, y, name=scope)


@dispatch_composites
def div_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x / y`, and 0 where `y` is 0."""
    with name_scope(name, "div_no_nan", [x, y]) as scope:
        return raw.DivNoNan(*_operands(x, y), name=scope)


def multiply_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Return `x * y`, and 0 where `y` is 0 even if `x` is not finite."""
    with name_scope(name, "multiply_no_nan", [x, y]) as scope:
        return raw.MulNoNan(*_operands(x, y), name=scope)


def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Any:
    """Multiply a tensor or IndexedSlices by one number."""
    scalar = convert_to_tensor(scalar, x.dtype, name="scalar")
    if scalar.static_shape != ():
        raise ValueError(f"scalar_mul needs a scalar, but got shape {scalar.shape}")
    if isinstance(x, IndexedSlices):
        return IndexedSlices(multiply(scalar, x.values, name), x.indices, x.dense_shape)
    return multiply(scalar, x, name)


def _terms(inputs: Any) -> list[Any]:
    if not isinstance(inputs, list | tuple) or not inputs:
        raise ValueError("inputs must be a list of one or more tensors with the same dtype and shape")
    return convert_n_to_tensor_or_indexed_slices(inputs)


@dispatch_composites
def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """Add a list of tensors or IndexedSlices of one shape."""
    terms = _terms(inputs)
    if any(term is None for term in terms):
        raise ValueError("inputs must be tensors, but one is None")
    if len(terms) > 1:
        return raw.AddN(terms, name=name)
    only = convert_to_tensor(terms[0])
    return ops.identity(only, name=name) if name else only


def accumulate_n(inputs: Any, shape: Any = None, tensor_dtype: Any = None, name: str | None = None) -> Tensor:
    """Add a list of tensors of one shape."""
    terms, merged = _terms(inputs), TensorShape(shape)
    for term in terms:
        if not isinstance(term, Tensor) or term.dtype.base_dtype is not terms[0].dtype.base_dtype:
            raise ValueError("inputs must be tensors of one dtype")
        merged = merged.merge_with(term.shape)
    if tensor_dtype is not None and terms[0].dtype != tensor_dtype:
        raise TypeError(f"tensor_dtype is {tensor_dtype}, but the inputs are {terms[0].dtype}")
    return raw.AccumulateNV2(terms, shape=merged, name=name) if len(terms) > 1 else add_n(terms, name)


def polyval(coeffs: Any, x: Any, name: str | None = None) -> Tensor:
    """Evaluate a polynomial, given its coefficients from the highest power down."""
    with name_scope(name, "polyval", [*coeffs, x]) as scope:
        x = convert_to_tensor(x, name="x")
        if len(coeffs) == 0:
            return ops.zeros_like(x, name=scope)
        total, *lower = (convert_to_tensor(c, name=f"coeff_{i}") for i, c in enumerate(coeffs))
        for coefficient in lower:
            total = coefficient + total * x
        return total
