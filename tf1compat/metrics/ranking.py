"""Metrics of the `k` best classes against a set of right ones.

Sets are rows with a mask, so that shapes stay fixed and an evaluation step is one executable.
"""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import broadcast_weights
from tf1compat.metrics.accumulators import Metric, derived, metric_variable


def _scope_name(base: str, k: int | None, class_id: int | None = None) -> str:
    return f"{base}_at_{'k' if k is None else k}" + ("" if class_id is None else f"_class{class_id}")


def _label_rows(labels: Any, ranked: Tensor) -> tuple[Tensor, Tensor]:
    """Return the labels with one row for each row of `ranked`, and which entries are real."""
    if isinstance(labels, ops.SparseTensor | ops.SparseTensorValue):
        values = ops.cast(labels.values, dtypes.int64)
        dense, real = (ops.scatter_nd(labels.indices, v, labels.dense_shape) for v in (values, ops.ones_like(values)))
    else:
        dense = ops.cast(labels, dtypes.int64)
        real = ops.ones_like(dense)
    shape = ops.concat([ops.shape(ranked)[:-1], [-1]], 0)
    return ops.reshape(dense, shape), ops.reshape(real, shape) > 0


def _matches(ids: Tensor, others: Tensor, real: Tensor) -> Tensor:
    return ops.equal(ops.expand_dims(ids, -1), ops.expand_dims(others, -2)) & ops.expand_dims(real, -2)


def _distinct(ids: Tensor, real: Tensor) -> Tensor:
    """Mask the real entries that repeat no earlier one."""
    position = ops.range(ops.shape(ids)[-1])
    return real & ~ops.reduce_any(_matches(ids, ids, real) & (position < ops.expand_dims(position, 1)), -1)


def _row_sums(mask: Tensor) -> Tensor:
    return ops.reduce_sum(ops.cast(mask, dtypes.float64), -1)


def _tally(name: str, amounts: Tensor, weights: Any) -> Metric:
    with name_scope(name) as scope:
        total = metric_variable([], dtypes.float64, name=scope)
        if weights is not None:
            amounts *= broadcast_weights(ops.cast(weights, dtypes.float64), amounts)
        return total, ops.assign_add(total, ops.reduce_sum(amounts), name="update")


def _share(
    metric: str,
    labels: Any,
    predictions_idx: Any,
    k: int | None,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    with name_scope(name, _scope_name(metric, k, class_id), (predictions_idx, labels, weights)):
        ranked = ops.cast(predictions_idx, dtypes.int64)
        labels, real = _label_rows(labels, ranked)
        chosen = ops.ones_like(ranked, dtypes.bool)
        if class_id is not None:
            real, chosen = real & ops.equal(labels, class_id), ops.equal(ranked, class_id)
        chosen = _distinct(ranked, chosen)
        hits = _row_sums(chosen & ops.reduce_any(_matches(ranked, labels, real), -1))
        miss, pool = (
            ("false_positive", chosen) if metric == "precision" else ("false_negative", _distinct(labels, real))
        )
        parts = [
            _tally(_scope_name(outcome, k, class_id), amounts, weights)
            for outcome, amounts in (("true_positive", hits), (miss, _row_sums(pool) - hits))
        ]
        return derived(
            lambda right, wrong, label: ops.div(right, right + wrong, label),
            parts,
            metrics_collections,
            updates_collections,
        )


def precision_at_top_k(
    labels: Any,
    predictions_idx: Any,
    k: int | None = None,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of the predicted classes that are labels."""
    return _share("precision", **locals())


def recall_at_top_k(
    labels: Any,
    predictions_idx: Any,
    k: int | None = None,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of the labels that are among the predicted classes."""
    return _share("recall", **locals())


def precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of the `k` highest-scoring classes that are labels."""
    return precision_at_top_k(
        labels, nn.top_k(predictions, k)[1], k, class_id, weights, metrics_collections, updates_collections, name
    )


def recall_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of the labels that are among the `k` highest-scoring classes."""
    return recall_at_top_k(
        labels, nn.top_k(predictions, k)[1], k, class_id, weights, metrics_collections, updates_collections, name
    )


def average_precision_at_top_k(
    labels: Any,
    predictions_idx: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
    classes: Any = None,
) -> Metric:
    """Track the mean average precision of ranked classes. Labels from `classes` up don't count."""
    with name_scope(name, "average_precision_at_top_k", (predictions_idx, labels, weights)):
        ranked, sparse = ops.cast(predictions_idx, dtypes.int64), hasattr(labels, "dense_shape")
        labels, real = _label_rows(labels, ranked)
        if classes is not None:
            labels = ops.where(labels < ops.cast(classes, dtypes.int64), labels, -ops.ones_like(labels))
        relevant = ops.cast(ops.reduce_any(_matches(ranked, labels, real), -1), dtypes.float64)
        places = ops.cumsum(ops.ones_like(relevant), -1)
        wanted = ops.minimum(_row_sums(_distinct(labels, real) if sparse else labels >= 0), places[..., -1])
        averages = ops.reduce_sum(ops.cumsum(relevant, -1) / places * relevant, -1) / wanted
        best = _tally("max_1", ops.ones_like(averages), weights)
        return derived(
            ops.div_no_nan, [_tally("total", averages, weights), best], metrics_collections, updates_collections
        )


def average_precision_at_k(
    labels: Any,
    predictions: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the mean average precision of the `k` highest-scoring classes."""
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    name = name or _scope_name("average_precision", k)
    return average_precision_at_top_k(
        labels,
        nn.top_k(predictions, k)[1],
        weights,
        metrics_collections,
        updates_collections,
        name,
        ops.shape(predictions)[-1],
    )
