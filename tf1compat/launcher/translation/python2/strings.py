"""Python 2's `str`, which was both text and bytes.

Text is a Python 3 `str`, with any bytes that aren't UTF-8 as surrogate escapes. Binary data is a BinaryString.
"""

import base64
import binascii
import codecs
import functools
import re
import string
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tf1compat.launcher.translation.numpy1.operators import is_numpy_type

_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_STRING_METHODS = (
    "__add__ __contains__ __eq__ __ge__ __gt__ __le__ __lt__ __mul__ __ne__ count endswith find index ljust lower"
    " lstrip partition replace rfind rjust rsplit rstrip split splitlines startswith strip upper"
)
_ESCAPE_CODECS = ("string-escape", "string_escape")
_BYTES_CODECS: dict[str, tuple[Callable[[bytes], bytes], Callable[[bytes], bytes]]] = {
    "base64": (base64.encodebytes, base64.decodebytes),
    "hex": (binascii.hexlify, binascii.unhexlify),
    **dict.fromkeys(
        _ESCAPE_CODECS, (lambda data: codecs.escape_encode(data)[0], lambda data: codecs.escape_decode(data)[0])
    ),  # type: ignore[arg-type,return-value]
}


def to_bytes(value: Any) -> Any:
    """Return the bytes of a `str`, and any other value unchanged."""
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value


def decode_text(data: bytes) -> str:
    """Return `data` as a `str` from which `to_bytes` recovers it."""
    return str(data, "utf-8", "surrogateescape")


class BinaryString(bytes):
    """Bytes that compare, concatenate and index like a Python 2 `str`."""

    __hash__ = bytes.__hash__

    def __str__(self) -> str:
        return decode_text(self)

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def __repr__(self) -> str:
        return super().__repr__()[1:]

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return BinaryString([part] if isinstance(part, int) else part)

    def __iter__(self) -> Iterator[Any]:
        return map(to_character, super().__iter__())

    def __radd__(self, other: Any) -> Any:
        return BinaryString(to_bytes(other) + bytes(self)) if isinstance(other, str | bytes) else NotImplemented

    def __int__(self) -> int:
        return int(str(self))


def _accept_text(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def adapted(self: bytes, *args: Any) -> Any:
        result = method(self, *map(to_bytes, args))
        return BinaryString(result) if type(result) is bytes else to_native_nested(result)

    return adapted


for _name in _STRING_METHODS.split():
    setattr(BinaryString, _name, _accept_text(getattr(bytes, _name)))


def to_character(code: int) -> str | BinaryString:
    """Python 2's `chr`."""
    return chr(code) if 0 <= code < 128 else BinaryString([code])


def to_native(value: Any) -> Any:
    """Return `bytes` as Python 2's `str`, and any other value unchanged."""
    if type(value) is not bytes:
        return value
    if b"\0" not in value:
        try:
            return value.decode()
        except UnicodeDecodeError:
            if not _CONTROL_BYTE.search(value):
                return decode_text(value)
    return BinaryString(value)


def to_native_chunk(value: Any) -> Any:
    """Like `to_native`, but keeping the length, for data that was read or packed by size."""
    return BinaryString(value) if type(value) is bytes and not value.isascii() else to_native(value)


def to_native_binary(value: Any) -> Any:
    """Like `to_native`, for data that is never text."""
    return BinaryString(value) if type(value) is bytes else value


def to_native_nested(value: Any) -> Any:
    """Convert the `bytes` in a structure of fetched values."""
    value_type = type(value)
    if value_type is list or value_type is tuple:
        return value_type(map(to_native_nested, value))
    if value_type is dict:
        return {key: to_native_nested(item) for key, item in value.items()}
    if is_numpy_type(value_type):
        if value.dtype.hasobject and value.size and type(value.flat[0]) is bytes:
            value = value.copy()
            flat = value.reshape(-1)
            for index, item in enumerate(flat):
                flat[index] = to_native(item)
        return value
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(to_native_nested, value))
    return to_native(value)


def to_bytes_nested(value: Any) -> Any:
    """Convert a `str`, or each one in an iterable."""
    is_iterable = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(map(to_bytes, value)) if is_iterable else to_bytes(value)


def encode(value: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `value.encode`. For a string, the result is a Python 2 `str`."""
    if not isinstance(value, str | bytes):
        return value.encode(*args, **kwargs)
    if args and args[0] in _BYTES_CODECS:
        return to_native(_BYTES_CODECS[args[0]][0](to_bytes(value)))
    return to_native(value.encode(*args, **kwargs)) if isinstance(value, str) else value


def decode(value: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `value.decode`, which a Python 2 `str` had."""
    if not isinstance(value, str | bytes):
        return value.decode(*args, **kwargs)
    if args and args[0] in _BYTES_CODECS:
        return to_native(_BYTES_CODECS[args[0]][1](to_bytes(value)))
    return to_bytes(value).decode(*args, **kwargs)


def join(separator: str, items: Any) -> Any:
    """Call `separator.join` on text, binary data or both."""
    items = items if type(items) is list else list(items)
    try:
        return separator.join(items)
    except TypeError:
        if not all(isinstance(item, str | bytes) for item in items):
            raise
    return to_native(to_bytes(separator).join(map(to_bytes, items)))


def translate(value: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `value.translate`, which for a `str` took a table of 256 characters or None, and characters to delete."""
    if not isinstance(value, str) or not isinstance(args[0], str | bytes | None):
        return value.translate(*args, **kwargs)
    return to_native(to_bytes(value).translate(*map(to_bytes, args)))


class _LenientFormatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        try:
            return format(value, format_spec)
        except TypeError:
            return format(str(value), format_spec)


def format_template(template: str, /, *args: Any, **kwargs: Any) -> str:
    """Call `template.format`, where any object took the format specifications of its `str`."""
    try:
        return template.format(*args, **kwargs)
    except TypeError:
        return _LenientFormatter().vformat(template, args, kwargs)


def format_value(value: Any = "", *args: Any, **kwargs: Any) -> str:
    """Python 2's `str()`, which rounded a float to 12 digits."""
    if type(value) is float:
        text = f"{value:.12}"
        return text.replace(".0e", "e")
    return decode_text(value) if isinstance(value, bytes) else str(value)


def format_unicode(value: Any = "", *args: Any, **kwargs: Any) -> str:
    """Python 2's `unicode()`."""
    if args or kwargs:
        return str(to_bytes(value), *args, **kwargs)
    return value.__unicode__() if hasattr(type(value), "__unicode__") else format_value(value)


def adapt_binary_function(function: Callable[..., Any], convert_result: Callable[[Any], Any] = to_native) -> Any:
    """Return `function`, whose positional arguments and result are bytes, for Python 2's `str`."""
    return lambda *args, **kwargs: convert_result(function(*map(to_bytes, args), **kwargs))
