"""Python 2's division and ordering."""

import functools
import numbers
import operator
from collections.abc import Callable
from typing import Any

from tf1compat.launcher.translation.numpy1.operators import PYTHON_NUMBERS, cache_by_type, is_numpy_type, promote


def _is_integral(value: Any) -> bool:
    if is_numpy_type(type(value)):
        return value.dtype.kind in "biu"
    if isinstance(value, list | tuple):
        return all(map(_is_integral, value))
    return isinstance(value, int)


@cache_by_type
def _get_special_method(value_type: type, name: str) -> Any:
    return getattr(value_type, name, None)


def divide(left: Any, right: Any, is_in_place: bool = False) -> Any:
    """Classic division: integers and integer arrays are floored, and other objects get to use `__div__`."""
    left_type, right_type = type(left), type(right)
    if left_type in PYTHON_NUMBERS and right_type in PYTHON_NUMBERS:
        return left / right if left_type is float or right_type is float else left // right
    attempts = [(left, "__idiv__", right)] if is_in_place else []
    for owner, name, other in [*attempts, (left, "__div__", right), (right, "__rdiv__", left)]:
        method = _get_special_method(type(owner), name)
        if method and (result := method(owner, other)) is not NotImplemented:
            return result
    if _is_integral(right) and _is_integral(left):
        return (operator.ifloordiv if is_in_place else operator.floordiv)(*promote(left, right))
    return (operator.itruediv if is_in_place else operator.truediv)(*promote(left, right))


def divide_arrays(left: Any, right: Any) -> Any:
    """`numpy.divide`, which was classic division."""
    import numpy as np

    return (np.floor_divide if _is_integral(right) and _is_integral(left) else np.divide)(*promote(left, right))


def _get_type_rank(value: Any) -> tuple[int, str]:
    """None is the smallest value, then come numbers, and then other types in the order of their names."""
    if value is None:
        return 0, ""
    return (1, "") if isinstance(value, numbers.Number) else (2, type(value).__name__)


def _compare_unorderable(left: Any, right: Any) -> int:
    if type(left) is type(right) and isinstance(left, dict):
        return compare((len(left), sorted(left.items())), (len(right), sorted(right.items())))
    if type(left) is type(right) and isinstance(left, list | tuple):
        orders = (compare(*pair) for pair in zip(left, right) if pair[0] is not pair[1])
        return next(filter(None, orders), compare(len(left), len(right)))
    return compare((_get_type_rank(left), id(left)), (_get_type_rank(right), id(right)))


def _is_unorderable(error: TypeError) -> bool:
    """Tell Python's refusal to compare from an object's own error, such as a tensor's."""
    return "not supported between instances" in str(error)


def compare(left: Any, right: Any) -> int:
    """Python 2's `cmp`, which orders any two values."""
    try:
        return 0 if left == right else -1 if left < right else 1
    except TypeError as error:
        if not _is_unorderable(error):
            raise
    return _compare_unorderable(left, right)


def order(relation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Apply `<`, `<=`, `>` or `>=`."""
    try:
        return relation(left, right)
    except TypeError as error:
        if not _is_unorderable(error):
            raise
    return relation(_compare_unorderable(left, right), 0)


def call_with_total_order(function: Callable[..., Any], values: Any, key: Any = None, **options: Any) -> Any:
    """Call `min`, `max` or `sorted` on a collection, with `compare` if Python 3 can't order its values."""
    try:
        return function(values, key=key, **options)
    except TypeError as error:
        if not _is_unorderable(error):
            raise
    return function(values, key=make_sort_key(compare, key), **options)


def make_sort_key(comparison: Callable[[Any, Any], int], key: Callable[[Any], Any] | None) -> Callable[[Any], Any]:
    """Combine the `cmp` and `key` arguments of a sort."""
    wrap = functools.cmp_to_key(comparison)
    return (lambda value: wrap(key(value))) if key else wrap
