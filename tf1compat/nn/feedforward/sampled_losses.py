"""Losses over a few sampled classes, for classifiers with very many."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.feedforward.classification import (
    sigmoid_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2,
)
from tf1compat.nn.feedforward.embeddings import embedding_lookup
from tf1compat.ops.random.candidates import log_uniform_candidate_sampler

_SPARE_NODES = 12  # how many more nodes TF spends on accidental hits than we do


def _row_sums(x: Tensor) -> Tensor:
    ones = ops.ones(ops.stack([ops.shape(x)[1], 1]), x.dtype)
    return ops.reshape(ops.matmul(x, ones), [-1])


def _hit_penalties(labels: Tensor, sampled: Tensor, dtype: Any) -> Tensor:
    """Return the lowest float32 where a sampled class is one of an example's own, and zero elsewhere.

    TF lists the hits, but a list whose length depends on values would cut the executable in two.
    """
    hits = ops.reduce_any(ops.equal(ops.expand_dims(labels, 2), sampled), 1)
    # Later random ops take their seeds from the number of nodes.
    for _ in range(_SPARE_NODES):
        ops.no_op()
    return ops.cast(hits, dtype) * float(max(np.finfo(np.float32).min, dtype.min))


def _true_logits(inputs: Any, weights: Tensor, biases: Tensor, num_true: int) -> Tensor:
    width = ops.shape(weights)[1:2]
    by_example = ops.concat([[-1, num_true], width], 0)
    products = ops.multiply(ops.expand_dims(inputs, 1), ops.reshape(weights, by_example))
    sums = ops.reshape(_row_sums(ops.reshape(products, ops.concat([[-1], width], 0))), [-1, num_true])
    return sums + ops.reshape(biases, [-1, num_true])


def compute_sampled_logits(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    subtract_log_q: bool = True,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = None,
    seed: Any = None,
) -> tuple[Tensor, Tensor]:
    """Return logits and targets for each example's true classes followed by the sampled ones."""
    with name_scope(
        name, "compute_sampled_logits", [*(weights if isinstance(weights, list) else [weights]), biases, inputs, labels]
    ):
        labels = ops.cast(labels, dtypes.int64)
        flat = ops.reshape(labels, [-1])
        if sampled_values is None:
            sampled_values = log_uniform_candidate_sampler(labels, num_true, num_sampled, True, num_classes, seed)
        sampled, true_counts, sampled_counts = map(ops.stop_gradient, sampled_values)
        sampled = ops.cast(sampled, dtypes.int64)
        ids = ops.concat([flat, sampled], 0)

        rows = ops.cast(embedding_lookup(weights, ids, partition_strategy), inputs.dtype)
        true_rows = ops.slice(rows, [0, 0], ops.stack([ops.shape(flat)[0], -1]))
        sampled_rows = ops.slice(rows, ops.stack([ops.shape(flat)[0], 0]), [-1, -1])
        others = ops.matmul(inputs, sampled_rows, transpose_b=True)
        offsets = ops.cast(embedding_lookup(biases, ids, partition_strategy), inputs.dtype)
        true_offsets = ops.slice(offsets, [0], ops.shape(flat))
        sampled_offsets = ops.slice(offsets, ops.shape(flat), [-1])
        own = _true_logits(inputs, true_rows, true_offsets, num_true)
        others += sampled_offsets
        if remove_accidental_hits:
            others += _hit_penalties(labels, sampled, others.dtype)
        if subtract_log_q:
            own -= ops.log(ops.cast(true_counts, own.dtype))
            others -= ops.log(ops.cast(sampled_counts, own.dtype))
        logits = ops.concat([own, others], 1)
        return logits, ops.concat([ops.ones_like(own) / num_true, ops.zeros_like(others)], 1)


def nce_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str = "nce_loss",
) -> Tensor:
    """Return each example's noise-contrastive loss: telling its classes from sampled ones."""
    logits, targets = compute_sampled_logits(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        True,
        remove_accidental_hits,
        partition_strategy,
        name,
    )
    return _row_sums(sigmoid_cross_entropy_with_logits(labels=targets, logits=logits, name="sampled_losses"))


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str = "sampled_softmax_loss",
    seed: Any = None,
) -> Tensor:
    """Return each example's softmax cross-entropy over its own classes and sampled ones."""
    logits, targets = compute_sampled_logits(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        True,
        remove_accidental_hits,
        partition_strategy,
        name,
        seed,
    )
    return softmax_cross_entropy_with_logits_v2(ops.stop_gradient(targets, name="labels_stop_gradient"), logits)
