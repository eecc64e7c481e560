"""Strings as sequences of code points."""

import codecs
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.handles import object_vector
from tf1compat.kernels.strings.elements import ELEMENTWISE, as_array, each

Attrs = dict[str, Any]


_BYTE_ORDER_MARKS = {
    "utf-16": (codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE),
    "utf-32": (codecs.BOM_UTF32_BE, codecs.BOM_UTF32_LE),
}


def _create_decoder(data: bytes, encoding: str) -> codecs.IncrementalDecoder:
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}") from None
    # Without a byte order mark, TF reads these as big-endian, as the Unicode standard specifies.
    is_unmarked = name in _BYTE_ORDER_MARKS and not data.startswith(_BYTE_ORDER_MARKS[name])
    return codecs.getincrementaldecoder(f"{name}-be" if is_unmarked else name)()


def _characters(data: bytes, attrs: Attrs) -> Iterator[tuple[int, int]]:
    """Yield each code point with the offset of its first byte."""
    decoder = _create_decoder(data, attrs["input_encoding"])
    start = end = 0
    while end < len(data):
        end += 1
        try:
            codes = list(map(ord, decoder.decode(data[end - 1 : end], end == len(data))))
        except UnicodeDecodeError as error:
            if attrs["errors"] == "strict":
                raise
            decoder.setstate((b"", decoder.getstate()[1]))
            codes, end = [attrs["replacement_char"]] * (attrs["errors"] == "replace"), start + error.end
        for code in codes:
            if code >= 0x20 or not attrs["replace_control_characters"]:
                yield code, start
            elif attrs["errors"] != "ignore":
                yield attrs["replacement_char"], start
        start = end - len(decoder.getstate()[0])


def _encode(codes: list[int], attrs: Attrs) -> bytes:
    def character(code: int) -> str:
        if 0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF:
            return chr(code)
        if attrs["errors"] == "strict":
            raise ValueError(f"{code} is not a Unicode character")
        return chr(attrs["replacement_char"]) if attrs["errors"] == "replace" else ""

    return "".join(map(character, codes)).encode(attrs["output_encoding"])


def _decoded_shapes(node: Node) -> list[Shape]:
    return [(None,)] * node.num_outputs


@kernel("UnicodeDecode UnicodeDecodeWithOffsets", infer_shape=_decoded_shapes, pullback=NO_GRADIENT)
def decode(xp: Namespace, strings: Array, *, op: Any) -> list[Array]:
    rows = [list(_characters(data, op.attrs)) for data in as_array(strings).flat]
    pairs = np.array(list(itertools.chain.from_iterable(rows)), np.int64).reshape(-1, 2)
    return [np.cumsum([0, *map(len, rows)]), *pairs.T][: len(op.outputs)]


@kernel("UnicodeEncode", infer_shape=_decoded_shapes, pullback=NO_GRADIENT)
def encode(xp: Namespace, codes: Array, splits: Array, *, attrs: Attrs) -> Array:
    return object_vector(_encode(codes[start:stop].tolist(), attrs) for start, stop in itertools.pairwise(splits))


@kernel("UnicodeTranscode", **ELEMENTWISE)
def transcode(xp: Namespace, strings: Array, *, attrs: Attrs) -> Array:
    return each(lambda data: _encode([code for code, _ in _characters(data, attrs)], attrs), strings)
