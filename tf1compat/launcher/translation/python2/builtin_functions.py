"""The built-in functions that Python 3 removed or changed."""

import importlib
import itertools
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType, TracebackType
from typing import Any

from tf1compat.launcher.translation.numpy1.operators import convert_to_scalar
from tf1compat.launcher.translation.python2.operators import call_with_total_order, make_sort_key
from tf1compat.launcher.translation.python2.strings import to_bytes

type Function = Callable[..., Any]


def list_range(*bounds: int) -> list[int]:
    """Python 2's `range`."""
    return list(range(*bounds))


def list_zip(*iterables: Iterable[Any]) -> list[Any]:
    """Python 2's `zip`."""
    return list(zip(*iterables))


def list_map(function: Function | None, *iterables: Iterable[Any]) -> list[Any]:
    """Python 2's `map`, which pads the shorter iterables with None."""
    if len(iterables) == 1:
        return list(iterables[0] if function is None else map(function, iterables[0]))
    rows = itertools.zip_longest(*iterables)
    return list(rows if function is None else itertools.starmap(function, rows))


def list_filter(function: Function | None, iterable: Iterable[Any]) -> Any:
    """Python 2's `filter`, which returns a string or a tuple for one."""
    kept = filter(function, iterable)
    return "".join(kept) if isinstance(iterable, str) else tuple(kept) if isinstance(iterable, tuple) else list(kept)


def round_half_away(number: Any, ndigits: int = 0) -> float:
    """Python 2's `round`, which returns a float and rounds an exact half away from zero."""
    value = float(convert_to_scalar(number))
    if not math.isfinite(value):
        return value
    numerator, denominator = value.as_integer_ratio()
    scale = 10 ** abs(int(ndigits))
    numerator, denominator = (numerator * scale, denominator) if ndigits >= 0 else (numerator, denominator * scale)
    if 2 * (numerator % denominator) == denominator:
        value = math.nextafter(value, math.copysign(math.inf, value))
    return round(value, ndigits)


def sort_values(iterable: Iterable[Any], cmp: Function | None = None, key: Any = None, reverse: Any = False) -> Any:
    """Python 2's `sorted`."""
    if cmp:
        return sorted(iterable, key=make_sort_key(cmp, key), reverse=bool(reverse))
    return call_with_total_order(sorted, _make_repeatable(iterable), key, reverse=bool(reverse))


def _make_repeatable(iterable: Iterable[Any]) -> Iterable[Any]:
    return list(iterable) if isinstance(iterable, Iterator) else iterable


def find_maximum(*values: Any, **options: Any) -> Any:
    """Python 2's `max`."""
    return call_with_total_order(max, _make_repeatable(values[0]) if len(values) == 1 else values, **options)


def find_minimum(*values: Any, **options: Any) -> Any:
    """Python 2's `min`."""
    return call_with_total_order(min, _make_repeatable(values[0]) if len(values) == 1 else values, **options)


def has_attribute(owner: Any, name: str) -> bool:
    """Python 2's `hasattr`. Programs told a list from a string by `__iter__`."""
    return hasattr(owner, name) and not (name == "__iter__" and isinstance(owner, str | bytes))


def apply_function(function: Function, args: Iterable[Any] = (), kwargs: Any = None) -> Any:
    """Python 2's `apply`."""
    return function(*args, **kwargs or {})


def evaluate_input(prompt: str = "") -> Any:
    """Python 2's `input`, which evaluates the line. Only literals are evaluated here; other text is returned."""
    import ast

    line = input(prompt)
    try:
        return ast.literal_eval(line.strip())
    except SyntaxError, ValueError:
        return line


def reload_module(module: ModuleType) -> ModuleType:
    """Python 2's `reload`. Programs reload `sys` only to get `setdefaultencoding`."""
    return module if module is sys else importlib.reload(module)


def create_bytearray(source: Any = b"", *args: Any) -> bytearray:
    """Python 2's `bytearray`."""
    return bytearray(source, *args) if args else bytearray(to_bytes(source))


def make_exception(kind: Any, value: Any, traceback: TracebackType | None = None) -> BaseException:
    """Return what `raise kind, value, traceback` raises."""
    if isinstance(kind, BaseException):
        error = kind
    elif isinstance(value, kind):
        error = value
    else:
        error = kind(*value) if isinstance(value, tuple) else kind() if value is None else kind(value)
    return error.with_traceback(traceback) if traceback else error
