"""The parsers of Example and SequenceExample records."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.example_wire import (
    FEATURE_LISTS,
    decode_features,
    find_features,
    list_features,
    read_features,
)
from tf1compat.kernels.io.handles import invalid, unbox
from tf1compat.kernels.io.stacking import zero_of
from tf1compat.kernels.shape_rules import with_rank

_PARSER: dict[str, Any] = {"host_only": True, "pullback": NO_GRADIENT}


class Runs(NamedTuple):
    """One feature of several records: all its values, and how many each record has."""

    values: np.ndarray
    counts: np.ndarray


def positions_within(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each value of runs this long the number of its run, and its place there."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]


def padded(runs: Runs, shape: Sequence[int], filler: Any) -> np.ndarray:
    """Return runs of items of `shape` as rows of one length."""
    longest = runs.counts.max(initial=0)
    result = np.full((len(runs.counts), longest, *shape), filler, runs.values.dtype)
    result[np.arange(longest) < runs.counts[:, None]] = runs.values.reshape(runs.counts.sum(), *shape)
    return result


def _keys(keys: Sequence[Any]) -> list[bytes]:
    return [key.encode("utf-8", "surrogateescape") if isinstance(key, str) else unbox(key) for key in keys]


def _miscounted(key: bytes, count: int, shape: Sequence[Any]) -> Exception:
    return invalid(
        f"Key: {key.decode(errors='replace')}. Can't parse serialized Example: {count} values for shape {list(shape)}."
    )


def _dense(values: np.ndarray, counts: np.ndarray, key: bytes, shape: Any, default: Array) -> Any:
    if shape and shape[0] is None:
        counts, extra = np.divmod(np.maximum(counts, 0), max(math.prod(shape[1:]), 1))
        if extra.any():
            raise _miscounted(key, counts[extra > 0][0] * math.prod(shape[1:]) + extra[extra > 0][0], shape)
        return Runs(values.reshape(counts.sum(), *shape[1:]), counts)
    size = math.prod(shape)
    distinct = counts if counts.strides[0] else counts[:1]  # Equal counts may come broadcast.
    if not np.count_nonzero(distinct - size):
        return values.reshape(len(counts), *shape)
    absent = counts < 0
    if (wrong := (counts != size) & ~absent).any():
        raise _miscounted(key, counts[wrong][0], shape)
    if default.size != size:
        raise invalid(f"Feature: {key.decode(errors='replace')} is required but could not be found.")
    result = np.repeat(default.reshape(1, *shape), len(counts), 0)
    result[~absent] = values.reshape(len(counts) - absent.sum(), *shape)
    return result


def parse_features(
    records: Sequence[bytes],
    sparse_keys: Sequence[Any],
    sparse_types: Sequence[Any],
    dense_keys: Sequence[Any],
    dense_shapes: Sequence[Any],
    defaults: Sequence[Array],
) -> tuple[list[Runs], list[Any]]:
    """Return the sparse features as Runs; and the dense ones stacked, or as Runs if their length is free."""
    keys, split = _keys([*sparse_keys, *dense_keys]), len(sparse_keys)
    dtypes = [dtype.numpy for dtype in sparse_types] + [default.dtype for default in defaults]
    found = read_features(records, keys, dtypes)
    return [Runs(values, np.maximum(counts, 0)) for values, counts in found[:split]], [
        _dense(*runs, key, shape.static_shape, np.asarray(default))
        for runs, key, shape, default in zip(found[split:], keys[split:], dense_shapes, defaults)
    ]


def _outputs(sparse: Sequence[Sequence[Array]], dense: Sequence[Array], single: bool) -> list[Array]:
    """Arrange (indices, values, shape) triples and dense batches as a node's outputs."""
    if single:
        sparse = [(indices[:, 1:], values, shape[1:]) for indices, values, shape in sparse]
        dense = [batch[0, ...] for batch in dense]
    return [*itertools.chain.from_iterable(zip(*sparse)), *dense]


def _parse(records: Array, *layout: Any, defaults: Sequence[Array]) -> list[Array]:
    sparse, dense = parse_features(records.ravel().tolist(), *layout, defaults)  # type: ignore[call-arg]
    triples = [
        (np.stack(positions_within(counts), 1), values, np.array([len(counts), counts.max(initial=0)]))
        for values, counts in sparse
    ]
    for index, (part, default) in enumerate(zip(dense, defaults)):
        if isinstance(part, Runs):
            if np.size(default) != 1:
                raise invalid("A feature of any length takes one default value, with which it is padded.")
            dense[index] = padded(part, part.values.shape[1:], np.reshape(default, ()))
    return _outputs(triples, dense, not records.ndim)


def _group_shapes(lead: tuple[Any, ...], sparse_count: int, dense_shapes: Sequence[Any]) -> list[Shape]:
    rank = len(lead) + 1
    sparse = [(None, rank)] * sparse_count + [(None,)] * sparse_count + [(rank,)] * sparse_count
    return [*sparse, *((*lead, *shape.static_shape) for shape in dense_shapes)]


def _example_shapes(node: Node) -> list[Shape]:
    lead = with_rank(node.shapes[0], int("Nsparse" in node.attrs))
    return _group_shapes(lead, len(node.attrs["sparse_types"]), node.attrs["dense_shapes"])


