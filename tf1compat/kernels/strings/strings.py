"""Joining, splitting and trimming strings, and converting them to and from numbers."""

import base64
import contextlib
import functools
import itertools
import math
import re
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.examples import positions_within
from tf1compat.kernels.io.handles import object_vector, unbox
from tf1compat.kernels.shape_rules import broadcast_shape, canonical_axis, with_rank
from tf1compat.kernels.strings.elements import ELEMENTWISE, as_array, decoded, each, encoded


@kernel("AsString", **ELEMENTWISE)
def as_string(
    xp: Namespace, x: Array, *, precision: int, scientific: bool, shortest: bool, width: int, fill: str
) -> Array:
    kind = x.dtype.kind
    if kind in "bi" and (precision >= 0 or scientific or shortest):
        raise ValueError(f"precision, scientific and shortest are for floats, not for {x.dtype.name}")
    if scientific and shortest:
        raise ValueError("Choose either scientific or shortest")
    if fill not in ("", " ", "0", "+", "-", "#"):
        raise ValueError(f"fill must be one of '0', ' ', '+', '-' and '#', not {fill!r}")
    if kind == "b":
        return each((b"false", b"true").__getitem__, x)
    letter = "d" if kind == "i" else "g" if shortest else "e" if scientific else "f"
    form = f"%{f'{fill}{width}' if width >= 0 else ''}{f'.{precision}' if precision >= 0 else ''}{letter}".encode()
    if kind == "c":
        return each(lambda z: b"(%b,%b)" % (form % z.real, form % z.imag), x)
    return each(form.__mod__, x)


def parse_number(dtype: np.dtype, text: bytes) -> Any:
    """Return the number that a string spells, as C would read it."""
    try:
        if b"_" not in text:  # Python reads 1_0 as ten.
            if dtype.kind == "i":
                return dtype.type(int(text))
            return float.fromhex(text.decode()) if b"x" in text.lower() else float(text)
    except ValueError, OverflowError:
        pass
    raise ValueError(f"Could not convert the string {text[:200]!r} to {dtype.name}")


@kernel("StringToNumber", **ELEMENTWISE)
def string_to_number(xp: Namespace, strings: Array, *, out_type: Any) -> Array:
    dtype = np.dtype(out_type.as_numpy_dtype)
    if b"_" not in b"".join(as_array(strings).flat):
        with contextlib.suppress(ValueError, OverflowError):
            return each(int if dtype.kind == "i" else float, strings, dtype=dtype)
    return each(functools.partial(parse_number, dtype), strings, dtype=dtype)


def _joined_shape(node: Node) -> Shape:
    shapes = [shape for shape in node.shapes if shape != ()]
    return functools.reduce(merge_shapes, shapes) if shapes else ()


@kernel("StringJoin", infer_shape=_joined_shape, pullback=NO_GRADIENT)
def string_join(xp: Namespace, *inputs: Array, separator: str) -> Array:
    join = encoded(separator).join
    return each(lambda *parts: join(parts), *inputs)


def _reduced(shape: tuple[Any, ...], axes: Array, keep: bool) -> tuple[list[int], tuple[Any, ...]]:
    chosen = [canonical_axis(axis, len(shape)) for axis in np.ravel(axes)]
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"An axis comes twice in {chosen}")
    return chosen, tuple(1 if i in chosen else size for i, size in enumerate(shape) if keep or i not in chosen)


def _reduce_join_shape(node: Node) -> Shape:
    shape, axes, keep = node.shapes[0], node.value(1), node.attrs["keep_dims"]
    if shape is None or axes is None:
        return (None,) * len(shape) if keep and shape is not None else None
    return _reduced(shape, axes, keep)[1]


@kernel("ReduceJoin", infer_shape=_reduce_join_shape, pullback=NO_GRADIENT)
def reduce_join(xp: Namespace, strings: Array, axes: Array, *, keep_dims: bool, separator: str) -> Array:
    strings = as_array(strings)
    chosen, shape = _reduced(strings.shape, axes, keep_dims)
    # The axis that is named first varies fastest.
    moved = strings.transpose([i for i in range(strings.ndim) if i not in chosen] + chosen[::-1])
    rows = moved.reshape(math.prod(shape), math.prod(strings.shape[i] for i in chosen))
    return object_vector(map(encoded(separator).join, rows.tolist())).reshape(shape)


def _segment_join_shape(node: Node) -> Shape:
    strings, ids, count = node.shapes[0], node.shapes[1], node.value(2)
    if strings is None or ids is None:
        return None
    merge_shapes(strings[: len(ids)], ids)
    return (None if count is None else int(count), *strings[len(ids) :])


@kernel("UnsortedSegmentJoin", infer_shape=_segment_join_shape, pullback=NO_GRADIENT)
def segment_join(xp: Namespace, strings: Array, ids: Array, count: Array, *, separator: str) -> Array:
    if np.any((ids < 0) | (ids >= count)):
        raise ValueError(f"Each segment id must be in [0, {count})")
    inner = strings.shape[np.ndim(ids) :]
    width = math.prod(inner)
    pieces: list[list[bytes]] = [[] for _ in range(int(count) * width)]
    for place, piece in zip((np.reshape(ids, (-1, 1)) * width + np.arange(width)).flat, strings.flat):
        pieces[place].append(piece)
    return object_vector(map(encoded(separator).join, pieces)).reshape(int(count), *inner)


