"""Metrics that are running means."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import aligned, aligned_weights, broadcast_weights
from tf1compat.metrics.accumulators import Metric, collected, derived, metric_variable


def _ratio(total: Any, count: Any, name: str) -> Tensor:
    return ops.div_no_nan(total, ops.maximum(count, 0), name=name)


def _accumulated(total: Any, count: Any, values: Tensor, amount: Tensor, weight: Tensor) -> list[Metric]:
    add_amount = ops.assign_add(total, amount)
    with control_dependencies([values]):  # A batch that fails must not be counted.
        return [(total, add_amount), (count, ops.assign_add(count, weight))]


def element_weights(weights: Any, values: Tensor) -> Tensor:
    """Return a weight for each element of `values`, in its dtype."""
    return broadcast_weights(ops.cast(aligned_weights(weights, values), values.dtype), values)


def mean(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the weighted mean of all elements."""
    with ops.variable_scope(name, "mean", (values, weights)):
        values = ops.cast(values, dtypes.float32)
        total, count = (metric_variable([], dtypes.float32, name=label) for label in ("total", "count"))
        if weights is None:
            weight = ops.cast(ops.size(values), dtypes.float32)
        else:
            weights = element_weights(weights, values)
            values = ops.multiply(values, weights)
            weight = ops.reduce_sum(weights)
        return derived(
            _ratio,
            _accumulated(total, count, values, ops.reduce_sum(values), weight),
            metrics_collections,
            updates_collections,
        )


def mean_tensor(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the weighted mean of each element."""
    with ops.variable_scope(name, "mean", (values, weights)):
        values = ops.cast(values, dtypes.float32)
        total, count = (
            metric_variable(values.shape, dtypes.float32, name=label) for label in ("total_tensor", "count_tensor")
        )
        weight = ops.ones_like(values)
        if weights is not None:
            weights = element_weights(weights, values)
            values, weight = ops.multiply(values, weights), ops.multiply(weight, weights)
        return derived(
            _ratio, _accumulated(total, count, values, values, weight), metrics_collections, updates_collections
        )


def accuracy(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track how often predictions equal labels."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    correct = ops.cast(ops.equal(ops.cast(predictions, labels.dtype), labels), dtypes.float32)
    return mean(correct, weights, metrics_collections, updates_collections, name or "accuracy")


def mean_absolute_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the mean of `abs(predictions - labels)`."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    return mean(
        ops.abs(predictions - labels), weights, metrics_collections, updates_collections, name or "mean_absolute_error"
    )


def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the mean of `(predictions - labels) ** 2`."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    return mean(
        ops.squared_difference(labels, predictions),
        weights,
        metrics_collections,
        updates_collections,
        name or "mean_squared_error",
    )


def root_mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the square root of the mean squared error."""
    value, update = mean_squared_error(labels, predictions, weights, name=name or "root_mean_squared_error")
    return collected(ops.sqrt(value), ops.sqrt(update), metrics_collections, updates_collections)


def mean_relative_error(
    labels: Any,
    predictions: Any,
    normalizer: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the mean of `abs(predictions - labels) / normalizer`, counting zero where `normalizer` is zero."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    predictions, normalizer, _ = aligned(predictions, normalizer, None)
    errors = ops.where(
        ops.equal(normalizer, 0.0), ops.zeros_like(labels), ops.div(ops.abs(labels - predictions), normalizer)
    )
    return mean(errors, weights, metrics_collections, updates_collections, name or "mean_relative_error")


def mean_cosine_distance(
    labels: Any,
    predictions: Any,
    dim: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track one minus the mean dot product of unit vectors along `dim`."""
    labels, predictions, weights = aligned(labels, predictions, weights)
    products = ops.reduce_sum(ops.multiply(predictions, labels), [dim], keepdims=True)
    value, update = mean(products, weights, name=name or "mean_cosine_distance")
    return collected(ops.subtract(1.0, value), ops.subtract(1.0, update), metrics_collections, updates_collections)


def percentage_below(
    values: Any,
    threshold: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the fraction of values below `threshold`."""
    below = ops.cast(ops.less(values, threshold), dtypes.float32)
    return mean(below, weights, metrics_collections, updates_collections, name or "percentage_below_threshold")
