"""Slices of a partitioned variable: their text form, their message, and their key in a table."""

import re
from collections.abc import Sequence
from typing import Any

from tf1compat.formats import messages
from tf1compat.graph import errors

Shape = tuple[int, ...]
Extents = tuple[tuple[int, int], ...]  # start and length along each axis
WHOLE_AXIS = (0, -1)


def whole(shape: Sequence[int]) -> Extents:
    """Return the slice that is all of a tensor."""
    return (WHOLE_AXIS,) * len(shape)


def bounds(extents: Extents, shape: Shape) -> list[range]:
    """Return the indices that a slice covers along each axis. One that doesn't fit raises ValueError."""
    spans = [range(n) if e == WHOLE_AXIS else range(e[0], e[0] + e[1]) for e, n in zip(extents, shape)]
    if len(extents) != len(shape) or not all(0 <= s.start <= s.stop <= n for s, n in zip(spans, shape)):
        raise ValueError(f"slice {list(extents)} does not lie inside shape {list(shape)}")
    return spans


def parse_slice_spec(spec: str, slice_shape: Shape | None = None) -> tuple[Shape, Extents]:
    """Return the full shape and the slice from text like `4 6 0,2:-`, which must fit any `slice_shape`."""
    *sizes, axes = spec.split(" ")
    try:
        shape = tuple(map(int, sizes))
        pairs = [WHOLE_AXIS if axis == "-" else axis.split(",") for axis in axes.split(":")]
        extents = tuple((int(start), int(length)) for start, length in pairs)
        found = tuple(map(len, bounds(extents, shape)))
        if slice_shape not in (None, found):
            raise ValueError(f"the tensor has shape {slice_shape}")
    except ValueError as error:
        raise errors.InvalidArgumentError(None, None, f"{spec!r} does not describe this slice: {error}") from None
    return shape, extents


def spec_shape(spec: str) -> Shape:
    """Return the shape of the slice that text like `4 6 0,2:-` describes."""
    shape, extents = parse_slice_spec(spec)
    return tuple(map(len, bounds(extents, shape)))


def slice_to_proto(extents: Extents) -> Any:
    """Return a slice as a TensorSliceProto."""
    return messages.TensorSliceProto(
        extent=[{} if e == WHOLE_AXIS else {"start": e[0], "length": e[1]} for e in extents]
    )


def slice_from_proto(proto: Any) -> Extents:
    """Return the slice in a TensorSliceProto."""
    return tuple((e.start, e.length) if e.HasField("length") else WHOLE_AXIS for e in proto.extent)


def _ordered_unsigned(number: int) -> bytes:
    size = (number.bit_length() + 7) // 8
    return bytes([size]) + number.to_bytes(size, "big")


def _ordered_signed(number: int) -> bytes:
    # As many leading bits as there are bytes are flipped, so that longer numbers sort further out.
    size = max(number, ~number).bit_length() // 7 + 1
    flipped = ((1 << size) - 1) << 7 * size
    return (number % (1 << 8 * size) ^ flipped).to_bytes(size, "big")


def slice_key(name: str, extents: Extents) -> bytes:
    """Return the table key of a slice, in an encoding whose byte order is the order of its parts."""
    escaped = re.sub(b"[\x00\xff]", lambda match: match[0] + bytes([match[0][0] ^ 0xFF]), name.encode())
    numbers = b"".join(_ordered_signed(number) for extent in extents for number in extent)
    return b"\x00" + escaped + b"\x00\x01" + _ordered_unsigned(len(extents)) + numbers
