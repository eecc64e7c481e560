"""Python 2's files, which held bytes whatever their mode, and the `print` statement.

`read` returns bytes, as libraries that are given the file expect. Translated code converts the result itself.
"""

import contextlib
import io
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from tf1compat.launcher.translation.python2.strings import decode_text, format_value, to_bytes, to_native


class _TextMethods:
    """Iteration over lines as `str`, and writing of `str`, for a binary file."""

    readline: Callable[..., Any]
    flushes_writes = False

    def __iter__(self) -> Iterator[Any]:
        return map(str, iter(self.readline, b""), itertools.repeat("utf-8"), itertools.repeat("surrogateescape"))

    def __next__(self) -> Any:
        return next(iter(self))

    def xreadlines(self) -> Iterator[str]:
        return iter(self)

    def readlines(self, hint: int = -1) -> list[Any]:
        return list(self) if hint <= 0 else list(map(decode_text, _read_lines(self.readline, hint)))

    def write(self, data: Any) -> int:
        count = super().write(to_bytes(data))  # type: ignore[misc]
        if self.flushes_writes:
            self.flush()  # type: ignore[attr-defined]
        return count


def _read_lines(readline: Callable[[], bytes], byte_count: int) -> Iterator[bytes]:
    """Yield lines until they total `byte_count`."""
    while byte_count > 0 and (line := readline()):
        byte_count -= len(line)
        yield line


class _Reader(_TextMethods, io.BufferedReader):
    pass


class _Writer(_TextMethods, io.BufferedWriter):
    pass


class _ReaderWriter(_TextMethods, io.BufferedRandom):
    pass


class StringIO(_TextMethods, io.BytesIO):  # type: ignore[misc]
    """A file in memory, for text or binary data."""

    def __init__(self, buf: Any = b"") -> None:
        super().__init__(to_bytes(buf))


def open_file(name: Any, mode: str = "r", buffering: int = -1, *args: Any, **kwargs: Any) -> Any:
    """Python 2's `open`. With the further arguments of `io.open`, it is that function."""
    if args or kwargs:
        return io.open(name, mode, buffering, *args, **kwargs)  # noqa: UP020
    if "U" in mode:
        return open(name, encoding="utf-8", errors="surrogateescape")
    # As in C's fopen, only the first letter and a plus count: "rw" reads.
    raw_mode = mode[:1] + ("+" if "+" in mode else "")
    file_type = _ReaderWriter if "+" in mode else _Reader if raw_mode == "r" else _Writer
    file = file_type(io.FileIO(name, raw_mode))
    file.flushes_writes = buffering in (0, 1)
    return file


def open_descriptor(descriptor: int, mode: str = "r", buffering: int = -1) -> Any:
    """Python 2's `os.fdopen`, which programs use to make standard output unbuffered."""
    if descriptor not in (1, 2):
        return open_file(descriptor, mode, buffering)
    return io.TextIOWrapper(io.FileIO(descriptor, "w", closefd=False), "utf-8", "surrogateescape", write_through=True)


class FileProxy:
    """A library's binary file, such as a gzip file or a GFile, with lines that are `str`."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def __enter__(self) -> Self:
        self._file.__enter__()
        return self

    def __exit__(self, *exception_info: Any) -> Any:
        return self._file.__exit__(*exception_info)

    def __iter__(self) -> Iterator[Any]:
        return map(to_native, self._file)

    def __next__(self) -> Any:
        return to_native(next(self._file))

    def write(self, data: Any) -> Any:
        return self._file.write(to_bytes(data))

    def writelines(self, lines: Iterable[Any]) -> None:
        for line in lines:
            self.write(line)


def adapt_file(file: Any) -> Any:
    """Return a FileProxy for a binary file, and any other value unchanged."""
    mode = getattr(file, "mode", None)
    is_binary = isinstance(file, io.BufferedIOBase) or (type(file).__name__.endswith("GFile") and "b" in str(mode))
    return FileProxy(file) if is_binary and not isinstance(file, _TextMethods) else file


def write(stream: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call `stream.write`, with a string converted if the stream takes only text or only bytes."""
    try:
        return stream.write(*args, **kwargs)
    except TypeError:
        is_file = isinstance(getattr(stream, "file", stream), io.IOBase)
        if not is_file or len(args) != 1 or not isinstance(args[0], str | bytes):
            raise
    return stream.write(to_bytes(args[0]) if isinstance(args[0], str) else decode_text(args[0]))


def _set_pending_space(stream: Any, is_pending: bool) -> None:
    """Record that the next value needs a space before it. A real file forgets that when it is written to."""

    def write_directly(data: Any) -> Any:
        _set_pending_space(stream, False)
        return stream.write(data)

    with contextlib.suppress(AttributeError, KeyError):
        stream.softspace = is_pending
        if isinstance(stream, io.IOBase):
            if is_pending:
                vars(stream)["write"] = write_directly
            else:
                del vars(stream)["write"]


def print_values(stream: Any, values: list[Any], ends_line: bool) -> None:
    """Python 2's `print` statement."""
    stream = sys.stdout if stream is None else stream
    if needs_space := getattr(stream, "softspace", False):
        _set_pending_space(stream, False)
    pieces = []
    for value in values:
        text = format_value(value)
        pieces.append(" " + text if needs_space else text)
        needs_space = not (isinstance(value, str) and text[-1:].isspace() and text[-1] != " ")
    write(stream, "".join(pieces) + ("\n" if ends_line else ""))
    if needs_space and not ends_line:
        _set_pending_space(stream, True)


def print_function(*values: Any, **options: Any) -> None:
    """The `print` of `from __future__ import print_function`."""
    print(*map(format_value, values), **options)
