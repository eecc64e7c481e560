"""The entry points for translated code. None imports NumPy before the program has: it may set thread counts first."""

import functools
import importlib
import operator
import re
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

# NumPy 2 exports these, so that `from numpy import *` would hide the built-ins.
_NOT_STAR_IMPORTED = {"bool", "long", "max", "min", "pow", "round", "abs"}
_STAR_IMPORTED = (
    "Inf",
    "NaN",
    "alltrue",
    "asfarray",
    "asscalar",
    "float_",
    "in1d",
    "mat",
    "product",
    "sometrue",
    "trapz",
)
_CONVERSION = re.compile(r"%[-+ #0]*(\*?)\d*(?:\.(\*?)\d*)?[hlL]?(.)", re.DOTALL)
_MAX_INDEX_COUNT = 32
PYTHON_NUMBERS = {bool, int, float}
_WIDE_SCALARS: set[type] = set(PYTHON_NUMBERS)  # among these, promotion has not changed


def cache_by_type[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Cache a function of types, without keeping every class that a program creates alive."""
    return functools.lru_cache(maxsize=1024)(function)  # type: ignore[return-value]


@cache_by_type
def is_numpy_type(value_type: type) -> bool:
    """Say whether `value_type` is an array or scalar type of NumPy."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(value_type, (numpy.ndarray, numpy.generic))


def _is_array(value: Any) -> bool:
    return is_numpy_type(type(value)) and value.ndim > 0


@functools.cache
def _load_promotion() -> ModuleType:
    from tf1compat.launcher.translation.numpy1 import promotion

    _WIDE_SCALARS.update(promotion.WIDE_SCALARS)
    return promotion


@functools.cache
def _load_adapters() -> dict[int, Callable[..., Any]]:
    from tf1compat.launcher.translation.numpy1 import functions

    return functions.create_adapters()


def promote(left: Any, right: Any) -> tuple[Any, Any]:
    """Return operands on which NumPy 2 computes what NumPy 1 did on `left` and `right`."""
    if type(left) in _WIDE_SCALARS and type(right) in _WIDE_SCALARS:
        return left, right
    if is_numpy_type(type(left)) or is_numpy_type(type(right)):
        return _load_promotion().promote_operands(left, right)
    return left, right


def adapt_function(function: Any) -> Any:
    """Return NumPy 1's version of `function` if it has changed, and otherwise `function`."""
    return _load_adapters().get(id(function), function) if "numpy" in sys.modules else function


def get_method(owner: Any, name: str) -> Any:
    """Return a method of `owner`, including those that arrays and scalars have lost."""
    if not is_numpy_type(type(owner)):
        return getattr(owner, name)
    from tf1compat.launcher.translation.numpy1.functions import REMOVED_METHODS

    return functools.partial(REMOVED_METHODS[name], owner)


def convert_to_scalar(value: Any) -> Any:
    """Return the element of an array that has one, and any other value unchanged."""
    return value.flat[0] if is_numpy_type(type(value)) and value.ndim and value.size == 1 else value


def convert_to_scalars(values: Iterable[Any]) -> Iterable[Any]:
    """Apply `convert_to_scalar` to `values`, unless they are the fields of a line of text."""
    is_text = type(values) is list and values and type(values[0]) is str
    return values if is_text else map(convert_to_scalar, values)


def format_values(template: Any, values: Any) -> Any:
    """Return `template % values`, where a numeric conversion accepts an array of one element."""
    try:
        return template % values
    except TypeError:
        items = values if isinstance(values, tuple) else (values,)
        if not isinstance(template, str) or not any(map(_is_array, items)):
            raise
    conversions = list_conversions(template).ljust(len(items))
    return template % tuple(
        item if code in "sra" else convert_to_scalar(item) for item, code in zip(items, conversions)
    )


def list_conversions(template: str) -> str:
    """Return the conversion character for each value that the `%` format `template` takes."""
    return "".join(map("".join, _CONVERSION.findall(template))).replace("%", "")


def compare_whole(compare: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Compare with a string or an empty sequence. Where elements can't be compared, the operands just differ."""
    if _is_array(left) and (left.dtype.kind in "biufc" if isinstance(right, str) else left.shape[-1] > 1):
        return compare is operator.ne
    return compare(left, right)


def convert_index(container: Any, index: Any) -> Any:
    """Return a short list that holds sequences or slices as the tuple that NumPy 1 took it for."""
    if type(index) is not list or len(index) >= _MAX_INDEX_COUNT or not _is_array(container):
        return index
    has_axes = any(item is None or item is ... or isinstance(item, slice | list | tuple | range) for item in index)
    return tuple(index) if has_axes or any(map(_is_array, index)) else index


def retry_assignment(container: Any, index: Any, value: Any) -> bool:
    """Assign as NumPy 1 did an integer that is out of range or arrays of one element, and say if that applied."""
    if not _is_array(container) or not isinstance(sys.exception(), ValueError | OverflowError):
        return False
    from tf1compat.launcher.translation.numpy1.functions import convert_elements

    try:
        container[index] = convert_elements(convert_to_scalar(value), container.dtype)
    except ValueError, TypeError, OverflowError:
        return False
    return True


def import_all(module_name: str, namespace: dict[str, Any]) -> None:
    """Do what `from numpy import *` or `from pylab import *` did."""
    module, numpy = importlib.import_module(module_name), importlib.import_module("numpy")
    names = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    namespace.update({name: getattr(module, name) for name in names if name not in _NOT_STAR_IMPORTED})
    namespace.update({name: getattr(numpy, name) for name in _STAR_IMPORTED if hasattr(numpy, name)})
