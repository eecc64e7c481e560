"""Candidate samplers: a few classes drawn from many, with how often each is expected among them."""

import functools
import math
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tf1compat.formats import files
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, lax, scatter
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.random import philox, seeded, unseeded
from tf1compat.kernels.random.draws import RANDOM
from tf1compat.kernels.shape_rules import with_rank

_RESERVED = 512  # blocks that TF sets aside for each candidate
_ALL_PAIRS = 1024  # up to this many, comparing each with each beats XLA's sort


class _Law(NamedTuple):
    classes: int  # how many can be drawn
    pick: Callable[[Array], Array]  # from random words to classes
    probability: Callable[[Array], Array]
    words: int = 2  # per draw


def _sampler_shapes(node: Node) -> list[Shape]:
    true = merge_shapes(node.shapes[0], (None, node.attrs["num_true"]))
    return [(node.attrs["num_sampled"],), true, (node.attrs["num_sampled"],)]


def _first_of_its_kind(xp: Namespace, values: Array) -> Array:
    if xp is not np and len(values) <= _ALL_PAIRS:
        places = xp.arange(len(values), dtype=np.int32)
        return xp.where(values[:, None] == values, places[:, None], len(values)).min(axis=0) == places
    order = xp.argsort(values, stable=True)
    ranked = values[order]
    starts = xp.concatenate([np.ones(1, bool), ranked[1:] != ranked[:-1]])
    return scatter(xp, xp.zeros(len(values), bool), order, starts)


