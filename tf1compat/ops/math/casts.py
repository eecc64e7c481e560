"""Conversions between element types, complex numbers included."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import Composite, IndexedSlices
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.operators import Operators
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


@dispatch_composites
def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """Convert to another element type. Floats lose their fraction, and complex numbers their imaginary part."""
    dtype = dtypes.as_dtype(dtype).base_dtype
    if isinstance(x, Operators) and x.dtype is dtype:  # type: ignore[attr-defined]
        return x
    with name_scope(name, "Cast", [x]) as scope:
        if isinstance(x, IndexedSlices):
            return IndexedSlices(cast(x.values, dtype, scope), x.indices, x.dense_shape)
        if isinstance(x, Composite) and isinstance(x, ops.SparseTensor):
            return ops.SparseTensor(x.indices, cast(x.values, dtype, scope), x.dense_shape)
        x = convert_to_tensor(x, name="x")
        return x if x.dtype.base_dtype is dtype else raw.Cast(x, DstT=dtype, name=scope)


@dispatch_composites
def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Tensor:
    """Convert to another element type, first clamping to that type's range."""
    with name_scope(name, "saturate_cast", [value]) as scope:
        value, dtype = convert_to_tensor(value, name="value"), dtypes.as_dtype(dtype).base_dtype
        if float(value.dtype.min) < float(dtype.min):
            value = ops.maximum(value, convert_to_tensor(dtype.min, value.dtype, "min"))
        if float(value.dtype.max) > float(dtype.max):
            value = ops.minimum(value, convert_to_tensor(dtype.max, value.dtype, "max"))
        return cast(value, dtype, scope)


def to_float(x: Any, name: str | None = "ToFloat") -> Tensor:
    """Convert to float32."""
    return cast(x, dtypes.float32, name)


def to_double(x: Any, name: str | None = "ToDouble") -> Tensor:
    """Convert to float64."""
    return cast(x, dtypes.float64, name)


def to_int32(x: Any, name: str | None = "ToInt32") -> Tensor:
    """Convert to int32."""
    return cast(x, dtypes.int32, name)


def to_int64(x: Any, name: str | None = "ToInt64") -> Tensor:
    """Convert to int64."""
    return cast(x, dtypes.int64, name)


def to_bfloat16(x: Any, name: str | None = "ToBFloat16") -> Tensor:
    """Convert to bfloat16."""
    return cast(x, dtypes.bfloat16, name)


def to_complex64(x: Any, name: str | None = "ToComplex64") -> Tensor:
    """Convert to complex64."""
    return cast(x, dtypes.complex64, name)


def to_complex128(x: Any, name: str | None = "ToComplex128") -> Tensor:
    """Convert to complex128."""
    return cast(x, dtypes.complex128, name)


@dispatch_composites
def complex(real: Any, imag: Any, name: str | None = None) -> Tensor:
    """Make complex numbers from their two parts."""
    real, imag = convert_to_tensor(real, name="real"), convert_to_tensor(imag, name="imag")
    dtype = dtypes.complex128 if real.dtype.base_dtype is dtypes.float64 else dtypes.complex64
    return raw.Complex(real, imag, Tout=dtype, name=name)


@dispatch_composites
def real(input: Any, name: str | None = None) -> Tensor:
    """Return the real part of each element."""
    with name_scope(name, "Real", [input]) as scope:
        x = convert_to_tensor(input, name="input")
        return raw.Real(x, Tout=x.dtype.real_dtype, name=scope) if x.dtype.is_complex else x


@dispatch_composites
def imag(input: Any, name: str | None = None) -> Tensor:
    """Return the imaginary part of each element."""
    with name_scope(name, "Imag", [input]) as scope:
        x = convert_to_tensor(input, name="input")
        return raw.Imag(x, Tout=x.dtype.real_dtype, name=scope) if x.dtype.is_complex else ops.zeros_like(x)


@dispatch_composites
def angle(input: Any, name: str | None = None) -> Tensor:
    """Return each element's angle in the complex plane. As in TF, it is 0 for every real tensor."""
    with name_scope(name, "Angle", [input]) as scope:
        x = convert_to_tensor(input, name="input")
        return raw.Angle(x, Tout=x.dtype.real_dtype, name=scope) if x.dtype.is_complex else ops.zeros_like(x)


@dispatch_composites
def conj(x: Any, name: str | None = None) -> Tensor:
    """Return the complex conjugate of each element."""
    if isinstance(x, Tensor) and (x.dtype.is_floating or x.dtype.is_integer):
        return x
    with name_scope(name, "Conj", [x]) as scope:
        x = convert_to_tensor(x, name="x")
        return x if x.dtype.is_floating or x.dtype.is_integer else raw.Conj(x, name=scope)
