"""Batches whose examples are kept, or repeated, at random."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops, train
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, name_scope
from tf1compat.ops.core.constants import convert_n_to_tensor


def _listed(tensors: Any) -> list[Any]:
    return list(tensors) if isinstance(tensors, list | tuple) else [tensors]


def _singly(tensors: list[Any], many: bool, capacity: int, threads: int) -> list[Any]:
    batch = train.batch(tensors, 1, threads, capacity, enqueue_many=many)
    return [ops.squeeze(tensor, [0]) for tensor in _listed(batch)]


def _counter(name: str, value: Any) -> Any:
    return ops.Variable(value, trainable=False, name=name, collections=[GraphKeys.GLOBAL_VARIABLES])


def rejection_sample(
    tensors: Any,
    accept_prob_fn: Callable[[Any], Any],
    batch_size: Any,
    queue_threads: int = 1,
    enqueue_many: bool = False,
    prebatch_capacity: int = 16,
    prebatch_threads: int = 1,
    runtime_checks: bool = False,
    name: str | None = None,
) -> Any:
    """Batch the examples, each kept with the probability that `accept_prob_fn` gives it."""
    with name_scope(name, "rejection_sample", tensors):
        example = convert_n_to_tensor(tensors)
        if enqueue_many:
            example = _singly(example, True, prebatch_capacity, prebatch_threads)
        chance = ops.convert_to_tensor(accept_prob_fn(example))
        if runtime_checks:
            with chance.graph.control_dependencies([ops.Assert((chance >= 0) & (chance <= 1), [chance])]):
                chance = ops.identity(chance)
        return train.maybe_batch(example, ops.random_uniform([]) < chance, batch_size, queue_threads)


def stratified_sample(
    tensors: Any,
    labels: Any,
    target_probs: Any,
    batch_size: Any,
    init_probs: Any = None,
    enqueue_many: bool = False,
    queue_capacity: int = 16,
    threads_per_queue: int = 1,
    name: str | None = None,
) -> tuple[list[Any], Any]:
    """Return a batch of tensors and its labels, with examples dropped so that classes follow `target_probs`."""
    with name_scope(name, "stratified_sample", [*tensors, labels]):
        target = ops.convert_to_tensor(target_probs, dtypes.float32)
        *example, label = _singly([*tensors, labels], enqueue_many, queue_capacity, threads_per_queue)
        if init_probs is None:
            # Ten imagined examples of each class steady the first estimates.
            counts = _counter("class_count", ops.fill(target.shape, ops.constant(10, dtypes.int64)))
            init_probs = counts.assign_add(ops.one_hot(label, target.shape[0], dtype=dtypes.int64))
        ratios = ops.div_no_nan(target, ops.cast(init_probs, dtypes.float32))
        keep = ops.random_uniform([]) < ops.gather(ratios, label) / ops.reduce_max(ratios)
        *batch, batch_labels = train.maybe_batch(
            [*example, label], keep, batch_size, threads_per_queue, 2 * queue_capacity
        )
        return batch, batch_labels


def resample_at_rate(
    inputs: Any, rates: Any, scope: str | None = None, seed: int | None = None, back_prop: bool = False
) -> list[Any]:
    """Repeat each row a random number of times, on average its entry in `rates`."""
    with name_scope(scope, "resample_at_rate", [*inputs, rates]):
        counts = ops.cast(ops.random_poisson(ops.convert_to_tensor(rates, name="rates"), [], seed=seed), dtypes.int32)
        rows = ops.where(ops.sequence_mask(counts))[:, 0]
        return [ops.gather(tensor, rows) for tensor in inputs]


def weighted_resample(
    inputs: Any,
    weights: Any,
    overall_rate: Any,
    scope: str | None = None,
    mean_decay: float = 0.999,
    seed: int | None = None,
) -> tuple[list[Any], Any]:
    """Resample rows at rates that follow `weights` and average `overall_rate`. Return them with their rates."""
    with name_scope(scope, "weighted_resample", [*inputs, weights]):
        weights = ops.convert_to_tensor(weights)
        zero = ops.zeros([], weights.dtype)
        count = _counter("resample_count", zero).assign_add(zero + 1)
        mean, decay = _counter("estimated_mean", zero), ops.minimum((count - 1) / count, mean_decay)
        rates = weights * overall_rate / mean.assign_add((1 - decay) * (ops.reduce_mean(weights) - mean))
        chosen_rates, *rows = resample_at_rate([rates, *inputs], rates, seed=seed)
        return rows, chosen_rates
