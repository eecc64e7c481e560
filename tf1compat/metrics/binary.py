"""Metrics of yes-or-no predictions."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import aligned
from tf1compat.metrics.accumulators import Metric, collected, derived, metric_variable

# Each outcome's label and prediction.
OUTCOMES = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}


def _as_flags(labels: Any, predictions: Any, weights: Any) -> tuple[Tensor, Tensor, Any]:
    predictions = ops.cast(predictions, dtypes.bool)
    return aligned(ops.cast(labels, dtypes.bool), predictions, weights)


def _count(
    outcome: str,
    labels: Any,
    predictions: Any,
    weights: Any,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    with ops.variable_scope(name, outcome, (predictions, labels, weights)):
        labels, predictions, weights = _as_flags(labels, predictions, weights)
        label, prediction = OUTCOMES[outcome]
        hits = ops.logical_and(ops.equal(labels, label), ops.equal(predictions, prediction))
        ops.assert_type(hits, dtypes.bool)
        count = metric_variable([], dtypes.float32, name="count")
        hits = ops.cast(hits, dtypes.float32)
        if weights is not None:
            with control_dependencies([ops.assert_rank_in(weights, (0, ops.rank(hits)))]):
                hits = ops.multiply(hits, ops.cast(weights, dtypes.float32))
        return collected(
            ops.identity(count), ops.assign_add(count, ops.reduce_sum(hits)), metrics_collections, updates_collections
        )


def share(
    default_name: str,
    outcomes: tuple[str, str],
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the first outcome's share of two."""

    def fraction(part: Tensor, rest: Tensor, label: str) -> Tensor:
        return ops.where(ops.greater(part + rest, 0), ops.div(part, part + rest), 0, label)

    with ops.variable_scope(name, default_name, (predictions, labels, weights)):
        flags = _as_flags(labels, predictions, weights)
        return derived(
            fraction, [_count(outcome, *flags) for outcome in outcomes], metrics_collections, updates_collections
        )


def precision(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of positive predictions that are right."""
    return share("precision", ("true_positives", "false_positives"), **locals())


def recall(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of positive labels that are predicted."""
    return share("recall", ("true_positives", "false_negatives"), **locals())


def true_positives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are rightly positive."""
    return _count("true_positives", **locals())


def false_negatives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are wrongly negative."""
    return _count("false_negatives", **locals())


def true_negatives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are rightly negative."""
    return _count("true_negatives", **locals())


def false_positives(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are wrongly positive."""
    return _count("false_positives", **locals())
