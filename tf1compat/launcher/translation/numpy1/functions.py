"""NumPy 1's versions of the functions and methods that have changed. Only translated code calls them."""

import builtins
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, ValuesView
from types import GeneratorType
from typing import Any

import numpy as np

from tf1compat.launcher.translation.numpy1.operators import convert_to_scalar
from tf1compat.launcher.translation.numpy1.promotion import promote_operands

type Function = Callable[..., Any]

_ARRAY_CONSTRUCTORS = "array asarray asanyarray ascontiguousarray"
_ACCEPTING_UNEVEN_LISTS = (
    "append array_equal array_split atleast_1d copy cumsum delete expand_dims max mean min ndim ravel repeat reshape"
    " average roll save savez savez_compressed shape size sort split squeeze std sum take tile transpose unique"
    " random.choice random.permutation"
)
_STACKING = "column_stack concatenate dstack hstack stack vstack"
_BINARY_UFUNCS = "add subtract multiply divide floor_divide mod power maximum minimum"
_INTEGER_TYPES = "int8 int16 int32 uint8 uint16 uint32 uint64"
_RENAMED_KEYWORDS = {
    "histogram": {"normed": "density"},
    "histogram2d": {"normed": "density"},
    "percentile": {"interpolation": "method"},
    "quantile": {"interpolation": "method"},
}


def _set_item(array: np.ndarray, *arguments: Any) -> None:
    *indices, value = arguments
    index = tuple(indices) if len(indices) > 1 else indices[0] if indices else 0
    (array if isinstance(index, tuple) else array.flat)[index] = value


REMOVED_METHODS: dict[str, Function] = {
    "itemset": _set_item,
    "newbyteorder": lambda array, order="S": array.view(array.dtype.newbyteorder(order)),
    "ptp": np.ptp,
    "tostring": lambda array, order="C": array.tobytes(order),
}


def convert_elements(values: Any, dtype: Any) -> np.ndarray:
    """Convert to `dtype`, wrapping integers that are out of range and unpacking arrays of one element."""

    def unpack(value: Any) -> Any:
        return [unpack(item) for item in value] if isinstance(value, list | tuple) else convert_to_scalar(value)

    return np.array(unpack(values)).astype(dtype)


def _is_uneven(error: Exception) -> bool:
    return "inhomogeneous" in str(error)


def _convert_if_uneven(value: Any) -> Any:
    if isinstance(value, list | tuple):
        try:
            np.shape(value)
        except ValueError:
            return np.array(value, dtype=object)
    return value


def _adapt_constructor(construct: Function) -> Function:
    """Make uneven lists into arrays of objects, and let `copy=False` copy where it must."""

    def adapted(object: Any = None, dtype: Any = None, *args: Any, **kwargs: Any) -> np.ndarray:
        values = kwargs.pop("a", object)
        if kwargs.get("copy") is False:
            kwargs["copy"] = None
        try:
            return construct(values, dtype, *args, **kwargs)
        except (ValueError, OverflowError) as error:
            if not _is_uneven(error) and "out of bounds" not in str(error):
                raise
        if dtype is None:
            return construct(values, np.object_, *args, **kwargs)
        return construct(convert_elements(values, dtype), dtype, *args, **kwargs)

    return adapted


def _accept_uneven_lists(function: Function) -> Function:
    def adapted(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except ValueError as error:
            if not _is_uneven(error):
                raise
        return function(*map(_convert_if_uneven, args), **{key: _convert_if_uneven(kwargs[key]) for key in kwargs})

    return adapted


def _adapt_stacking(stack: Function) -> Function:
    """Accept an iterator of arrays, and arrays that are uneven lists."""

    def adapted(*args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], Iterator | ValuesView):
            args = (list(args[0]), *args[1:])
        try:
            return stack(*args, **kwargs)
        except ValueError as error:
            if not args or not _is_uneven(error):
                raise
        return stack([_convert_if_uneven(item) for item in args[0]], *args[1:], **kwargs)

    return adapted


def _promote_arguments(function: Function, start: int = 0) -> Function:
    """Promote the two positional arguments from index `start`."""

    def adapted(*args: Any, **kwargs: Any) -> Any:
        if len(args) >= start + 2:
            args = (*args[:start], *promote_operands(args[start], args[start + 1]), *args[start + 2 :])
        return function(*args, **kwargs)

    return adapted


def _clip(a: Any, a_min: Any, a_max: Any, *args: Any, **kwargs: Any) -> Any:
    lower = promote_operands(a, a_min)[1]
    widened = np.empty(1, lower.dtype) if isinstance(lower, np.generic) and np.ndim(a) else a
    return np.clip(a, lower, promote_operands(widened, a_max)[1], *args, **kwargs)


def _wrap_integers(scalar_type: Function) -> Function:
    def adapted(*args: Any) -> Any:
        try:
            return scalar_type(*args)
        except OverflowError:
            return convert_elements(args[0], scalar_type)[()]

    return adapted


