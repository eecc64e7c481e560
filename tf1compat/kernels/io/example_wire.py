"""Reads the features of many serialised Examples at once.

Protobuf merges a message field that is stated twice. So a whole batch is parsed in one call, by a schema
in which every Example and every map entry is the same message, and their keys and values pile up in two lists.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.formats.varint import encode_varint
from tf1compat.kernels.io.example_spans import Spans, locate
from tf1compat.kernels.io.handles import invalid, object_vector

FEATURES, FEATURE_LISTS = 1, 2  # the fields of a SequenceExample; an Example has the first

_KINDS = {"O": (1, "bytes_list"), "f": (2, "float_list"), "i": (3, "int64_list")}
_FEWEST_FOR_NUMPY, _BYTES_PER_KEY_FOR_NUMPY = 100, 20_000  # beyond these, protobuf is the faster way
_END = b"\xff"  # a key that no Example has, since it is not UTF-8


@functools.lru_cache(maxsize=4096)
def _prefix(length: int, field: int = 1) -> bytes:
    return bytes([field << 3 | 2]) + encode_varint(length)


def _wrap(content: bytes, field: int = 1) -> bytes:
    return _prefix(len(content), field) + content


@functools.cache
def _views() -> dict[str, Any]:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    kinds = descriptor_pb2.FieldDescriptorProto
    schema = descriptor_pb2.FileDescriptorProto(name="views.proto", syntax="proto3")
    pile = schema.message_type.add(name="Pile")
    for number, name in enumerate(["first", "second"], 1):
        pile.field.add(name=name, number=number, type=kinds.TYPE_BYTES, label=kinds.LABEL_REPEATED)
    nesting = [("Map", 1, "Pile")]
    for field in (FEATURES, FEATURE_LISTS):
        nesting += [(f"Example{field}", field, "Map"), (f"Batch{field}", 1, f"Example{field}")]
    for name, number, inner in nesting:
        schema.message_type.add(name=name).field.add(
            name="inner", number=number, type=kinds.TYPE_MESSAGE, type_name=inner, label=kinds.LABEL_OPTIONAL
        )
    file = descriptor_pool.DescriptorPool().AddSerializedFile(schema.SerializeToString())
    return {name: message_factory.GetMessageClass(view) for name, view in file.message_types_by_name.items()}


def _entries(records: Sequence[bytes], field: int) -> tuple[list[bytes], list[bytes]] | None:
    """Return the keys and values of all records, with `_END` after each; or None if one is malformed."""
    from google.protobuf.message import DecodeError

    end = _wrap(_wrap(_wrap(_wrap(_END) + _wrap(b"", 2)), field))
    parts = [end] * (3 * len(records))
    parts[::3], parts[1::3] = map(_prefix, map(len, records)), records
    try:
        pile = _views()[f"Batch{field}"].FromString(b"".join(parts)).inner.inner.inner
    except DecodeError:
        return None
    keys, values = pile.first[:], pile.second[:]
    return (keys, values) if len(keys) == len(values) and keys.count(_END) == len(records) else None


def find_features(records: Sequence[bytes], keys: Sequence[bytes], field: int = FEATURES) -> list[list[bytes]]:
    """Return for each key its serialised value in each record. Where a record lacks it, that is None."""
    entries = _entries(records, field)
    if entries is None:
        culprit = next((record for record in records if _entries([record], field) is None), records[0])
        raise invalid(f"Could not parse example input, value: {culprit[:100]!r}")
    found, values = entries
    if not records:
        return [[] for _ in keys]
    period = found.index(_END) + 1
    if found == found[:period] * len(records):
        places = {key: place for place, key in enumerate(found[:period])}
        absent: Any = [None] * len(records)
        return [values[places[key] :: period] if key in places else absent for key in keys]
    codes = {key: code for code, key in enumerate(keys)} | {_END: -1}
    coded = np.fromiter(map(codes.get, found, itertools.repeat(-2)), np.intp, len(found))
    table = np.full((len(keys) + 2, len(records) + 1), None)
    table[coded, np.cumsum(coded == -1)] = object_vector(values, len(values))
    return [table[codes[key], :-1].tolist() for key in keys]


def list_features(feature_list: bytes) -> list[bytes]:
    """Return the serialised features of a serialised FeatureList."""
    from google.protobuf.message import DecodeError

    try:
        return _views()["Pile"].FromString(feature_list).first[:]
    except DecodeError:
        raise invalid("Could not parse a feature list of the example input.") from None


@functools.lru_cache(maxsize=1 << 14)
def _usual_head(kind: int, length: int) -> bytes:
    """Return how a feature this long starts if it is one string or one packed run of numbers."""
    for head_length in range(4, min(length, 12) + 1):
        inner = _prefix(length - head_length)
        head = _prefix(length - head_length + len(inner), kind) + inner
        if len(head) == head_length:
            return head
    return bytes(length + 1)


def _decode_varints(data: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    if data.max(initial=0) < 0x80:
        return data.astype(np.int64), lengths
    stops = np.cumsum(lengths)
    ends = np.flatnonzero(data < 0x80)
    if (data[stops[lengths > 0] - 1] >= 0x80).any():
        return None
    sizes = np.diff(ends, prepend=-1)
    if sizes.max() > 10:
        return None
    values = data[ends].astype(np.int64)
    for back in range(1, sizes.max()):
        longer = np.flatnonzero(sizes > back)
        values[longer] = values[longer] << 7 | data[ends[longer] - back] & 0x7F
    return values, np.diff(np.searchsorted(ends, stops), prepend=0)


def _decode_packed(data: np.ndarray, lengths: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray] | None:
    if dtype.kind == "i":
        return _decode_varints(data, lengths)
    return None if (lengths & 3).any() else (data.view(dtype), lengths >> 2)


def _decode_usual(features: list[bytes], dtype: np.dtype) -> tuple[np.ndarray, np.ndarray] | None:
    heads = list(map(_usual_head, itertools.repeat(_KINDS[dtype.kind][0]), map(len, features)))
    if not all(map(bytes.startswith, features, heads)):
        return None
    payloads = list(map(bytes.removeprefix, features, heads))
    if dtype.hasobject:
        return object_vector(payloads, len(payloads)), np.ones(len(payloads), np.intp)
    lengths = np.fromiter(map(len, payloads), np.intp, len(payloads))
    return _decode_packed(np.frombuffer(b"".join(payloads), np.uint8), lengths, dtype)


def _decode_any(features: list[bytes], dtype: np.dtype, key: bytes) -> tuple[np.ndarray, np.ndarray]:
    from google.protobuf.message import DecodeError

    from tf1compat.formats import messages

    wanted, lists = _KINDS[dtype.kind][1], []
    for serialized in features:
        try:
            feature = messages.Feature.FromString(serialized)
        except DecodeError:
            raise invalid(f"Could not parse the feature {key!r} of the example input.") from None
        if (kind := feature.WhichOneof("kind")) not in (wanted, None):
            raise invalid(f"Data types don't match: the feature {key!r} is a {kind}, not a {wanted}.")
        lists.append(getattr(feature, wanted).value[:])
    counts = np.fromiter(map(len, lists), np.intp, len(lists))
    return np.fromiter(itertools.chain.from_iterable(lists), dtype, counts.sum()), counts


def decode_features(features: list[Any], dtype: np.dtype, key: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of all features in one vector, and how many each has: -1 if it is absent or of no kind."""
    present = features if all(features) else list(filter(None, features))
    values, counts = _decode_usual(present, dtype) or _decode_any(present, dtype, key)
    return values, counts if present is features else _spread(counts, np.array(list(map(bool, features))))


