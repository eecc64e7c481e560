"""Hash buckets, fingerprints and feature crosses."""

import functools
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.examples import positions_within
from tf1compat.kernels.io.handles import unbox
from tf1compat.kernels.shape_rules import with_rank_at_least
from tf1compat.kernels.strings import hash_functions
from tf1compat.kernels.strings.elements import ELEMENTWISE, as_array, each


def _bucketed_shape(node: Node) -> Shape:
    if node.attrs["num_buckets"] < 1:
        raise ValueError(f"num_buckets must be at least 1, not {node.attrs['num_buckets']}")
    return node.shapes[0]


_BUCKETS = ELEMENTWISE | {"infer_shape": _bucketed_shape}


def _bucket(hashes: Array, count: int) -> Array:
    return (hashes % np.uint64(count)).astype(np.int64)


@kernel("StringToHashBucketFast", **_BUCKETS)
def fast_bucket(xp: Namespace, strings: Array, *, num_buckets: int) -> Array:
    return _bucket(hash_functions.fingerprints(as_array(strings).ravel()), num_buckets).reshape(np.shape(strings))


@kernel("StringToHashBucket", **_BUCKETS)
def legacy_bucket(xp: Namespace, strings: Array, *, num_buckets: int) -> Array:
    return _bucket(each(hash_functions.murmur, strings, dtype=np.uint64), num_buckets)


@kernel("StringToHashBucketStrong", **_BUCKETS)
def strong_bucket(xp: Namespace, strings: Array, *, num_buckets: int, key: list[int]) -> Array:
    if len(key) != 2:
        raise ValueError(f"The key must be two integers, not {len(key)}")
    return _bucket(each(functools.partial(hash_functions.siphash, key), strings, dtype=np.uint64), num_buckets)


def _fingerprint_shape(node: Node) -> Shape:
    return (with_rank_at_least(node.shapes[0], 1) or (None,))[0], 8


@kernel("Fingerprint", infer_shape=_fingerprint_shape, pullback=NO_GRADIENT)
def fingerprint(xp: Namespace, data: Array, method: Array) -> Array:
    if unbox(method) != b"farmhash64":
        raise ValueError(f"The only method is 'farmhash64', not {unbox(method)!r}")
    rows = hash_functions.fingerprints(data.ravel()).reshape(data.shape) if data.dtype.hasobject else data
    if not (data.dtype.hasobject and data.size == len(data)):
        rows = np.array([hash_functions.fingerprint(row.tobytes()) for row in rows], np.uint64)
    return rows.reshape(-1, 1).view(np.uint8)


@kernel("SparseCross", infer_shape=lambda node: [(None, 2), (None,), (2,)], host_only=True, pullback=NO_GRADIENT)
def sparse_cross(
    xp: Namespace, *inputs: Array, N: int, hashed_output: bool, num_buckets: int, hash_key: int
) -> tuple[Array, Array, Array]:
    indices, values, shapes, dense = inputs[:N], inputs[N : 2 * N], inputs[2 * N : 3 * N], inputs[3 * N :]
    if any(shape.size != 2 for shape in shapes) or any(matrix.ndim != 2 for matrix in dense):
        raise ValueError("Each input of a cross must be a matrix")
    batches = {int(shape[0]) for shape in shapes} | {len(matrix) for matrix in dense}
    if len(batches) != 1:
        raise ValueError(f"The inputs of a cross must have one batch size, not {sorted(batches)}")
    batch = batches.pop()
    columns = [(flat, np.bincount(where[:, 0], minlength=batch)) for where, flat in zip(indices, values)]
    columns += [(matrix.ravel(), np.full(batch, matrix.shape[1])) for matrix in dense]
    totals = functools.reduce(np.multiply, [counts for _, counts in columns])
    rows, places = positions_within(totals)
    parts: list[Array] = []
    remaining = places
    for flat, counts in reversed(columns):  # The last column varies fastest.
        remaining, choice = np.divmod(remaining, counts[rows])
        parts.insert(0, _cross_terms(flat, hashed_output)[(np.cumsum(counts) - counts)[rows] + choice])
    if hashed_output:
        hashes = functools.reduce(hash_functions.chain, parts, np.uint64(hash_key & hash_functions.MASK))
        crossed = _bucket(hashes, num_buckets or np.iinfo(np.int64).max)
    else:
        crossed = each(lambda *terms: b"_X_".join(terms), *parts)
    return np.stack([rows, places], 1), crossed, np.array([batch, totals.max(initial=0)])


def _cross_terms(values: Array, hashed: bool) -> Any:
    if values.dtype.hasobject:
        return hash_functions.fingerprints(values) if hashed else values
    return values.astype(np.uint64) if hashed else each(b"%d".__mod__, values)
