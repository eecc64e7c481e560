"""Arrays and shapes to and from TensorProto and TensorShapeProto."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.varint import decode_varints, encode_varint
from tf1compat.graph import dtypes

# A few listed values may stand for a large tensor, the last one repeating.
MAX_PADDED_BYTES = 2**31

_FIELD_BY_TYPE = {
    "float32": "float_val",
    "float64": "double_val",
    "complex64": "scomplex_val",
    "complex128": "dcomplex_val",
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "bool": "bool_val",
    "string": "string_val",
    **dict.fromkeys(("float16", "bfloat16"), "half_val"),
    **dict.fromkeys(("int32", "int16", "int8", "uint16", "uint8"), "int_val"),
    **dict.fromkeys(("qint32", "qint16", "qint8", "quint16", "quint8"), "int_val"),
}
# On the wire these fields are the array's own bytes, so no Python number need be made.
_RAW_FIELDS = {"float_val", "double_val", "scomplex_val", "dcomplex_val"}
# TF lists these types value by value, and code that reads graphs looks for them there.
_ALWAYS_LISTED = {"string", "bool", "float16", "bfloat16", "uint16", "complex64", "complex128"}


def shape_to_proto(sizes: Iterable[int | None] | None) -> Any:
    """Return a TensorShapeProto; None stands for an unknown size or rank."""
    if sizes is None:
        return messages.TensorShapeProto(unknown_rank=True)
    return messages.TensorShapeProto(dim=[{"size": -1 if size is None else size} for size in sizes])


def shape_from_proto(proto: Any) -> tuple[int | None, ...] | None:
    """Return the sizes in a TensorShapeProto; None stands for an unknown size or rank."""
    return None if proto.unknown_rank else tuple(None if dim.size < 0 else dim.size for dim in proto.dim)


def full_shape(proto: Any) -> tuple[int, ...]:
    """Return the shape of a stored tensor. One that no array can have raises ValueError."""
    shape = tuple(dim.size for dim in proto.dim)
    if len(shape) > 64 or min(shape, default=0) < 0 or math.prod(filter(None, shape)) >= 2**58:
        raise ValueError(f"no tensor can have the shape {list(shape[:65])}")
    return shape


def _field(dtype: dtypes.DType) -> str:
    if dtype.base_dtype.name not in _FIELD_BY_TYPE:
        raise TypeError(f"a tensor of type {dtype.name} has no array form")
    return _FIELD_BY_TYPE[dtype.base_dtype.name]


def storage_type(dtype: dtypes.DType) -> np.dtype:
    """Return the NumPy type of stored elements. Resources and variants have none, and raise TypeError."""
    _field(dtype)
    return dtype.numpy


def list_values(proto: Any, array: np.ndarray, dtype: dtypes.DType) -> None:
    """Put an array's elements in the repeated field of `proto` that holds their type."""
    field, flat = _field(dtype), array.ravel()
    if field in _RAW_FIELDS:
        tag = proto.DESCRIPTOR.fields_by_name[field].number << 3 | 2
        proto.MergeFromString(b"".join((encode_varint(tag), encode_varint(flat.nbytes), flat.data)))
    else:
        getattr(proto, field).extend((flat.view(np.uint16) if field == "half_val" else flat).tolist())


def listed_values(proto: Any, dtype: dtypes.DType) -> np.ndarray:
    """Return the elements in the repeated field of `proto` that holds `dtype`."""
    field, element = _field(dtype), storage_type(dtype)
    values = getattr(proto, field)
    if field in _RAW_FIELDS:
        alone = type(proto)()
        alone.CopyFrom(proto)
        alone.DiscardUnknownFields()
        for other in set(alone.DESCRIPTOR.fields_by_name) - {field}:
            alone.ClearField(other)
        wire = alone.SerializeToString()
        size = len(values) * element.itemsize // (2 if element.kind == "c" else 1)
        return np.frombuffer(wire, element, offset=len(wire) - size).copy()
    if field == "half_val":
        return np.array(values[:], np.int32).astype(np.uint16).view(element)
    return np.array(values[:], np.int32 if field == "int_val" else element).astype(element, copy=False)


def tensor_to_proto(array: np.ndarray, dtype: dtypes.DType | None = None) -> Any:
    """Return an array as a TensorProto. One value broadcast to a shape is stored once."""
    dtype = dtypes.as_dtype(array.dtype) if dtype is None else dtype.base_dtype
    proto = messages.TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape_to_proto(array.shape))
    if array.size and not any(array.strides):
        list_values(proto, array.flat[:1], dtype)
    elif array.size <= 1 or dtype.name in _ALWAYS_LISTED:
        list_values(proto, array, dtype)
    elif array.nbytes >= 2**31:
        raise ValueError(f"a TensorProto holds under 2 GB, and this array has {array.nbytes} bytes")
    else:
        proto.tensor_content = array.tobytes()
    return proto


def tensor_to_content(array: np.ndarray) -> Any:
    """Return an array as TF's kernels store it: strings listed, anything else as its bytes."""
    dtype = dtypes.as_dtype(array.dtype)
    proto = messages.TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape_to_proto(array.shape))
    if array.dtype.hasobject:
        list_values(proto, array, dtype)
    else:
        proto.tensor_content = array.tobytes()
    return proto


def tensor_from_proto(proto: Any) -> np.ndarray:
    """Return the array in a TensorProto, maybe as a read-only view. A bad message raises ValueError."""
    dtype, shape = dtypes.as_dtype(proto.dtype), full_shape(proto.tensor_shape)
    element, count = storage_type(dtype), math.prod(shape)
    if content := proto.tensor_content:
        if element.hasobject:
            return _unpack_strings(content, count).reshape(shape)
        if len(content) != count * element.itemsize:
            raise ValueError(f"{len(content)} bytes are no {dtype.name} tensor of shape {list(shape)}")
        return np.frombuffer(content, element).reshape(shape)
    values = listed_values(proto, dtype)
    if values.size >= count:
        return values[:count].reshape(shape)
    if values.size <= 1:
        fill = values if values.size else np.full(1, b"" if element.hasobject else 0, element)
        return np.broadcast_to(fill.reshape(()), shape)
    if count * element.itemsize > MAX_PADDED_BYTES:
        raise ValueError(f"{values.size} values can't be padded to shape {list(shape)}: the limit is 2 GB")
    return np.concatenate([values, np.broadcast_to(values[-1:], count - values.size)]).reshape(shape)


def split_strings(content: bytes, start: int, lengths: list[int]) -> np.ndarray:
    """Return the strings of these lengths that fill `content` from `start` to its end."""
    if start + sum(lengths) != len(content):
        raise ValueError("the lengths of a tensor's strings don't add up to its size")
    strings = np.empty(len(lengths), object)
    for number, length in enumerate(lengths):
        strings[number] = content[start : start + length]
        start += length
    return strings


def _unpack_strings(content: bytes, count: int) -> np.ndarray:
    lengths, start = decode_varints(content, 0, count)
    return split_strings(content, start, lengths)
