"""Cuts files into lines or records of one length, a bounded piece at a time."""

import os
from collections.abc import Iterator

from tf1compat.formats.record_file import read_chunks
from tf1compat.kernels.io.handles import invalid


def read_lines(path: bytes, compression: str | bytes = "") -> Iterator[list[bytes]]:
    """Yield lists of a file's lines. As in TF, every carriage return is dropped."""
    unfinished: list[bytes] = []
    for chunk in read_chunks(path, compression):
        lines = chunk.replace(b"\r", b"").split(b"\n")
        if len(lines) > 1:
            lines[0] = b"".join([*unfinished, lines[0]])
            unfinished.clear()
        unfinished.append(lines.pop())
        if lines:
            yield lines
    if last := b"".join(unfinished):
        yield [last]


def read_fixed_length(
    path: bytes, size: int, header: int, footer: int, hop: int, compression: str | bytes, exact: bool
) -> Iterator[list[bytes]]:
    """Yield lists of records that start `hop` bytes apart. With `exact`, they must fill the file."""

    def misfit(extra: int) -> Exception:
        return invalid(
            f"{os.fsdecode(path)} does not hold whole records of {size} bytes: apart from its header of "
            f"{header} and its footer of {footer}, {extra} bytes are left over."
        )

    if exact and not compression and os.path.isfile(path):
        body = os.path.getsize(path) - header - footer
        if body < 0 or body % size:
            raise misfit(body % size)
    pieces: list[bytes] = []
    held, start = 0, header
    for chunk in read_chunks(path, compression):
        pieces.append(chunk)
        held += len(chunk)
        if held < start + size + footer:
            continue
        buffer = b"".join(pieces)
        starts = range(start, held - footer - size + 1, hop)
        yield [buffer[first : first + size] for first in starts]
        following = starts[-1] + hop
        pieces, held, start = [buffer[following:]], max(held - following, 0), max(following - held, 0)
    if exact and held != start + footer:
        raise misfit(held - start - footer)