def _spread(counts: np.ndarray, present: np.ndarray) -> np.ndarray:
    spread = np.full(len(present), -1, np.intp)
    spread[present] = counts
    return spread


def _tag(dtype: np.dtype) -> int:
    return _KINDS[dtype.kind][0] << 3 | 2


def _decode_spans(spans: Spans, index: int, dtype: np.dtype, key: bytes) -> tuple[np.ndarray, np.ndarray]:
    starts, payloads, ends, kinds = (part[index] for part in spans[1:])
    present, usual = starts < ends, kinds == _tag(dtype)
    found = None
    if (usual == present).all():
        first, last = payloads[present], ends[present]
        if dtype.hasobject:
            found = object_vector(spans.buffer.strings(first, last), len(first)), np.ones(len(first), np.intp)
        else:
            found = _decode_packed(spans.buffer.joined(first, last), last - first, dtype)
    if found is None:
        return decode_features(spans.buffer.strings(starts, ends), dtype, key)
    return found if len(found[1]) == len(present) else (found[0], _spread(found[1], present))


@functools.lru_cache(maxsize=64)
def _repeated(value: int, count: int) -> np.ndarray:
    return np.broadcast_to(np.intp(value), count)


class _Template(NamedTuple):
    """The encoding of an Example, apart from its values."""

    places: np.ndarray  # of every byte that is not part of a value
    frame: np.ndarray  # those bytes
    size: int
    payloads: dict[bytes, tuple[int, int, int]]  # by key: the tag of its list, its start and its length


