"""The metrics that only `contrib` has."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import aligned
from tf1compat.metrics.accumulators import Metric, collected, derived, metric_variable
from tf1compat.metrics.means import element_weights
from tf1compat.metrics.thresholds import EPSILON, curve_points, even_thresholds, fraction, outcome_counts


def aggregate_metrics(*value_update_tuples: Metric) -> tuple[list[Any], list[Any]]:
    """Return the values of some metrics, and their updates."""
    if not value_update_tuples:
        raise ValueError("aggregate_metrics needs at least one metric.")
    values, updates = zip(*value_update_tuples)
    return list(values), list(updates)


def aggregate_metric_map(names_to_tuples: dict[str, Metric]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the values of named metrics, and their updates."""
    values, updates = aggregate_metrics(*names_to_tuples.values())
    return dict(zip(names_to_tuples, values)), dict(zip(names_to_tuples, updates))


def accuracy(predictions: Any, labels: Any, weights: Any = None, name: str | None = None) -> Tensor:
    """Return how often predictions equal labels in one batch."""
    if labels.dtype.is_floating or not labels.dtype.is_compatible_with(predictions.dtype):
        raise ValueError(f"Labels and predictions need one discrete type, not {labels.dtype} and {predictions.dtype}.")
    with name_scope(name, "accuracy", [predictions, labels]):
        correct = ops.cast(ops.equal(predictions, labels), dtypes.float32)
        if weights is None:
            return ops.reduce_mean(correct)
        return ops.reduce_sum(correct * weights) / ops.reduce_sum(ops.ones_like(correct) * weights)


