"""Uniform, normal and categorical draws, stateful and stateless, and shuffling."""

import math
from typing import Any

import numpy as np

from tf1compat.graph.dtypes import DType
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, check_condition, jax, lax
from tf1compat.kernels.random import philox, seeded, unseeded
from tf1compat.kernels.shape_rules import same_shape, with_rank

RANDOM: dict[str, Any] = {"create_state": philox.node_generator, "pullback": NO_GRADIENT}
_FLOAT64 = np.dtype(np.float64)


def sizes_of(shape: Array) -> tuple[int, ...]:
    """Return the sizes that a shape input spells out."""
    if np.ndim(shape) != 1 or (shape < 0).any():
        raise ValueError(f"shape must be a vector of sizes, none negative, but is {shape}")
    return tuple(shape.tolist())


def _source(seed: int, seed2: int) -> Any:
    return seeded if seed or seed2 else unseeded


def _requested_shape(node: Node) -> Shape:
    with_rank(node.shapes[0], 1)
    return node.value_as_shape(0)


def _stateless_shape(node: Node) -> Shape:
    merge_shapes(node.shapes[1], (2,))
    return _requested_shape(node)


def _register_floats(op_type: str, stateless_type: str, law: str) -> None:
    @kernel(op_type, infer_shape=_requested_shape, static_inputs=[0], **RANDOM)
    def draw(xp: Namespace, state: Array, shape: Array, *, dtype: DType, seed: int, seed2: int) -> Any:
        sizes = sizes_of(shape)
        drawn = getattr(_source(seed, seed2), law)(xp, state, math.prod(sizes), dtype.numpy)
        return philox.skipped(state, drawn.size * seeded.RESERVED), drawn.reshape(sizes)

    @kernel(stateless_type, infer_shape=_stateless_shape, static_inputs=[0], pullback=NO_GRADIENT)
    def draw_stateless(xp: Namespace, shape: Array, seeds: Array, *, dtype: DType) -> Array:
        sizes, state = sizes_of(shape), philox.stateless_generator(xp, seeds)
        return getattr(seeded, law)(xp, state, math.prod(sizes), dtype.numpy).reshape(sizes)


_register_floats("RandomUniform", "StatelessRandomUniform", "uniform")
_register_floats("RandomStandardNormal", "StatelessRandomNormal", "normal")
_register_floats("TruncatedNormal", "StatelessTruncatedNormal", "truncated_normal")


def _integers_shape(node: Node) -> Shape:
    for bound in node.shapes[-2:]:
        with_rank(bound, 0)
    return _stateless_shape(node) if len(node.shapes) == 4 else _requested_shape(node)


def _integers(xp: Namespace, source: Any, state: Array, shape: Array, low: Array, high: Array) -> Array:
    sizes = sizes_of(shape)
    bits = source.bits(xp, state, math.prod(sizes), low.dtype)
    if bits.size:
        check_condition(low < high, "minval must be less than maxval, but {} >= {}", low, high)
    start = low.astype(bits.dtype)
    span = xp.maximum(xp.subtract(high.astype(bits.dtype), start), bits.dtype.type(1))
    return (bits % span + start).astype(low.dtype).reshape(sizes)


@kernel("RandomUniformInt", infer_shape=_integers_shape, static_inputs=[0], **RANDOM)
def integers(xp: Namespace, state: Array, shape: Array, *bounds: Array, seed: int, seed2: int) -> Any:
    drawn = _integers(xp, _source(seed, seed2), state, shape, *bounds)
    return philox.skipped(state, drawn.size * seeded.RESERVED), drawn


@kernel("StatelessRandomUniformInt", infer_shape=_integers_shape, static_inputs=[0], pullback=NO_GRADIENT)
def stateless_integers(xp: Namespace, shape: Array, seeds: Array, *bounds: Array) -> Array:
    return _integers(xp, seeded, philox.stateless_generator(xp, seeds), shape, *bounds)


def _classes_shape(node: Node) -> Shape:
    with_rank(node.shapes[1], 0)
    count = node.value(1)
    if count is not None and count < 0:
        raise ValueError(f"num_samples must not be negative, but is {count}")
    return (with_rank(node.shapes[0], 2)[0], None if count is None else int(count))


def _classes(xp: Namespace, source: Any, state: Array, logits: Array, count: int) -> Array:
    rows, classes = logits.shape
    if not classes:
        raise ValueError("logits must have at least one class")
    # TF gives no weight to a logit that is not finite, even to +inf.
    logits = logits.astype(np.float64)
    logits = xp.where(xp.isfinite(logits), logits, -np.inf)
    peak = xp.maximum(logits.max(axis=1, keepdims=True), np.finfo(np.float64).min)
    totals = xp.cumsum(xp.exp(logits - peak), axis=1)
    targets = source.uniform(xp, state, rows * count, _FLOAT64).reshape(rows, count) * totals[:, -1:]
    if min(count, classes) <= 16 or not rows:
        return (totals[:, None, :] <= targets[:, :, None]).sum(axis=2)
    if xp is np:
        return np.stack([np.searchsorted(row, wanted, "right") for row, wanted in zip(totals, targets)])
    return jax.vmap(lambda row, wanted: xp.searchsorted(row, wanted, "right"))(totals, targets)


@kernel("Multinomial", infer_shape=_classes_shape, static_inputs=[1], **RANDOM)
def multinomial(xp: Namespace, state: Array, logits: Array, count: Array, *, seed: int, seed2: int) -> Any:
    reserved = len(logits) * -(-int(count) // 4) * 8 * seeded.RESERVED
    return philox.skipped(state, reserved), _classes(xp, _source(seed, seed2), state, logits, int(count))


@kernel("StatelessMultinomial", infer_shape=_classes_shape, static_inputs=[1], pullback=NO_GRADIENT)
def stateless_multinomial(xp: Namespace, logits: Array, count: Array, seeds: Array) -> Array:
    if seeds.shape != (2,):
        raise ValueError(f"seed must have shape [2], not {list(seeds.shape)}")
    return _classes(xp, seeded, philox.stateless_generator(xp, seeds), logits, int(count))


def _fisher_yates(xp: Namespace, state: Array, size: int) -> Array:
    places = xp.arange(size - 1, dtype=np.uint32)
    partners = places + philox.words(xp, state, size - 1) % (np.uint32(size) - places)
    if xp is np:
        order = list(range(size))
        for i, j in enumerate(partners.tolist()):
            order[i], order[j] = order[j], order[i]
        return np.array(order)

    def swap(i: Array, order: Array) -> Array:
        pair = xp.stack([i, partners[i].astype(i.dtype)])
        return order.at[pair].set(order[pair[::-1]])

    return lax.fori_loop(0, size - 1, swap, xp.arange(size))


@kernel("RandomShuffle", infer_shape=same_shape, create_state=philox.node_generator)
def shuffle(xp: Namespace, state: Array, value: Array, *, seed: int, seed2: int) -> Any:
    if np.size(value) <= 1 or len(value) <= 1:
        return state, value
    size = len(value)
    if seed or seed2:
        return philox.skipped(state, (size + 2) // 4), xp.asarray(value)[_fisher_yates(xp, state, size)]
    if xp is np:
        order = unseeded.host_generator(state).permutation(size)
    else:
        order = xp.argsort(unseeded.bits(xp, state, size, _FLOAT64))
    return philox.skipped(state, size), xp.asarray(value)[order]
