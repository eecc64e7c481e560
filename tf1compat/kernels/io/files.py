"""Whole files, file patterns, and strings of raw, compressed or serialised bytes."""

import glob
import os
import zlib
from typing import Any

import numpy as np

from tf1compat.formats.files import make_directories, read_bytes, tf_errors, to_local_path
from tf1compat.graph import errors
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.handles import EFFECT, box, invalid, object_vector, unbox
from tf1compat.kernels.shape_rules import same_shape, with_rank
from tf1compat.kernels.strings.elements import each

MAX_INFLATED = 2**31 - 1


def _scalar_input(node: Node) -> Shape:
    return with_rank(node.shapes[0], 0)


@kernel("ReadFile", infer_shape=_scalar_input, **EFFECT)
def read_file(xp: Namespace, path: Array) -> Array:
    return box(read_bytes(unbox(path)))


@kernel("WriteFile", **EFFECT)
def write_file(xp: Namespace, path: Array, contents: Array) -> tuple[()]:
    make_directories(os.path.dirname(unbox(path)))
    with tf_errors(unbox(path)), open(to_local_path(unbox(path)), "wb") as file:
        file.write(unbox(contents))
    return ()


@kernel("MatchingFiles", infer_shape=lambda node: (None,), **EFFECT)
def matching_files(xp: Namespace, patterns: Array) -> Array:
    if patterns.ndim > 1:
        raise invalid(f"File patterns must be a scalar or a vector, not of shape {patterns.shape}.")
    local_patterns = (os.fsencode(to_local_path(pattern)) for pattern in patterns.flat)
    found = (glob.glob(pattern.replace(b"[^", b"[!"), include_hidden=True) for pattern in local_patterns)
    return object_vector(sorted(path for paths in found for path in paths))


def _raw_shape(node: Node) -> Shape:
    length = node.value(1) if len(node.shapes) > 1 else None
    width = None if length is None else int(length) // node.attrs["out_type"].size
    return None if node.shapes[0] is None else (*node.shapes[0], width)


@kernel("DecodeRaw DecodePaddedRaw", infer_shape=_raw_shape, host_only=True, pullback=NO_GRADIENT)
def decode_raw(xp: Namespace, strings: Array, *fixed: Array, out_type: Any, little_endian: bool) -> Array:
    items = strings.ravel().tolist()
    if fixed:
        items = [item[: int(fixed[0])].ljust(int(fixed[0]), b"\0") for item in items]
    lengths = set(map(len, items)) or {0}
    if len(lengths) > 1:
        raise invalid(f"DecodeRaw requires input strings to all be the same size, not {sorted(lengths)[:5]}.")
    width, extra = divmod(max(lengths), out_type.size)
    if extra:
        raise invalid(f"A string of {max(lengths)} bytes is no whole number of {out_type.name} values.")
    values = np.frombuffer(b"".join(items), out_type.numpy).reshape(*strings.shape, width)
    return values if little_endian else values.byteswap()


@kernel("DecodeCompressed", infer_shape=same_shape, host_only=True)
def decode_compressed(xp: Namespace, strings: Array, *, compression_type: str) -> Array:
    if compression_type not in ("", "ZLIB", "GZIP"):
        raise invalid(f"compression_type {compression_type!r} is not '', 'ZLIB' or 'GZIP'.")

    def inflate(data: bytes) -> bytes:
        stream = zlib.decompressobj(zlib.MAX_WBITS + 16 * (compression_type == "GZIP"))
        try:
            result = stream.decompress(data, MAX_INFLATED)
        except zlib.error as error:
            raise errors.DataLossError(None, None, f"A string can't be decompressed: {error}") from None
        if not stream.eof:
            raise errors.DataLossError(None, None, "A compressed string is cut short, or holds over 2 GB.")
        return result

    return each(inflate, strings) if compression_type else strings


@kernel("DecodeJSONExample", infer_shape=same_shape, host_only=True)
def decode_json_example(xp: Namespace, strings: Array) -> Array:
    from google.protobuf import json_format

    from tf1compat.formats import messages

    try:
        return each(lambda text: json_format.Parse(text, messages.Example()).SerializeToString(), strings)
    except json_format.ParseError as error:
        raise invalid(f"This is not the JSON form of an Example: {error}") from None


@kernel("SerializeTensor", infer_shape=lambda node: (), host_only=True, pullback=NO_GRADIENT)
def serialize_tensor(xp: Namespace, tensor: Array, *, T: Any) -> Array:
    from tf1compat.formats import tensor_proto

    return box(tensor_proto.tensor_to_proto(np.asarray(tensor), T).SerializeToString())


@kernel("ParseTensor", host_only=True, pullback=NO_GRADIENT)
def parse_tensor(xp: Namespace, serialized: Array, *, out_type: Any) -> Array:
    from google.protobuf.message import DecodeError

    from tf1compat.formats import messages, tensor_proto

    try:
        proto = messages.TensorProto.FromString(unbox(serialized))
    except DecodeError:
        raise invalid("This string is not a serialised tensor.") from None
    if proto.dtype != out_type.as_datatype_enum:
        raise invalid(f"The serialised tensor is not of the type asked for, {out_type.name}.")
    return tensor_proto.tensor_from_proto(proto)
