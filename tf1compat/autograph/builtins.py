"""Python's built-in functions in converted code, extended to tensors and datasets."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.autograph.statements import (
    TensorSequence,
    is_dataset,
    is_symbolic,
    is_tensor_sequence,
    to_tensor_sequence,
)
from tf1compat.graph import dtypes


def _convert_number(python_type: type, dtype: dtypes.DType, *args: Any, **kwargs: Any) -> Any:
    if not (args and is_symbolic(args[0])):
        return python_type(*args, **kwargs)
    if len(args) > 1 or kwargs:
        raise NotImplementedError("int() of a tensor does not support `base`.")
    return (ops.string_to_number if args[0].dtype is dtypes.string else ops.cast)(args[0], dtype)


def _get_length(value: Any) -> Any:
    if isinstance(value, ops.TensorArray):
        return value.size()
    if not is_symbolic(value):
        return len(value)
    if value.shape.rank == 0:
        raise ValueError(f"len() needs a tensor of rank 1 or more, not {value!r}.")
    static_length = value.shape[0].value
    return ops.shape(value)[0] if static_length is None else static_length


def _make_range(*bounds: Any) -> Any:
    if not any(map(is_symbolic, bounds)):
        return range(*bounds)
    if len(bounds) == 3:
        return ops.range(*bounds)
    start, stop = bounds if len(bounds) == 2 else (0, *bounds)
    return ops.range(start, ops.maximum(stop, start))  # tf.range rejects the bounds of an empty range


def _enumerate_items(iterable: Any, start: Any = 0) -> Any:
    if is_dataset(iterable) and hasattr(iterable, "enumerate"):
        return iterable.enumerate(start)
    if not is_tensor_sequence(iterable):
        return enumerate(iterable, start)
    rows = to_tensor_sequence(iterable)
    return TensorSequence(rows.length, lambda index: (index + start, rows.get_item(index)))


def _zip_items(*iterables: Any, **kwargs: Any) -> Any:
    if iterables and all(is_dataset(iterable) and hasattr(iterable, "zip") for iterable in iterables):
        return iterables[0].zip(iterables)
    if not (iterables and all(map(is_tensor_sequence, iterables))):
        return zip(*iterables, **kwargs)
    columns = [to_tensor_sequence(iterable) for iterable in iterables]
    length = functools.reduce(ops.minimum, [column.length for column in columns])
    return TensorSequence(length, lambda index: tuple(column.get_item(index) for column in columns))


OVERLOADS_BY_ID: dict[int, Callable[..., Any]] = {
    id(int): functools.partial(_convert_number, int, dtypes.int32),
    id(float): functools.partial(_convert_number, float, dtypes.float32),
    id(len): _get_length,
    id(range): _make_range,
    id(enumerate): _enumerate_items,
    id(zip): _zip_items,
}
