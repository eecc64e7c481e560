"""Methods and attributes that Python 3 removed or changed. Each helper defers to an object that has its own."""

import collections
import functools
import io
import operator
from collections.abc import Callable, Iterator, MappingView
from typing import Any

from tf1compat.launcher.translation.numpy1.operators import cache_by_type
from tf1compat.launcher.translation.python2.builtin_functions import sort_values
from tf1compat.launcher.translation.python2.strings import to_native, to_native_nested

RENAMED_ATTRIBUTES = {
    "func_closure": "__closure__",
    "func_code": "__code__",
    "func_defaults": "__defaults__",
    "func_dict": "__dict__",
    "func_doc": "__doc__",
    "func_globals": "__globals__",
    "func_name": "__name__",
    "im_func": "__func__",
    "im_self": "__self__",
    "has_key": "__contains__",
    "next": "__next__",
    "viewitems": "items",
    "viewkeys": "keys",
    "viewvalues": "values",
}
ITERATING_METHODS = {"iteritems": "items", "iterkeys": "keys", "itervalues": "values"}
_HASH_TABLES = {dict, collections.defaultdict, collections.Counter, set, frozenset}
_BINARY_STREAMS = {io.BufferedReader, io.BytesIO}
_ADAPTED_ITERABLES = _HASH_TABLES | _BINARY_STREAMS
_MISSING = object()


def get_attribute(owner: Any, name: str) -> Any:
    """Return the attribute `name`, which is "message" or a key of RENAMED_ATTRIBUTES or ITERATING_METHODS."""
    if (value := getattr(owner, name, _MISSING)) is not _MISSING:
        return value
    if name == "message" and isinstance(owner, BaseException):
        return owner.args[0] if len(owner.args) == 1 else ""
    if name in ITERATING_METHODS and hasattr(owner, ITERATING_METHODS[name]):
        return lambda: iter(_iterate(owner, ITERATING_METHODS[name]))
    value = getattr(owner, RENAMED_ATTRIBUTES.get(name, name), _MISSING)
    return getattr(owner, name) if value is _MISSING else value


def has_key(owner: Any, key: Any) -> Any:
    """Call `owner.has_key`."""
    return key in owner if type(owner) is dict else get_attribute(owner, "has_key")(key)


def _has_dense_integer_keys(owner: Any) -> bool:
    """Say whether `owner` is a dictionary or set whose keys are all indices of its hash table in Python 2."""
    if type(owner) not in _HASH_TABLES or not isinstance(next(iter(owner), None), int):
        return False
    try:
        return (
            min(owner) >= 0 and max(owner) < max(8, 1 << (len(owner) * 3 // 2).bit_length()) and type(sum(owner)) is int
        )
    except TypeError:
        return False


def adapt_iterable(owner: Any) -> Any:
    """Return what to iterate over in place of `owner`. Programs rely on small integer keys coming out sorted."""
    if type(owner) not in _ADAPTED_ITERABLES:
        return owner
    if type(owner) in _BINARY_STREAMS:
        return map(to_native, owner)
    return sorted(owner) if _has_dense_integer_keys(owner) else owner


def _iterate(owner: Any, name: str) -> Any:
    """Call `keys`, `values` or `items`."""
    if not _has_dense_integer_keys(owner):
        return getattr(owner, name)()
    keys = sorted(owner)
    values = map(owner.__getitem__, keys)
    return keys if name == "keys" else values if name == "values" else zip(keys, values)


def list_view(owner: Any, name: str) -> Any:
    """Call `keys`, `values` or `items`, which for a dictionary returned a list."""
    view = _iterate(owner, name)
    return list(view) if type(owner) in _HASH_TABLES or _is_view_type(type(view)) else view


@cache_by_type
def _is_view_type(value_type: type) -> bool:
    return issubclass(value_type, MappingView) or value_type.__name__.startswith(("dict_", "odict_"))


def adapt_fetch(method: Any) -> Any:
    """Return a `run` or `eval` method of TensorFlow with fetched strings as `str`, and any other unchanged."""
    if not str(getattr(method, "__module__", "")).startswith("tf1compat."):
        return method
    return lambda *args, **kwargs: to_native_nested(method(*args, **kwargs))


def sort(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `owner.sort`, which for a list took a comparison function."""
    if getattr(type(owner), "sort", None) is not list.sort:
        return owner.sort(*args, **kwargs)
    owner[:] = sort_values(owner, *args, **kwargs)
    return None


def adapt_callback(function: Any) -> Any:
    """Return the function of a `py_func`, with its string arguments as `str`."""

    @functools.wraps(function)
    def adapted(*arguments: Any) -> Any:
        return function(*map(to_native_nested, arguments))

    return adapted


def _derive_comparison(relation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: relation(self.__cmp__(other), 0)


def _advance(iterator: Iterator[Any]) -> Any:
    return iterator.next()  # type: ignore[attr-defined]


def adapt_class(cls: Any) -> Any:
    """Give a class the special methods that Python 3 calls in place of those that it defines."""
    if not isinstance(cls, type):
        return cls
    members = vars(cls)
    additions: dict[str, Any] = {}
    if callable(members.get("next")):
        additions["__next__"] = _advance
    if "__nonzero__" in members:
        additions["__bool__"] = lambda self: bool(self.__nonzero__())
    if "__cmp__" in members:
        names = ("eq", "ne", "lt", "le", "gt", "ge")
        additions |= {f"__{name}__": _derive_comparison(getattr(operator, name)) for name in names}
    elif all(getattr(cls, name) is getattr(object, name) for name in ("__lt__", "__gt__")):
        # A heap of (priority, object) needs an order.
        additions["__lt__"] = lambda self, other: id(self) < id(other) if type(self) is type(other) else NotImplemented
    for name in additions.keys() - members.keys():
        setattr(cls, name, additions[name])
    if "__eq__" in members and members.get("__hash__", _MISSING) is None:
        cls.__hash__ = cls.__mro__[1].__hash__  # type: ignore[method-assign]
    return cls
