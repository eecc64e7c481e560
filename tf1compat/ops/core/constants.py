"""`tf.constant` and `tf.convert_to_tensor`: how values become tensors."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import tf1compat.kernels  # noqa: F401  Nodes look their kernels up as they are made.
from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import Composite, IndexedSlices
from tf1compat.graph.conversion import as_array
from tf1compat.graph.defaults import get_default_graph, name_scope
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.shapes import Dimension, TensorShape, to_shape_tuple, unwrap_scalar

_MAX_CACHED_LENGTH = 8
_converters: list[tuple[int, Any, Callable[..., Any]]] = []


def constant(
    value: Any, dtype: Any = None, shape: Any = None, name: str | None = "Const", verify_shape: bool = False
) -> Tensor:
    """Make a constant. Values too few for `shape` are followed by copies of the last."""
    if shape is None and _is_small_literal(value):
        array, dtype = _convert_literal(
            tuple(value) if type(value) is list else value, None if dtype is None else as_dtype(dtype).base_dtype
        )
        return _add_constant(array, dtype, name)
    tensor = _first_tensor(value if isinstance(value, list | tuple) else (value,))
    if getattr(tensor, "is_eager", False):
        value = convert_to_tensor(value)
        if dtype is not None and value.dtype is not as_dtype(dtype):
            raise TypeError(f"Expected a tensor of dtype {as_dtype(dtype).name}, not {value.dtype.name}.")
        if shape is None:
            return value
    elif tensor is not None:
        raise TypeError(f"tf.constant takes numbers or strings, not tensors: use tf.convert_to_tensor for {value}.")
    array, dtype = as_array(value, None if dtype is None else as_dtype(dtype).base_dtype)
    if shape is not None and (sizes := tuple(int(unwrap_scalar(d)) for d in shape)) != array.shape:
        if verify_shape:
            raise TypeError(f"Expected Tensor's shape: {sizes}, got {array.shape}.")
        count = math.prod(sizes)
        if array.size > count and (count or array.size > 1):
            raise ValueError(f"Too many elements provided. Needed at most {count}, but received {array.size}")
        if array.size <= 1:
            filler = array.reshape(()) if array.size else np.array(b"" if dtype is dtypes.string else 0, array.dtype)
            array = np.broadcast_to(filler, sizes)
        else:
            array = np.pad(array.reshape(-1), (0, count - array.size), "edge").reshape(sizes)
    return _add_constant(array, dtype, name)


def _is_small_literal(value: Any) -> bool:
    """Return whether `value` is an axis, shape or scalar that is safe as a cache key; 0.0 equals -0.0."""
    if type(value) is list or type(value) is tuple:
        return len(value) <= _MAX_CACHED_LENGTH and set(map(type, value)) <= {int}
    return type(value) is int or (type(value) is float and value != 0)


@functools.lru_cache(maxsize=1024, typed=True)
def _convert_literal(value: float | tuple[int, ...], dtype: DType | None) -> tuple[np.ndarray, DType]:
    return as_array(value, dtype)


def _add_constant(array: np.ndarray, dtype: DType, name: str | None) -> Tensor:
    array.flags.writeable = False
    attrs = {"value": array, "dtype": dtype}
    return get_default_graph().create_op("Const", (), (dtype,), name=name, attrs=attrs).outputs[0]


def _first_tensor(values: Iterable[Any]) -> Any:
    for item in values:
        if isinstance(item, list | tuple):
            item = _first_tensor(item)
        if isinstance(item, Operators):
            return item
    return None


def _pack(values: Any, dtype: DType, name: str, may_cast: bool) -> Any:
    from tf1compat.ops.raw_ops import raw

    with name_scope(name) as scope:
        parts: list[Any] = []
        item: Any
        for index, item in enumerate(values):
            if isinstance(item, list | tuple) and _first_tensor(item) is not None:
                item = _pack(item, dtype, str(index), may_cast)
            elif _first_tensor([item]) is not None and item.dtype.base_dtype is not dtype:
                if not may_cast:
                    raise TypeError(f"Cannot pack a {item.dtype.name} tensor at index {index} with {dtype.name} ones.")
                item = ops.cast(item, dtype)
            parts.append(item)
        parts = [p if isinstance(p, Operators) else constant(p, dtype, name=str(i)) for i, p in enumerate(parts)]
        return raw.Pack(parts, name=scope)


def _convert(value: Any, dtype: DType | None, name: str | None, as_ref: bool) -> Tensor:
    for _, kind, converter in _converters:
        if (
            isinstance(value, kind)
            and (made := converter(value, dtype=dtype, name=name, as_ref=as_ref)) is not NotImplemented
        ):
            return made
    if isinstance(value, list | tuple) and (first := _first_tensor(value)) is not None:
        first_dtype = first.dtype.base_dtype
        return _pack(value, dtype or first_dtype, name or "packed", may_cast=dtype not in (None, first_dtype))
    if isinstance(value, TensorShape | Dimension):
        whole = isinstance(value, TensorShape)
        sizes = to_shape_tuple(value)
        if sizes is None or None in sizes:
            raise ValueError(f"Cannot convert a partially known {type(value).__name__} to a Tensor: {value}")
        if dtype not in (None, dtypes.int32, dtypes.int64):
            raise TypeError(f"Cannot convert a {type(value).__name__} to dtype: {dtype}")
        if dtype is dtypes.int32 and any(size >= 1 << 31 for size in sizes if size):
            raise ValueError(f"Cannot convert {value} to int32: a dimension is too large.")
        if whole:
            return constant(list(sizes), dtype or (None if sizes else dtypes.int32), name=name or "shape_as_tensor")
        return constant(sizes[0], dtype, name=name or "shape_as_tensor")
    if isinstance(value, IndexedSlices):
        if value.dense_shape is None:
            raise ValueError(f"IndexedSlices without a dense_shape cannot be made dense: {value}")
        slices = value.padded or value
        return ops.unsorted_segment_sum(slices.values, slices.indices, value.dense_shape[0], name=name)
    return constant(value, dtype, name=name)


def convert_to_tensor(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    """Return `value` as a Tensor, making a constant of it if need be."""
    return internal_convert_to_tensor(value, dtype, name, False, preferred_dtype or dtype_hint)


def internal_convert_to_tensor(
    value: Any, dtype: Any = None, name: str | None = None, as_ref: bool = False, preferred_dtype: Any = None
) -> Tensor:
    """Return `value` as a Tensor; with `as_ref`, a variable gives the tensor through which it is written."""
    dtype = None if dtype is None else as_dtype(dtype).base_dtype
    if not isinstance(value, Tensor):
        if dtype is None and preferred_dtype is not None and not isinstance(value, Operators):
            try:
                return _convert(value, as_dtype(preferred_dtype).base_dtype, name, as_ref)
            except TypeError, ValueError:
                pass
        value = _convert(value, dtype, name, as_ref)
    if dtype is not None and value.dtype.base_dtype is not dtype:
        raise ValueError(
            f"Tensor conversion requested dtype {dtype.name} for Tensor with dtype {value.dtype.name}: {value!r}"
        )
    return value


def convert_to_tensor_or_indexed_slices(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return `value` as a Tensor, unless it is made of several."""
    if not isinstance(value, Composite):
        return convert_to_tensor(value, dtype, name)
    if dtype is not None:
        convert_to_tensor(value.values, dtype)  # type: ignore[attr-defined]
    return value