def _split_shapes(node: Node) -> list[Shape]:
    with_rank(node.shapes[0], 1)
    with_rank(node.shapes[1], 0)
    return [(None, 2), (None,), (2,)]


def _as_sparse(rows: list[list[bytes]]) -> tuple[Array, Array, Array]:
    counts = np.fromiter(map(len, rows), np.int64, len(rows))
    indices = np.stack(positions_within(counts), 1)
    values = object_vector(itertools.chain.from_iterable(rows), len(indices))
    return indices, values, np.array([len(rows), counts.max(initial=0)])


@kernel("StringSplit", infer_shape=_split_shapes, pullback=NO_GRADIENT)
def split_at_bytes(xp: Namespace, strings: Array, delimiters: Array, *, skip_empty: bool) -> Any:
    stops, texts = unbox(delimiters), strings.tolist()
    if not stops:
        return _as_sparse(list(map(re.compile(b".", re.DOTALL).findall, texts)))
    if len(stops) > 1:
        unify = bytes.maketrans(stops, stops[:1] * len(stops))
        texts = [text.translate(unify) for text in texts]
    rows: list[list[bytes]] = [text.split(stops[:1]) if text else [] for text in texts]
    return _as_sparse([list(filter(None, row)) for row in rows] if skip_empty else rows)


@kernel("StringSplitV2", infer_shape=_split_shapes, pullback=NO_GRADIENT)
def split_at_separator(xp: Namespace, strings: Array, separator: Array, *, maxsplit: int) -> Any:
    stop = unbox(separator) or None
    rows = [text.split(stop, maxsplit) if maxsplit else [text] for text in strings.tolist()]
    # Once its splits are used up, TF adds the rest of the string even if that is empty.
    return _as_sparse([row + [b""] if len(row) == maxsplit and not stop else row for row in rows])


@kernel("StringStrip", **ELEMENTWISE)
def strip(xp: Namespace, strings: Array) -> Array:
    return each(bytes.strip, strings)


@kernel("StringLower StringUpper", **ELEMENTWISE)
def change_case(xp: Namespace, strings: Array, *, encoding: str, op: Any) -> Array:
    method = op.type.removeprefix("String").lower()
    if encoding not in ("", "utf-8"):
        raise ValueError(f"encoding must be '' or 'utf-8', not {encoding!r}")
    if encoding:
        return each(lambda text: encoded(getattr(decoded(text), method)()), strings)
    return each(getattr(bytes, method), strings)


@kernel("StringLength", **ELEMENTWISE)
def length(xp: Namespace, strings: Array, *, unit: str) -> Array:
    return each(len if unit == "BYTE" else lambda text: len(decoded(text)), strings, dtype=np.int32)


def _cut(text: Any, start: int, count: int) -> Any:
    if abs(start) > len(text):
        raise ValueError(f"pos {start} is out of range for the string {text[:200]!r}")
    start += len(text) if start < 0 else 0
    return text[start : None if count < 0 else start + count]


def _substr_shape(node: Node) -> Shape:
    merge_shapes(node.shapes[1], node.shapes[2])
    return broadcast_shape(node)


@kernel("Substr", infer_shape=_substr_shape, pullback=NO_GRADIENT)
def substr(xp: Namespace, strings: Array, starts: Array, counts: Array, *, unit: str) -> Array:
    cut = _cut if unit == "BYTE" else lambda text, *span: encoded(_cut(decoded(text), *span))
    return each(cut, strings, starts, counts)


@kernel("EncodeBase64", **ELEMENTWISE)
def encode_base64(xp: Namespace, strings: Array, *, pad: bool) -> Array:
    return each(lambda data: base64.urlsafe_b64encode(data).rstrip(b"" if pad else b"="), strings)


def _from_base64(text: bytes) -> bytes:
    if not re.fullmatch(rb"[\w-]*={0,2}", text):
        raise ValueError(f"Web-safe base64 has only letters, digits, '-' and '_', unlike {text[:200]!r}")
    if text.endswith(b"=") and len(text) % 4:
        raise ValueError(f"The length of padded base64 must be a multiple of 4, not {len(text)}")
    return base64.urlsafe_b64decode(text + b"==")


@kernel("DecodeBase64", **ELEMENTWISE)
def decode_base64(xp: Namespace, strings: Array) -> Array:
    return each(_from_base64, strings)


def _ngrams(words: list[bytes], attrs: dict[str, Any]) -> list[bytes]:
    join, left, right = encoded(attrs["separator"]).join, encoded(attrs["left_pad"]), encoded(attrs["right_pad"])
    found: list[bytes] = []
    for width in attrs["ngram_widths"]:
        margin = width - 1 if attrs["pad_width"] < 0 else min(attrs["pad_width"], width - 1)
        padded = [left] * margin + words + [right] * margin
        found += [join(padded[start : start + width]) for start in range(len(padded) - width + 1)]
    if words and not found and attrs["preserve_short_sequences"]:
        return [join([left] * attrs["pad_width"] + words + [right] * attrs["pad_width"])]
    return found


@kernel("StringNGrams", infer_shape=lambda node: [(None,), node.shapes[1]], pullback=NO_GRADIENT)
def ngrams(xp: Namespace, words: Array, splits: Array, *, attrs: dict[str, Any]) -> Any:
    rows = [_ngrams(words[start:stop].tolist(), attrs) for start, stop in itertools.pairwise(splits)]
    return object_vector(itertools.chain.from_iterable(rows)), np.cumsum([0, *map(len, rows)])