def _distinct(xp: Namespace, draw: Callable[..., Any], state: Array, count: int) -> tuple[Array, Array]:
    """Return the first `count` distinct classes of a stream, and how many draws that took."""
    batch = 4 * (count // 2 + 4)

    def extend(carried: Any) -> Any:
        chosen, filled, tries, position = carried
        position, drawn = draw(position, batch)
        new = _first_of_its_kind(xp, xp.concatenate([chosen, drawn]))[count:]
        places = filled + xp.cumsum(new) - new
        # The last place takes what is not wanted.
        spare = xp.concatenate([chosen, np.zeros(1, np.int64)])
        chosen = scatter(xp, spare, xp.where(new, xp.minimum(places, count), count), drawn)[:count]
        return chosen, filled + new.sum(), tries + (places < count).sum(), position

    carried = (np.full(count, -1, np.int64), np.int64(0), np.int64(0), state)
    if xp is np:
        while carried[1] < count:
            carried = extend(carried)
    else:
        carried = lax.while_loop(lambda so_far: so_far[1] < count, extend, carried)
    return carried[0], carried[2]


def _sample(xp: Namespace, law: _Law, state: Array, true_classes: Array, attrs: dict[str, Any]) -> Any:
    count, has_seed = attrs["num_sampled"], attrs["seed"] or attrs["seed2"]

    def draw(position: Array, size: int) -> tuple[Array, Array]:
        words = (seeded if has_seed else unseeded).bits(xp, position, size * law.words, np.dtype(np.uint32))
        return philox.skipped(position, len(words) // 4 if has_seed else len(words)), law.pick(words).astype(np.int64)

    if not attrs["unique"]:
        chosen, tries = draw(state, count)[1], count
    elif count > law.classes:
        raise ValueError(f"{count} distinct candidates cannot be drawn from {law.classes} classes")
    else:
        chosen, tries = _distinct(xp, draw, state, count)

    def expected(classes: Array) -> Array:
        p = law.probability(classes).astype(np.float32)
        if not attrs["unique"]:
            return p * count
        return xp.where(tries == count, p * count, -xp.expm1(tries.astype(np.float32) * xp.log1p(-p)))  # type: ignore[attr-defined]

    return philox.skipped(state, count * _RESERVED), chosen, expected(true_classes), expected(chosen)


@kernel("UniformCandidateSampler", infer_shape=_sampler_shapes, **RANDOM)
def uniform(xp: Namespace, state: Array, true_classes: Array, *, range_max: int, attrs: dict[str, Any]) -> Any:
    law = _Law(
        range_max,
        lambda words: seeded.joined(words[1::2], words[0::2]) % np.uint64(range_max),
        lambda classes: xp.full(classes.shape, 1 / range_max),
    )
    return _sample(xp, law, state, true_classes, attrs)


@kernel("LogUniformCandidateSampler", infer_shape=_sampler_shapes, **RANDOM)
def log_uniform(xp: Namespace, state: Array, true_classes: Array, *, range_max: int, attrs: dict[str, Any]) -> Any:
    span = math.log1p(range_max)
    law = _Law(
        range_max,
        lambda words: (xp.exp(seeded.fractions(words, np.dtype(np.float64)) * span).astype(np.int64) - 1) % range_max,
        lambda classes: xp.log1p(1 / (classes.astype(np.float64) + 1)) / span,
    )
    return _sample(xp, law, state, true_classes, attrs)


def _weight_of(xp: Namespace, weights: Array, classes: Array) -> Array:
    inside = (classes >= 0) & (classes < len(weights))
    return xp.where(inside, xp.asarray(weights)[xp.where(inside, classes, 0)], 0)


def _unigram_weights(attrs: dict[str, Any]) -> np.ndarray:
    if bool(attrs["vocab_file"]) == bool(attrs["unigrams"]):
        raise ValueError("Exactly one of vocab_file and unigrams must be given")
    counts = attrs["unigrams"]
    if attrs["vocab_file"]:
        lines = files.read_bytes(attrs["vocab_file"]).splitlines()
        counts = [float(line.rpartition(b",")[2]) for line in lines if line.strip()]
    distorted = np.array(counts, np.float32) ** np.float32(attrs["distortion"])
    weights = np.concatenate([np.zeros(attrs["num_reserved_ids"], np.float32), distorted])
    weights = weights[attrs["shard"] :: attrs["num_shards"]]
    if len(weights) != attrs["range_max"] or not weights.sum() > 0:
        raise ValueError(
            f"range_max is {attrs['range_max']}, but there are {len(weights)} weights, of sum {weights.sum()}"
        )
    return weights


def _alias_table(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walker's method: a class drawn evenly is kept with some chance, and otherwise gives way to its alias."""
    share = (weights * np.float32(len(weights)) / weights.sum(dtype=np.float64)).tolist()
    alias = list(range(len(share)))
    light, heavy = [i for i in alias if share[i] < 1], [i for i in alias if share[i] >= 1]
    while light and heavy:
        small, large = light.pop(), heavy.pop()
        alias[small] = large
        share[large] -= 1 - share[small]
        (light if share[large] < 1 else heavy).append(large)
    return np.array(share, np.float32), np.array(alias)


_tables: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


@kernel("FixedUnigramCandidateSampler", infer_shape=_sampler_shapes, **RANDOM)
def fixed_unigram(xp: Namespace, state: Array, true_classes: Array, *, op: Any) -> Any:
    if op not in _tables:
        weights = _unigram_weights(op.attrs)
        _tables[op] = np.count_nonzero(weights), weights / np.cumsum(weights)[-1], *_alias_table(weights)
    possible, probabilities, share, alias = _tables[op]

    def pick(words: Array) -> Array:
        even = (words[1::2] % np.uint32(len(alias))).astype(np.int64)
        kept = seeded.fractions(words[0::2], np.dtype(np.float32)) < xp.asarray(share)[even]
        return xp.where(kept, even, xp.asarray(alias)[even])

    law = _Law(possible, pick, functools.partial(_weight_of, xp, probabilities))
    return _sample(xp, law, state, true_classes, op.attrs)


@kernel(
    "LearnedUnigramCandidateSampler ThreadUnsafeUnigramCandidateSampler",
    infer_shape=_sampler_shapes,
    host_only=True,
    **RANDOM,
)
def learned_unigram(
    xp: Namespace, state: Array, true_classes: Array, *, range_max: int, op: Any, run: KernelContext
) -> Any:
    if ((true_classes < 0) | (true_classes >= range_max)).any():
        raise ValueError(f"true_classes must lie in [0, {range_max})")
    seen = run.state.resource(op, lambda: np.ones(range_max, np.int64))
    totals = np.cumsum(seen)
    law = _Law(
        range_max,
        lambda words: np.searchsorted(totals, words % totals[-1], "right"),
        lambda classes: seen[classes] / totals[-1],
        words=1,
    )
    results = _sample(np, law, state, true_classes, op.attrs)
    np.add.at(seen, true_classes.reshape(-1), 1)
    return results


@kernel("AllCandidateSampler", infer_shape=_sampler_shapes, pullback=NO_GRADIENT, ignored_attributes=["seed", "seed2"])
def every_class(xp: Namespace, true_classes: Array, *, num_sampled: int) -> Any:
    return np.arange(num_sampled), np.ones(true_classes.shape), np.ones(num_sampled)


def _hits_shapes(node: Node) -> list[Shape]:
    merge_shapes(node.shapes[0], (None, node.attrs["num_true"]))
    with_rank(node.shapes[1], 1)
    return [(None,)] * 3


@kernel(
    "ComputeAccidentalHits",
    infer_shape=_hits_shapes,
    host_only=True,
    pullback=NO_GRADIENT,
    ignored_attributes=["seed", "seed2"],
)
def accidental_hits(xp: Namespace, true_classes: Array, sampled: Array) -> Any:
    # Of a class that was sampled twice, TF reports the last place only.
    classes, from_end = np.unique(sampled[::-1], return_index=True)
    rows, columns = np.nonzero(np.isin(true_classes, classes))
    places = len(sampled) - 1 - from_end[np.searchsorted(classes, true_classes[rows, columns])]
    return rows, places, np.full(len(rows), np.finfo(np.float32).min)
