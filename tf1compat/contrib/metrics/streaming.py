"""The older forms of `tf.metrics`, which take predictions before labels."""

from collections.abc import Callable
from typing import Any

from tf1compat import metrics, nn, ops
from tf1compat.graph import dtypes
from tf1compat.keras.engine.variants import edited_signature, with_signature
from tf1compat.metrics import binary, ranking
from tf1compat.metrics.accumulators import Metric
from tf1compat.metrics.thresholds import share as share_at_thresholds

_COLLECTED = ("metrics_collections", "updates_collections", "name")


def _swapped(metric: Callable[..., Metric], *dropped: str, ranked: bool = False) -> Any:
    """Return `metric` with predictions first. Where they are `ranked` classes, they have another name."""
    signature = edited_signature(metric, dropped)
    labels, predictions, *rest = signature.parameters.values()
    outer = "top_k_predictions" if ranked else predictions.name

    def call(**given: Any) -> Metric:
        return metric(given.pop("labels"), given.pop(outer), **given)

    signature = signature.replace(parameters=[predictions.replace(name=outer), labels, *rest])
    return with_signature(signature, call, f"streaming_{metric.__name__}", metric.__doc__)


streaming_true_positives = _swapped(metrics.true_positives)
streaming_false_negatives = _swapped(metrics.false_negatives)
streaming_true_negatives = _swapped(metrics.true_negatives)
streaming_false_positives = _swapped(metrics.false_positives)
streaming_accuracy = _swapped(metrics.accuracy)
streaming_precision = _swapped(metrics.precision)
streaming_recall = _swapped(metrics.recall)
streaming_mean_absolute_error = _swapped(metrics.mean_absolute_error)
streaming_mean_squared_error = _swapped(metrics.mean_squared_error)
streaming_root_mean_squared_error = _swapped(metrics.root_mean_squared_error)
streaming_mean_relative_error = _swapped(metrics.mean_relative_error)
streaming_mean_cosine_distance = _swapped(metrics.mean_cosine_distance)
streaming_mean_iou = _swapped(metrics.mean_iou)
streaming_precision_at_thresholds = _swapped(metrics.precision_at_thresholds)
streaming_recall_at_thresholds = _swapped(metrics.recall_at_thresholds)
streaming_sensitivity_at_specificity = _swapped(metrics.sensitivity_at_specificity)
streaming_specificity_at_sensitivity = _swapped(metrics.specificity_at_sensitivity)
streaming_true_positives_at_thresholds = _swapped(metrics.true_positives_at_thresholds, *_COLLECTED)
streaming_false_negatives_at_thresholds = _swapped(metrics.false_negatives_at_thresholds, *_COLLECTED)
streaming_true_negatives_at_thresholds = _swapped(metrics.true_negatives_at_thresholds, *_COLLECTED)
streaming_false_positives_at_thresholds = _swapped(metrics.false_positives_at_thresholds, *_COLLECTED)
streaming_sparse_precision_at_k = _swapped(metrics.precision_at_k)
streaming_sparse_recall_at_k = _swapped(metrics.recall_at_k)
streaming_sparse_average_precision_at_k = _swapped(metrics.average_precision_at_k)
streaming_auc = _swapped(metrics.auc, "summation_method", "thresholds")
streaming_sparse_precision_at_top_k = _swapped(metrics.precision_at_top_k, "k", ranked=True)
streaming_sparse_average_precision_at_top_k = _swapped(ranking.average_precision_at_top_k, "classes", ranked=True)


def sparse_recall_at_top_k(
    labels: Any,
    top_k_predictions: Any,
    class_id: int | None = None,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of the labels that are among the predicted classes."""
    return metrics.recall_at_top_k(
        labels, top_k_predictions, None, class_id, weights, metrics_collections, updates_collections, name
    )


def streaming_recall_at_k(
    predictions: Any,
    labels: Any,
    k: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track how often the one label is among the `k` highest-scoring classes."""
    found = ops.cast(nn.in_top_k(predictions, labels, k), dtypes.float32)
    return metrics.mean(found, weights, metrics_collections, updates_collections, name or f"recall_at_{k}")


def streaming_false_positive_rate(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of negative labels that are predicted positive."""
    return binary.share("false_positive_rate", ("false_positives", "true_negatives"), **locals())


def streaming_false_positive_rate_at_thresholds(
    predictions: Any,
    labels: Any,
    thresholds: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of negative labels that are predicted positive, at each threshold."""
    return share_at_thresholds("false_positive_rate_at_thresholds", ("false_positives", "true_negatives"), **locals())


def streaming_false_negative_rate(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of positive labels that are predicted negative."""
    return binary.share("false_negative_rate", ("false_negatives", "true_positives"), **locals())


def streaming_false_negative_rate_at_thresholds(
    predictions: Any,
    labels: Any,
    thresholds: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the share of positive labels that are predicted negative, at each threshold."""
    return share_at_thresholds("false_negative_rate_at_thresholds", ("false_negatives", "true_positives"), **locals())
