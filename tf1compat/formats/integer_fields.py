"""Lets integer fields take booleans as 0 and 1, as they did before protobuf 7."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor

_INTEGER_TYPES = {
    FieldDescriptor.CPPTYPE_INT32,
    FieldDescriptor.CPPTYPE_INT64,
    FieldDescriptor.CPPTYPE_UINT32,
    FieldDescriptor.CPPTYPE_UINT64,
}


def _convert_booleans(value: object) -> object:
    """Return `value` with integers for its booleans. Boolean and float fields accept those too."""
    if isinstance(value, bool | np.bool_):
        return int(value)
    if isinstance(value, Mapping):
        return {key: _convert_booleans(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and not value.ndim:
        return _convert_booleans(value[()])
    if hasattr(value, "__iter__") and not isinstance(value, str | bytes):
        return [_convert_booleans(item) for item in value]
    return value


def _retry_with_integers(method: Callable[..., None]) -> Callable[..., None]:
    """Wrap a method whose last argument is the value to store. A failed call must have stored nothing."""

    @functools.wraps(method)
    def store(target: object, *arguments: Any) -> None:
        if arguments and hasattr(arguments[-1], "__next__"):
            arguments = (*arguments[:-1], list(arguments[-1]))
        try:
            return method(target, *arguments)
        except TypeError:
            pass
        return method(target, *arguments[:-1], *map(_convert_booleans, arguments[-1:]))

    return store


def _has_integer_field(descriptor: Descriptor) -> bool:
    map_entries = [nested for nested in descriptor.nested_types if nested.GetOptions().map_entry]
    return any(field.cpp_type in _INTEGER_TYPES for owner in (descriptor, *map_entries) for field in owner.fields)


def allow_booleans_in_message(message_class: Any) -> None:
    """Wrap the constructor and field assignment of a message class that has integer fields."""
    if not _has_integer_field(message_class.DESCRIPTOR):
        return
    initialize = message_class.__init__

    def initialize_with_retry(self: Any, /, **fields: Any) -> None:
        for name, value in fields.items():
            if type(value) is not list and isinstance(value, Iterator):
                fields[name] = list(value)
        try:
            return initialize(self, **fields)
        except TypeError:
            self.Clear()
        return initialize(self, **{name: _convert_booleans(value) for name, value in fields.items()})

    message_class.__init__ = initialize_with_retry
    message_class.__setattr__ = _retry_with_integers(message_class.__setattr__)


def allow_booleans_in_containers(repeated_class: Any, map_class: Any) -> None:
    """Wrap the methods of protobuf's scalar containers. All messages of the process share these classes."""
    for name in ("append", "extend", "insert", "__setitem__"):
        setattr(repeated_class, name, _retry_with_integers(getattr(repeated_class, name)))
    map_class.__setitem__ = _retry_with_integers(map_class.__setitem__)