@functools.lru_cache(maxsize=64)
def _template(keys: tuple[bytes, ...], tags: tuple[bytes, ...], lengths: tuple[int, ...]) -> _Template | None:
    """Return the usual encoding of features that start with these tags and have these lengths, if there is one."""
    heads, widths = [], []
    for key, tag, length in zip(keys, tags, lengths):
        head = _usual_head(int.from_bytes(tag) >> 3, length)
        if len(head) > length:
            return None
        start = _wrap(key) + _prefix(length, 2)
        heads.append(_prefix(len(start) + length) + start + head)
        widths.append(length - len(head))
    heads[0] = _prefix(sum(map(len, heads)) + sum(widths)) + heads[0]
    sizes = np.column_stack([list(map(len, heads)), widths]).ravel()
    edges = np.cumsum(sizes).tolist()
    return _Template(
        np.flatnonzero(np.repeat([True, False] * len(keys), sizes)),
        np.frombuffer(b"".join(heads), np.uint8),
        edges[-1],
        dict(zip(keys, zip(b"".join(tags), edges[::2], widths))),
    )


def _decode_equal(payloads: np.ndarray, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray] | None:
    """Decode payloads of one length, given as a vector of raw items."""
    count, width = len(payloads), payloads.itemsize
    if dtype.hasobject:
        return object_vector(payloads.tolist(), count), _repeated(1, count)
    if dtype.kind == "i":
        return _decode_varints(payloads.view(np.uint8), _repeated(width, count))
    return None if width % 4 else (payloads.view(dtype), _repeated(width // 4, count))


def _read_alike(
    records: Sequence[bytes], keys: Sequence[bytes], dtypes: Sequence[np.dtype]
) -> list[tuple[np.ndarray, np.ndarray]] | None:
    """Read records that differ only in their values, as fixed-size features do, as the columns of one matrix."""
    if len(set(map(len, records))) > 1 or not (entries := _entries(records[:1], FEATURES)):
        return None
    names, features = entries[0][:-1], entries[1][:-1]
    template = names and _template(tuple(names), tuple(f[:1] for f in features), tuple(map(len, features)))
    if not template or template.size != len(records[0]):
        return None
    text, count = b"".join(records), len(records)
    matrix = np.frombuffer(text, np.uint8).reshape(count, -1)
    if any((bound(0).take(template.places) != template.frame).any() for bound in (matrix.min, matrix.max)):
        return None
    wanted = [template.payloads.get(key, (0, 0, 0)) for key in keys]
    if any(tag and (tag != _tag(dtype) or not width) for (tag, _, width), dtype in zip(wanted, dtypes)):
        return None
    found: list[Any] = [(np.empty(0, dtype), _repeated(-1, count)) for dtype in dtypes]
    # One copy serves all features of a width: each NumPy call may hand the GIL to the training step and wait for it.
    for width in {width for _, _, width in wanted} - {0}:
        chosen = [index for index, place in enumerate(wanted) if place[2] == width]
        windows = np.ndarray((template.size - width + 1, count), f"V{width}", text, strides=(1, template.size))
        for index, column in zip(chosen, windows[[wanted[index][1] for index in chosen]]):
            found[index] = _decode_equal(np.ascontiguousarray(column), dtypes[index])
    return found if all(found) else None


def read_features(
    records: Sequence[bytes], keys: Sequence[bytes], dtypes: Sequence[np.dtype]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return what `decode_features` gives for each key."""
    small = len(records) >= _FEWEST_FOR_NUMPY and len(records[0]) < _BYTES_PER_KEY_FOR_NUMPY * len(keys)
    if small and (found := _read_alike(records, keys, dtypes)):
        return found
    if small and (spans := locate(records, keys)):
        # Floats of one count in every record are common, and need only be copied out.
        lengths = spans.ends - spans.payloads
        steady = ((spans.kinds == _tag(np.dtype(np.float32))) & (lengths == lengths[:, :1] & ~3)).all(1).tolist()
        return [
            (spans.buffer.windows(spans.payloads[index], lengths[index, 0]).view(dtype).ravel(), lengths[index] >> 2)
            if steady[index] and dtype.kind == "f"
            else _decode_spans(spans, index, dtype, key)
            for index, (dtype, key) in enumerate(zip(dtypes, keys))
        ]
    return list(map(decode_features, find_features(records, keys), dtypes, keys))
