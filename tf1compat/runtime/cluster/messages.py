"""What tasks send each other: JSON fields and arrays. Nothing is pickled, so a message cannot carry code."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.tensor_proto import tensor_from_proto, tensor_to_content


class Message(NamedTuple):
    fields: dict[str, Any]
    arrays: Sequence[Any] = ()


def pack_arrays(arrays: Sequence[Any]) -> bytes:
    """Return arrays as TensorProtos, each after its length."""
    parts = [tensor_to_content(np.asarray(array)).SerializeToString() for array in arrays]
    return b"".join(piece for part in parts for piece in (len(part).to_bytes(8), part))


def unpack_arrays(data: bytes) -> list[np.ndarray]:
    """Undo `pack_arrays`. The arrays may be read-only."""
    arrays, view, start = [], memoryview(data), 0
    while start < len(data):
        end = start + 8 + int.from_bytes(view[start : start + 8])
        arrays.append(tensor_from_proto(messages.TensorProto.FromString(view[start + 8 : end])))
        start = end
    return arrays


def join(fields: dict[str, Any], body: bytes) -> bytes:
    """Return a line of JSON followed by any bytes."""
    return json.dumps(fields).encode() + b"\n" + body


def split(data: bytes) -> tuple[dict[str, Any], bytes]:
    """Undo `join`."""
    line, _, body = data.partition(b"\n")
    return json.loads(line), body
