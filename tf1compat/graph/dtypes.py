"""`tf.DType` and the element types."""

import builtins
import functools
from typing import Any

import numpy as np

_REF_OFFSET = 100  # TF numbers a reference type 100 above its base type.
_BY_KEY: dict[Any, DType] = {}
_QUANTIZED_STORAGE = {
    "qint8": "int8",
    "quint8": "uint8",
    "qint16": "int16",
    "quint16": "uint16",
    "qint32": "int32",
}


class DType:
    """The type of a tensor's elements. There is one instance per type."""

    name: str
    as_datatype_enum: int
    base_dtype: DType

    def __new__(cls, type_enum: int) -> DType:
        return as_dtype(int(type_enum))

    @functools.cached_property
    def numpy(self) -> np.dtype:
        """The dtype of the arrays that hold such tensors; strings and handles are objects."""
        name = self.base_dtype.name
        if name == "bfloat16":
            import ml_dtypes

            return np.dtype(ml_dtypes.bfloat16)
        return np.dtype(object if name in ("string", "resource", "variant") else _QUANTIZED_STORAGE.get(name, name))

    @property
    def as_numpy_dtype(self) -> Any:
        return object if self.numpy.hasobject else self.numpy.type

    @property
    def _is_ref_dtype(self) -> builtins.bool:
        return self is not self.base_dtype

    @property
    def _as_ref(self) -> DType:
        return _BY_KEY[self.base_dtype.as_datatype_enum + _REF_OFFSET]

    @property
    def real_dtype(self) -> DType:
        return {"complex64": float32, "complex128": float64}.get(self.base_dtype.name, self)

    @functools.cached_property
    def is_numpy_compatible(self) -> builtins.bool:
        return self.base_dtype.name not in ("resource", "variant")

    @property
    def is_bool(self) -> builtins.bool:
        return self.base_dtype is bool

    @property
    def is_integer(self) -> builtins.bool:
        return self.name.startswith(("int", "uint"))

    @functools.cached_property
    def is_floating(self) -> builtins.bool:
        return self.name.startswith(("float", "bfloat"))

    @functools.cached_property
    def is_complex(self) -> builtins.bool:
        return self.name.startswith("complex")

    @property
    def is_quantized(self) -> builtins.bool:
        return self.name.startswith("q")

    @property
    def is_unsigned(self) -> builtins.bool:
        return self.name.startswith("uint")

    def _range(self) -> Any:
        if self.is_floating:
            import ml_dtypes

            return ml_dtypes.finfo(self.numpy)
        if self.is_integer:
            return np.iinfo(self.numpy)
        raise TypeError(f"{self!r} has no smallest or largest value.")

    @property
    def min(self) -> Any:
        return self._range().min

    @property
    def max(self) -> Any:
        return self._range().max

    @property
    def limits(self) -> tuple[Any, Any]:
        return (False, True) if self.is_bool else (0, 1 if self.is_floating else self.max)

    @property
    def size(self) -> int:
        return self.numpy.itemsize if self.is_numpy_compatible else 1

    def is_compatible_with(self, other: Any) -> builtins.bool:
        """Tell whether a tensor of type `other` may be used where this type is wanted."""
        other = as_dtype(other)
        return self is other or self is other.base_dtype

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return self is other or (other is not None and self is as_dtype(other))
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __int__(self) -> int:
        return self.as_datatype_enum

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


def _define(name: str, number: int) -> DType:
    base, ref = object.__new__(DType), object.__new__(DType)
    for dtype, suffix, offset in ((base, "", 0), (ref, "_ref", _REF_OFFSET)):
        dtype.name, dtype.as_datatype_enum, dtype.base_dtype = name + suffix, number + offset, base
        _BY_KEY[dtype.name] = _BY_KEY[dtype.as_datatype_enum] = dtype
    return base


float32 = _define("float32", 1)
float64 = double = _define("float64", 2)
int32 = _define("int32", 3)
uint8 = _define("uint8", 4)
int16 = _define("int16", 5)
int8 = _define("int8", 6)
string = _define("string", 7)
complex64 = _define("complex64", 8)
int64 = _define("int64", 9)
bool = _define("bool", 10)
qint8 = _define("qint8", 11)
quint8 = _define("quint8", 12)
qint32 = _define("qint32", 13)
bfloat16 = _define("bfloat16", 14)
qint16 = _define("qint16", 15)
quint16 = _define("quint16", 16)
uint16 = _define("uint16", 17)
complex128 = _define("complex128", 18)
float16 = half = _define("float16", 19)
resource = _define("resource", 20)
variant = _define("variant", 21)
uint32 = _define("uint32", 22)
uint64 = _define("uint64", 23)
QUANTIZED_DTYPES = frozenset([qint8, quint8, qint16, quint16, qint32])
_BY_KEY.update({"float": float32, "double": float64, "half": float16, float: float32, builtins.bool: bool})


def as_dtype(type_value: Any) -> DType:
    """Return the DType for a DType, a name, an enum number or a NumPy type."""
    if type_value.__class__ is DType:
        return type_value
    try:
        return _BY_KEY[type_value]
    except KeyError, TypeError:
        pass
    if isinstance(type_value, np.dtype) or (isinstance(type_value, type) and type_value is not int):
        numpy = np.dtype(type_value)
        if numpy.kind in "SU" or (numpy.kind == "O" and type_value in (object, np.object_, numpy)):
            return string
        if numpy.name in _BY_KEY:
            return _BY_KEY.setdefault(numpy, _BY_KEY[numpy.name])
    if type_value is int:  # `np.int` was this, and TF 1.15 took it.
        return int64
    raise TypeError(f"Cannot convert value {type_value!r} to a TensorFlow DType.")