def _return_floats(function: Function) -> Function:
    """Round integers to the floating type that holds them, as when these ufuncs had no integer loops."""

    def adapted(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        is_integer = isinstance(result, np.ndarray | np.generic) and result.dtype.kind in "biu"
        return result.astype(np.promote_types(result.dtype, np.float16)) if is_integer else result

    return adapted


def _rename_keywords(function: Function, renames: dict[str, str]) -> Function:
    return lambda *args, **kwargs: function(*args, **{renames.get(key, key): kwargs[key] for key in kwargs})


def _reshape(a: Any, newshape: Any = None, *args: Any, **kwargs: Any) -> Any:
    return np.reshape(a, kwargs.pop("shape", newshape), *args, **kwargs)


def _sum_array(a: Any, *args: Any, **kwargs: Any) -> Any:
    return _sum_iterable(a) if isinstance(a, GeneratorType) else np.sum(a, *args, **kwargs)


def _sum_iterable(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    """The built-in `sum`, whose start value widened NumPy scalars to 64 bits."""
    iterator = iter(iterable)
    for first in iterator:
        if isinstance(first, np.generic):
            start = promote_operands(start, first)[0]
        return sum(iterable if isinstance(iterable, list | tuple) else itertools.chain([first], iterator), start)
    return start


def _parse_string(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> np.ndarray:
    if sep:
        return np.fromstring(string, dtype, count, sep=sep)
    return _read_buffer(string, dtype, count).copy()


def _read_buffer(buffer: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    return np.frombuffer(
        buffer.encode("utf-8", "surrogateescape") if isinstance(buffer, str) else buffer, *args, **kwargs
    )


def _is_subtype(arg1: Any, arg2: Any) -> bool:
    """A second argument that is not a NumPy scalar type stands for its whole family."""
    if not (isinstance(arg2, type) and issubclass(arg2, np.generic)):
        arg2 = np.dtype(arg2).type.__mro__[1]
    return bool(np.issubdtype(arg1, arg2))


def _set_print_options(*args: Any, **kwargs: Any) -> None:
    if str(kwargs.get("threshold")) == "nan":  # the old way to print everything
        kwargs["threshold"] = sys.maxsize
    np.set_printoptions(*args, **kwargs)


def _find_unique(ar: Any, return_index: Any = False, return_inverse: Any = False, *args: Any, **kwargs: Any) -> Any:
    result = np.unique(ar, return_index, return_inverse, *args, **kwargs)
    return (*(part.ravel() if index else part for index, part in enumerate(result)),) if return_inverse else result


def _solve(a: Any, b: Any) -> np.ndarray:
    is_stack_of_vectors = np.ndim(b) == np.ndim(a) - 1
    return np.linalg.solve(a, np.expand_dims(b, -1))[..., 0] if is_stack_of_vectors else np.linalg.solve(a, b)


def _cross(a: Any, b: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    if args or kwargs:
        return np.cross(a, b, *args, **kwargs)
    vectors = [np.asarray(a), np.asarray(b)]
    padded = [np.insert(vector, 2, 0, axis=-1) if vector.shape[-1] == 2 else vector for vector in vectors]
    return np.cross(padded[0], padded[1])[..., 2 if vectors[0].shape[-1] == vectors[1].shape[-1] == 2 else slice(None)]


def _get_function(path: str) -> Function:
    return functools.reduce(getattr, path.split("."), np)  # type: ignore[return-value]


def create_adapters() -> dict[int, Function]:
    """Map the id of each function that has changed to its old version. NumPy keeps the functions alive."""
    adapters: dict[str, Function] = {
        "clip": _clip,
        "cross": _cross,
        "frombuffer": _read_buffer,
        "fromstring": _parse_string,
        "issubdtype": _is_subtype,
        "linalg.solve": _solve,
        "reshape": _reshape,
        "set_printoptions": _set_print_options,
        "sum": _sum_array,
        "unique": _find_unique,
        "where": _promote_arguments(np.where, 1),
    }
    adapters |= {name: _rename_keywords(_get_function(name), renames) for name, renames in _RENAMED_KEYWORDS.items()}
    families: list[tuple[str, Callable[[Function], Function]]] = [
        (_ARRAY_CONSTRUCTORS, _adapt_constructor),
        (_ACCEPTING_UNEVEN_LISTS, _accept_uneven_lists),
        (_STACKING, _adapt_stacking),
        (_BINARY_UFUNCS, _promote_arguments),
        (_INTEGER_TYPES, _wrap_integers),
        ("ceil floor trunc", _return_floats),
    ]
    for names, adapt in families:
        adapters |= {name: adapt(adapters.get(name) or _get_function(name)) for name in names.split()}
    return {id(_get_function(name)): adapter for name, adapter in adapters.items()} | {id(builtins.sum): _sum_iterable}