def convert_n_to_tensor(values: Iterable[Any], dtype: Any = None, name: str | None = None) -> list[Tensor]:
    """Convert each of `values`."""
    return [convert_to_tensor(v, dtype, name and f"{name}_{i}") for i, v in enumerate(values)]


def convert_n_to_tensor_or_indexed_slices(
    values: Iterable[Any], dtype: Any = None, name: str | None = None
) -> list[Any]:
    """Convert each of `values`, leaving None and IndexedSlices as they are."""
    convert = convert_to_tensor_or_indexed_slices
    return [None if v is None else convert(v, dtype, name and f"{name}_{i}") for i, v in enumerate(values)]


def register_tensor_conversion_function(
    base_type: Any, conversion_func: Callable[..., Any], priority: int = 100
) -> None:
    """Teach `convert_to_tensor` a class, through `conversion_func(value, dtype, name, as_ref)`."""
    if not callable(conversion_func):
        raise TypeError("conversion_func must be callable.")
    _converters.append((priority, base_type, conversion_func))
    _converters.sort(key=lambda entry: entry[0])


def has_conversion_function(value: object) -> bool:
    """Tell whether a conversion function is registered for the class of `value`."""
    return any(isinstance(value, base_type) for _, base_type, _ in _converters)


def is_tensor(x: Any) -> bool:
    """Tell whether `x` is a tensor, a variable or a value made of tensors."""
    return isinstance(x, Operators | Composite)
