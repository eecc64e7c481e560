"""Metrics averaged over classes."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.metrics.accumulators import Metric, collected, metric_variable


def _flat(labels: Any, predictions: Any, weights: Any, dtype: Any) -> list[Tensor]:
    labels, predictions = (ops.reshape(ops.cast(x, dtypes.int64), [-1]) for x in (labels, predictions))
    predictions.shape.assert_is_compatible_with(labels.shape)
    ones = ops.ones_like(labels, dtype)
    return [labels, predictions, ones if weights is None else ones * ops.reshape(ops.cast(weights, dtype), [-1])]


def mean_iou(
    labels: Any,
    predictions: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the mean intersection over union of the classes that occur. The update gives the confusion matrix."""
    with ops.variable_scope(name, "mean_iou", (predictions, labels, weights)):
        ops.convert_to_tensor(predictions).shape.assert_is_compatible_with(ops.convert_to_tensor(labels).shape)
        matrix = metric_variable([num_classes, num_classes], dtypes.float64, name="total_confusion_matrix")
        labels, predictions, weights = _flat(labels, predictions, weights, dtypes.float64)
        update = ops.assign_add(
            matrix, ops.confusion_matrix(labels, predictions, num_classes, dtypes.float64, weights=weights)
        )
        counts = ops.cast(matrix, dtypes.float32)
        both = ops.diag_part(counts)
        either = ops.reduce_sum(counts, 0) + ops.reduce_sum(counts, 1) - both
        present = ops.count_nonzero(either, dtype=dtypes.float32)
        value = ops.div_no_nan(ops.reduce_sum(ops.div_no_nan(both, either)), present, name="mean_iou")
        return collected(value, update, metrics_collections, updates_collections)


def mean_per_class_accuracy(
    labels: Any,
    predictions: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the mean of the classes' accuracies. The update gives each class's."""
    with ops.variable_scope(name, "mean_accuracy", (predictions, labels, weights)):
        total, count = (metric_variable([num_classes], dtypes.float32, name=label) for label in ("total", "count"))
        labels, predictions, weights = _flat(labels, predictions, weights, dtypes.float32)
        correct = ops.cast(ops.equal(labels, predictions), dtypes.float32) * weights
        update = ops.div_no_nan(
            ops.scatter_add(count, labels, correct), ops.scatter_add(total, labels, weights), name="update_op"
        )
        value = ops.reduce_mean(ops.div_no_nan(count, total), name="mean_accuracy")
        return collected(value, update, metrics_collections, updates_collections)