@kernel("ParseExample", infer_shape=_example_shapes, **_PARSER)
def parse_example(
    xp: Namespace, records: Array, names: Array, *rest: Array, sparse_types: Any, dense_shapes: Any
) -> list[Array]:
    sparse, both = len(sparse_types), len(sparse_types) + len(dense_shapes)
    return _parse(records, rest[:sparse], sparse_types, rest[sparse:both], dense_shapes, defaults=rest[both:])


def single_example_layout(attrs: dict[str, Any]) -> list[Any]:
    """Return a ParseSingleExample node's arguments for `parse_features`."""
    return [attrs[name] for name in ("sparse_keys", "sparse_types", "dense_keys", "dense_shapes")]


@kernel("ParseSingleExample", infer_shape=_example_shapes, **_PARSER)
def parse_single_example(xp: Namespace, record: Array, *defaults: Array, attrs: dict[str, Any]) -> list[Array]:
    return _parse(record, *single_example_layout(attrs), defaults=defaults)


def _steps(lists: list[Any], dtype: np.dtype, key: bytes) -> tuple[Runs, np.ndarray]:
    """Return the values of every step of some feature lists, and how many steps each list has."""
    steps = [list_features(serialized or b"") for serialized in lists]
    values, counts = decode_features(list(itertools.chain.from_iterable(steps)), dtype, key)
    return Runs(values, np.maximum(counts, 0)), np.array(list(map(len, steps)), np.int64)


def _parse_lists(
    records: Array, sparse_keys: Any, dense_keys: Any, optional: Any, attrs: dict[str, Any]
) -> tuple[list[Array], list[Array]]:
    """Return the outputs for the feature lists, and the lengths of the dense ones."""
    keys, optional = _keys([*sparse_keys, *dense_keys]), _keys(optional)
    found = iter(zip(find_features(records.ravel().tolist(), keys, FEATURE_LISTS), keys))
    sparse, dense, all_lengths = [], [], []
    for dtype, (lists, key) in zip(attrs["feature_list_sparse_types"], found):
        runs, lengths = _steps(lists, dtype.numpy, key)
        steps, places = positions_within(runs.counts)
        indices = np.stack([*(part[steps] for part in positions_within(lengths)), places], 1)
        shape = np.array([len(lists), lengths.max(initial=0), runs.counts.max(initial=0)])
        sparse.append((indices, runs.values, shape))
    layouts = zip(attrs["feature_list_dense_types"], attrs["feature_list_dense_shapes"], found)
    for dtype, step_shape, (lists, key) in layouts:
        if None in lists and key not in optional:
            raise invalid(f"Feature list {key!r} is required but could not be found: pass allow_missing=True.")
        runs, lengths = _steps(lists, dtype.numpy, key)
        if (wrong := runs.counts != math.prod(step_shape.static_shape)).any():
            raise _miscounted(key, runs.counts[wrong][0], step_shape.static_shape)
        dense.append(padded(Runs(runs.values, lengths), step_shape.static_shape, zero_of(dtype.numpy)))
        all_lengths.append(lengths)
    return _outputs(sparse, dense, not records.ndim), all_lengths


def _sequence_shapes(node: Node) -> list[Shape]:
    attrs, batched = node.attrs, "context_dense_keys" in node.attrs
    lead, dense = with_rank(node.shapes[0], int(batched)), attrs["feature_list_dense_shapes"]
    return [
        *_group_shapes(lead, len(attrs["context_sparse_types"]), attrs["context_dense_shapes"]),
        *_group_shapes((*lead, None), len(attrs["feature_list_sparse_types"]), dense),
        *[lead] * (len(dense) * batched),
    ]


_KEY_GROUPS = ("context_sparse", "context_dense", "feature_list_sparse", "feature_list_dense")


def _parse_sequences(records: Array, keys: Any, optional: Any, defaults: Any, attrs: dict[str, Any]) -> list[Array]:
    layout = keys[0], attrs["context_sparse_types"], keys[1], attrs["context_dense_shapes"]
    lists, lengths = _parse_lists(records, keys[2], keys[3], optional, attrs)
    return [*_parse(records, *layout, defaults=defaults), *lists, *(lengths if records.ndim else ())]


@kernel("ParseSequenceExample", infer_shape=_sequence_shapes, **_PARSER)
def parse_sequence_example(
    xp: Namespace, records: Array, names: Array, *defaults: Array, attrs: dict[str, Any]
) -> list[Array]:
    keys = [attrs[f"{group}_keys"] for group in _KEY_GROUPS]
    return _parse_sequences(records, keys, attrs["feature_list_dense_missing_assumed_empty"], defaults, attrs)


@kernel("ParseSingleSequenceExample", infer_shape=_sequence_shapes, **_PARSER)
def parse_single_sequence_example(
    xp: Namespace, record: Array, optional: Array, *rest: Array, attrs: dict[str, Any]
) -> list[Array]:
    remaining = iter(rest[:-1])
    keys = [list(itertools.islice(remaining, attrs[f"N{group}"])) for group in _KEY_GROUPS]
    return _parse_sequences(record, keys, optional, list(remaining), attrs)