def count(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the number of elements, or the sum of their weights."""
    with ops.variable_scope(name, "count", (values, weights)):
        total = metric_variable([], dtypes.float32, name="count")
        amount = ops.reduce_sum(
            element_weights(1.0 if weights is None else weights, ops.ones_like(values, dtypes.float32))
        )
        return collected(ops.identity(total), ops.assign_add(total, amount), metrics_collections, updates_collections)


def streaming_covariance(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the unbiased covariance, with weights as frequencies."""
    with ops.variable_scope(name, "covariance", (predictions, labels, weights)):
        y, x, weights = aligned(labels, predictions, weights)
        names = ("count", "mean_prediction", "mean_label", "comoment")
        state = seen, mean_x, mean_y, comoment = [metric_variable([], dtypes.float32, name=n) for n in names]
        weights = element_weights(1.0 if weights is None else weights, y)
        size = ops.reduce_sum(weights)
        batch_x, batch_y = (ops.div_no_nan(ops.reduce_sum(v * weights), size) for v in (x, y))
        # Chan's rule for joining the moments of two samples.
        share, gap_x, gap_y = ops.div_no_nan(size, seen + size), batch_x - mean_x, batch_y - mean_y
        within = ops.reduce_sum((x - batch_x) * (y - batch_y) * weights)
        steps = [size, gap_x * share, gap_y * share, within + gap_x * gap_y * seen * share]
        with control_dependencies(steps):
            updates = [ops.assign_add(variable, step) for variable, step in zip(state, steps)]

        def covariance(n: Any, moment: Any, label: str) -> Tensor:
            return ops.where(n <= 1.0, float("nan"), moment / (n - 1), name=label)

        value = covariance(seen, comoment, "covariance")
        with control_dependencies(updates):
            update = covariance(updates[0], updates[3], "update_op")
        return collected(value, update, metrics_collections, updates_collections)


def streaming_pearson_correlation(
    predictions: Any,
    labels: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track Pearson's correlation coefficient."""
    with ops.variable_scope(name, "pearson_r", (predictions, labels, weights)):
        y, x, weights = aligned(labels, predictions, weights)
        pairs = {"covariance": (x, y), "variance_predictions": (x, x), "variance_labels": (y, y)}
        parts = [streaming_covariance(*pair, weights, name=label) for label, pair in pairs.items()]
        return derived(
            lambda xy, xx, yy, label: ops.truediv(xy, ops.sqrt(xx) * ops.sqrt(yy), label),
            parts,
            metrics_collections,
            updates_collections,
        )


def streaming_concat(
    values: Any,
    axis: int = 0,
    max_size: int | None = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Join all batches along `axis`, up to `max_size` entries. The update gives the size so far."""
    # The array grows, which the static shape of a resource variable would forbid.
    with ops.variable_scope(name, "streaming_concat", (values,), use_resource=False):
        values = ops.convert_to_tensor(values)
        shape = values.shape.as_list()
        if not -len(shape) <= axis < len(shape):
            raise ValueError(f"Shape {values.shape} has no axis {axis}.")
        axis %= len(shape)
        rest = shape[:axis] + shape[axis + 1 :]
        if None in rest:
            raise ValueError(f"All sizes but that of axis {axis} must be known, in shape {values.shape}.")
        array = metric_variable([0, *rest], values.dtype, validate_shape=False, name="array")
        size = metric_variable([], dtypes.int32, name="size")
        value = ops.transpose(array, [*range(1, axis + 1), 0, *range(axis + 1, len(shape))])
        batch = ops.transpose(values, [axis, *(a for a in range(len(shape)) if a != axis)])
        grown = ops.assign(array, ops.concat([array, batch], 0)[:max_size], validate_shape=False)
        return collected(value, ops.assign(size, ops.shape(grown)[0]), metrics_collections, updates_collections)


def f1_score(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the best F1 score over all thresholds."""

    def best(tp: Any, fn: Any, fp: Any, label: str) -> Tensor:
        precision, recall = fraction(tp, fp), fraction(tp, fn)
        return ops.reduce_max(2.0 * recall * fraction(precision, recall), name=label)

    with ops.variable_scope(name, "f1", (labels, predictions, weights)):
        outcomes = ("true_positives", "false_negatives", "false_positives")
        return derived(
            best,
            outcome_counts(labels, predictions, even_thresholds(num_thresholds), weights, outcomes),
            metrics_collections,
            updates_collections,
        )


def streaming_curve_points(
    labels: Any = None,
    predictions: Any = None,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    curve: str = "ROC",
    name: str | None = None,
) -> Metric:
    """Track the points of the ROC or precision-recall curve."""
    with ops.variable_scope(name, "curve_points", (labels, predictions, weights)):
        counts, updates = zip(*outcome_counts(labels, predictions, even_thresholds(num_thresholds), weights))
        return collected(
            ops.stack(curve_points(curve, *counts), 1), ops.group(*updates), metrics_collections, updates_collections
        )


def cohen_kappa(
    labels: Any,
    predictions_idx: Any,
    num_classes: int,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track Cohen's kappa: agreement beyond what chance would give."""
    if num_classes < 2:
        raise ValueError(f"num_classes must be at least 2, not {num_classes}.")

    def kappa(agreed: Any, rows: Any, columns: Any, label: str) -> Tensor:
        agreed, rows, columns = (ops.cast(x, dtypes.float64) for x in (agreed, rows, columns))
        total = ops.reduce_sum(rows)
        chance = ops.div_no_nan(ops.reduce_sum(rows * columns), total)
        return ops.div_no_nan(ops.reduce_sum(agreed) - chance, total - chance, name=label)

    with ops.variable_scope(name, "cohen_kappa", (labels, predictions_idx, weights)):
        labels, predictions, weights = aligned(labels, predictions_idx, weights)
        dtype = dtypes.int64 if weights is None or weights.dtype.is_integer else dtypes.float32
        totals = [metric_variable([num_classes], dtype, name=label) for label in ("po", "pe_row", "pe_col")]
        matrix = ops.confusion_matrix(labels, predictions, num_classes, dtype, weights=weights)
        amounts = ops.diag_part(matrix), ops.reduce_sum(matrix, 0), ops.reduce_sum(matrix, 1)
        return derived(
            kappa,
            [(v, ops.assign_add(v, amount)) for v, amount in zip(totals, amounts)],
            metrics_collections,
            updates_collections,
        )


def _check_fraction(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be in [0, 1], not {value}.")


def precision_at_recall(
    labels: Any,
    predictions: Any,
    target_recall: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the precision at the highest threshold whose recall reaches `target_recall`."""
    _check_fraction("target_recall", target_recall)

    def pick(tp: Any, fn: Any, fp: Any, label: str) -> Tensor:
        index = ops.count_nonzero(fraction(tp, fn) >= target_recall) - 1  # Recall falls as the threshold rises.
        return ops.div(tp[index] + EPSILON, tp[index] + fp[index] + EPSILON, label)

    with ops.variable_scope(name, "precision_at_recall", (predictions, labels, weights)):
        counts = outcome_counts(labels, predictions, even_thresholds(num_thresholds), weights)
        return derived(pick, [counts[0], counts[1], counts[3]], metrics_collections, updates_collections)


def recall_at_precision(
    labels: Any,
    predictions: Any,
    precision: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
    strict_mode: bool = False,
) -> Metric:
    """Track the recall at the nearest precision; in `strict_mode`, at the nearest that reaches it, or else 0."""
    _check_fraction("precision", precision)

    def pick(tp: Any, fn: Any, tn: Any, fp: Any, label: str) -> Tensor:
        recalls, precisions = fraction(tp, fn), fraction(tp, fp)
        if strict_mode:
            index = ops.argmax(1.0 / (precisions - precision + EPSILON))
            return ops.multiply(recalls[index], ops.cast(precisions[index] >= precision, dtypes.float32), label)
        return ops.gather(recalls, ops.argmin(ops.abs(precisions - precision)), name=label)

    with ops.variable_scope(name, "recall_at_precision", (predictions, labels, weights)):
        counts = outcome_counts(labels, predictions, even_thresholds(num_thresholds), weights)
        return derived(pick, counts, metrics_collections, updates_collections)
